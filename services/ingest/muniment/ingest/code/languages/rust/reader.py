"""Rust's items."""

from collections.abc import Iterator

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Definition, Form, Parameter
from muniment.ingest.code.expressions import Expression, builtin
from muniment.ingest.code.languages.rust.attributes import NO_ATTRIBUTES, Attributes, read_attributes
from muniment.ingest.code.languages.rust.impls import ImplReader
from muniment.ingest.code.languages.rust.macros import macro_name
from muniment.ingest.code.languages.rust.manifest import read_cargo_toml
from muniment.ingest.code.languages.rust.patterns import variant_field
from muniment.ingest.code.languages.rust.rules import MACROS
from muniment.ingest.code.reading.nodes import field_text, first_part, parts

_HOISTED = frozenset(
    {"function_item", "struct_item", "enum_item", "trait_item", "type_item", "const_item", "static_item"}
    | {"use_declaration", "mod_item", "macro_definition"}
)
_STANDARD_MACROS = (
    "write",
    "writeln",
    "print",
    "println",
    "eprintln",
    "format",
    "assert",
    "assert_eq",
    "vec",
    "matches",
)


class RustReader(ImplReader):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._attributes: dict[int, Attributes] = {}
        """By the position of the item that they stand in front of."""

    def on_source_file(self, node: Node) -> Expression:
        # An item is in scope in the whole of its block, so those of a function are read first.
        children = list(self._attributed(node))
        if self.scope.context.is_local:
            children.sort(key=lambda child: child.type not in _HOISTED)
        value, was_variant = None, self.is_variant
        for child in children:
            self.is_variant = was_variant or self._attributes_of(child).is_variant
            value = self.visit(child)
        self.is_variant = was_variant
        return value

    on_declaration_list = on_enum_variant_list = on_source_file

    def on_block(self, node: Node) -> Expression:
        with self.block():
            return self.on_source_file(node)

    def visit_parsed(self, parsed: Node) -> Expression:
        return (
            self.visit(parsed) if self.scope.context.is_local or parsed.type != "block" else self.on_source_file(parsed)
        )

    def _attributed(self, holder: Node) -> Iterator[Node]:
        """The children other than attributes, which are noted under the child that follows them."""
        pending: list[Node] = []
        for child in parts(holder):
            if child.type == "attribute_item":
                pending.append(child)
                continue
            if pending:
                self._attributes[child.start_byte] = read_attributes(pending)
                pending = []
            yield child

    def _attributes_of(self, node: Node) -> Attributes:
        return self._attributes.get(node.start_byte, NO_ATTRIBUTES)

    def _add(self, kind: str, node: Node, body: Node | None, name: str = "") -> Definition:
        first = self._attributes_of(node).first or node
        definition = self.define(kind, name or field_text(node, "name"), first, body, header=node, last=node)
        definition.is_variant = self.is_variant
        if definition.is_local:
            twin = self.scope.names.get(f"<{definition.name}>") if self.is_variant else None
            self.bind_item(definition.name, twin or ex.Defined(definition.key))
        return definition

    def on_mod_item(self, node: Node) -> None:
        name, body, context = field_text(node, "name"), node.child_by_field_name("body"), self.scope.context
        if body is None:
            path = self._attributes_of(node).path
            folders = "/".join(filter(None, (*context.namespace.split("."), name)))
            if not (path and self.is_variant):
                self.import_name(name, ex.Import(f"path {path}" if path else f"mod {folders}"), node)
            return
        namespace = f"{context.namespace}.{name}".lstrip(".")
        inside = ex.Import(f"self.{namespace}")
        module = self._add("module", node, body)
        # The symbol only gives the module its span. Its name leads to its space.
        module.is_local = True
        if context.is_local:
            self.bind_item(name, inside)
        else:
            self.declare(name, Form.ALIAS, inside)
        inner = replace(self.context_of(module), owner=None, self_key="", namespace=namespace, within=(inside,))
        with self.block(inner):
            self.visit(body)

    def on_function_item(self, node: Node) -> None:
        body = node.child_by_field_name("body")
        function = self._add("fn", node, body)
        function.is_declaration = body is None
        self.symbol(function).is_test = self._attributes_of(node).is_test
        with self.inside(function):
            function.type_parameters = self.type_parameters(node)
            function.parameters = tuple(self._parameters(node.child_by_field_name("parameters")))
            if self.shapes and "self" in self.scope.names:
                self.shapes.with_receiver.add(function.key)
            returns = node.child_by_field_name("return_type")
            function.value = self.visit(returns) if returns else ex.Tuple(())
            if function.is_local:
                self.later(lambda: self.visit(body))
            elif body and body.named_child_count == 1 and body.named_children[0].type == "call_expression":
                self.visit_expecting(first_part(body), function.value)
            else:
                self.visit(body)

    on_function_signature_item = on_function_item

    def _parameters(self, listed: Node | None) -> Iterator[Parameter]:
        for parameter in parts(listed):
            pattern = parameter.child_by_field_name("pattern")
            if parameter.type == "self_parameter" or (pattern and pattern.type == "self"):
                self.scope.bind("self", self.visit_field(parameter, "type") or self.this())
            elif parameter.type == "parameter":
                value = self.visit_field(parameter, "type")
                self.bind_pattern(pattern, value)
                yield Parameter("", value)

    def on_struct_item(self, node: Node) -> None:
        body = node.child_by_field_name("body")
        is_tuple = body is not None and body.type == "ordered_field_declaration_list"
        definition = self._add(node.type.removesuffix("_item"), node, None if is_tuple else body)
        with self.inside(definition):
            definition.type_parameters = self.type_parameters(node)
            if node.type == "trait_item":
                definition.bases = tuple(filter(None, self.bounds(node.child_by_field_name("bounds"))))
                first_member = len(self.definitions)
                self.visit(body)
                self.trait_members[definition.key] = self.definitions[first_member:]
            elif node.type in ("struct_item", "union_item"):
                self._fields(body, struct=definition.name)
            else:
                self.visit(body)

    on_enum_item = on_union_item = on_trait_item = on_struct_item

    def _fields(self, body: Node | None, *, struct: str = "", variant: str = "") -> list[Expression]:
        """Declare the fields of a struct or a variant, and return those that have no names."""
        unnamed = [self.visit(written) for written in body.children_by_field_name("type")] if body else []
        for position, value in enumerate(unnamed):
            self.declare(variant_field(variant or struct, position), Form.VARIABLE, value)
            if struct:
                self.declare(str(position), Form.VARIABLE, value)
        for node in self._attributed(body) if body and not unnamed else ():
            if variant:
                self.declare(
                    variant_field(variant, field_text(node, "name")), Form.VARIABLE, self.visit_field(node, "type")
                )
            elif node.type == "field_declaration":
                with self.inside(field := self._add("field", node, None)):
                    field.value = self.visit_field(node, "type")
        return unnamed

    def on_enum_variant(self, node: Node) -> None:
        body = node.child_by_field_name("body")
        variant = self._add("const", node, None)
        variant.value = ex.Typed(ex.Defined(variant.owner))
        if body:
            variant.form = Form.FUNCTION
            variant.parameters = tuple(Parameter("", value) for value in self._fields(body, variant=variant.name))
        self.visit_field(node, "value")

    def on_type_item(self, node: Node) -> None:
        alias = self._add("type", node, None)
        with self.inside(alias):
            alias.type_parameters = self.type_parameters(node)
            bounds = self.bounds(node.child_by_field_name("bounds"))
            alias.value = self.visit_field(node, "type") or (ex.either(bounds) if bounds else None)

    on_associated_type = on_type_item

    def on_const_item(self, node: Node) -> None:
        value = node.child_by_field_name("value")
        constant = self._add("const" if node.type == "const_item" else "var", node, value)
        with self.inside(constant):
            constant.value = self.visit_field(node, "type")
            self.visit_expecting(value, constant.value)
        if self.macros[-1:] == ["thread_local"]:
            constant.value = builtin("LocalKey", constant.value)

    on_static_item = on_const_item

    def on_macro_definition(self, node: Node) -> None:
        rules = [child for child in parts(node) if child.type == "macro_rule"]
        name = field_text(node, "name")
        outer = self.scope.names.copy()
        macro = self._add("macro", node, rules[0] if rules else None)
        self.scope.names = outer
        macro.name, macro.namespace, macro.owner, macro.extends = macro_name(name), MACROS, "", None
        # Another file that uses a standard name is likelier to mean the standard macro.
        macro.is_local, macro.is_private = False, name in _STANDARD_MACROS
        with self.inside(macro):
            for rule in rules:
                if expansion := rule.child_by_field_name("right"):
                    self.scan_tokens(expansion)


READERS = {"rust": RustReader, "Cargo.toml": read_cargo_toml}
