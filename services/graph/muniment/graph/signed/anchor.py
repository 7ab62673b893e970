"""A log's newest checkpoint, copied outside the database so that a rollback shows.

The copy is made after the commit, so a database ahead of its anchor is normal and one behind it is not. An empty log
gets an empty anchor, so that a crash after the first commit leaves nothing missing. An anchor that does go missing
may hide a rollback, so only the owner has it made again.
"""

import threading
from contextlib import suppress
from pathlib import Path

import msgspec

from muniment.graph.signed.log import Checkpoint, Log
from muniment.shared.errors import VerificationError
from muniment.shared.paths import HomePaths
from muniment.shared.private_files import write_private

_decode = msgspec.json.Decoder(Checkpoint | None).decode


def anchor_files(paths: HomePaths, schema: str) -> list[Path]:
    """The first is always there. The second folder may be on a drive that comes and goes."""
    second = [paths.second_anchors] if paths.second_anchors and paths.second_anchors.is_dir() else []
    return [folder / f"{schema}.json" for folder in (paths.anchors, *second)]


def all_anchor_files(paths: HomePaths) -> list[Path]:
    patterns = [*anchor_files(paths, "vault_" + "[0-9a-f]" * 16), *anchor_files(paths, "memory")]
    patterns += anchor_files(paths, "memory_audit")
    return sorted(file for pattern in patterns for file in pattern.parent.glob(pattern.name))


class Anchor:
    def __init__(self, paths: HomePaths, log: Log) -> None:
        self._paths = paths
        self._log = log
        self._lock = threading.Lock()
        self.file = self._files()[0]

    def check(self) -> None:
        """Make sure that the log still holds each anchored checkpoint."""
        with self._lock:
            if not self.file.exists() and self._log.tip() is None:
                write_private(self.file, b"null")
            for file in self._files():
                self._checked(file)

    def require(self) -> None:
        self.check()
        if alarm := self.alarm():
            raise VerificationError(alarm)

    def alarm(self) -> str | None:
        if self.file.exists():
            return None
        return (
            f"The anchor {self.file} is missing, so a rollback would go unnoticed. "
            "Restore a backup or, if you trust the database as it is, run `muniment store anchor`."
        )

    def advance(self) -> None:
        with self._lock:
            self._write([file for file in self._files() if file != self.file or file.exists()])

    def renew(self) -> None:
        """Advance it even if it is missing. This takes the log as it is, so it needs the owner's word."""
        with self._lock:
            self._write(self._files())

    def _write(self, files: list[Path]) -> None:
        tip = self._log.tip()
        for file in [file for file in files if self._checked(file) != tip or not file.exists()]:
            with suppress(*([] if file == self.file else [OSError])):  # `doctor` reports the second folder.
                write_private(file, msgspec.json.encode(tip))

    def _files(self) -> list[Path]:
        return anchor_files(self._paths, self._log.schema.name)

    def _checked(self, file: Path) -> Checkpoint | None:
        try:
            anchored: Checkpoint | None = _decode(file.read_bytes())
        except FileNotFoundError:
            return None
        except ValueError:
            raise VerificationError(f"The anchor {file} is damaged. Restore a backup, or delete it.") from None
        if anchored and self._log.find_checkpoint(anchored.action.hash) != anchored:
            raise VerificationError(
                f"The database is behind its anchor {file}: it was rolled back or replaced. Restore a newer copy."
            )
        return anchored
