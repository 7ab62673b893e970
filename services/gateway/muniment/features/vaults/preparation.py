"""The stage that brings a served vault's tables in memory up to date, so that no question has to wait for that."""

from muniment.engine.afterwards import Report
from muniment.engine.context import OWNER
from muniment.engine.vault import Vault
from muniment.features.code.graphs import CodeGraphs
from muniment.features.code.near_names import Spellings
from muniment.features.library.loading import VaultLibrary
from muniment.features.library.vector_index import VectorIndex
from muniment.features.notes.note_graph import NoteGraphs
from muniment.features.notes.texts import Prose


def prepare_answers(vault: Vault, _: Report) -> None:
    steps = (
        lambda: vault.part(CodeGraphs).seen_by(OWNER),
        # After a save the vault is ready once its keywords are, so the slower steps let those go first.
        lambda: vault.part(VaultLibrary).catch_up(patience=-1),
        lambda: vault.service(VectorIndex),
        lambda: vault.part(Prose).catch_up(),
        lambda: vault.part(NoteGraphs).seen_by(OWNER, with_maps=False),
        lambda: vault.part(Spellings).catch_up(),
    )
    for step in steps:
        vault.give_way_to_indexing()
        if vault.closing.is_set():
            return
        step()
