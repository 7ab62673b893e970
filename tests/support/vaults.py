"""Scratch homes and vaults, driven as users drive them: by the command line, the engine's socket and MCP."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import platformdirs

from muniment.gateway.daemon.client import EngineClient
from muniment.gateway.daemon.protocol import ALL_STAGES, Call, CatchUp, Listen, Open
from muniment.graph.cluster import Cluster
from muniment.graph.home_store import HomeStore
from muniment.shared.paths import HomePaths
from muniment.shared.private_files import make_private_folder

MUNIMENT = str(Path(sys.executable).with_name("muniment"))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(condition, seconds=60):
    """Return the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError("\n".join([f"the condition never held: it was last {value!r}", *_seen_by(condition)]))
        time.sleep(0.02)
    return value


def _seen_by(condition):
    """Most conditions are comparisons, and `False` tells little. So try once more, noting what its calls return."""
    seen, code = [], getattr(condition, "__code__", None)

    def note(frame, event, value):
        if event == "return" and frame.f_back.f_code is code:
            seen.append(f"  {frame.f_code.co_name} returned {value!r:.2000}")

    sys.setprofile(note)
    try:
        condition()
    finally:
        sys.setprofile(None)
    return seen


def write_files(folder, files):
    """Text or bytes for each path. None removes the file."""
    for name, content in files.items():
        path = folder / name
        if content is None:
            path.unlink()
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())


def many_constants():
    """A module with so many symbols that a vault which has it stores its keyword index."""
    return "".join(f"LIMIT_{number} = 1\n" for number in range(5500))


def _environment_of_a_new_user(home):
    """No test may read the developer's own client configs. Only the downloaded models are shared."""
    theirs = ("XDG_", "CLAUDE_", "CODEX_", "GEMINI_", "MUNIMENT_")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(theirs)}
    return kept | {"HOME": f"{home}-user", "XDG_CACHE_HOME": str(platformdirs.user_cache_path())}


@cache
def _blank_cluster(folder):
    """What `initdb` makes, which takes longer than most tests. No test cuts the power, so its copies need not sync."""
    paths = HomePaths.under(folder)
    cluster = Cluster(paths)
    cluster.start()
    cluster.wait_until_ready()
    cluster.stop()
    with (paths.cluster / "postgresql.auto.conf").open("a") as settings:
        settings.write("fsync = off\n")
    return paths.cluster


def copy_blank_cluster(paths):
    """For a new home in a test. One that a command starts, or a benchmark, makes its own as a user's does."""
    if ScratchHome.blank_home and not paths.data.exists():
        make_private_folder(paths.data)
        subprocess.run(["cp", "-a", _blank_cluster(ScratchHome.blank_home), paths.cluster], check=True)


class ScratchHome:
    blank_home = None
    """A folder for the cluster that the others copy."""

    def __init__(self, folder, **settings):
        self.folder = folder
        self.paths = HomePaths.under(folder)
        variables = {f"MUNIMENT_{name.upper()}": str(value) for name, value in settings.items()}
        self.environment = {**_environment_of_a_new_user(folder), "MUNIMENT_HOME": str(folder), **variables}

    def connect(self):
        if "MUNIMENT_DATABASE_URL" not in self.environment:
            copy_blank_cluster(self.paths)
        return EngineClient(self.paths, self.environment)

    def run(self, *words, cwd=None, check=True, **options):
        done = subprocess.run(
            [MUNIMENT, *map(str, words)], cwd=cwd, env=self.environment, capture_output=True, text=True, **options
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    def start(self, *words, cwd=None):
        pipe = subprocess.PIPE
        command = [MUNIMENT, *map(str, words)]
        return subprocess.Popen(command, cwd=cwd, env=self.environment, stdout=pipe, stderr=pipe, text=True)

    @contextmanager
    def store(self):
        """The database behind the engine's back. Some client must be keeping the engine alive."""
        store = HomeStore(Cluster(self.paths).url, self.paths.keys)
        try:
            yield store
        finally:
            store.close()


class ScratchVault:
    """A folder, held open in an engine. `serve`, `vectors` and `history` are as in `Open`."""

    def __init__(self, home, folder, files, when_missing="create", **use):
        self.home = home
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        write_files(folder, files)
        self.client = home.connect()
        self.client.request(Open(str(folder), search_parents=False, when_missing=when_missing, **use))

    def close(self):
        self.client.close()

    def write(self, files):
        write_files(self.folder, files)

    def catch_up(self):
        """Index what changed, and return the summary."""
        return json.loads(self.client.request(CatchUp(ALL_STAGES)).text)

    def call(self, operation, /, **arguments):
        """Run an operation as the owner. A refusal is raised as its own kind of error."""
        return self.client.call(operation, **arguments)

    def text(self, operation, /, **arguments):
        return self.client.request(Call(operation, arguments)).text

    def indexed_paths(self):
        return sorted(source["path"] for source in self.call("aingle_sources"))

    def run(self, *words, **options):
        return self.home.run(*words, cwd=self.folder, **options)

    def listen(self):
        port = free_port()
        self.client.request(Listen(port))
        return port

    def token(self, *grants, **limits):
        return self.call("token_create", name=f"test-{time.monotonic_ns()}", grants=grants, **limits)["token"]

    @contextmanager
    def store(self):
        with self.home.store() as home:
            [record] = [record for record in home.vaults() if record.folder == str(self.folder.resolve())]
            store = home.open_vault(record.id)
            try:
                yield store
            finally:
                store.close()
