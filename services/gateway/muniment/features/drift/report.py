"""All of a vault's findings, less those that were accepted, worst first."""

from collections import Counter
from collections.abc import Container

from msgspec import Struct
from msgspec.structs import replace

from muniment.engine.answers import page
from muniment.engine.context import Context, IndexState
from muniment.engine.naming import in_folder
from muniment.features.drift.acceptances import Acceptance, acceptance_of, accepted
from muniment.features.drift.findings import WHAT_HAPPENED, Finding, Judged
from muniment.features.drift.judging import judge_approved_decisions, judge_notes
from muniment.features.drift.notes import notes_that_can_drift
from muniment.features.drift.since import new_since
from muniment.features.history.past import WAIT_SECONDS, current_timeline
from muniment.features.memory.events import URI_PREFIX
from muniment.shared.errors import NotFound

_ENVELOPE_BYTES = 1500


class DriftReport(Struct):
    findings: list[Finding]
    totals: dict[str, int]
    cursor: str | None
    limits: list[str]
    index: IndexState


def open_findings(context: Context, since: str = "", source: str = "") -> tuple[list[Judged], int, list[str]]:
    """The findings, how many more were accepted, and what could not be seen."""
    vault = context.vault
    if not context.catch_up(WAIT_SECONDS):
        return [], 0, ["The vault is still being indexed, so nothing was checked yet."]
    timeline = current_timeline(vault)
    notes = notes_that_can_drift(context)
    judged = judge_notes(context, timeline, notes) + judge_approved_decisions(context, timeline)
    judged = _within(context, judged, source)
    remaining = [left for pair in zip(judged, accepted(vault, judged), strict=True) if (left := _left_of(*pair))]
    shown = new_since(vault, remaining, since) if since else remaining
    limits = _passed_over(context, notes, source) + timeline.limits
    return sorted(shown, key=lambda each: each.rank), len(judged) - len(remaining), limits


def report(context: Context, since: str, source: str, cursor: str, budget: int | None) -> DriftReport:
    judged, accepted_count, limits = open_findings(context, since, source)
    findings = [each.finding for each in judged]
    counts = Counter(finding.kind for finding in findings)
    totals = {"missing": counts["Missing"], "stale": counts["Stale"], "accepted": accepted_count}
    shown, next_cursor = page(findings, cursor, budget - _ENVELOPE_BYTES) if budget else (findings, None)
    return DriftReport(shown, totals, next_cursor, limits, context.index_state())


def _within(context: Context, judged: list[Judged], source: str) -> list[Judged]:
    """A misspelt note must not pass a gate for having no findings."""
    if source.startswith(URI_PREFIX):
        return [each for each in judged if each.note.path == source]
    is_inside = in_folder(context, source)
    if source and not any(is_inside(file.place) for file in context.files()):
        raise NotFound("Nothing is indexed at that source. Give a note's or a folder's path from its root.")
    return [each for each in judged if is_inside(each.note)]


def _passed_over(context: Context, checked: Container[int], source: str) -> list[str]:
    """Whoever asks about certain notes must not take silence for a clean bill."""
    if not source or source.startswith(URI_PREFIX):
        return []
    is_inside = in_folder(context, source)
    count = sum(file.version.is_note and file.id not in checked and is_inside(file.place) for file in context.files())
    advice = "To have a plan or a report checked, put `drift: check` in its frontmatter."
    return (
        [f"{count:,} of the notes there were not checked, as they do not describe today's code. {advice}"]
        if count
        else []
    )


def _left_of(judged: Judged, acceptance: Acceptance | None) -> Judged | None:
    """After an acceptance, only what changed since counts."""
    if acceptance is None:
        return judged
    if acceptance == acceptance_of(judged):
        return None
    if judged.seen is None or judged.current is None:
        return judged
    change = "body" if acceptance.signature_digest == judged.current.signature_digest else "signature"
    seen = replace(judged.seen, digest=acceptance.digest, signature_digest=acceptance.signature_digest)
    return judged._replace(finding=replace(judged.finding, change=change, detail=WHAT_HAPPENED[change]), seen=seen)
