"""Count what is indexed, and list what is not."""

from collections import Counter

from msgspec import Struct

from muniment.engine.snapshot import Snapshot
from muniment.engine.vault import Vault
from muniment.engine.views import memo, shared
from muniment.features.vaults.not_read import NotRead, not_read
from muniment.graph.vault.store import FILES_OPENED_AT_ONCE
from muniment.shared.batches import batched

_EXPLAINED = 10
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


@shared
@memo
def _problems(_: Snapshot) -> dict[bytes, str]:
    """By outline. It is filled as they are asked for."""
    return {}


def summarise(vault: Vault, is_short: bool = False) -> Summary:
    snapshot = vault.snapshot
    files = snapshot.files()
    reasons = vault.indexer.unscanned | vault.store.stat_cache.skipped()
    incomplete = [file.version for file in files if file.version.is_partly_read]
    incomplete.sort(key=lambda version: version.place[::-1])
    problems = _problems(snapshot)
    wanted = {version.outline for version in incomplete[: _EXPLAINED if is_short else None]}
    for ids in batched(list(wanted - problems.keys()), FILES_OPENED_AT_ONCE):
        problems |= {id: "; ".join(each.problems) for id, each in vault.store.contents.logged.get(ids).items()}
    partly = {version.place: problems.get(version.outline, "") for version in incomplete}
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
