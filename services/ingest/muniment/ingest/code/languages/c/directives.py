"""The part of C's reader that works without the grammar: includes, macros, and calls in code that did not parse."""

from bisect import bisect_left
from functools import cached_property
from typing import ClassVar

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import INCLUDES, WILDCARD, Declarations, Definition, Form, Use
from muniment.ingest.code.expressions import Expression
from muniment.ingest.code.languages.c.decorations import SPECIFIERS, STATEMENTS, TAGS, TYPES, hide_decorations
from muniment.ingest.code.languages.c.preprocessor import Macro, Preprocessor
from muniment.ingest.code.languages.c.rules import NAMESPACE
from muniment.ingest.code.languages.c.source import Mention, Source, is_balanced, mentions
from muniment.ingest.code.reading.mending import without_one_line
from muniment.ingest.code.reading.reader import Reader, parse
from muniment.shared.outline import Outline

_MAX_NAMESPACES = 4
_KEYWORDS = frozenset(word.decode() for word in SPECIFIERS | STATEMENTS | TAGS | TYPES)


class DirectiveReader(Reader):
    predefined: ClassVar[dict[str, int]] = {}

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.parsed_calls: set[int] = set()
        """Where the names end whose parentheses the grammar made sense of."""
        self._unparsed = sorted(self.views.unparsed)
        self._read_unparsed: set[int] = set()

    def mask(self, source: bytes) -> bytes:
        self.views = Source(source)
        self.preprocessor = Preprocessor(self.views, self.predefined)
        self.rewrite(self.views)
        self.heads = hide_decorations(self.views)
        return bytes(self.views.parsed)

    def rewrite(self, source: Source) -> None:
        """Replace idioms that the grammar does not know."""

    def try_repair(self, source: bytes) -> None:
        # Macros leave errors in many a finished file, and only an open bracket loses more than a statement.
        for attempt in () if is_balanced(self.views.bare) else without_one_line(source, self.root):
            if is_balanced(Source(attempt).bare):
                self.root = parse(self.grammar, attempt)
                return

    def read(self) -> tuple[Declarations, Outline]:
        for directive, path in self.preprocessor.includes:
            self.add_import(INCLUDES, ex.Import(path), self.views.stretch(directive.start, directive.end))
            self.definitions[-1].is_declaration = path.startswith("<") or self.preprocessor.is_variant(directive.start)
        for macro in self.preprocessor.macros:
            self._define_macro(macro)
        self.visit(self.root)
        self.read_unparsed(0, len(self.views.bare))
        return self.finish(self._problems_beyond_macros() if is_balanced(self.views.bare) else self.problems)

    def _problems_beyond_macros(self) -> list[str]:
        """A statement that uses macros may puzzle the grammar, but its calls are found all the same."""
        positions = self.views.unfinished() if self.root.has_error else self.views.open_strings
        broken = self.views.stretch(positions[0], positions[0]) if positions else _broken_declaration(self.root)
        return [f"syntax error near line {broken.start_point[0] + 1}"] if broken else []

    def read_unparsed(self, start: int, end: int) -> None:
        """Record the uses in whatever was hidden from the grammar between these positions."""
        for index in range(bisect_left(self._unparsed, (start,)), bisect_left(self._unparsed, (end,))):
            if index not in self._read_unparsed:
                self._read_unparsed.add(index)
                offset, code = self._unparsed[index]
                for mention in mentions(code, offset):
                    if mention.is_called or not self.scope.context.is_local:
                        self._record(mention)

    def recover_calls(self, start: int, end: int) -> None:
        """Record the calls between these positions that the grammar did not see as calls."""
        for mention in mentions(self.views.bare[start:end], start):
            if mention.is_called and mention.end not in self.parsed_calls:
                self.parsed_calls.add(mention.end)
                self._record(mention)

    def _define_macro(self, macro: Macro) -> None:
        start, _, code = macro.directive
        whole = self.views.stretch(start, start + len(code.rstrip()))
        body = None if macro.parameters is None else self.views.stretch(macro.body_start, whole.end_byte)
        # An include guard is no symbol.
        if macro.is_fallback and whole.end_byte == macro.body_start and macro.directive in self.views.directives[:3]:
            return
        definition = self.define("macro", macro.name, whole, body)
        definition.needs_include = True
        definition.is_declaration = macro.is_fallback
        definition.is_variant = self.preprocessor.is_variant(start)
        if (
            macro.name.endswith("NAMESPACE")
            and (real := code[macro.body_start - start :].strip().decode()).isidentifier()
        ):
            # Code may open or name the namespace by either name.
            definition.is_local = True
            for one, other in ((real, macro.name), (macro.name, real)):
                self.declare(WILDCARD, Form.ALIAS, ex.Import(NAMESPACE + other)).namespace = one
        self.later(lambda: self._read_expansion(definition, macro))

    def _read_expansion(self, definition: Definition, macro: Macro) -> None:
        start, end, code = macro.directive
        context = self.context_of(definition)
        context.within = self._namespaces
        with self.block(context) as scope:
            scope.names = dict.fromkeys((*(macro.parameters or ()), "__VA_ARGS__"))
            for mention in mentions(code[macro.body_start - start :], macro.body_start):
                if mention.name != macro.name:
                    self._record(mention)
                elif mention.is_called:
                    # Named through its namespace, it is the function that the macro wraps.
                    self.use(Use.CALL, ex.Attribute(ex.Import(NAMESPACE), macro.name), self.views.stretch(start, end))

    @cached_property
    def _namespaces(self) -> tuple[Expression, ...]:
        """Those that the file opens, which is where its macros are likely to be used."""
        names = dict.fromkeys(each.namespace for each in self.definitions if each.namespace and each.is_symbol)
        return tuple(ex.Import(name) for name in list(names)[:_MAX_NAMESPACES])

    def _record(self, mention: Mention) -> None:
        first, *rest = mention.name.split("::")
        if first in _KEYWORDS or (mention.is_member and not mention.is_called):
            return
        value: Expression = ex.Attribute(None, first) if mention.is_member else self.lookup(first)
        if not mention.is_member and not isinstance(value, ex.Name):
            return
        for name in rest:
            value = ex.Attribute(ex.AsType(value), name)
        self.use(
            Use.CALL if mention.is_called else Use.REFERENCE, value, self.views.stretch(mention.start, mention.end)
        )


def _broken_declaration(root: Node) -> Node | None:
    waiting = [root] if root.has_error else []
    while waiting:
        node = waiting.pop()
        if node.is_error or (node.is_missing and node.type != ";"):
            return node
        if node.type not in ("compound_statement", "initializer_list", "argument_list"):
            waiting += [child for child in reversed(node.children) if child.has_error]
    return None
