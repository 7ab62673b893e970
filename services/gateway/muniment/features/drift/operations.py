"""The tools that find drift, and the owner's ways to fix it or accept it."""

from typing import Annotated

from msgspec import Meta, Struct

from muniment.engine.answers import Cursor
from muniment.engine.context import Context, Grant
from muniment.engine.registry import Arguments, Endpoint, operation
from muniment.features.drift.acceptances import share, sign, unaccepted
from muniment.features.drift.findings import Finding
from muniment.features.drift.fixes import fixes_of
from muniment.features.drift.notes import all_notes
from muniment.features.drift.report import DriftReport, find_drift, report
from muniment.features.drift.writing import write_in_vault
from muniment.ingest.notes.genres import genres_of
from muniment.shared.errors import BadInput, NotFound


class Scope(Arguments):
    since: Annotated[str, Meta(description="A git revision. Only what it did not have yet is reported.")] = ""
    source: Annotated[str, Meta(description="Only this note, or the notes in this folder.")] = ""


class CheckDrift(Scope):
    unstated: Annotated[bool, Meta(description="Also list changes that touch nothing which a note states.")] = False
    cursor: Cursor = ""


class FixDrift(Scope):
    confirmed: Annotated[str, Meta(description="The diff that was shown. If it still stands, it is applied.")] = ""


class AcceptDrift(Scope):
    reference: Annotated[str, Meta(description="Only findings about this name.")] = ""
    shared: Annotated[bool, Meta(description="Also keep them in a file of the repository.")] = False


class Fixed(Struct):
    diff: str
    notes: int


class Accepted(Struct):
    findings: list[Finding]
    actions: list[str]


class Skipped(Struct):
    notes: list[tuple[str, str]]
    """Each path, with the reason."""
    globs: dict[str, list[str]]


@operation("drift_check", endpoint=Endpoint.CODE, grant=Grant.READ)
def drift_check(context: Context, arguments: CheckDrift) -> DriftReport:
    """Find where notes, docs and their code samples no longer fit the code. Missing: they name code that is gone.
    Stale: a parameter, value, member or call that they state has changed, or any code under a decision."""
    budget = context.settings.max_answer_bytes
    return report(context, arguments.source, arguments.since, arguments.unstated, arguments.cursor, budget)


@operation("drift_report", grant=Grant.SETTINGS)
def drift_report(context: Context, arguments: CheckDrift) -> DriftReport:
    """Like `drift_check`, but whole, however long."""
    return report(context, arguments.source, arguments.since, arguments.unstated, "", None)


@operation("drift_skipped", grant=Grant.OWNER)
def drift_skipped(context: Context, _: Arguments) -> Skipped:
    """The notes that drift passes over, and the globs in force."""
    notes = [(file.place.path, facts.why_skipped) for file, facts in all_notes(context).items() if facts.why_skipped]
    return Skipped(sorted(notes), genres_of(context.vault.folder).globs)


@operation("drift_fix", grant=Grant.OWNER)
def drift_fix(context: Context, arguments: FixDrift) -> Fixed:
    """Show how notes would follow the renames and moves that history proves, or apply that."""
    drift = find_drift(context, arguments.source, arguments.since)
    fixes = fixes_of(context, drift.timeline, unaccepted(context, drift.judged))
    diff = "\n".join(fix.diff for fix in fixes)
    if arguments.confirmed not in ("", diff):
        raise BadInput(
            "The notes or the code have changed since that diff was shown. Run `muniment drift --fix` again."
        )
    for fix in fixes if arguments.confirmed else ():
        write_in_vault(fix.file, fix.content)
    return Fixed(diff, len(fixes))


@operation("drift_accept", grant=Grant.OWNER)
def drift_accept(context: Context, arguments: AcceptDrift) -> Accepted:
    """Sign that these findings were read and the notes may stand, until there is something new to read."""
    drift = find_drift(context, arguments.source, arguments.since)
    # What the vault has accepted already can still be shared.
    judged = drift.judged if arguments.shared else unaccepted(context, drift.judged)
    if name := arguments.reference:
        judged = [e for e in judged if name == e.finding.reference or f".{e.finding.name}".endswith(f".{name}")]
    judged = [each for each in judged if name or not each.is_unstated] or judged
    if not judged:
        raise NotFound("No open finding matches that. Run `muniment drift` to see the notes and names that have one.")
    if arguments.shared:
        share(context, judged)
    return Accepted([each.finding for each in drift.once_each(judged)], sign(context, judged))
