"""A vault's findings, less those that were accepted, worst first."""

import shlex
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from msgspec import Struct

from muniment.engine.answers import offset_of, page
from muniment.engine.context import Context, IndexState
from muniment.engine.naming import in_folder, name_of
from muniment.engine.snapshot import Snapshot
from muniment.engine.views import view
from muniment.features.drift.acceptances import unaccepted
from muniment.features.drift.findings import Finding, Judged
from muniment.features.drift.judging import Judge
from muniment.features.drift.notes import Notes, all_notes, is_sparse, path_from
from muniment.features.drift.since import new_since
from muniment.features.history.past import WAIT_SECONDS, current_timeline
from muniment.features.history.timeline import Timeline
from muniment.features.memory.events import URI_PREFIX
from muniment.features.memory.facts import memory_revision
from muniment.ingest.notes.genres import genres_of
from muniment.shared.errors import BadInput, NotFound, Unavailable
from muniment.shared.git.heads import find_top

_ENVELOPE_BYTES = 1500
_NOT_READY = "The vault is still being indexed, so nothing was checked yet."


class DriftReport(Struct):
    findings: list[Finding]
    totals: dict[str, int]
    cursor: str | None
    limits: list[str]
    index: IndexState


class Drift(NamedTuple):
    judged: list[Judged]
    """Every mention that has drifted, accepted or not."""
    notes: Notes
    timeline: Timeline

    def once_each(self, judged: Iterable[Judged]) -> list[Judged]:
        """A section has one finding for each symbol, however it spells it, and one for each thing that it states."""
        sections = {file.place: facts.section_at for file, facts in self.notes.items()}
        seen: set[object] = set()
        found = []
        for each in sorted(judged, key=lambda each: (each.is_unstated, each.rank)):
            finding, place, line = each.finding, each.source.place, each.reference.mention.line
            section = sections[place](line).start if place in sections else 0
            keys = {(place, section, finding.kind, finding.name), (place, section, finding.symbol or finding.name)}
            keys |= {(place, section, finding.lines, finding.detail)} if finding.says else set()
            if seen.isdisjoint(keys):
                found.append(each)
            seen |= keys
        return found


def find_drift(context: Context, source: str, since: str = "") -> Drift:
    if not context.catch_up(WAIT_SECONDS):
        raise Unavailable(_NOT_READY)
    is_inside = in_folder(context, source)
    # A misspelt note must not pass a gate for having no findings.
    if source and not source.startswith(URI_PREFIX) and not any(is_inside(file.place) for file in context.files()):
        raise NotFound("Nothing is indexed at that source. Give a note's or a folder's path from its root.")
    context.vault.wait_for(["keywords"])  # Half an index would make names look unused.
    timeline = current_timeline(context.vault)
    moment = context.snapshot.revision.number, context.vault.indexer.requests.count
    memory = memory_revision(context), context.caller.sees_memory
    known = _judged(context.snapshot, timeline, genres_of(context.vault.folder), moment, memory)
    if (drift := known.get(source)) is None:
        notes = {file: facts for file, facts in all_notes(context).items() if is_inside(file.place)}
        judge = Judge(context, timeline, notes)
        approved = (each for each in judge.of_approved_decisions() if source in ("", each.source.place.path))
        drift = Drift([*judge.of_notes(), *approved], notes, timeline)
        if context.is_ready:
            known[source] = drift
    return drift._replace(judged=new_since(context, drift.judged, since)) if since else drift


@view
def _judged(_: Snapshot, *_inputs: object) -> dict[str, Drift]:
    """By the source that was asked about. Judging reads every note, and is asked for again for each page or accept.

    A link may lead to a file that is not indexed, so any pass of the indexer starts this afresh.
    """
    return {}


def report(context: Context, source: str, since: str, unstated: bool, cursor: str, budget: int | None) -> DriftReport:
    """Without a budget it is whole, and serves as a gate, which must not pass for having checked nothing."""
    if budget and not context.catch_up(WAIT_SECONDS):
        return DriftReport([], {"missing": 0, "stale": 0, "accepted": 0}, None, [_NOT_READY], context.index_state())
    drift = find_drift(context, source, since)
    remaining = drift.once_each(unaccepted(context, drift.judged))
    findings = [_located(context, each) for each in remaining if unstated or not each.is_unstated]
    for finding in findings:
        finding.subject = drift.timeline.subject_for(context.caller, finding.commit)
    kinds = Counter(each.kind for each in findings)
    skipped = sum(bool(each.why_skipped) for each in drift.notes.values())
    totals = {
        "missing": kinds["Missing"],
        "stale": kinds["Stale"],
        "accepted": len(drift.once_each(drift.judged)) - len(remaining),
        "unstated": sum(each.is_unstated for each in remaining),
        "checked": len(drift.notes) - skipped,
        "skipped": skipped,
    }
    limits = [f"{skipped:,} of the notes were skipped. `muniment drift --skipped` says why."] * bool(skipped)
    limits += ["This is a sparse checkout, so only what history saw go was looked for."] * is_sparse(context)
    shown, next_cursor = _page(findings, cursor, budget - _ENVELOPE_BYTES) if budget else (findings, None)
    return DriftReport(shown, totals, next_cursor, limits + drift.timeline.limits, context.index_state())


def _page(findings: list[Finding], cursor: str, budget: int) -> tuple[list[Finding], str | None]:
    """A cursor also vouches for the findings before it. If one of those has gone, its offset would skip another."""

    def mark(count: int) -> str:
        return f"{crc32(repr([(f.source_id, f.source, f.name) for f in findings[:count]]).encode()):08x}"

    offset, _, given = cursor.partition(".")
    if cursor and given != mark(offset_of(offset)):
        raise BadInput("The findings have changed since that cursor was given. Leave it out to start again.")
    shown, end = page(findings, offset, budget)
    return shown, end and f"{end}.{mark(int(end))}"


def _located(context: Context, judged: Judged) -> Finding:
    finding, place = judged.finding, judged.source.place
    finding.source_id = context.snapshot.source_id(place) or None
    finding.accept = shlex.join(["muniment", "drift", "accept", name_of(context, place), finding.name])
    place = place if place.source or not judged.culprit else judged.culprit.change.state.place
    top = find_top(Path("/", path_from(context, "/", place))) or context.vault.folder
    finding.file = path if (path := path_from(context, top, place)) != finding.source else None
    return finding
