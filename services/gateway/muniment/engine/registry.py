"""Operations, each declared once. Every door lists and calls them from here, and holds no logic of its own.

A feature declares its operations in `features/<feature>/operations.py`, and any further ones in `*_operations.py`.
`gateway/operations.py` finds those modules.
"""

import inspect
import logging
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from enum import StrEnum
from typing import Annotated, Any, NamedTuple, TypeVar, get_args, get_type_hints

import msgspec

from muniment.engine.context import Caller, Context, Grant
from muniment.shared.credentials import mask
from muniment.shared.errors import BadInput, Forbidden, MunimentError, NotFound, unexpected

Function = TypeVar("Function", bound=Callable[[Context, Any], Any])
OnRefusal = Callable[[Context, MunimentError], None]
AgentName = Annotated[
    str,
    msgspec.Meta(
        pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]{0,63}\Z", description="Up to 64 letters, digits, dots or dashes."
    ),
]
"""The name of a token, and of whoever else proposes."""
BRIEF_WAIT_SECONDS = 3
_LONGEST_REFUSAL = 1200
_BOUND = re.compile(r"Expected `[^`]+`( of length)? ([<>])= (\S+)")
log = logging.getLogger(__name__)


class Endpoint(StrEnum):
    NOTES = "/mcp"
    CODE = "/mcp-code"


class Arguments(msgspec.Struct, forbid_unknown_fields=True):
    """The base of every operation's arguments. Describe a field with `Annotated[..., Meta(description=...)]`."""


class Answer(NamedTuple):
    text: str
    """Compact JSON, or the operation's own text where it returns a string."""
    notices: list[str]


@dataclass(frozen=True)
class Operation:
    name: str
    description: str
    function: Callable[[Context, Any], Any]
    arguments: type[Arguments]
    result: Any
    grant: Grant
    endpoint: Endpoint | None
    """Where it is an MCP tool, if anywhere."""
    is_destructive: bool
    resource: str | None
    """Its address as an MCP resource, if it is one. A last part such as `{id}` stands for that argument."""
    on_refusal: OnRefusal | None
    """Told of each refusal of a caller who has the grant, those of wrong arguments included."""


_declared: dict[str, Operation] = {}


def operation(
    name: str,
    *,
    grant: Grant,
    endpoint: Endpoint | None = None,
    is_destructive: bool = False,
    resource: str | None = None,
    on_refusal: OnRefusal | None = None,
) -> Callable[[Function], Function]:
    """Declare `function(context, arguments)`. Its docstring is the description that agents read."""

    def declare(function: Function) -> Function:
        _, arguments, result = get_type_hints(function).values()
        description = " ".join((inspect.getdoc(function) or "").split())
        _declared[name] = Operation(
            name, description, function, arguments, result, grant, endpoint, is_destructive, resource, on_refusal
        )
        return function

    return declare


def operations() -> Mapping[str, Operation]:
    """Those whose modules have been imported."""
    return _declared


def tools(caller: Caller, endpoints: tuple[Endpoint, ...]) -> list[Operation]:
    return [tool for tool in operations().values() if tool.endpoint in endpoints and tool.grant in caller.grants]


def find_resource(uri: str, offered: list[Operation]) -> tuple[Operation, dict[str, str]]:
    """The operation behind a resource's address, and its arguments."""
    for declared in offered:
        start, _, argument = (declared.resource or "").removesuffix("}").partition("{")
        if start and (uri.startswith(start) if argument else uri == start):
            return declared, {argument: uri.removeprefix(start)} if argument else {}
    raise NotFound("There is no resource at that address.")


def invoke(name: str, context: Context, arguments: Mapping[str, Any]) -> Answer:
    """Raises only `MunimentError`, whose text is fit for the caller."""
    if name not in operations():
        near = get_close_matches(name[:80], [tool.name for tool in operations().values() if tool.endpoint], cutoff=0.5)
        advice = f"Near names: {', '.join(near)}." if near else "The manual's page of tools lists them."
        raise NotFound(f"There is no tool named {name[:80]!r}. {advice}")
    declared = operations()[name]
    started, outcome = time.perf_counter(), "ok"
    try:
        _require_grant(context.caller, declared)
        result = _run(declared, context, arguments)
        return Answer(result if isinstance(result, str) else msgspec.json.encode(result).decode(), context.notices)
    except MunimentError as error:
        outcome = type(error).__name__
        error.args = (_shortened(str(error)),)
        raise
    except Exception as error:
        outcome = "failed"
        log.exception("An operation failed", extra={"operation": name})
        raise unexpected(name, error) from None
    finally:
        seconds = time.perf_counter() - started
        for observe in context.home.operation_observers:
            observe(name, outcome, seconds)
        is_poll = declared.grant is Grant.SETTINGS and not arguments  # The web app asks these over and over.
        if outcome != "ok" or not (declared.grant is Grant.READ or is_poll):
            fields = {"operation": name, "outcome": outcome, "milliseconds": round(seconds * 1000)}
            log.info("An operation ended", extra=fields | {"vault": context.opened_vault and context.vault.id})


def _shortened(message: str) -> str:
    """A refusal may quote an argument or list the choices, and either can be long. Its ends say what matters."""
    half = _LONGEST_REFUSAL // 2
    return message if len(message) <= _LONGEST_REFUSAL else f"{message[:half]} … {message[-half:]}"


def _run(declared: Operation, context: Context, arguments: Mapping[str, Any]) -> Any:
    try:
        return _answer(declared, context, _parse(context, declared, arguments))
    except (BadInput, Forbidden, NotFound) as error:
        if declared.on_refusal:
            declared.on_refusal(context, error)
        raise


def _answer(declared: Operation, context: Context, arguments: Arguments) -> Any:
    """A tool sees the caller's last save, and is run again if the next one lands under it."""
    if declared.endpoint is None or context.opened_vault is None or not context.vault.is_served:
        return declared.function(context, arguments)
    catch_up_briefly(context)
    result = declared.function(context, arguments)
    if declared.grant is Grant.READ and context.is_overtaken:
        context.notices.clear()
        catch_up_briefly(context)
        result = declared.function(context, arguments)
    return result


def catch_up_briefly(context: Context) -> None:
    """The time counts from the oldest change that is waiting, so no answer waits in vain during a first index."""
    if (seconds := BRIEF_WAIT_SECONDS - context.vault.indexer.requests.lag_seconds) > 0:
        context.catch_up(seconds)


def _require_grant(caller: Caller, declared: Operation) -> None:
    if declared.grant in caller.grants:
        return
    if declared.grant in (Grant.PROPOSE, Grant.BOARD):
        command = f"token grant {caller.name}" if caller.has_token else "connect --stdio --grant"
        raise Forbidden(
            f"This connection is read-only for {declared.name}. The owner can allow it with "
            f"`muniment {command} {declared.grant}`."
        )
    raise Forbidden(f"Only the owner can run {declared.name}, from the command line.")


def _parse(context: Context, declared: Operation, arguments: Mapping[str, Any]) -> Arguments:
    # Some clients send null for an argument that they mean to leave out, and numbers as strings.
    given = {name: value for name, value in arguments.items() if value is not None}
    try:
        encoded, limit = msgspec.json.encode(given), context.settings.max_request_bytes
        if len(encoded) > limit and declared.grant is not Grant.OWNER:  # The owner imports whole folders.
            raise BadInput(f"A request may hold at most {limit:,} bytes. Send less.")
        return msgspec.json.decode(encoded, type=declared.arguments, strict=False)
    except (ValueError, OverflowError, RecursionError) as error:
        raise BadInput(f"Wrong arguments for {declared.name}: {_complaint(declared, mask(str(error)))}") from None


def _complaint(declared: Operation, error: str) -> str:
    """An argument's own description says more than the pattern that it failed."""
    fields = msgspec.structs.fields(declared.arguments)
    for field in fields:
        metas = [meta for meta in get_args(field.type) if isinstance(meta, msgspec.Meta) and meta.pattern]
        if metas and metas[0].description and error.endswith(f"`$.{field.encode_name}`"):
            return f"`{field.encode_name}` is not well formed. {metas[0].description}"
        if error.endswith(f"`$.{field.encode_name}`") and (bound := _BOUND.match(error)):
            has_length, sign, number = bound.groups()
            limit = f"{'at most' if sign == '<' else 'at least'} {number}"
            return f"`{field.encode_name}` must {f'have a length of {limit}' if has_length else f'be {limit}'}."
    error = error.replace(" - at `$.", " for `")
    return f"{error[:200]}. It takes: {', '.join(field.encode_name for field in fields) or 'no arguments'}."
