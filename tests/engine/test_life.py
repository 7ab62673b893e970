"""The engine's life, seen from the command line."""

import os
import shutil
import signal
import socket
import threading
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import takewhile

import psutil
import pytest

from muniment.gateway.daemon.protocol import SOCKET_NAME, Listen, Open, ServeMcp
from tests.support.processes import processes_of
from tests.support.vaults import ScratchHome, ScratchVault, eventually, free_port, many_constants, write_files


@pytest.fixture
def folder(tmp_path):
    write_files(tmp_path, {"quillwort/net.py": "def zebrafinch():\n    'Marmalade.'\n", "why.md": "# Tamarind\n"})
    return tmp_path


def serve(home, folder):
    port = free_port()
    up = home.start("up", folder, "--port", port, "--skip-vectors")

    def is_ready():
        assert up.poll() is None, up.stderr.read()
        with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/healthz") as reply:
            return b'"ready":true' in reply.read()

    eventually(is_ready)
    return up


def test_a_command_leaves_nothing_running_and_no_text_behind(own_home, folder):
    write_files(folder, {"table.py": many_constants(), "run.xyz": "zebrafinch medlar\n"})
    assert "Indexed 3 files: 1 note" in own_home.run("index", folder, "--skip-vectors").stdout
    assert not (own_home.paths.cluster / "postmaster.pid").exists()
    eventually(lambda: not processes_of(own_home))
    assert own_home.run("find", "zebrafinch", cwd=folder / "quillwort").stdout.startswith("quillwort/net.py:1-2")
    with closing(ScratchVault(own_home, folder, {}, serve=True)) as vault:
        vault.catch_up()
        assert "medlar" in vault.text("code_impact", target="zebrafinch")
        with vault.store() as store:
            assert store.schema.value("SELECT count(*) FROM keyword_shards, unread_words")
    eventually(lambda: not processes_of(own_home))
    stored = [path.read_bytes().lower() for path in own_home.folder.rglob("*") if path.is_file()]
    words = (
        b"quillwort",
        b"zebrafinch",
        b"marmalade",
        b"tamarind",
        b"marmalad",
        b"medlar",
        b"limit_17",
        folder.name.encode(),
    )
    assert [word for word in words if any(word in content for content in stored)] == []
    assert len([path for path in folder.rglob("*") if path.is_file()]) == 4


def test_up_shows_how_to_connect_and_stops_on_ctrl_c(own_home, folder):
    up = serve(own_home, folder)
    output = "".join(takewhile(lambda line: "Ctrl-C" not in line, up.stderr))
    up.send_signal(signal.SIGINT)
    output += "".join(up.communicate())
    [token_file] = own_home.paths.tokens.iterdir()
    assert (up.returncode, token_file.stat().st_mode & 0o777) == (0, 0o600)
    assert str(token_file) in output and token_file.read_text() not in output
    eventually(lambda: not processes_of(own_home))


@pytest.mark.parametrize("victim", ["client", "engine"])
def test_nothing_outlives_a_kill(own_home, folder, victim):
    up = serve(own_home, folder)
    [engine] = psutil.Process(up.pid).children()
    os.kill(up.pid if victim == "client" else engine.pid, signal.SIGKILL)
    up.communicate()
    eventually(lambda: not processes_of(own_home))
    own_home.run("index", folder, "--skip-vectors")
    assert "Verified 2 actions" in own_home.run("verify", cwd=folder).stdout


def test_commands_started_together_share_one_engine(own_home, folder):
    with ThreadPoolExecutor() as threads:
        runs = list(threads.map(lambda _: own_home.run("index", folder, "--skip-vectors"), range(3)))
    assert {run.stdout for run in runs} == {"Indexed 2 files: 1 note, 1 symbol.\n"}
    assert "Verified 2 actions" in own_home.run("verify", cwd=folder).stdout


def test_a_port_and_a_stdio_client_can_begin_at_one_moment(own_home, folder):
    with own_home.connect() as first, own_home.connect() as second, ThreadPoolExecutor() as threads:
        second.request(Open(str(folder), when_missing="create"))
        for request in threads.submit(first.request, Listen(free_port())), threads.submit(second.request, ServeMcp()):
            assert request.result().text == ""


def test_sockets_that_are_cleaned_away_come_back(own_home, folder):
    with closing(ScratchVault(own_home, folder, {})) as vault:
        vault.catch_up()
        shutil.rmtree(own_home.paths.make_socket_folder())
        vault.write({"later.py": "def later(): ...\n"})
        assert vault.run("find", "later").stdout.startswith("later.py:1")
        assert "later.py" in vault.indexed_paths()


def test_a_home_with_a_long_odd_path_works(tmp_path_factory, folder):
    home = ScratchHome(tmp_path_factory.mktemp("home") / ("a 'long', odd näme " * 6))
    assert "Indexed 2 files" in home.run("index", folder, "--skip-vectors").stdout
    home.paths.make_socket_folder().rmdir()


def refusal(done):
    assert done.returncode and not done.stdout
    [line] = done.stderr.splitlines()
    return line


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["index", "nowhere"], "nowhere is not a folder"),
        (["find", "x"], "is not a vault yet"),
        (["up", "--port", "many"], "'many' is not a valid"),
        (["call", "code_map", "{oops"], "must be one JSON object"),
        (["frobnicate"], "No such command"),
    ],
)
def test_a_mistake_gets_one_line(home, tmp_path, words, cause):
    assert cause in refusal(home.run(*words, cwd=tmp_path, check=False))


def test_a_taken_port_gets_one_line(home, folder):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} cannot be opened" in refusal(home.run("up", folder, "--port", port, check=False))


def test_an_engine_of_another_version_is_refused(own_home, folder):
    def greet():
        with listener.accept()[0] as connection:
            connection.sendall(b'{"type": "Hello", "version": "99.0"}\n')

    with socket.create_server(
        str(own_home.paths.make_socket_folder() / SOCKET_NAME), family=socket.AF_UNIX
    ) as listener:
        threading.Thread(target=greet).start()
        assert "Muniment 99.0 is running" in refusal(own_home.run("index", folder, check=False))


def test_a_vault_s_own_modules_are_never_imported(own_home, tmp_path):
    write_files(tmp_path, {f"{name}.py": "open(__file__ + '.ran', 'w')\n" for name in ("msgspec", "json", "psycopg")})
    own_home.run("index", "--skip-vectors", cwd=tmp_path)
    assert list(tmp_path.glob("*.ran")) == []
