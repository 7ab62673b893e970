"""The stage that follows indexing: import new commits, and have the timeline ready for the next question."""

from contextlib import suppress

from muniment.engine.afterwards import Report
from muniment.engine.vault import Vault
from muniment.features.history.importing import Importer
from muniment.ingest.planner import Interrupted

_FILES_FOR_A_SECOND_OF_REST = 30_000


def catch_up(vault: Vault, report: Report) -> None:
    with suppress(Interrupted):
        vault.service(Importer).run(report)
        # Preparing looks at every file, so it first lets the save be answered, and quick saves share one preparation.
        if vault.is_served and not vault.closing.wait(len(vault.catalog) / _FILES_FOR_A_SECOND_OF_REST):
            _prepare_answers(vault)


def _prepare_answers(vault: Vault) -> None:
    from muniment.features.decisions.standing import NoteShelf
    from muniment.features.history.messages import MessageIndex
    from muniment.features.history.past import Past  # Indexing alone has no use for these.

    vault.part(NoteShelf).facts(vault.catalog.all())
    vault.service(MessageIndex).at(vault.part(Past).timeline())
