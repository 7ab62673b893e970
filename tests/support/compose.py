"""The stack that `compose.yaml` describes, under a project name and a port of its own."""

import json
import os
import subprocess
import urllib.request
from contextlib import suppress
from pathlib import Path

from tests.support.terminal import at_terminal
from tests.support.vaults import free_port

PROJECT = Path(__file__).parents[2]


class Compose:
    def __init__(self, vault, **variables):
        self.port = free_port()
        self.environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith("MUNIMENT_")},
            "COMPOSE_PROJECT_NAME": f"muniment-test-{self.port}",
            "MUNIMENT_IMAGE": os.environ.get("MUNIMENT_IMAGE", "muniment:test"),
            "MUNIMENT_PORT": str(self.port),
            "MUNIMENT_VAULT": str(vault),
            **{f"MUNIMENT_{name.upper()}": str(value) for name, value in variables.items()},
        }

    def __enter__(self):
        if "MUNIMENT_IMAGE" not in os.environ:  # Otherwise it was built beforehand, where there is a network.
            self.run("build")
        return self

    def __exit__(self, *_):
        self.run("--profile", "cli", "down", "--volumes", "--timeout", "1")

    def run(self, *words, check=True):
        command = ["docker", "compose", *map(str, words)]
        done = subprocess.run(command, cwd=PROJECT, env=self.environment, capture_output=True, text=True)
        assert not check or done.returncode == 0, done.stdout + done.stderr + self.logs()
        return done.stdout

    def run_script(self, script):
        """As typed in the clone."""
        options = {"cwd": PROJECT, "env": self.environment, "stdin": subprocess.DEVNULL, "capture_output": True}
        done = subprocess.run(["sh", "-ec", script], text=True, **options)
        assert done.returncode == 0, done.stdout + done.stderr + self.logs()

    def logs(self):
        return self.run("logs", "--no-color", check=False)

    def cli(self, *words):
        return self.run("run", "--rm", "--no-TTY", "--no-deps", "cli", *words)

    def cli_at_terminal(self, words, *answers):
        program = "docker", "compose", "run", "--rm", "--no-deps", "cli"
        return at_terminal(self, words, *answers, cwd=PROJECT, program=program).screen

    def containers(self):
        inspect = ["docker", "inspect", *self.run("ps", "--quiet").split()]
        return json.loads(subprocess.run(inspect, capture_output=True, check=True).stdout)

    def get(self, path, token=""):
        request = urllib.request.Request(
            f"http://127.0.0.1:{self.port}{path}", headers={"Authorization": f"Bearer {token}"}
        )
        with urllib.request.urlopen(request) as reply:
            return reply.read().decode()

    def health(self):
        with suppress(OSError):
            return json.loads(self.get("/healthz"))
        return {}
