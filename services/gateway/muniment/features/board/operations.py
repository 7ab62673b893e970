"""The board's tools that need no browser."""

import msgspec
from msgspec import Struct

from muniment.engine.context import Context, Grant
from muniment.engine.registry import Arguments, Endpoint, operation
from muniment.features.board import arguments as takes
from muniment.features.board.editor import Editor, editing
from muniment.features.board.items import Template
from muniment.features.board.suggest import Suggestion, adopt, suggest
from muniment.features.board.survey import Survey
from muniment.features.board.views import (
    Committed,
    Map,
    ScopeDetail,
    ShownConnection,
    ShownScope,
    page_of_map,
    scope_detail,
    show_connection,
    show_scope,
    whole_map,
)
from muniment.shared.errors import BadInput


class ScopeResult(Struct):
    scope: ShownScope
    warnings: list[str]


class ConnectionResult(Struct):
    connection: ShownConnection
    warnings: list[str]


class TemplateResult(Struct):
    template: Template


class Deleted(Struct):
    deleted: list[str]


class Adopted(Struct):
    added: list[str]


def _scope_now(editor: Editor, id: str, warnings: list[str] | None = None) -> ScopeResult:
    survey = Survey(editor.survey.context, editor.survey)
    return ScopeResult(show_scope(survey, survey.board.scope(id)), warnings or [])


def _connection_now(editor: Editor, id: str, warnings: list[str] | None = None) -> ConnectionResult:
    survey = Survey(editor.survey.context, editor.survey)
    return ConnectionResult(show_connection(survey, survey.board.connection(id)), warnings or [])


@operation("get_map", endpoint=Endpoint.CODE, grant=Grant.READ)
def get_map(context: Context, asked: takes.MapOf) -> Map:
    """Start here for the architecture board: its map, where that and the code disagree, and what to do next."""
    whole = whole_map(Survey(context), asked.scope, asked.depth)
    return page_of_map(whole, asked.cursor, context.settings.max_answer_bytes)


@operation("board_map", grant=Grant.SETTINGS)
def board_map(context: Context, asked: takes.PartOfMap) -> Map:
    """The map in one piece, however large."""
    return whole_map(Survey(context), asked.scope, asked.depth)


@operation("get_scope", endpoint=Endpoint.CODE, grant=Grant.READ)
def get_scope(context: Context, asked: takes.OneScope) -> ScopeDetail:
    """One scope of the map, with its children, connections, own files and findings."""
    context.notice_if_not_ready()
    survey = Survey(context)
    return scope_detail(survey, survey.board.scope(asked.id), context.settings.max_answer_bytes)


@operation("suggest_map", endpoint=Endpoint.CODE, grant=Grant.READ)
def suggest_map(context: Context, _: Arguments) -> Suggestion:
    """Draft a map from the code graph. It writes nothing: adopt_map does."""
    return suggest(Survey(context))


@operation("adopt_map", endpoint=Endpoint.CODE, grant=Grant.BOARD)
def adopt_map(context: Context, _: Arguments) -> Adopted:
    """Put suggest_map's draft on the board as built. What is already there stays."""
    with editing(context, needs_code=True) as editor:
        return Adopted(adopt(editor))


@operation("create_proposed_scope", endpoint=Endpoint.CODE, grant=Grant.BOARD)
def create_proposed_scope(context: Context, new: takes.NewScope) -> ScopeResult:
    """Propose a part of the system. It appears as a blueprint; no folder is made."""
    with editing(context) as editor:
        return _scope_now(editor, editor.propose_scope(new.name, new.given()).id)


@operation("update_scope", endpoint=Endpoint.CODE, grant=Grant.BOARD, is_destructive=True)
def update_scope(context: Context, change: takes.ScopeChange) -> ScopeResult:
    """Rename, move or respecify a scope. A built one that is respecified is pending until flipped again."""
    with editing(context) as editor:
        scope = editor.board.scope(change.id)
        editor.update_scope(scope, change.given("id"))
        return _scope_now(editor, scope.id)


@operation("delete_proposed_scope", endpoint=Endpoint.CODE, grant=Grant.BOARD, is_destructive=True)
def delete_proposed_scope(context: Context, asked: takes.OneScope) -> Deleted:
    """Discard a proposed scope with its children and connections. Refused if any of them is built."""
    with editing(context) as editor:
        return Deleted(editor.delete_scope(editor.board.scope(asked.id)))


@operation("board_discard", grant=Grant.SETTINGS, is_destructive=True)
def board_discard(context: Context, asked: takes.OneScope) -> Deleted:
    """Take a connection, or a scope with its children and connections, off the board, built or not. No code goes."""
    with editing(context) as editor:
        if connection := editor.board.connections.get(asked.id):
            return Deleted(editor.delete([connection], even_built=True))
        return Deleted(editor.delete_scope(editor.board.scope(asked.id), even_built=True))


@operation("set_scope_building", endpoint=Endpoint.CODE, grant=Grant.BOARD)
def set_scope_building(context: Context, presence: takes.Presence) -> ScopeResult:
    """Show that you are working on a scope. It lights up until flipped, or until the mark expires."""
    with editing(context) as editor:
        scope = editor.board.scope(presence.id)
        editor.mark_building(scope, presence.building)
        return _scope_now(editor, scope.id)


@operation("set_scope_status", endpoint=Endpoint.CODE, grant=Grant.BOARD)
def set_scope_status(context: Context, flip: takes.Flip) -> ScopeResult:
    """Flip a scope to built once its code is written, or back to proposed."""
    with editing(context, needs_code=True) as editor:
        scope = editor.board.scope(flip.id)
        return _scope_now(editor, scope.id, editor.flip_scope(scope, flip.status))


@operation("create_connection", endpoint=Endpoint.CODE, grant=Grant.BOARD)
def create_connection(context: Context, new: takes.NewConnection) -> ConnectionResult:
    """Connect the scope that uses to the scope that is used."""
    with editing(context, needs_code=new.status == "built") as editor:
        connection = editor.connect(new.origin, new.target, new.status, new.given("from", "to", "status"))
        return _connection_now(editor, connection.id)


@operation("update_connection", endpoint=Endpoint.CODE, grant=Grant.BOARD, is_destructive=True)
def update_connection(context: Context, change: takes.ConnectionChange) -> ConnectionResult:
    """Relabel or respecify a connection, or move an end."""
    with editing(context) as editor:
        editor.update_connection(editor.board.connection(change.id), change.given("id"))
        return _connection_now(editor, change.id)


@operation("delete_proposed_connection", endpoint=Endpoint.CODE, grant=Grant.BOARD, is_destructive=True)
def delete_proposed_connection(context: Context, asked: takes.OneConnection) -> Deleted:
    """Discard a proposed connection."""
    with editing(context) as editor:
        return Deleted(editor.delete([editor.board.connection(asked.id)]))


@operation("set_connection_building", endpoint=Endpoint.CODE, grant=Grant.BOARD)
def set_connection_building(context: Context, presence: takes.Presence) -> ConnectionResult:
    """Show that you are working on a connection."""
    with editing(context) as editor:
        editor.mark_building(editor.board.connection(presence.id), presence.building)
        return _connection_now(editor, presence.id)


@operation("set_connection_status", endpoint=Endpoint.CODE, grant=Grant.BOARD)
def set_connection_status(context: Context, flip: takes.Flip) -> ConnectionResult:
    """Flip a connection to built once its code is written, or back. Building its ends does not build it."""
    with editing(context, needs_code=True) as editor:
        return _connection_now(editor, flip.id, editor.flip_connection(editor.board.connection(flip.id), flip.status))


@operation("create_template", endpoint=Endpoint.CODE, grant=Grant.BOARD)
def create_template(context: Context, new: takes.NewTemplate) -> TemplateResult:
    """Add a kind of scope or connection, with fields of its own."""
    try:
        template = msgspec.convert(msgspec.to_builtins(new) | {"label": new.label or new.id}, Template)
    except msgspec.ValidationError:
        raise BadInput("A template's id takes up to 80 lowercase letters, digits, dashes and underscores.") from None
    with editing(context) as editor:
        editor.add_template(template)
    return TemplateResult(template)


@operation("commit_agreement", endpoint=Endpoint.CODE, grant=Grant.BOARD)
def commit_agreement(context: Context, new: takes.NewAgreement) -> Committed:
    """Commit board and code as one git commit, and sign it. Runs no hooks, never pushes, leaves secrets unstaged."""
    from muniment.features.board.commit import agree  # It loads libgit2.

    if not new.message.strip() or "\0" in new.message:
        raise BadInput("An agreement needs a message in plain text. Say what was agreed.")
    with editing(context, needs_code=True) as editor:
        return agree(editor.survey, new.message, new.paths, new.dry_run)
