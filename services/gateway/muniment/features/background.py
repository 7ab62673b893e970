"""What runs after each pass of the indexer: the stages, and the views that a served vault keeps warm.

Imports are late, because a command that only indexes needs few of these, and some take long to load.
"""

from muniment.engine.background import Report, Stage
from muniment.engine.vault import Vault


def _keywords(vault: Vault, report: Report) -> None:
    from muniment.features.library.jobs import is_small

    if vault.is_served or not is_small(vault.snapshot):
        from muniment.features.library.loading import load_keywords
        from muniment.features.library.storing import store_keywords

        (load_keywords if vault.is_served else store_keywords)(vault, report)


def _mentions(vault: Vault, report: Report) -> None:
    from muniment.features.mentions.unread_files import read_unread_files

    _let_warming_go_first(vault)
    vault.wait_for(["keywords"])
    read_unread_files(vault, report)


def _vectors(vault: Vault, report: Report) -> None:
    from muniment.features.library.embedding import build_vectors

    build_vectors(vault, report)


def _history(vault: Vault, report: Report) -> None:
    from muniment.features.history.stage import catch_up

    _let_warming_go_first(vault)
    catch_up(vault, report)


def _let_warming_go_first(vault: Vault) -> None:
    """At a start, the stages share one interpreter, and most questions need only the graph and the keywords."""
    if "preparing" not in vault.background.have_run:
        vault.wait_for(["preparing"])


def _warm_views(vault: Vault, _: Report) -> None:
    from muniment.features.code.graphs import loaded_graph
    from muniment.features.decisions.standing import warm_note_facts
    from muniment.features.library.jobs import is_small
    from muniment.features.library.loading import warm_library
    from muniment.features.library.vector_index import VectorIndex
    from muniment.features.notes.note_graph import note_graphs

    loaded_graph(vault.snapshot)
    # After a save, the next question most often needs the graph or the keywords, so the others come behind those.
    vault.wait_for(["keywords"])
    if is_small(vault.snapshot) and not vault.closing.is_set():  # A large one holds only what is asked of it.
        note_graphs(vault.snapshot)
        warm_library(vault)
        warm_note_facts(vault.snapshot, vault)
        vault.service(VectorIndex).lacking()


def _tidy(vault: Vault, _: Report) -> None:
    from muniment.features.library.loading import join_scattered
    from muniment.features.vaults.tidying import OldReadings

    vault.wait_for(["keywords"])
    join_scattered(vault)
    vault.service(OldReadings).evict()
    vault.snapshot.views.evict()


STAGES: list[Stage[Vault]] = [
    Stage("keywords", _keywords, lambda vault: vault.wants_keywords, also_at=("start", "midway")),
    Stage("mentions", _mentions, lambda vault: vault.is_served),
    Stage("vectors", _vectors, lambda vault: vault.wants_vectors),
    Stage("history", _history, lambda vault: vault.wants_history),
    Stage("preparing", _warm_views, lambda vault: vault.is_served, also_at=("start",)),
    Stage("tidying", _tidy, lambda vault: vault.is_served),
]


def is_warm(vault: Vault) -> bool:
    """Whether answers are current and quick. While the views are first filled, each takes several times as long."""
    awaited = {"keywords"} | ({"preparing"} - vault.background.have_run)
    return vault.is_ready and vault.wait_for(awaited, seconds=0)


def has_all_vectors(vault: Vault) -> bool:
    return vault.wants_vectors and vault.wait_for(["vectors"], seconds=0) and "vectors" not in vault.background.problems
