"""The tests of ScalaTest, MUnit, uTest and specs2: `test("title") { ... }` and `"title" in { ... }`."""

from contextlib import AbstractContextManager

from tree_sitter import Node

from muniment.ingest.code.reading.nodes import field_text, first_part, text_of
from muniment.ingest.code.reading.reader import Reader
from muniment.ingest.code.reading.specs import Block, spec_block

_BODIES = ("block", "colon_argument", "case_block")
_CALLED = {"test": Block.TEST, "it": Block.TEST, "property": Block.TEST, "describe": Block.SUITE}
_INFIX = {
    **dict.fromkeys(("in", ">>", "-"), Block.TEST),
    **dict.fromkeys(("should", "must", "can", "when"), Block.SUITE),
}


def spec_of(reader: Reader, node: Node) -> AbstractContextManager[None] | None:
    """The test or suite that a call or an operation declares, if it does."""
    head, operator = first_part(node), field_text(node, "operator")
    if head is None:
        return None
    if head.type == "call_expression" and (name := first_part(head)) and name.type == "identifier":
        # uTest puts a dash between the title and the body.
        block = _CALLED.get(text_of(name)) if operator in ("", "-") else None
        title = first_part(head.child_by_field_name("arguments")) or head
    else:
        block, title = _INFIX.get(operator) if node.children[-1].type in _BODIES else None, head
    if block is None or not reader.source.startswith((b'"', b's"', b"it "), title.start_byte):
        return None
    return spec_block(reader, block, text_of(title).replace('"', ""), node)
