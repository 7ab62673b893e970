"""A log's newest checkpoint, copied outside the database so that a rollback shows.

The copy is made after the commit, so a database ahead of its anchor is normal and one behind it is not.
"""

import threading
from pathlib import Path

import msgspec

from muniment.graph.log import Checkpoint, Log
from muniment.shared.errors import VerificationError
from muniment.shared.private_files import write_private


class Anchor:
    def __init__(self, folder: Path, log: Log) -> None:
        self.file = folder / f"{log.schema.name}.json"
        self._log = log
        self._lock = threading.Lock()

    def read(self) -> Checkpoint | None:
        try:
            return msgspec.json.decode(self.file.read_bytes(), type=Checkpoint)
        except FileNotFoundError:
            return None
        except ValueError:
            raise VerificationError(f"The anchor {self.file} is damaged. Restore it from a backup.") from None

    def check(self) -> Checkpoint | None:
        """Hand over the anchored checkpoint if the log still holds it."""
        anchored = self.read()
        if anchored and self._log.find_checkpoint(anchored.action.hash) != anchored:
            raise VerificationError(
                f"The database is behind its anchor {self.file}: it was rolled back or replaced. Restore a newer copy."
            )
        return anchored

    def advance(self) -> None:
        with self._lock:
            tip = self._log.tip()
            if self.check() != tip:
                write_private(self.file, msgspec.json.encode(tip))
