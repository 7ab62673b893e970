"""Where a home keeps its state. Keys and anchors lie apart from the database, so that a copy of one lacks the other."""

import os
from pathlib import Path
from typing import NamedTuple

from blake3 import blake3

from muniment.shared.private_files import make_private_folder, require_private

SETTINGS_FILE = "settings.toml"
PIN_FILE = "owner.pub"
OWNER_KEY_FILE = "owner.json"
TOKEN_FILE_VARIABLE = "MUNIMENT_TOKEN_FILE"
# A Unix socket's path holds 103 bytes on macOS, and the longest socket name takes 19 of them.
_LONGEST_SOCKET_FOLDER = 84
# Postgres and its driver both read a socket's folder as a list of folders.
_LIST_SYNTAX = frozenset(',"')


class HomePaths(NamedTuple):
    data: Path
    config: Path
    second_anchors: Path | None = None

    @classmethod
    def find(cls) -> "HomePaths":
        if home := os.environ.get("MUNIMENT_HOME"):
            return cls.under(Path(home).expanduser().resolve())
        import platformdirs

        data, config = platformdirs.user_data_path("muniment"), platformdirs.user_config_path("muniment")
        return cls.under(data) if data == config else cls(data, config)

    @classmethod
    def under(cls, home: Path) -> "HomePaths":
        return cls(home / "data", home / "config")

    def with_second_anchors(self, folder: str) -> "HomePaths":
        return self._replace(second_anchors=Path(folder).expanduser() if folder else None)

    @property
    def settings(self) -> Path:
        return self.config / SETTINGS_FILE

    @property
    def keys(self) -> Path:
        return self.config / "keys"

    @property
    def owner(self) -> Path:
        """The owner key's folder, which only the command line opens."""
        return self.config / "owner"

    @property
    def anchors(self) -> Path:
        return self.config / "anchors"

    @property
    def quarantine(self) -> Path:
        return self.config / "quarantine"

    @property
    def tokens(self) -> Path:
        return self.config / "tokens"

    @property
    def client_backups(self) -> Path:
        return self.config / "client-backups"

    @property
    def cluster(self) -> Path:
        return self.data / "postgres"

    @property
    def logs(self) -> Path:
        return self.data / "logs"

    @property
    def engine_lock(self) -> Path:
        return self.data / "engine.lock"

    def make_socket_folder(self) -> Path:
        """The owner-only folder of the engine's and Postgres's sockets. Its mode is what keeps others out."""
        folder = make_private_folder(self.data) / "run"
        if len(os.fsencode(folder)) > _LONGEST_SOCKET_FOLDER or not _LIST_SYNTAX.isdisjoint(str(folder)):
            # Not TMPDIR: every client must arrive at the same place, whatever its environment.
            folder = Path("/tmp", f"muniment-{os.geteuid()}-{blake3(os.fsencode(folder)).hexdigest(8)}")
        require_private(make_private_folder(folder))
        return folder
