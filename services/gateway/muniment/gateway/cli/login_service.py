"""Keep `muniment up` running while the owner is logged in: a systemd user unit, or a launchd agent."""

import os
import plistlib
import subprocess
from pathlib import Path
from typing import NamedTuple

from muniment.gateway.clients.machine import Machine
from muniment.shared.errors import NotFound, Unavailable
from muniment.shared.private_files import write_private

_UNIT = "muniment.service"
_LABEL = "local.muniment"
_UNIT_TEXT = """\
[Unit]
Description=Muniment

[Service]
ExecStart={command_line}
{variables}Restart=on-failure
RestartSec=10
# The engine may have other clients. It ends by itself with the last of them.
KillMode=process

[Install]
WantedBy=default.target
"""


class Step(NamedTuple):
    arguments: list[str]
    may_fail: bool = False


class Systemd:
    program = "systemctl"
    starting = [
        Step(["--user", "daemon-reload"]),
        Step(["--user", "enable", _UNIT]),
        Step(["--user", "restart", _UNIT]),
    ]
    stopping = [Step(["--user", "disable", "--now", _UNIT])]

    def __init__(self, machine: Machine) -> None:
        self.file = machine.path("{xdg}/systemd/user") / _UNIT

    def describe(self, command_line: list[str], variables: dict[str, str]) -> bytes:
        program, *arguments = map(_quote, command_line)
        words = " ".join([program, *(argument.replace("$", "$$") for argument in arguments)])
        lines = "".join(f"Environment={_quote(f'{name}={value}')}\n" for name, value in variables.items())
        return os.fsencode(_UNIT_TEXT.format(command_line=words, variables=lines))


class Launchd:
    program = "launchctl"

    def __init__(self, machine: Machine) -> None:
        self.file = machine.home / "Library/LaunchAgents" / f"{_LABEL}.plist"
        self._log = machine.home / "Library/Logs/muniment.log"
        domain = f"gui/{os.getuid()}"
        self.stopping = [Step(["bootout", f"{domain}/{_LABEL}"], may_fail=True)]
        self.starting = [*self.stopping, Step(["bootstrap", domain, str(self.file)])]

    def describe(self, command_line: list[str], variables: dict[str, str]) -> bytes:
        return plistlib.dumps(
            {
                "Label": _LABEL,
                "ProgramArguments": command_line,
                "EnvironmentVariables": variables,
                "RunAtLoad": True,
                "KeepAlive": {"SuccessfulExit": False},
                "StandardErrorPath": str(self._log),
            }
        )


class LoginService:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._manager = Launchd(machine) if machine.is_mac else Systemd(machine)

    def describe(self, command_line: list[str], variables: dict[str, str]) -> bytes:
        return self._manager.describe(command_line, variables)

    def install(self, description: bytes) -> Path:
        """If it cannot be started, the file is put back as it was."""
        file = self._manager.file
        before = file.read_bytes() if file.exists() else None
        write_private(file, description)
        try:
            self._run(self._manager.starting)
        except Unavailable:
            file.unlink() if before is None else write_private(file, before)
            raise
        return file

    def uninstall(self) -> Path:
        file = self._manager.file
        if not file.exists():
            raise NotFound(f"No service is installed: there is no {file}.")
        self._run(self._manager.stopping)
        file.unlink()
        return file

    def _run(self, steps: list[Step]) -> None:
        name, otherwise = self._manager.program, "Run `muniment up` yourself, or use `muniment connect --stdio`."
        if (program := self._machine.which(name)) is None:
            raise Unavailable(f"This machine has no {name}. {otherwise}")
        for step in steps:
            done = subprocess.run(
                [program, *step.arguments], env=self._machine.environment, capture_output=True, errors="replace"
            )
            if done.returncode and not step.may_fail:
                raise Unavailable(f"`{name} {' '.join(step.arguments)}` failed: {done.stderr.strip()} {otherwise}")


def _quote(word: str) -> str:
    """As one word of a unit file, in which `%` would start a specifier."""
    for plain, escaped in ("\\", "\\\\"), ('"', '\\"'), ("\n", "\\n"), ("\r", "\\r"), ("%", "%%"):
        word = word.replace(plain, escaped)
    return f'"{word}"'
