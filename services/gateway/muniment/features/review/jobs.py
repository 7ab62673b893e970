"""What review asks of a worker, whose linker is warm."""

from typing import TYPE_CHECKING

from muniment.features.review.breaks.results import Break
from muniment.ingest.jobs import OldVersion, Question
from muniment.shared.history import State
from muniment.shared.links import Place

if TYPE_CHECKING:
    from muniment.ingest.worker import Workspace


class BreakageJob(Question[list[Break]]):
    """Find the uses that worked with these old versions of files, and no longer do."""

    old: list[tuple[Place, OldVersion | None]]
    callees: list[tuple[State, State]]
    """The functions and types that may have to be called in another way, before and after."""

    def answer(self, workspace: "Workspace") -> list[Break]:
        from muniment.features.review.breaks.search import find_breaks

        catalog, linker = workspace.linked()
        return find_breaks(workspace.store, catalog, linker.code, dict(self.old), self.callees)
