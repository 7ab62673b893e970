"""Keep only the findings that a revision did not have yet."""

from collections.abc import Sequence

from muniment.engine.vault import Vault
from muniment.features.drift.findings import Judged
from muniment.features.history.revisions import compare_with
from muniment.ingest.code.catalog import is_code_reader
from muniment.ingest.history.compare import lost_definitions
from muniment.shared.history import State
from muniment.shared.links import Place


def new_since(vault: Vault, judged: Sequence[Judged], revision: str) -> list[Judged]:
    """What others have added to that branch since this one left it is not this one's doing."""
    then = _Then(vault, revision)
    return [each for each in judged if (then.was_fresh(each) if each.seen else then.was_right(each))]


class _Then:
    def __init__(self, vault: Vault, revision: str) -> None:
        self._vault = vault
        self._comparison = compare_with(vault, revision if "..." in revision else f"{revision}...")
        changes = self._comparison.changes
        self._earlier: dict[tuple[Place, str], State | None] = {c.new.identity: c.old for c in changes if c.new}
        self._departed = {c.old.name for c in changes if c.old and (not c.new or c.new.identity != c.old.identity)}

    def was_fresh(self, stale: Judged) -> bool:
        """Whether the symbol, or at least its signature, was then still as the section knows it."""
        assert stale.seen and stale.current
        earlier = self._earlier.get(stale.current.identity, stale.current)
        if earlier is None:
            return True
        if stale.finding.change == "signature":
            return earlier.signature_digest == stale.seen.signature_digest
        return earlier.digest == stale.seen.digest

    def was_right(self, missing: Judged) -> bool:
        """Whether the code then had the name, or the note did not yet use it."""
        whole = missing.finding.name
        name = whole.rpartition("/" if "/" in whole else ".")[2]
        if {name, whole} & self._departed or (missing.owner and self._has_lost(missing.owner, name)):
            return True
        return not self._mentioned(missing.note, missing.finding.reference)

    def _has_lost(self, place: Place, name: str) -> bool:
        """Fields made by assignment, and exports, are not symbols, so the interfaces are asked."""
        old, file = self._comparison.baseline.old.get(place), self._vault.snapshot.at(place)
        if old is None or file is None or not is_code_reader(file.version.reader):
            return False
        interfaces = self._vault.store.contents.interfaces([old.outline, file.version.outline])
        lost = lost_definitions(interfaces[old.outline], interfaces[file.version.outline])
        return any(definition.name == name for definition in lost)

    def _mentioned(self, place: Place, text: str) -> bool:
        if place not in self._comparison.baseline.old:
            return True
        earlier = self._earlier.get((place, ""))
        version = self._comparison.old.get(earlier.place if earlier else place)
        note = version.outline.note if version else None
        return note is not None and text in (
            *(each.text for each in note.mentions),
            *(each.target for each in note.links),
        )
