import json
import subprocess

from tests.support.agents import Agent
from tests.support.vaults import write_files


def test_a_moved_vault_keeps_its_history_and_a_removed_one_is_gone(home, tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    write_files(old, {"a.py": "def a(): ...\n"})
    home.run("index", old, "--skip-vectors")
    history = home.run("call", "aingle_dag_history", '{"subject": "a.py"}', cwd=old).stdout
    old.rename(new)
    home.run("vault", "move", old, new)
    assert home.run("call", "aingle_dag_history", '{"subject": "a.py"}', cwd=new).stdout == history

    home.run("vault", "remove", new, "--yes")
    assert str(new) not in [vault["folder"] for vault in json.loads(home.run("vault", "list", "--json").stdout)]
    assert (new / "a.py").exists()


def test_a_whole_home_folder_is_not_indexed_unasked(own_home, tmp_path):
    own_home.environment["HOME"] = str(tmp_path)
    done = own_home.run("index", tmp_path, check=False, stdin=subprocess.DEVNULL)
    assert done.returncode == 1 and "whole home folder" in done.stderr


def test_grants_can_be_added_and_taken_away(make_vault):
    vault = make_vault({})
    vault.run("token", "create", "agent", "--grant", "board")
    assert "read, board, propose" in vault.run("token", "grant", "agent", "propose").stderr
    vault.run("token", "grant", "agent", "board", "--remove")
    assert vault.call("token_list")[0]["grants"] == ["propose"]


def test_a_mistyped_folder_to_hide_is_refused(make_vault):
    vault = make_vault({"Private/pay.py": ""})
    done = vault.run("token", "create", "agent", "--exclude", "privte", check=False)
    assert "no folder 'privte'" in done.stderr and vault.call("token_list") == []
    vault.run("token", "create", "agent", "--exclude", "./private/", "--exclude", "main/Private")


def test_a_vault_that_only_an_earlier_request_holds_can_be_removed(make_vault, home):
    port, asked = make_vault({}).listen(), make_vault({"a.py": "def a(): ...\n"})
    assert Agent(port, asked.token()).call("code_find_symbol", name="a")
    assert "in use" in home.run("vault", "remove", asked.folder, "--yes", check=False).stderr
    asked.close()
    home.run("vault", "remove", asked.folder, "--yes")
