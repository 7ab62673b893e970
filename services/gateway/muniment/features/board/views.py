"""Scopes, connections and the whole map, as callers are shown them."""

from collections import Counter
from typing import Literal

import msgspec
from msgspec import Struct

from muniment.engine.answers import fitting, line_span, page, size_of
from muniment.engine.context import IndexState
from muniment.features.board import guide
from muniment.features.board.board import Finding
from muniment.features.board.items import Connection, Scope, Status, Template, Value
from muniment.features.board.receipts import receipt_of
from muniment.features.board.recovery import new_dependencies, recovery_of
from muniment.features.board.survey import Survey
from muniment.shared.clock import in_utc

_LISTED_EVIDENCE = 3
_AWAITING_MANIFESTS = ("unknown_parent", "unknown_endpoint")
"""Errors that may only mean that indexing has not reached a manifest's folder yet."""


class ShownScope(Struct):
    id: str
    name: str
    template: str
    parent: str | None
    status: Status
    path: str | None
    backing: Literal["manifest", "record"]
    description: str
    fields: dict[str, Value]
    building: bool
    builder: str | None
    files: int


class Evidence(Struct):
    source: str
    lines: str
    target: str


class ShownConnection(Struct):
    id: str
    origin: str = msgspec.field(name="from")
    target: str = msgspec.field(name="to")
    template: str
    label: str
    description: str
    fields: dict[str, Value]
    status: Status
    building: bool
    builder: str | None
    evidence: list[Evidence]
    evidence_count: int
    """How many pairs of files prove it, listed or not."""


class Uncovered(Struct):
    path: str
    files: int


class Tolerated(Struct):
    """A dependency that has no connection, and is no drift since it is older than the board."""

    origin: str = msgspec.field(name="from")
    target: str = msgspec.field(name="to")
    example: Evidence


class ShownAgreement(Struct):
    commit: str
    summary: str
    time: str
    provenance_anchor: str | None
    """None if the agreement was made in another vault."""


class Map(Struct, kw_only=True):
    scopes: list[ShownScope]
    connections: list[ShownConnection]
    errors: list[Finding]
    drift: list[Finding]
    notes: list[Finding]
    pending: list[Finding]
    uninstructed: list[Finding]
    uncovered: list[Uncovered]
    tolerated: list[Tolerated]
    recovery: dict[str, int]
    guide: str
    templates: list[Template]
    agreement: ShownAgreement | None
    totals: dict[str, int]
    cursor: str | None = None
    index: IndexState


class ScopeDetail(Struct):
    scope: ShownScope
    breadcrumb: list[str]
    children: list[ShownScope]
    connections: list[ShownConnection]
    files: list[str]
    findings: list[Finding]
    totals: dict[str, int]


class LeftOut(Struct):
    path: str
    reason: str


class Committed(Struct):
    commit: str | None
    """None after a dry run, or when there was nothing to commit."""
    provenance_anchor: str | None
    files: list[str]
    absorbed: list[str]
    """The uninstructed changes that the agreement takes in."""
    left_out: list[LeftOut]
    totals: dict[str, int]
    recovery: dict[str, int]
    warnings: list[str]


def show_scope(survey: Survey, scope: Scope) -> ShownScope:
    board, builder = survey.board, survey.builder(scope)
    return ShownScope(
        id=scope.id,
        name=scope.name,
        template=scope.template,
        parent=board.parents[scope.id] or None,
        status=scope.status,
        path=board.paths.get(scope.id),
        backing="manifest" if board.has_manifest(scope) else "record",
        description=scope.description,
        fields=scope.fields,
        building=builder is not None,
        builder=builder,
        files=survey.file_count(scope),
    )


def show_connection(survey: Survey, connection: Connection) -> ShownConnection:
    evidence, builder = survey.evidence(connection), survey.builder(connection)
    listed = evidence[:_LISTED_EVIDENCE]
    return ShownConnection(
        id=connection.id,
        origin=connection.origin,
        target=connection.target,
        template=connection.template,
        label=connection.label,
        description=connection.description,
        fields=connection.fields,
        status=connection.status,
        building=builder is not None,
        builder=builder,
        evidence=[Evidence(each.source, line_span(each.line, each.line), each.target) for each in listed],
        evidence_count=len(evidence),
    )


def whole_map(survey: Survey, scope: str = "", depth: int | None = None) -> Map:
    """Scopes come level by level. The recovery lists are always those of the whole board."""
    board = survey.board
    top = board.scope(scope).id if scope else ""
    ids = ([top] if top else []) + [id for level in list(board.levels_below(top))[:depth] for id in level]
    shown = set(ids)
    has_all = len(shown) == len(board.scopes)
    connections = [each for each in board.connections.values() if has_all or shown & {each.origin, each.target}]
    recovery = recovery_of(survey)
    errors = [error for error in board.errors if survey.is_current or error.kind not in _AWAITING_MANIFESTS]
    uncovered, tolerated = survey.uncovered_by(board.scope_at) if board.paths else Counter(), _tolerated(survey)
    return Map(
        uncovered=[Uncovered(*each) for each in uncovered.items()],
        tolerated=tolerated,
        scopes=[show_scope(survey, board.scopes[id]) for id in ids],
        connections=[show_connection(survey, connection) for connection in connections],
        errors=errors,
        **msgspec.structs.asdict(recovery),
        recovery=recovery.counts(),
        guide=guide.BUILD_LOOP if board.scopes else guide.SETUP,
        templates=list(board.templates.values()),
        agreement=_show_agreement(survey),
        totals={
            "scopes": len(ids),
            "connections": len(connections),
            "errors": len(errors),
            "uncovered_files": uncovered.total(),
            "tolerated": len(tolerated),
        },
        index=survey.context.index_state(),
    )


def page_of_map(whole: Map, cursor: str, budget: int) -> Map:
    """The cursor runs through the scopes, and then the connections. The counts stay those of the whole."""
    names = "errors", "drift", "notes", "pending", "uninstructed", "templates"
    lists = {name: fitting(getattr(whole, name), budget // 10) for name in names}
    lists |= {name: fitting(getattr(whole, name), budget // 40) for name in ("uncovered", "tolerated")}
    frame = msgspec.structs.replace(whole, scopes=[], connections=[], cursor="0" * 12, **lists)
    items, next_cursor = page([*whole.scopes, *whole.connections], cursor, budget - size_of(frame))
    return msgspec.structs.replace(
        frame,
        scopes=[item for item in items if isinstance(item, ShownScope)],
        connections=[item for item in items if isinstance(item, ShownConnection)],
        cursor=next_cursor,
    )


def scope_detail(survey: Survey, scope: Scope, budget: int) -> ScopeDetail:
    board, recovery = survey.board, recovery_of(survey)
    children = [show_scope(survey, board.scopes[id]) for id in board.children[scope.id]]
    attached = [each for each in board.connections.values() if scope.id in (each.origin, each.target)]
    files = sorted(path for path in survey.code.files if board.owner(path) == scope.id and survey.sees(path))
    concerned = {scope.id, *(connection.id for connection in attached)}
    findings = [*board.errors, *recovery.drift, *recovery.notes, *recovery.pending, *recovery.uninstructed]
    return ScopeDetail(
        scope=show_scope(survey, scope),
        breadcrumb=board.lineage(scope.id)[::-1],
        children=fitting(children, budget // 5),
        connections=fitting((show_connection(survey, connection) for connection in attached), budget // 4),
        files=fitting(files, budget // 8),
        findings=fitting((finding for finding in findings if finding.item in concerned), budget // 8),
        totals={"children": len(children), "connections": len(attached), "files": len(files)},
    )


def _tolerated(survey: Survey) -> list[Tolerated]:
    firsts = {
        ends: survey.undeclared[ends][0] for ends in sorted(survey.undeclared.keys() - new_dependencies(survey).keys())
    }
    return [
        Tolerated(*ends, Evidence(each.source, line_span(each.line, each.line), each.target))
        for ends, each in firsts.items()
    ]


def _show_agreement(survey: Survey) -> ShownAgreement | None:
    if (agreement := survey.agreement) is None:
        return None
    time = in_utc(agreement.time)
    summary = "" if survey.is_partial else agreement.summary  # It may tell of a hidden folder.
    return ShownAgreement(agreement.commit, summary, time, receipt_of(survey.context.vault, agreement.commit))
