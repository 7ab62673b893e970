"""Swift's declarations."""

import re
from itertools import pairwise

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import WILDCARD, Definition, Form, Parameter
from muniment.ingest.code.expressions import Expression
from muniment.ingest.code.languages.swift.flow import FlowReader
from muniment.ingest.code.languages.swift.manifest import read_package
from muniment.ingest.code.languages.swift.rules import RULES
from muniment.ingest.code.languages.swift.types import name_of, payload_name
from muniment.ingest.code.reading.nodes import child_of_type, children_of_type, field_text, parts, text_of
from muniment.ingest.code.reading.typed import RESULT

_KINDS = {"protocol": "interface", "actor": "class"}
_NAMELESS = {"init_declaration": "init", "deinit_declaration": "deinit", "subscript_declaration": "subscript"}
_WRAPS_TYPE = re.compile(r"@\w+\(([A-Z][\w.]*)\.self\)")
_STANDARD_PARAMETERS = {
    **dict.fromkeys(("Array", "Set", "Sequence", "Collection"), ("Element",)),
    "Dictionary": ("Key", "Value"),
    "Result": ("Success", "Failure"),
}
"""An extension uses the type parameters of its type without declaring them."""


class SwiftReader(FlowReader):
    def on_import_declaration(self, node: Node) -> None:
        module, *names = text_of(child_of_type(node, "identifier")).split(".")
        is_private = "@_exported" not in _modifiers(node)
        if names and child_of_type(node, "struct", "class", "enum", "protocol", "func", "var", "let", "typealias"):
            self.add_import(names[-1], ex.Attribute(ex.Import(module), names[-1]), node, is_private=is_private)
        else:
            self.add_import(WILDCARD, ex.Import(module), node, is_private=is_private)

    def on_class_declaration(self, node: Node) -> None:
        kind, body = field_text(node, "declaration_kind"), node.child_by_field_name("body")
        if kind == "extension":
            self._extension(node, body)
            return
        definition = self._define(_KINDS.get(kind, kind), name_of(node), node, body)
        with self.type_header(definition) as members:
            self.visit(child_of_type(node, "modifiers"))
            definition.type_parameters = self.type_parameters(node)
            definition.bases = self._bases(node)
            first_member = len(self.definitions)
            with self.block(members):
                self.visit(body)
                if kind == "struct":
                    self._memberwise_initializer(definition, self.definitions[first_member:])

    on_protocol_declaration = on_class_declaration

    def _memberwise_initializer(self, struct: Definition, definitions: list[Definition]) -> None:
        """A struct that declares no initializer gets one with a label for each property."""
        members = [each for each in definitions if each.owner == struct.key]
        if all(each.name != RULES.constructor for each in members):
            properties = (each for each in members if each.form is Form.VARIABLE)
            parameters = tuple(Parameter(each.name, each.value, True, needs_label=True) for each in properties)
            self.declare(RULES.constructor, Form.FUNCTION).parameters = parameters

    def _extension(self, node: Node, body: Node | None) -> None:
        named = node.child_by_field_name("name")
        name = text_of(named).partition("<")[0]
        with self.block():
            parameters = self.bind_type_parameters(_STANDARD_PARAMETERS.get(name, ()))
            self.type_parameters(node)
            extended = self.visit(named)
            if parameters and isinstance(extended, ex.Typed) and not extended.arguments:
                extended = ex.Typed(extended.type, tuple(map(ex.Variable, parameters)))
            with self.inside(self.extension(name, extended, self._bases(node))) as scope:
                # `where Self: Base` and `where Self == Base` bring in that type's members.
                if isinstance(bound := self.local("<Self>"), ex.TypeOf):
                    scope.context.within = (*scope.context.within, bound.value)
                self.visit(body)

    def _bases(self, node: Node) -> tuple[Expression, ...]:
        return tuple(map(self.visit, children_of_type(node, "inheritance_specifier")))

    def on_typealias_declaration(self, node: Node) -> None:
        alias = self._define("type", name_of(node), node, None)
        if alias.is_local:
            self.scope.bind(f"<{alias.name}>", ex.Defined(alias.key))
        with self.inside(alias):
            alias.type_parameters = self.type_parameters(node)
            alias.value = self.type_after(node, "=") or self.type_after(node, ":")

    on_associatedtype_declaration = on_typealias_declaration

    def on_enum_entry(self, node: Node) -> None:
        names = children_of_type(node, "simple_identifier")
        for name in names:
            case = self._define("const", text_of(name).strip("`"), node if len(names) == 1 else name, None)
            case.value = self.own_instance()
            if (listed := name.next_named_sibling) and listed.type == "enum_type_parameters":
                with self.inside(case):
                    case.form, case.parameters = Form.FUNCTION, self._case_parameters(listed)
                held = ex.Tuple(tuple(each.value for each in case.parameters))
                self.declare(payload_name(case.name), Form.VARIABLE, held)

    def _case_parameters(self, listed: Node) -> tuple[Parameter, ...]:
        parameters, label = [], ""
        for part in parts(listed):
            if part.type.endswith("_type"):
                has_default = (following := part.next_sibling) is not None and following.type == "="
                parameters.append(Parameter(label, self.visit(part), has_default))
            label = text_of(part).strip("`") if part.type == "simple_identifier" else ""
        return tuple(parameters)

    def on_function_declaration(self, node: Node) -> None:
        body = child_of_type(node, "function_body", "computed_property")
        name = _NAMELESS.get(node.type) or field_text(node, "name").strip("`")
        function = self._define("fn", name, node, body)
        is_xctest = name.startswith("test") and not child_of_type(node, "parameter") and self._is_in_test_file()
        is_set_up = name.startswith(("setUp", "tearDown")) and "override" in _modifiers(node)
        self.mark_test(function, node, is_test=is_xctest or "@Test" in _modifiers(node), is_set_up=is_set_up)
        if node.type == "init_declaration":
            function.name = RULES.constructor
        with self.inside(function) as scope:
            self.visit(child_of_type(node, "modifiers"))
            function.type_parameters = self.type_parameters(node)
            function.parameters = self.parameters(node)
            function.value = scope.names[RESULT] = self.type_after(node, "->")
            self.visit(body)
        for parameter in function.parameters[:1]:
            if parameter.name == "arrayLiteral":
                # Where this type is expected, a literal's items are expected to be its elements.
                self.declare(RULES.iteration_members[0], Form.FUNCTION, ex.builtin("IteratorOf", parameter.value))

    on_protocol_function_declaration = on_init_declaration = on_function_declaration
    on_deinit_declaration = on_subscript_declaration = on_function_declaration

    def _is_in_test_file(self) -> bool:
        return self.scope.context.owner is not None and self.table.has_word("XCTest")

    def on_function_body(self, node: Node) -> None:
        if child_of_type(node, "statements"):
            self.visit_body(node)
        else:
            self.visit_children(node)

    on_computed_property = on_computed_getter = on_function_body

    def on_computed_setter(self, node: Node) -> None:
        with self.block() as scope:
            for name in (name_of(node), "newValue", "oldValue"):
                scope.bind(name, self.local(RESULT))
            self.visit(child_of_type(node, "statements"))

    on_willset_clause = on_didset_clause = on_computed_setter

    def on_property_declaration(self, node: Node) -> None:
        children = parts(node)
        starts = [position for position, child in enumerate(children) if child.type == "pattern"]
        for start, end in pairwise([*starts, len(children)]):
            pattern, *rest = children[start:end]
            if self.scope.context.is_local or not name_of(pattern):
                self.bind_pattern(pattern.children, self._variable_value(rest), binds=True)
                continue
            body = next((each for each in rest if each.type != "type_annotation"), None)
            variable = self._define(self._variable_kind(node), name_of(pattern), node, body)
            with self.inside(variable):
                self.visit(child_of_type(node, "modifiers"))
                variable.value = self._variable_value(rest) if rest else self._wrapped_value(node)

    on_protocol_property_declaration = on_property_declaration

    def _wrapped_value(self, node: Node) -> Expression:
        """With no type and no initial value, `@Wrapper(Theme.self) var theme` can only hold what its wrapper names."""
        named = _WRAPS_TYPE.search(text_of(child_of_type(node, "modifiers")))
        return ex.Typed(self.dotted_type(named[1].split("."))) if named else None

    def _variable_kind(self, node: Node) -> str:
        if self.scope.context.owner:
            return "property"
        return "const" if text_of(child_of_type(node, "value_binding_pattern")) == "let" else "var"

    def _variable_value(self, nodes: list[Node]) -> Expression:
        """Read a variable's type, initial value and accessors."""
        value = None
        for node in nodes:
            if node.type in ("computed_property", "willset_didset_block"):
                with self.block() as scope:
                    scope.names[RESULT] = value
                    self.visit(node)
            else:
                found = self.visit_expecting(node, value)
                value = value or found
        return value

    def _define(self, kind: str, name: str, node: Node, body: Node | None) -> Definition:
        modifiers, words = child_of_type(node, "modifiers"), _modifiers(node)
        plain = (each for each in parts(modifiers) if each.type != "attribute")
        definition = self.define(kind, name, node, body, header=next(plain, modifiers and modifiers.next_sibling))
        definition.is_private = not definition.owner and not words.isdisjoint(("private", "fileprivate"))
        return definition


def _modifiers(node: Node) -> set[str]:
    return {
        text_of(each).partition("(")[0] if each.type == "attribute" else text_of(each)
        for each in parts(child_of_type(node, "modifiers"))
    }


READERS = {"swift": SwiftReader, "Package.swift": read_package}
