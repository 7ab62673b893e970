"""Find the calls in a macro's arguments, which the grammar leaves as bare tokens.

Arguments that are valid Rust are parsed again as such. Any others are searched for chains like `a::b(c).d()`.
"""

from functools import cache

from tree_sitter import Node, Parser, Range
from tree_sitter_language_pack import get_parser

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Use
from muniment.ingest.code.expressions import NOTHING, Expression, builtin
from muniment.ingest.code.languages.rust.values import ValueReader
from muniment.ingest.code.reading.nodes import child_of_type, first_part, text_of

MAX_NESTING = 12

_QUOTING = frozenset({"quote", "quote_spanned", "parse_quote", "stringify", "cfg", "include", "include_str"})
_RESULTS: dict[str, Expression] = {
    **dict.fromkeys(("panic", "unreachable", "todo", "unimplemented", "bail"), NOTHING),
    **dict.fromkeys(("write", "writeln", "format_args", "anyhow"), ex.FOREIGN),
    **dict.fromkeys(("format", "concat", "env", "include_str", "stringify"), builtin("String")),
}
_PATH_STARTS = ("identifier", "self", "super", "crate", "metavariable", "primitive_type", "default")
_DEFINERS = ("fn", "struct", "enum", "#")


def macro_name(name: str) -> str:
    """A macro may have the name of a function."""
    return f"{name}!"


@cache
def _fragment_parser() -> Parser:
    return get_parser("rust")


class MacroReader(ValueReader):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.macros: list[str] = []
        """The names of the macros in whose arguments the walk is."""
        self._nesting = 0

    def prepare(self, text: str) -> str:
        # `parse_again` needs a semicolon that comes after every macro.
        return f"{text}\n;"

    def on_macro_invocation(self, node: Node) -> Expression:
        named, arguments = node.child_by_field_name("macro"), child_of_type(node, "token_tree")
        return self._invoke(text_of(named), named, arguments) if named and arguments else None

    def _invoke(self, path: str, at: Node, arguments: Node) -> Expression:
        name = path.rpartition("::")[2]
        if not path.lstrip(":").startswith(("std::", "core::")):
            self.use(Use.CALL, ex.Name(macro_name(name)), at)
        self.macros.append(name)
        value = None if name in _QUOTING else self.visit(arguments)
        self.macros.pop()
        if name == "vec" and not arguments.named_child_count:
            return ex.Call(ex.Attribute(ex.Builtin("Vec"), "new"))
        if name == "vec":
            return builtin("Vec", value.arguments[0] if isinstance(value, ex.Typed) and value.arguments else None)
        if name in ("try", "ready", "tri"):
            return value and ex.Unwrap(value)
        return _RESULTS.get(name)

    def on_token_tree(self, node: Node) -> Expression:
        if self._nesting >= MAX_NESTING:
            return None
        self._nesting += 1
        # Without brackets inside, there is no call that is worth another parse, but braces may hold items.
        parsed = self.parse_again(node) if child_of_type(node, "token_tree", "{") else None
        value = self.visit_parsed(parsed) if parsed else self.scan_tokens(node)
        self._nesting -= 1
        return value

    def visit_parsed(self, parsed: Node) -> Expression:
        return self.visit(parsed)

    def parse_again(self, group: Node) -> Node | None:
        """The brackets and what is in them as a tuple, an array or a block, if that is what they are."""
        parser, (row, column), end = _fragment_parser(), self.root.end_point, len(self.source)
        semicolon = Range((row, column - 1), (row, column), end - 1, end)
        parser.included_ranges = [group.range, semicolon]
        root = parser.parse(self.source).root_node
        statement = None if root.has_error else first_part(root)
        return first_part(statement)

    def scan_tokens(self, group: Node) -> Expression:
        """Record what chains of names and calls there are, and return the value of the last."""
        tokens = [token for token in group.children[1:-1] if not token.is_extra]
        value, position = None, 0
        while position < len(tokens):
            token = tokens[position]
            previous = tokens[position - 1].type if position else ""
            if (token.type in _PATH_STARTS or token.type in self.literals) and previous not in (*_DEFINERS, "'"):
                value, position = self._scan_chain(tokens, position, is_member=previous == ".")
                continue
            if token.type == "token_repetition":
                self.scan_tokens(token)
            elif token.type == "token_tree" and previous != "#":
                self.on_token_tree(token)
            position += 1
        return builtin("slice", value) if self.source[group.start_byte] == ord("[") else value

    def _scan_chain(self, tokens: list[Node], position: int, *, is_member: bool) -> tuple[Expression, int]:
        def kind(offset: int) -> str:
            return tokens[position + offset].type if position + offset < len(tokens) else ""

        at = tokens[position]
        value, is_path = self._start_of_chain(at, is_member=is_member, is_scope=kind(1) == "::")
        for _ in range(4 * MAX_NESTING):
            if kind(1) == "!" and kind(2) == "token_tree":
                value, is_path, position = self._invoke(text_of(at), at, tokens[position + 2]), False, position + 2
            elif kind(1) in ("::", ".") and kind(2) in _PATH_STARTS:
                at, is_path = tokens[position + 2], kind(1) == "::"
                value = self.member(value, text_of(at)) if is_path else ex.Attribute(value, text_of(at))
                position += 2
            elif kind(1) == "token_tree" and self.source[tokens[position + 1].start_byte] == ord("("):
                self.on_token_tree(tokens[position + 1])
                is_named = at is tokens[position] and (is_path or (position > 0 and tokens[position - 1].type == "."))
                value = self.share(self.record_call(ex.Call(value), at)) if is_named else None
                is_path, position = False, position + 1
            elif kind(1) == "?":
                value, position = value and ex.Unwrap(value), position + 1
            else:
                break
        if is_path and kind(1) not in (":", "="):
            value = self.named_value(value, at)
        return value, position + 1

    def _start_of_chain(self, token: Node, *, is_member: bool, is_scope: bool) -> tuple[Expression, bool]:
        """A first token's value, and whether it starts a path."""
        name = text_of(token)
        if token.type in self.literals:
            return self.visit(token), False
        if name.startswith("$") and name != "$crate":
            return None, False
        if is_member:
            return ex.Attribute(None, name), False
        if not is_scope and (name == "self" or self.is_variable(name)):
            return self.local(name), False
        return self.first_segment(name), True
