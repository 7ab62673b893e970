"""What drift asks of workers, which hold the linker and may parse. Their code is imported only there."""

from typing import TYPE_CHECKING

from muniment.features.drift.references import Reference, Statement, Version
from muniment.ingest.jobs import Question
from muniment.shared.sources import Root

if TYPE_CHECKING:
    from muniment.ingest.worker import Workspace


class FindReferences(Question[dict[int, list[Reference]]]):
    """Answered with the references of each note that are explicit and broken, or use one of these names."""

    notes: list[int]
    departed: set[str]
    changed: set[str]
    roots: list[Root]

    def answer(self, workspace: "Workspace") -> dict[int, list[Reference]]:
        from muniment.features.drift.survey import Survey

        return Survey(workspace, self.roots, self.departed, self.changed).references(self.notes)


class CheckStatements(Question[list[Statement | None]]):
    """A claim is a note, a reference in it, and its symbol's versions from the writer's to today's."""

    claims: list[tuple[int, Reference, list[Version]]]

    def answer(self, workspace: "Workspace") -> list[Statement | None]:
        from muniment.features.drift.statements import StatementCheck

        return StatementCheck(workspace).of_all(self.claims)
