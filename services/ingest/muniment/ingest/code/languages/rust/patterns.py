"""Bind the names in a Rust pattern to the parts of the value that it matches."""

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Use
from muniment.ingest.code.expressions import Expression
from muniment.ingest.code.languages.rust.rules import RULES
from muniment.ingest.code.languages.rust.types import TypeReader
from muniment.ingest.code.reading.nodes import field_text, parts, text_of

_MAX_NESTING = 24
_HOLDERS = frozenset({"Some", "Ok", "Ready"})


def variant_field(variant: str, field: str | int) -> str:
    """The name under which a type has the field that a pattern such as `Variant(field)` takes from it."""
    return f"{variant}.{field}"


class PatternReader(TypeReader):
    def bind_pattern(self, pattern: Node | None, value: Expression, depth: int = 0) -> None:
        if pattern is None or depth > _MAX_NESTING:
            return
        kind = pattern.type
        if kind in ("identifier", "self", "shorthand_field_identifier") and not text_of(pattern)[:1].isupper():
            self.scope.bind(text_of(pattern), self.share(value))
        elif kind in ("identifier", "scoped_identifier"):
            self.visit(pattern)
        elif pattern.named_child_count:
            for part, held in self._parts(pattern, self.share(value)):
                self.bind_pattern(part, held, depth + 1)

    def _parts(self, pattern: Node, value: Expression) -> list[tuple[Node | None, Expression]]:
        kind = pattern.type
        if kind == "tuple_pattern":
            return [(item, value and ex.Index(value, position)) for position, item in enumerate(_items(pattern))]
        if kind == "slice_pattern":
            return [(item, value and ex.Element(value)) for item in parts(pattern)]
        if named := pattern.child_by_field_name("type"):
            return self._matched_fields(pattern, named, value)
        condition = pattern.child_by_field_name("condition")
        return [(child, value) for child in parts(pattern) if child != condition]

    def _matched_fields(self, pattern: Node, named: Node, value: Expression) -> list[tuple[Node | None, Expression]]:
        items, path = _items(pattern)[1:], self.path(named)
        name = ex.last_name(path)
        holder = path.receiver if isinstance(path, ex.Attribute) and _is_type(path.receiver) else None
        if name in _HOLDERS and ex.last_name(holder) in ("", *RULES.wrapper_types):
            return [(item, value and ex.Unwrap(value)) for item in items]
        self.use(Use.FUNCTION if holder else Use.TYPE, path, named)
        found: list[tuple[Node | None, Expression]] = []
        for position, item in enumerate(items):
            field = field_text(item, "name") if item.type == "field_pattern" else str(position)
            held: Expression
            if holder:
                # The value knows the enum's type arguments, but may itself be unknown.
                held = ex.Name(variant_field(name, field), (value, ex.Typed(holder)))
            elif field.isdigit() and name:
                held = ex.Attribute(value or ex.Typed(path), variant_field(name, field))
            else:
                held = ex.Attribute(ex.Typed(path), field)
            inner = item.child_by_field_name("pattern") or item.child_by_field_name("name")
            found.append((inner if item.type == "field_pattern" else item, held))
        return found


def _items(pattern: Node) -> list[Node]:
    """The parts of a pattern, with each `_`, which is no named node."""
    return [child for child in pattern.children if (child.is_named and not child.is_extra) or child.type == "_"]


def _is_type(path: Expression) -> bool:
    return isinstance(path, ex.TypeOf) or ex.last_name(path)[:1].isupper()
