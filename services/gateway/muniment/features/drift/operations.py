"""The tools that find drift, and the owner's way to accept it."""

from typing import Annotated

from msgspec import Meta, Struct

from muniment.engine.answers import Cursor
from muniment.engine.context import Context, Grant
from muniment.engine.registry import Arguments, Endpoint, operation
from muniment.features.drift.acceptances import accept
from muniment.features.drift.findings import Finding
from muniment.features.drift.report import DriftReport, open_findings, report
from muniment.shared.errors import NotFound

Source = Annotated[str, Meta(description="Only this note, or the notes in this folder.")]


class CheckDrift(Arguments):
    since: Annotated[str, Meta(description="A git revision. Only what it did not have yet is reported.")] = ""
    source: Source = ""
    cursor: Cursor = ""


class AcceptDrift(Arguments):
    source: Source = ""
    reference: Annotated[str, Meta(description="Only findings about this name.")] = ""


class Accepted(Struct):
    findings: list[Finding]
    actions: list[str]


@operation("drift_check", endpoint=Endpoint.CODE, grant=Grant.READ)
def drift_check(context: Context, arguments: CheckDrift) -> DriftReport:
    """Find where notes and docs no longer fit the code. Missing: they name code that is gone. Stale: the symbol
    changed after the section about it did."""
    return report(context, arguments.since, arguments.source, arguments.cursor, context.settings.max_answer_bytes)


@operation("drift_report", grant=Grant.OWNER)
def drift_report(context: Context, arguments: CheckDrift) -> DriftReport:
    """Like `drift_check`, but whole, however long."""
    return report(context, arguments.since, arguments.source, "", None)


@operation("drift_accept", grant=Grant.OWNER)
def drift_accept(context: Context, arguments: AcceptDrift) -> Accepted:
    """Sign that these findings were read and the notes may stand, until the symbols change again."""
    judged, _, _ = open_findings(context, source=arguments.source)
    if name := arguments.reference:
        judged = [
            each for each in judged if name == each.finding.reference or f".{each.finding.name}".endswith(f".{name}")
        ]
    if not judged:
        raise NotFound("No open finding matches that. Run `muniment drift` to see the notes and names that have one.")
    return Accepted([each.finding for each in judged], accept(context.vault, judged))
