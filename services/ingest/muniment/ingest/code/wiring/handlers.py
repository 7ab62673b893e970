"""The code that a quoted value points at, however a framework lets it be written."""

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.linking.targets import in_vault
from muniment.ingest.code.wiring.meanings import Meanings
from muniment.ingest.code.wiring.nodes import Node, Quoted, node_of
from muniment.ingest.code.wiring.selectors import written

MAX_WRAPPERS = 4
THE_FILE = ex.Defined("")


def code_in(quoted: Quoted, meanings: Meanings, wrappers: int = MAX_WRAPPERS, *, is_bare: bool = False) -> list[Node]:
    """A handler may be named in a string, wrapped in calls, listed with others, or be a type and its method's name.

    `is_bare` leaves out the functions that only wrap it.
    """
    value, place = quoted

    def inside(inner: ex.Expression, left: int) -> list[Node]:
        return code_in(Quoted(inner, place), meanings, left, is_bare=is_bare)

    match written(value):
        case None:
            return []
        case ex.Defined(""):
            return [Node(place)]
        case ex.Text() as text:
            named = meanings.named_by(meanings.texts.of(text, place), place)
            return code_in(named, meanings, 0) if named else []
        case ex.Tuple((holder, ex.Text((str(name),)))) if meanings.types(holder, place):
            return list(map(node_of, meanings.member_path(holder, place, [name])))
        case ex.Tuple(items):
            return [node for item in items if not isinstance(item, ex.Text) for node in inside(item, wrappers)]
        case ex.Call(callee, arguments) if wrappers:
            wrapped = inside(ex.Tuple(arguments), wrappers - 1)
            receiver = callee.receiver if isinstance(callee, ex.Attribute) else None
            own = inside(callee, 0) or inside(receiver, wrappers - 1)
            handlers = [node for node in wrapped if node.key.startswith("fn:") or not own]
            is_wrapper = handlers and all(node.key.startswith("fn:") for node in own)
            return handlers if is_bare and is_wrapper else [*own, *handlers]
    entities = list(filter(in_vault, meanings.entities(value, place)))
    if not entities and isinstance(value, ex.Attribute):
        # A framework makes the instance itself, so a method is written as if its class had it.
        entities = meanings.member_path(value.receiver, place, [value.name])
        return list(map(node_of, entities)) or list(map(Node, meanings.modules(value, place)))
    entities = entities or meanings.types(value, place)
    return list(map(node_of, entities)) or list(map(Node, meanings.modules(value, place)))
