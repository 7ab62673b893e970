"""The calls that define things: those of Ruby itself, the commonest of Rails, and the tests of RSpec and Minitest."""

import re
from collections.abc import Iterator

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Declarations, Definition, Form, Side, Use
from muniment.ingest.code.expressions import Expression, builtin
from muniment.ingest.code.languages.ruby.definitions import SIDE, DefinitionReader
from muniment.ingest.code.languages.ruby.values import IN_SUITE, SELF, field_name
from muniment.ingest.code.reading.nodes import field_text, parts, text_of
from muniment.ingest.code.reading.specs import Block, spec_block
from muniment.shared.outline import Outline

_SPECS = {
    **dict.fromkeys(("describe", "context", "feature", "shared_examples", "shared_context"), Block.SUITE),
    **dict.fromkeys(("it", "specify", "scenario", "example", "test", "should"), Block.TEST),
    **dict.fromkeys(("before", "after", "around", "setup", "teardown"), Block.HOOK),
}
_TAKES_METHOD_NAMES = re.compile(r"(skip_|prepend_)?(before|after|around)_\w+|validates?|helper_method|rescue_from")
_OUTER_SUITES = frozenset({"describe", "feature", "shared_examples", "shared_context"})
_TEST_CLASS = re.compile(r"^Test|(Test|Spec)$")


class RubyReader(DefinitionReader):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._offering_functions: set[str] = set()
        """The keys of the modules whose methods can also be called on the module."""

    def finish(self, problems: list[str]) -> tuple[Declarations, Outline]:
        for definition in self.definitions:
            if definition.side is Side.INSTANCE and definition.owner in self._offering_functions:
                definition.side = Side.BOTH
        return super().finish(problems)

    def send(self, node: Node, receiver_node: Node | None, method: Node) -> Expression:
        if receiver_node is None or (receiver_node.type == "constant" and text_of(receiver_node) == "RSpec"):
            name, arguments = text_of(method), parts(node.child_by_field_name("arguments"))
            block, owner = node.child_by_field_name("block"), self.scope.context.owner
            if name in ("require", "require_relative", "autoload") and arguments:
                self._require(name, arguments[-1])
            if block and self._read_spec(name, node, arguments, block):
                return None
            if owner and self._read_macro(name, node, arguments, owner):
                return None
        return super().send(node, receiver_node, method)

    def _require(self, name: str, path: Node) -> None:
        if path.type == "string" and path.named_child_count == 1:
            start = "./" if name == "require_relative" else "/"
            self.use(Use.IMPORT, ex.Import(f"{start}{_word(path).removesuffix('.rb')}.rb"), path)

    def _read_macro(self, name: str, node: Node, arguments: list[Node], owner: Definition) -> bool:
        """Read a call in the body of a class, and say whether nothing is left to do with it."""
        symbols = [each for each in arguments if each.type in ("simple_symbol", "string")]
        block = node.child_by_field_name("block")
        if name in ("include", "prepend", "extend", "module_function"):
            self._mix_in(name, arguments, owner)
        elif name in ("attr_reader", "attr_writer", "attr_accessor"):
            for symbol in symbols:
                self.define_attribute(_word(symbol), node, is_writable=name != "attr_reader")
        elif name == "alias_method" and len(symbols) == 2:
            self.define_alias(*map(_word, symbols))
        elif name == "class_methods" and block:
            with self.block() as scope:
                scope.names[SIDE] = None
                self.visit(block)
        elif name in ("define_method", "scope") and arguments and arguments[0].type == "simple_symbol":
            function = block or arguments[-1]
            self.read_method(self.define_member("fn", _word(arguments[0]), node, on_type=name == "scope"), function)
        else:
            self._read_declaration(name, node, arguments, symbols)
            return False
        return True

    def _mix_in(self, name: str, arguments: list[Node], owner: Definition) -> None:
        context = self.scope.context
        if name == "module_function" or (name == "extend" and [each.type for each in arguments] == ["self"]):
            self._offering_functions.add(owner.key)
            for argument in arguments:
                self.visit(argument)
            return
        # What the class inherits is not searched, as that depends on this very line.
        with self.block(replace(context, within=context.within[:-1])):
            mixins = [ex.Typed(module) for each in arguments if (module := self.visit(each))]
        is_for_type = name == "extend" or self.scope.holder(SIDE)
        owner.bases = (*(ex.TypeOf(each) if is_for_type else each for each in mixins), *owner.bases)

    def _read_declaration(self, name: str, node: Node, arguments: list[Node], symbols: list[Node]) -> None:
        """Macros that name methods, or make ones that lead elsewhere. They are ordinary calls as well."""
        this = self.this()
        options = dict(_options(arguments))
        if _TAKES_METHOD_NAMES.fullmatch(name):
            for symbol in (*symbols, *filter(None, map(options.get, ("if", "unless", "with")))):
                self.use(Use.FUNCTION, ex.Attribute(this, _word(symbol)), symbol)
        elif name in ("belongs_to", "has_one", "has_many") and symbols:
            word = _word(symbols[0])
            singular = re.sub(r"s$", "", re.sub(r"ies$", "y", word)) if name == "has_many" else word
            model = ex.Typed(self.constant_named(_word(options.get("class_name")) or singular.title().replace("_", "")))
            self.define_member("property", word, node).value = builtin("Array", model) if name == "has_many" else model
        elif name in ("delegate", "def_delegators") and symbols and "prefix" not in options:
            target = options.get("to") or symbols.pop(0)
            for symbol in symbols:
                with self.inside(method := self.define_member("fn", _word(symbol), node)):
                    holder = self._delegate(self.receiver_of(method), _word(target))
                    method.value = self.record_call(ex.Call(ex.Attribute(holder, method.name)), symbol)

    def _delegate(self, this: Expression, target: str) -> Expression:
        return (
            ex.Attribute(this, field_name(target, this))
            if target.startswith("@")
            else ex.Call(ex.Attribute(this, target))
        )

    def _read_spec(self, name: str, node: Node, arguments: list[Node], block: Node) -> bool:
        owner = self.scope.context.owner
        is_in_suite = self.scope.holder(IN_SUITE) or (owner and _TEST_CLASS.search(owner.name))
        if is_in_suite and name in ("let", "let!", "subject"):
            self._read_let(_word(arguments[0]) if arguments else name, node, block)
            return True
        if name not in _SPECS or not (is_in_suite or name in _OUTER_SUITES):
            return False
        kind = _SPECS[name]
        title = _word(arguments[0]) if arguments and kind is not Block.HOOK else name
        with spec_block(self, kind, title, node):
            values = [self.visit(argument) for argument in arguments]
            if kind is not Block.SUITE:
                self.scope.names[SELF] = self.this()
                self.later(lambda: self.read_block(block))
                return True
            self.scope.context = self.lambda_context()
            self.scope.names.update({IN_SUITE: None, SELF: self.this()})
            if arguments and arguments[0].type in ("constant", "scope_resolution"):
                self.scope.names.update(described_class=values[0], subject=ex.Typed(values[0]))
            self.visit_field(block, "body")
        return True

    def _read_let(self, name: str, node: Node, block: Node) -> None:
        variable = self.define("var", name, node, block)
        variable.form = Form.VARIABLE
        with self.inside(variable):
            self.later(lambda: setattr(variable, "value", self.read_block(block)))


def _word(node: Node | None) -> str:
    """The text of a symbol, string or constant."""
    return text_of(node).lstrip(":").strip("\"'")


def _options(arguments: list[Node]) -> Iterator[tuple[str, Node]]:
    for pair in arguments:
        if pair.type == "pair" and (value := pair.child_by_field_name("value")):
            yield field_text(pair, "key").strip(":"), value


READERS = {"ruby": RubyReader}
