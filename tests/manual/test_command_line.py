import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from muniment.gateway.cli import commands, contents
from tests.support.vaults import MUNIMENT

HEAVY = {"cryptography", "fastapi", "mcp", "numpy", "psycopg", "pygit2", "rich", "tantivy", "tree_sitter", "yaml"}
LISTED = [name for section in contents.SECTIONS.values() for name in section]


def modules_loaded_by(*words):
    script = "import sys\nfrom muniment.gateway.cli.main import main\ntry: main()\nfinally: print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script, *words], capture_output=True, text=True, check=True)
    return set(done.stdout.splitlines()[-1].split())


def test_every_command_is_in_the_table_of_contents():
    files = Path(commands.__file__).parent.glob("[a-z]*.py")
    defined = [command.name for file in files for command in import_module(f"{commands.__name__}.{file.stem}").COMMANDS]
    assert sorted(defined) == sorted([*LISTED, *contents.SHORTCUTS])


def test_help_loads_no_heavy_library_and_a_command_loads_no_other():
    assert not modules_loaded_by("--help") & HEAVY
    assert {name for name in modules_loaded_by("find", "-h") if ".commands." in name} == {f"{commands.__name__}.code"}


@pytest.mark.parametrize("words", [[], ["memory"], ["board"]])
def test_no_summary_is_cut_short(own_home, words):
    assert not [line for line in own_home.run(*words, "--help").stdout.splitlines()[1:] if line.endswith("...")]


def test_a_slip_gets_a_suggestion(own_home):
    assert "Did you mean status?" in own_home.run("stauts", check=False).stderr


@pytest.mark.parametrize(("typed", "offered"), [("conn", "connect"), ("connect cur", "cursor"), ("token re", "revoke")])
def test_a_shell_can_complete(typed, offered):
    asking = {"_MUNIMENT_COMPLETE": "bash_complete", "COMP_WORDS": f"muniment {typed}"}
    environment = os.environ | asking | {"COMP_CWORD": str(len(typed.split()))}
    assert subprocess.check_output([MUNIMENT], env=environment, text=True).split() == [f"plain,{offered}"]


def test_call_reaches_memory_outside_a_vault(home, tmp_path):
    assert '"items"' in home.run("call", "get_summary", cwd=tmp_path).stdout
    assert "needs a vault" in home.run("call", "code_map", cwd=tmp_path, check=False).stderr


def test_every_option_says_what_it_is_for():
    commands = [contents.load_command(name) for name in LISTED]
    commands += [inner for command in commands for inner in getattr(command, "commands", {}).values()]
    options = [(command.name, each) for command in commands for each in command.params if hasattr(each, "help")]
    assert [(name, each.name) for name, each in options if each.param_type_name == "option" and not each.help] == []


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["index", ".", "--vault", ".."], "Name the folder once"),
        (["board", "update", "web"], "Say what to change"),
        (["board", "propose", "web", "--field", "port"], "such as port=80"),
        (["token", "create", "my editor"], "letters, digits, dots or dashes"),
        (["call", "code_impacts"], "Near names: code_impact"),
        (["find", "tootal"], "Near names: total"),
        (["vault", "remove", "."], "or pass --yes"),
    ],
)
def test_a_wrong_command_fails_with_one_line_that_helps(make_vault, words, complaint):
    done = make_vault({"a.py": "def total(): ...\n"}).run(*words, check=False)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and complaint in done.stderr


def test_impact_lists_every_caller_on_request(make_vault):
    vault = make_vault({"a.py": "def hub(): ...\n" + "".join(f"def user{n}(): hub()\n" for n in range(200))})
    assert "which --all lists" in vault.run("impact", "hub").stdout
    assert vault.run("impact", "hub", "--all").stdout.count("[calls]") == 200
