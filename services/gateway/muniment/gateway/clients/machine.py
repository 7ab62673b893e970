"""Where things are on the owner's machine, judged by an environment that need not be the engine's own."""

import os
import shutil
import sys
import sysconfig
from collections.abc import Mapping
from pathlib import Path

from muniment.gateway.clients.catalog import Client
from muniment.shared.errors import NotFound

_HOME_VARIABLES = "MUNIMENT_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"


class Machine:
    def __init__(self, environment: Mapping[str, str], platform: str = sys.platform) -> None:
        self.environment = environment
        self.is_mac = platform == "darwin"
        self.home = self._folder("HOME", Path.home())
        usual = self.home / ".config"
        xdg = self._folder("XDG_CONFIG_HOME", usual)
        self._places = {
            "home": self.home,
            "xdg": xdg,
            "xdg_on_linux": usual if self.is_mac else xdg,
            "applications": self.home / "Library/Application Support" if self.is_mac else xdg,
            "claude": self._folder("CLAUDE_CONFIG_DIR", self.home / ".claude"),
            "claude_state": self._folder("CLAUDE_CONFIG_DIR", self.home),
            "gemini_home": self._folder("GEMINI_CLI_HOME", self.home),
            "codex": self._folder("CODEX_HOME", self.home / ".codex"),
        }

    def path(self, pattern: str) -> Path:
        return Path(pattern.format_map(self._places))

    def config_file(self, client: Client) -> Path:
        files = [self.path(pattern) for pattern in client.files]
        return next((file for file in files if file.exists()), files[0])

    def has(self, client: Client) -> bool:
        is_on_path = bool(client.program and self.which(client.program))
        return is_on_path or any(self.path(pattern).exists() for pattern in (*client.files, *client.signs))

    def which(self, program: str) -> str | None:
        return shutil.which(program, path=self.environment.get("PATH", os.defpath))

    def home_variables(self) -> dict[str, str]:
        """What a program that is started elsewhere needs, to find the same home."""
        given = {name: self._folder(name, self.home) for name in _HOME_VARIABLES if self.environment.get(name)}
        names = ["MUNIMENT_HOME"] if "MUNIMENT_HOME" in given else given
        return {name: str(given[name]) for name in names}

    def _folder(self, variable: str, usual: Path) -> Path:
        return Path(self.environment.get(variable) or usual).expanduser().absolute()


def own_program() -> str:
    """The full path of `muniment`, since desktop programs and services do not have the shell's PATH."""
    schemes = sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user")
    folders = [*(sysconfig.get_path("scripts", scheme) for scheme in schemes), *os.get_exec_path()]
    if program := shutil.which("muniment", path=os.pathsep.join(folders)):
        return program
    raise NotFound("The muniment program is not where it was installed. Install it again.")
