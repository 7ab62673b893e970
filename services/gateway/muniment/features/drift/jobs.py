"""What drift asks of workers, which hold the linker and may parse. Their code is imported only there."""

from typing import TYPE_CHECKING

from muniment.features.drift.references import Claim, Project, Reference, Statement, packed, text_lookup
from muniment.ingest.jobs import Question
from muniment.shared.links import Place

if TYPE_CHECKING:
    from muniment.ingest.worker import Workspace


class FindReferences(Question[dict[int, tuple[list[Reference], bytes]]]):
    """Answered with the references of each note, and the lookups behind them."""

    notes: list[int]
    departed: set[str]
    project: Project

    def answer(self, workspace: "Workspace") -> dict[int, tuple[list[Reference], bytes]]:
        from muniment.features.drift.survey import references_of

        return references_of(workspace, self.notes, self.departed, self.project)


class CheckStatements(Question[list[tuple[Statement | None, bytes]]]):
    claims: list[Claim]

    def answer(self, workspace: "Workspace") -> list[tuple[Statement | None, bytes]]:
        from muniment.features.drift.statements import StatementCheck

        return StatementCheck(workspace).of_all(self.claims)


class ChangedLookups(Question[bytes | None]):
    """Answered with None if an interface has left the cache, so that nothing tells whom its change concerns."""

    files: list[tuple[Place, bytes | None, bytes | None]]
    """Each with the ids of its old and its new outline."""

    def answer(self, workspace: "Workspace") -> bytes | None:
        ids = {id for _, old, new in self.files for id in (old, new) if id}
        interfaces, (_, linker) = workspace.store.contents.cached_interfaces(ids), workspace.linked()
        lookups, replaced = {text_lookup(place) for place, _, _ in self.files}, {}
        for place, *outlines in self.files:
            old, new = (interfaces.get(id) if id else None for id in outlines)
            if old != new:
                lookups |= linker.changed_lookups(place, old, new)
                replaced[place] = old
        lookups |= linker.code.further_changes(replaced, lookups, lambda _: ()) if replaced else set()
        return packed(lookups) if ids <= interfaces.keys() else None
