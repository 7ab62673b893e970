"""Turn a folder of Markdown into proposals, in one transaction or not at all."""

import re
import secrets
from collections import Counter
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from muniment.engine.context import Context
from muniment.features.memory.events import Body
from muniment.features.memory.markdown_blocks import Statement, statements_in
from muniment.features.memory.memory import Memory, open_trail
from muniment.features.memory.payloads import MAX_ID, Refused
from muniment.features.memory.proposals import is_erased, screen
from muniment.features.memory.records import Status
from muniment.features.memory.rules import check_statement
from muniment.features.memory.state import State
from muniment.features.memory.updates import content_key
from muniment.features.memory.wording import clipped
from muniment.graph.keywords.terms import fold
from muniment.graph.memory.trail import Outcome

ACTOR = "import:markdown"
_CODES = {"secrets": "SECRET", "injection": "BLOCKED"}
_DUPLICATE = "DUPLICATE"


class Problem(Struct):
    code: str
    file: str
    line: int
    message: str


class OwnerLine(Struct):
    block_id: str
    file: str
    line: int
    preview: str


class Report(Struct):
    import_id: str | None = None
    """None if nothing was written."""
    is_refused: bool = False
    counts: dict[str, int] = {}
    by_author: dict[str, int] = {}
    by_type: dict[str, int] = {}
    errors: list[Problem] = []
    owner_lines: list[OwnerLine] = []


def import_markdown(context: Context, files: dict[str, str | None], dry_run: bool) -> Report:
    """`files` holds the text of each path, or None for one that is not text."""
    memory, report = context.home.service(Memory), Report()
    import_id = f"import-{secrets.token_hex(4)}"
    screened = _screened(context, files, Body(actor=ACTOR, device=memory.device, import_id=import_id), report)
    with memory.held() as state:
        new = _without_duplicates(state, screened, report)
        duplicates = len(screened) - len(new)
        report.counts = {"files": len(files), "new": len(new), "duplicates": duplicates}
        report.counts["errors"] = len(report.errors) - duplicates
        report.is_refused = report.counts["errors"] > 0
        if new and not dry_run and not report.is_refused:
            memory.propose(state, [(statement.type, body, []) for statement, body in new])
            report.import_id = import_id
    if report.is_refused and not dry_run:
        context.home.service(open_trail).add_attempts(Outcome("refused", ACTOR, "import"))
    report.by_type = Counter(statement.type for statement, _ in new)
    report.by_author = Counter(statement.author or "unsigned" for statement, _ in new)
    report.owner_lines = [
        OwnerLine(**_place(body), block_id=body.payload["provenance"]["block_id"], preview=clipped(statement.text, 80))
        for statement, body in new
        if "block_id" in body.payload["provenance"]
    ]
    return report


def _screened(
    context: Context, files: dict[str, str | None], common: Body, report: Report
) -> list[tuple[Statement, Body]]:
    passed, nothing = [], State()
    for path, text in sorted(files.items()):
        if text is None:
            report.errors.append(Problem("ENCODING_ERROR", path, 1, "It is not text. Save it as UTF-8, or move it."))
        for statement in statements_in(path, text or ""):
            body = _body(path, statement, common, context.settings.owner_name)
            try:
                screen(statement.type, body, context.settings.max_payload_bytes)
                check_statement(nothing, statement.type, body, [])
                passed.append((statement, body))
            except Refused as error:
                report.errors.append(Problem(_CODES.get(error.rule, "PARSE_ERROR"), path, statement.line, str(error)))
    return passed


def _body(path: str, statement: Statement, common: Body, owner_name: str) -> Body:
    # The line's number is left out of the key, so that a line which has only moved is not imported again.
    key = content_key(path, statement.type, statement.section, statement.date, statement.text)
    provenance: dict[str, str | int] = {"file": path, "line": statement.line}
    if statement.author:
        provenance["author"] = statement.author
        if fold(statement.author.strip() or "-") == fold(owner_name):
            provenance["block_id"] = key[:8]
    payload = {"text": statement.text, "section": statement.section, "date": statement.date, "provenance": provenance}
    subject = "file:" + re.sub(r"[^\w./-]+", "-", path)
    given = {name: value for name, value in payload.items() if value}
    return replace(common, subject=subject[:MAX_ID], payload=given, idempotency_key=key)


def _without_duplicates(
    state: State, screened: list[tuple[Statement, Body]], report: Report
) -> list[tuple[Statement, Body]]:
    """What was reverted may be imported again. What was rejected may not."""
    new: dict[str, tuple[Statement, Body]] = {}
    for statement, body in screened:
        earlier = state.earlier_write(body)
        if is_erased(state, body):
            report.errors.append(Problem("BLOCKED", **_place(body), message="You erased it earlier, so it is skipped."))
        elif body.idempotency_key in new or (earlier and earlier.status is not Status.REVERTED):
            report.errors.append(Problem(_DUPLICATE, **_place(body), message="It is there already, and is skipped."))
        else:
            new[body.idempotency_key] = statement, body
    return list(new.values())


def _place(body: Body) -> dict[str, Any]:
    return {name: body.payload["provenance"][name] for name in ("file", "line")}
