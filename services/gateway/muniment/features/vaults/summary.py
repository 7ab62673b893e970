"""Count what is indexed, and list what is not."""

from collections import Counter

from msgspec import Struct

from muniment.engine.vault import Vault
from muniment.features.vaults.not_read import NotRead, not_read

_UNLINKED = "linking it failed, so its calls and links are missing"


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
    unlinked: list[LeftOut]
    not_read: list[NotRead]
    """What the rules leave out."""
    problems: dict[str, str]
    """Why work that follows indexing failed."""


def summarise(vault: Vault) -> Summary:
    snapshot = vault.snapshot
    files = snapshot.files()
    reasons = vault.indexer.unscanned | vault.store.stat_cache.skipped()
    incomplete = [file for file in files if file.version.is_partly_read]
    outlines = vault.store.contents.outlines({file.version.outline for file in incomplete})
    partly = {file.place: "; ".join(outlines[file.version.outline].problems) for file in incomplete}
    scanner = vault.indexer.scanner
    return Summary(
        files=len(files),
        notes=sum(file.version.is_note for file in files),
        symbols=sum(file.version.symbol_count for file in files),
        readers=dict(Counter(file.version.reader for file in files).most_common()),
        skipped=sorted(LeftOut(place.path, place.source, reason) for place, reason in reasons.items()),
        partly_read=sorted(LeftOut(place.path, place.source, reason) for place, reason in partly.items()),
        unlinked=[LeftOut(file.place.path, file.place.source, _UNLINKED) for file in snapshot.unlinked()],
        not_read=not_read(scanner.omissions) if scanner else [],
        problems=dict(vault.background.problems),
    )
