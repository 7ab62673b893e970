"""The tests of ScalaTest, MUnit, uTest and specs2: `test("title") { ... }` and `"title" in { ... }`."""

from tree_sitter import Node

from muniment.ingest.code.reading.reader import Reader, field_text, first_part
from muniment.ingest.code.reading.recorder import text_of
from muniment.ingest.code.reading.specs import Block, spec_block

_BODIES = ("block", "colon_argument", "case_block")
_TITLES = ("string", "interpolated_string_expression")
_CALLED = {"test": Block.TEST, "it": Block.TEST, "property": Block.TEST, "describe": Block.SUITE}
_INFIX = {
    **dict.fromkeys(("in", ">>", "-"), Block.TEST),
    **dict.fromkeys(("should", "must", "can", "when"), Block.SUITE),
}


def read_spec(reader: Reader, node: Node) -> bool:
    """Read the call as a test or a suite, if it is one."""
    head, body = first_part(node), node.child(node.child_count - 1)
    if head is None or body is None:
        return False
    operator = field_text(node, "operator")
    title, block = head, _INFIX.get(operator)
    if head.type == "call_expression" and (name := first_part(head)) and name.type == "identifier":
        # uTest puts a dash between the title and any expression.
        block = _CALLED.get(text_of(name)) if operator == "-" or (not operator and body.type in _BODIES) else None
        title = first_part(head.child_by_field_name("arguments")) or head
    elif body.type not in _BODIES:
        return False
    if block is None or (title.child_by_field_name("right") or title).type not in _TITLES:
        return False
    with spec_block(reader, block, text_of(title).replace('"', ""), node):
        reader.visit(body)
    return True
