"""A log's newest checkpoint, copied outside the database so that a rollback shows.

The copy is made after the commit, so a database ahead of its anchor is normal and one behind it is not. An empty log
gets an empty anchor, so that a crash after the first commit leaves nothing missing.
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
        if not self.file.exists():
            raise VerificationError(
                f"The anchor {self.file} is missing, so a rollback would go unnoticed. The next write makes a new one."
            )

    def advance(self) -> None:
        with self._lock:
            tip = self._log.tip()
            for file in [file for file in self._files() if self._checked(file) != tip]:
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
            raise VerificationError(f"The anchor {file} is damaged. Delete it, or restore from a backup.") from None
        if anchored and self._log.find_checkpoint(anchored.action.hash) != anchored:
            raise VerificationError(
                f"The database is behind its anchor {file}: it was rolled back or replaced. Restore a newer copy."
            )
        return anchored
