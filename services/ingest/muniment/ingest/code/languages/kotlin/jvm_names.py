"""Copies of Kotlin's functions and properties, with the names and parameters that Java sees."""

import re
from collections.abc import Iterator

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code.definitions import Definition, Form, Parameter, foreign_name
from muniment.ingest.code.languages.kotlin.syntax import has_modifier
from muniment.ingest.code.reading.nodes import child_of_type, children_of_type, text_of

_JVM_NAME = re.compile(r'(?:@(\w+):)?[\[@\s]*+(?:kotlin\.jvm\.)?JvmName\(\s*(?:name\s*=\s*)?"([^"]+)"')
_BOOLEAN_NAME = re.compile(r"is[^a-z]")


def written_name(annotations: str, target: str = "") -> str:
    """The name that `@JvmName` gives, or with a target such as `get`, `@get:JvmName`."""
    return next((name for written, name in _JVM_NAME.findall(annotations) if written == target), "")


def of_function(function: Definition, node: Node) -> list[Definition]:
    name = written_name(_modifiers(node))
    if function.is_local or not (name or function.extends):
        return []
    return [_copy(function, name or function.name, function.parameters or ())]


def of_property(field: Definition, nodes: list[Node]) -> Iterator[Definition]:
    """The nodes are the declaration, and the accessors that stand beside it."""
    declaration = nodes[0]
    if has_modifier(declaration, "private") or has_modifier(declaration, "const"):
        return
    accessors = [*children_of_type(declaration, "getter", "setter"), *nodes[1:]]
    written = {each.type[:3]: written_name(_modifiers(each)) for each in accessors}
    is_boolean = _BOOLEAN_NAME.match(field.name)
    stem = field.name[2:] if is_boolean else field.name[:1].upper() + field.name[1:]

    def named(target: str, default: str) -> str:
        return written_name(_modifiers(declaration), target) or written.get(target) or default

    yield _copy(field, named("get", field.name if is_boolean else f"get{stem}"), ())
    if text_of(child_of_type(declaration, "binding_pattern_kind")) == "var":
        yield replace(_copy(field, named("set", f"set{stem}"), (Parameter("value", field.value),)), value=None)


def _modifiers(node: Node) -> str:
    return text_of(child_of_type(node, "modifiers"))


def _copy(original: Definition, name: str, parameters: tuple[Parameter, ...]) -> Definition:
    """An extension's receiver is its first argument."""
    receiver = (Parameter("receiver", original.extends),) if original.extends else ()
    return replace(
        original,
        name=foreign_name(name, "java"),
        form=Form.FUNCTION,
        parameters=(*receiver, *parameters),
        extends=None,
        needs_import=False,
    )
