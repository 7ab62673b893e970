"""Open a vault's library for a caller, or bring it up to date. None is loaded before it is served or searched."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from muniment.engine.background import Report
from muniment.engine.snapshot import Snapshot
from muniment.engine.vault import Vault
from muniment.engine.views import kept, memo, shared
from muniment.features.library.documents import Corpus, Document
from muniment.features.library.jobs import is_small
from muniment.features.library.loader import Loader
from muniment.features.library.opening import Opener
from muniment.features.library.views import Contents, Narrowing, View

WAIT_SECONDS = 5
"""A question waits this long for a load that is under way, and is then answered from what there is."""


class OpenLibrary(NamedTuple):
    """The library as one caller may see it."""

    contents: Contents
    opener: Opener
    is_complete: bool

    def document(self, id: int) -> Document | None:
        return self.contents.document(id)

    def view(self, corpora: Collection[Corpus], narrowings: Sequence[Narrowing] = ()) -> View:
        return self.contents.view(corpora, narrowings)


def is_worth_loading(vault: Vault) -> bool:
    """For one look-up in a small vault that is not served, reading all its text is quicker than indexing that."""
    return vault.is_served or not is_small(vault.snapshot)


def open_library(vault: Vault, snapshot: Snapshot) -> OpenLibrary:
    if not _loader(snapshot, vault).holds(snapshot):
        if vault.is_served:
            vault.background.run_briefly("keywords", WAIT_SECONDS)
        else:
            load_keywords(vault, lambda *_: None)
    loader = _loader(snapshot, vault)
    is_complete = loader.holds(snapshot)
    return OpenLibrary(loader.library.contents(snapshot.hidden), loader.opener, is_complete)


def load_keywords(vault: Vault, report: Report) -> None:
    _loader(vault.snapshot, vault).load(report)


def warm_library(vault: Vault) -> None:
    _loader(vault.snapshot, vault).warm()


def join_scattered(vault: Vault) -> None:
    _loader(vault.snapshot, vault).join_scattered()


@kept
@shared
@memo
def _loader(_: Snapshot, vault: Vault) -> Loader:
    return Loader(vault)
