"""What drift asks of a worker, whose linker is warm."""

from typing import TYPE_CHECKING

from muniment.ingest.drift.results import Surveyed
from muniment.ingest.jobs import MentionsJob, Question

if TYPE_CHECKING:
    from muniment.ingest.worker import Workspace


class MentionsQuestion(Question[list[Surveyed]]):
    asked: MentionsJob

    def answer(self, workspace: "Workspace") -> list[Surveyed]:
        from muniment.ingest.drift.survey import survey

        catalog, linker = workspace.linked()
        return survey(catalog, workspace.store.contents, linker, self.asked)
