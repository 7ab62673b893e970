"""Count what is indexed, and list what is not."""

from collections import Counter

from msgspec import Struct

from muniment.engine.vault import Vault


class LeftOut(Struct, order=True):
    path: str
    source_id: str
    reason: str


class Summary(Struct):
    files: int
    notes: int
    symbols: int
    readers: dict[str, int]
    skipped: list[LeftOut]
    partly_read: list[LeftOut]
    problems: dict[str, str]
    """Why work that follows indexing failed."""


def summarise(vault: Vault) -> Summary:
    files = vault.catalog.all()
    reasons = vault.indexer.unscanned | vault.store.sightings.skipped()
    partly = {
        file.place: "it has syntax that the parser could not follow" for file in files if file.version.is_partly_read
    }
    partly |= {
        vault.catalog[id].place: "linking it failed" for id in vault.store.linking.failed() if id in vault.catalog
    }
    return Summary(
        files=len(files),
        notes=sum(file.version.is_note for file in files),
        symbols=sum(file.version.symbol_count for file in files),
        readers=dict(Counter(file.version.reader for file in files).most_common()),
        skipped=sorted(LeftOut(place.path, place.source, reason) for place, reason in reasons.items()),
        partly_read=sorted(LeftOut(place.path, place.source, reason) for place, reason in partly.items()),
        problems=dict(vault.afterwards.problems),
    )
