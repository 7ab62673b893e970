"""The two ways to run Muniment, behind one interface, each with a scratch home."""

import json
import secrets
import shutil
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import psutil

from benchmarks.speed.report import Failure
from benchmarks.speed.usage import cpu_seconds, folder_size
from tests.support.compose import Compose
from tests.support.vaults import MUNIMENT, ScratchHome, free_port


class StoreSize(NamedTuple):
    whole: int
    wal: int


class Form(ABC):
    folder: Path
    home: ScratchHome
    port: int
    program: list[str]

    @abstractmethod
    def start_afresh(self) -> None:
        """Forget all that was indexed."""

    @abstractmethod
    def parts(self) -> list[tuple[str, psutil.Process]]:
        """Processes whose descendants are the product, by the name of their service."""

    @abstractmethod
    def store_size(self) -> StoreSize: ...

    @abstractmethod
    def serving(self, vectors: bool) -> AbstractContextManager[None]:
        """Entering starts the server, and does not wait for it."""

    @abstractmethod
    def stdio_options(self, vectors: bool) -> list[str]: ...

    def run(self, *words: object, check: bool = True) -> str:
        command = [*self.program, *map(str, words)]
        done = subprocess.run(command, cwd=self.folder, env=self.home.environment, capture_output=True, text=True)
        if done.returncode and (check or not done.stdout):
            raise Failure(f"`muniment {words[0]}` failed: {done.stderr.strip()}")
        return done.stdout

    def call(self, operation: str, /, **arguments: Any) -> Any:
        """As the owner, by the command line."""
        return json.loads(self.run("call", operation, msgspec.json.encode(arguments).decode()))

    def new_token(self, name: str) -> str:
        name = f"{name}-{secrets.token_hex(4)}"  # The home may have been measured before.
        return self.run("token", "create", name, "--grant", "board", "--grant", "propose").strip()

    def roots(self) -> list[psutil.Process]:
        return [root for _, root in self.parts()]

    def cpu_seconds(self) -> float:
        return sum(map(cpu_seconds, self.roots()))


def vector_options(vectors: bool) -> list[str]:
    return [] if vectors else ["--skip-vectors"]


class Embedded(Form):
    def __init__(self, folder: Path, home: Path, is_kept: bool = False) -> None:
        self.folder, self.home, self.port, self.program = folder, ScratchHome(home), free_port(), [MUNIMENT]
        self._is_kept = is_kept

    def start_afresh(self) -> None:
        if not self._is_kept:
            shutil.rmtree(self.home.folder, ignore_errors=True)

    def parts(self) -> list[tuple[str, psutil.Process]]:
        return [("all", psutil.Process())]

    def store_size(self) -> StoreSize:
        return StoreSize(folder_size(self.home.folder), folder_size(self.home.paths.cluster / "pg_wal"))

    @contextmanager
    def serving(self, vectors: bool) -> Iterator[None]:
        server = self.home.start("up", "--port", self.port, *vector_options(vectors), cwd=self.folder)
        try:
            yield
        finally:
            server.terminate()
            server.communicate()

    def stdio_options(self, vectors: bool) -> list[str]:
        return vector_options(vectors)


class Stack(Form):
    """Commands run in a `cli` container that stays up, so that its start is not timed. Needs a local Docker engine."""

    def __init__(self, compose: Compose, folder: Path, home: Path, workers: int, vectors: bool) -> None:
        self.folder, self.home, self.port = folder, ScratchHome(home), compose.port
        self._compose = compose
        self._services = ["--scale", f"ingest={workers}", "ingest", *(["embed"] if vectors else [])]
        self._cli = f"muniment-benchmark-{compose.port}"
        self.program = ["docker", "exec", self._cli, "muniment-start", "muniment"]

    def start_afresh(self) -> None:
        self.close()
        self._compose.run("--profile", "cli", "down", "--volumes", "--timeout", "1")
        self._compose.run("up", "--detach", "--wait", *self._services)
        self._compose.run("run", "--detach", "--no-deps", "--name", self._cli, "--entrypoint", "sleep", "cli", "inf")

    def close(self) -> None:
        subprocess.run(["docker", "rm", "--force", self._cli], capture_output=True)

    def parts(self) -> list[tuple[str, psutil.Process]]:
        cli = json.loads(subprocess.run(["docker", "inspect", self._cli], capture_output=True, check=True).stdout)
        containers = {container["Id"]: container for container in self._compose.containers() + cli}
        # What `docker exec` starts is a child of the container's shim, as is the container's first process.
        return [
            (each["Config"]["Labels"]["com.docker.compose.service"], psutil.Process(each["State"]["Pid"]).parent())
            for each in containers.values()
            if each["State"]["Running"]
        ]

    def store_size(self) -> StoreSize:
        def size(*options: str) -> int:
            listing = self._compose.run("exec", "--no-TTY", "graph", "du", "-sb", *options, "/var/lib/postgresql")
            return int(listing.split()[0])

        whole = size()
        return StoreSize(whole, whole - size("--exclude=pg_wal"))

    @contextmanager
    def serving(self, vectors: bool) -> Iterator[None]:
        self._compose.run("up", "--detach", "--no-deps", "gateway")
        try:
            yield
        finally:
            self._compose.run("stop", "gateway")

    def stdio_options(self, vectors: bool) -> list[str]:
        return ["--url", f"http://127.0.0.1:{self.port}"]
