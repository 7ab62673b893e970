"""Go's declarations and imports."""

import re

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import WILDCARD, Declarations, Definition, Form, Use
from muniment.ingest.code.expressions import Expression
from muniment.ingest.code.languages.go.builds import is_built_by_default, read_go_mod
from muniment.ingest.code.languages.go.rules import PACKAGE_NAME, RULES
from muniment.ingest.code.languages.go.values import ValueReader
from muniment.ingest.code.reading.nodes import field_text, first_part, parts, text_of
from muniment.shared.outline import Outline

_KINDS = {"struct_type": "struct", "interface_type": "interface"}
_TEST_NAME = re.compile(r"(Test|Benchmark|Fuzz)(?![a-z])")
_TEST_PARAMETERS = (["T"], ["B"], ["F"], ["C"])
_PACKAGE_NAME = re.compile(r"(?:.*/)?(?!v\d+$)(?:go-)?([^/.-]+)[^/]*(?:/v\d+)?")
_RECEIVER_TYPE = re.compile(r"[\s*(]*(\w+)(?:\[(.*)\])?")


class GoReader(ValueReader):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._text = text
        self._constant: Expression = None

    def read(self) -> tuple[Declarations, Outline]:
        declarations, outline = super().read()
        if not is_built_by_default(f"\n{self._text}".partition("\npackage ")[0]):
            for definition in declarations.definitions:
                definition.is_variant = True
        return declarations, outline

    def on_package_clause(self, node: Node) -> None:
        self.package = text_of(first_part(node))
        self.declare(self.package, Form.ALIAS, ex.Import("")).namespace = PACKAGE_NAME

    def on_import_spec(self, node: Node) -> None:
        path, name = field_text(node, "path").strip('"`'), field_text(node, "name")
        usual = _PACKAGE_NAME.fullmatch(path)
        if name == "_":
            self.use(Use.IMPORT, ex.Import(path), node)
        elif name or (usual and re.search(rf"{re.escape(usual[1])}(?<!\w{'.' * len(usual[1])})\.", self._text)):
            name = name or (usual[1] if usual else "")
            self.add_import(WILDCARD if name == "." else name, ex.Import(path), node)
        else:
            # The package is not named after its folder, so only its own files say what it is called.
            self.use(Use.IMPORT, ex.Import(path), node)
            self.declare(WILDCARD, Form.ALIAS, ex.Import(path + PACKAGE_NAME)).is_private = True

    def on_function_declaration(self, node: Node) -> None:
        function = self.define("fn", field_text(node, "name"), node, node.child_by_field_name("body"))
        with self.inside(function):
            function.type_parameters = self.type_parameters(node)
            self._read_function(function, node)

    def on_method_declaration(self, node: Node) -> None:
        receiver = next(iter(parts(node.child_by_field_name("receiver"))), None)
        written = _RECEIVER_TYPE.match(field_text(receiver, "type")) if receiver else None
        if receiver is None or written is None:
            return self.on_function_declaration(node)
        body = node.child_by_field_name("body")
        method = self.define("fn", field_text(node, "name"), node, body, qualifier=written[1])
        variables = [ex.Variable(name.strip()) for name in (written[2] or "").split(",") if name.strip()]
        method.extends = ex.Typed(ex.Name(written[1]), tuple(variables))
        with self.inside(method) as scope:
            for variable in variables:
                scope.bind(variable.name, ex.TypeOf(variable))
            scope.bind(field_text(receiver, "name"), method.extends)
            self.use(Use.TYPE, ex.Name(written[1]), receiver)
            self._read_function(method, node)
        return None

    def _read_function(self, function: Definition, node: Node) -> None:
        function.parameters, function.value = self.signature(node)
        taken = [ex.last_name(parameter.value) for parameter in function.parameters]
        self.symbol(function).is_test = bool(_TEST_NAME.match(function.name)) and taken in _TEST_PARAMETERS
        self.visit_field(node, "body")

    def on_type_spec(self, node: Node) -> None:
        written = node.child_by_field_name("type")
        kind = _KINDS.get(written.type, "type") if written else "type"
        keyword = written.child(0) if written and kind != "type" else None
        definition = self.define(kind, field_text(node, "name"), _whole(node), keyword and keyword.next_sibling)
        # Unlike an alias, a defined type has methods of its own.
        if node.type == "type_spec":
            definition.form = Form.TYPE
        with self.inside(definition):
            definition.type_parameters = self.type_parameters(node)
            if written and kind != "type":
                self.members(definition, written)
            elif definition.form is Form.TYPE_ALIAS:
                definition.value = self.visit(written)
            elif isinstance(underlying := self.visit(written), ex.Lambda):
                self.declare(RULES.call_member, Form.FUNCTION, underlying.returns)
            elif underlying:
                definition.bases = (underlying,)

    on_type_alias = on_type_spec

    def on_var_spec(self, node: Node) -> None:
        names = [text_of(name) for name in node.children_by_field_name("name") if name.is_named]
        if self.scope.context.is_local:
            for name, value in zip(names, self._initial_values(node, len(names)), strict=False):
                self.scope.bind(name, self.share(value))
            return
        kind = "const" if node.type == "const_spec" else "var"
        whole, body = _whole(node), node.child_by_field_name("value")
        variables = {at: self.define(kind, name, whole, body) for at, name in enumerate(names) if name != "_"}
        with self.block(self.context_of(next(iter(variables.values()))) if variables else self.lambda_context()):
            values = self._initial_values(node, len(names))
        for position, variable in variables.items():
            variable.value = values[position]

    on_const_spec = on_var_spec

    def _initial_values(self, spec: Node, count: int) -> list[Expression]:
        written, sources = spec.child_by_field_name("type"), parts(spec.child_by_field_name("value"))
        values = self.spread(sources, count)
        if written:
            values = [self.visit(written)] * count
        elif not sources:
            # A constant without a value repeats the one above it.
            values = [self._constant] * count
        self._constant = values[0] if values else None
        return values


def _whole(spec: Node) -> Node:
    """The declaration with its keyword, unless it holds a group."""
    parent = spec.parent
    return parent if parent and parent.child_count == 2 else spec


READERS = {"go": GoReader, "go.mod": read_go_mod}
