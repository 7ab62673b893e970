"""The stage that follows indexing: import new commits, and have the timeline ready for the next question."""

from muniment.engine.background import Report
from muniment.engine.vault import Vault
from muniment.features.history.importing import Importer


def catch_up(vault: Vault, report: Report) -> None:
    vault.service(Importer).run(report)
    if vault.is_served:
        from muniment.features.history.messages import message_library  # Indexing alone has no use for these.
        from muniment.features.history.past import imported_timeline

        message_library(vault.snapshot, imported_timeline(vault))
