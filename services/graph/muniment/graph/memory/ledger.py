"""The owner's erasures and key changes, kept beside the keys, so that restoring older data cannot undo them."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from muniment.graph.memory.store import Envelope
from muniment.shared.errors import VerificationError
from muniment.shared.private_files import write_private

LEDGER_FILE = "memory.ledger"


class Ledger(msgspec.Struct):
    events: list[Envelope] = []
    """In the order of the log. None of them holds anything that was erased."""
    forgotten: dict[str, dict[str, list[bytes]]] = {}
    """Each vault's forgotten paths, as in its record."""

    @classmethod
    def read(cls, key_folder: Path) -> "Ledger":
        file = key_folder / LEDGER_FILE
        try:
            return msgspec.json.decode(file.read_bytes(), type=cls)
        except FileNotFoundError:
            return cls()
        except ValueError:
            raise VerificationError(f"{file} is damaged. Delete it: the log holds the same.") from None

    def write(self, key_folder: Path) -> None:
        write_private(key_folder / LEDGER_FILE, msgspec.json.encode(self))

    def forget(self, vault: str, forgotten: dict[str, list[bytes]]) -> dict[str, list[bytes]]:
        """Add to a vault's forgotten paths, and return them all."""
        known = self.forgotten.setdefault(vault, {})
        for source, digests in forgotten.items():
            known[source] = sorted({*known.get(source, ()), *digests})
        return known

    def extend(self, events: Iterable[Envelope]) -> bool:
        """Return whether any of them was new."""
        known = {event.action for event in self.events}
        new = [event for event in events if event.action not in known]
        self.events += new
        return bool(new)
