"""Questions about the syntax of Swift that need nothing but a node."""

import re

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.expressions import Expression
from muniment.ingest.code.reading.nodes import (
    child_of_type,
    field_text,
    parts,
    text_of,
)


def name_of(node: Node | None) -> str:
    return text_of(child_of_type(node, "simple_identifier", "type_identifier")).strip("`")


def value_of(argument: Node) -> Node:
    return (argument.child_by_field_name("value") if argument.type == "value_argument" else None) or argument


def labelled(argument: Node, value: Expression) -> Expression:
    """The value as an argument. Only a trailing closure and an attribute's arguments have no node around them."""
    if argument.type == "value_argument":
        label = field_text(argument, "name").strip("`")
    elif argument.type == "lambda_literal":
        label = ex.TRAILING
    else:
        colon = argument.prev_sibling
        label = text_of(colon.prev_sibling) if colon and colon.type == ":" else ""
    return ex.Keyword(label, value) if label else value


def modifiers_of(node: Node) -> set[str]:
    return {
        text_of(each).partition("(")[0] if each.type == "attribute" else text_of(each)
        for each in parts(child_of_type(node, "modifiers"))
    }


def objective_c_name(declaration: Node) -> str:
    """The name or selector in `@objc(...)`."""
    written = re.search(r"@objc\(([\w:]+)\)", text_of(child_of_type(declaration, "modifiers")))
    return written[1] if written else ""
