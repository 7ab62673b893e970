"""Java's declarations."""

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import WILDCARD, Definition, Form
from muniment.ingest.code.expressions import Expression, builtin
from muniment.ingest.code.languages.java.rules import RULES
from muniment.ingest.code.languages.java.values import ValueReader, with_dimensions
from muniment.ingest.code.reading.nodes import child_of_type, field_text, parts, text_of
from muniment.ingest.code.reading.typed import RESULT

TEST_ANNOTATIONS = frozenset({"Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate"})
SET_UP_ANNOTATIONS = frozenset({"Before", "BeforeEach", "BeforeAll", "BeforeClass", "BeforeTest", "After", "AfterEach"})
"""Such a method runs for every test of its class, so the class counts as referring to it."""

_KINDS = {"interface_declaration": "interface", "annotation_type_declaration": "interface", "enum_declaration": "enum"}
_ANNOTATIONS = ("annotation", "marker_annotation")


def imported(path: list[str], *, is_wildcard: bool) -> Expression:
    """What a dotted import names. By convention packages are in lower case, and types are not."""
    types = next((position for position, name in enumerate(path) if name[:1].isupper()), len(path))
    package_end = min(types, len(path) if is_wildcard else len(path) - 1)
    value: Expression = ex.Import(".".join(path[:package_end]))
    for name in path[package_end : package_end + 8]:
        value = ex.Attribute(value, name)
    return value


class JavaReader(ValueReader):
    def on_package_declaration(self, node: Node) -> None:
        self.package = text_of(child_of_type(node, "scoped_identifier", "identifier"))

    def on_import_declaration(self, node: Node) -> None:
        path = text_of(child_of_type(node, "scoped_identifier", "identifier")).split(".")
        is_wildcard = child_of_type(node, "asterisk") is not None
        self.add_import(WILDCARD if is_wildcard else path[-1], imported(path, is_wildcard=is_wildcard), node)

    def on_class_declaration(self, node: Node) -> None:
        body = node.child_by_field_name("body")
        definition = self._define(_KINDS.get(node.type, "class"), node, body)
        with self.type_header(definition) as context:
            self.visit(child_of_type(node, "modifiers"))
            definition.type_parameters = self._type_parameters(node)
            definition.bases = self._bases(node)
            with self.block(context):
                self._record_components(node.child_by_field_name("parameters"))
                self.visit(body)
                if node.type == "enum_declaration":
                    self._enum_methods(definition)

    on_interface_declaration = on_enum_declaration = on_class_declaration
    on_record_declaration = on_annotation_type_declaration = on_class_declaration

    def on_method_declaration(self, node: Node) -> None:
        body = node.child_by_field_name("body")
        method = self._define("fn", node, body)
        modifiers = child_of_type(node, "modifiers")
        annotations = {field_text(each, "name").rpartition(".")[2] for each in parts(modifiers)}
        is_test, is_set_up = bool(annotations & TEST_ANNOTATIONS), bool(annotations & SET_UP_ANNOTATIONS)
        self.mark_test(method, node, is_test=is_test, is_set_up=is_set_up)
        with self.inside(method):
            self.visit(modifiers)
            method.type_parameters = self._type_parameters(node)
            method.parameters = self.parameters(node.child_by_field_name("parameters"))
            for parameter in method.parameters:
                self.bind_parameter(parameter)
            method.value = self.visit_field(node, "type")
            self.scope.names[RESULT] = method.value
            self.visit(child_of_type(node, "throws"))
            self.visit(body)
        if "constructor" in node.type:
            method.name = RULES.constructor
        elif body is None and method.owner.startswith("interface:"):
            # A lambda that is passed for this interface takes the parameters of its abstract method.
            self.definitions.append(replace(method, name=RULES.call_member, key=""))

    on_constructor_declaration = on_compact_constructor_declaration = on_method_declaration
    on_annotation_type_element_declaration = on_method_declaration

    def on_field_declaration(self, node: Node) -> None:
        modifiers = child_of_type(node, "modifiers")
        is_constant = node.type == "constant_declaration" or (
            child_of_type(modifiers, "static") and child_of_type(modifiers, "final")
        )
        declarators = node.children_by_field_name("declarator")
        for declarator in declarators:
            span = node if len(declarators) == 1 else declarator
            value = declarator.child_by_field_name("value")
            field = self.define("const" if is_constant else "field", field_text(declarator, "name"), span, value)
            with self.inside(field):
                self.visit(modifiers)
                field.value = with_dimensions(self.visit_field(node, "type"), declarator)
                self.visit_expecting(value, field.value)

    on_constant_declaration = on_field_declaration

    def on_enum_constant(self, node: Node) -> None:
        body = node.child_by_field_name("body")
        constant = self._define("const", node, body)
        constant.value = self.own_instance()
        with self.inside(constant):
            self.visit_field(node, "arguments")
            self.anonymous_class((constant.value,), body)

    def on_object_creation_expression(self, node: Node) -> Expression:
        named = node.child_by_field_name("type")
        if named is None:
            return self.visit_children(node)
        if (outer := node.named_child(0)) and outer.start_byte == node.start_byte:
            made: Expression = ex.Typed(ex.Attribute(ex.AsValue(self.visit(outer)), text_of(named).partition("<")[0]))
        else:
            made = self.visit(named)
        result = self.call(ex.TypeOf(made), named, parts(node.child_by_field_name("arguments")))
        is_inferred = text_of(named).endswith("<>")
        return self.anonymous_class((made,), child_of_type(node, "class_body")) or (result if is_inferred else made)

    def on_explicit_constructor_invocation(self, node: Node) -> None:
        if keyword := node.child_by_field_name("constructor"):
            made = self.delegated_type(is_base=keyword.type != "this")
            self.call(made, keyword, parts(node.child_by_field_name("arguments")))

    def on_block(self, node: Node) -> Expression:
        # An initializer block stands among members, but what it declares is local.
        with self.block(None if self.scope.context.is_local else self.lambda_context()):
            return self.visit_children(node)

    def _define(self, kind: str, node: Node, body: Node | None) -> Definition:
        modifiers = child_of_type(node, "modifiers")
        header = node
        if modifiers:
            words = (each for each in modifiers.children if each.type not in _ANNOTATIONS and not each.is_extra)
            header = next(words, modifiers.next_sibling or node)
        return self.define(kind, field_text(node, "name"), node, body, header=header)

    def _type_parameters(self, node: Node) -> tuple[str, ...]:
        parameters = parts(node.child_by_field_name("type_parameters"))
        names = tuple(text_of(child_of_type(parameter, "type_identifier")) for parameter in parameters)
        bounds = (parts(child_of_type(parameter, "type_bound")) for parameter in parameters)
        pairs = zip(names, bounds, strict=True)
        return self.bind_type_parameters(names, ((name, bound) for name, listed in pairs for bound in listed))

    def _bases(self, node: Node) -> tuple[Expression, ...]:
        interfaces = child_of_type(child_of_type(node, "super_interfaces", "extends_interfaces"), "type_list")
        bases = [self.visit(each) for each in (*parts(node.child_by_field_name("superclass")), *parts(interfaces))]
        return (*bases, builtin("Enum")) if node.type == "enum_declaration" else tuple(bases)

    def _record_components(self, listed: Node | None) -> None:
        components = self.parameters(listed)
        if self.shapes and listed:
            self.declare("<init>", Form.FUNCTION).parameters = components
        for node, component in zip(parts(listed), components, strict=False):
            field = self.define("field", component.name, node)
            field.value = component.value
            self.definitions.append(replace(field, form=Form.FUNCTION, parameters=(), is_declaration=True))

    def _enum_methods(self, enum: Definition) -> None:
        constant = ex.Typed(ex.Defined(enum.key))
        self.declare("values", Form.FUNCTION, builtin("Array", constant)).parameters = ()
        self.declare("valueOf", Form.FUNCTION, constant)


READERS = {"java": JavaReader}
