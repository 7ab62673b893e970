"""PHP's functions, classes and their members, and the tests of PHPUnit and Pest."""

import re

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Definition, Form, Parameter, Use
from muniment.ingest.code.expressions import Expression, builtin, either
from muniment.ingest.code.languages.php.names import BASE, doc_tags, more_precise
from muniment.ingest.code.languages.php.values import CLOSURES, ValueReader, arguments_of
from muniment.ingest.code.reading.nodes import child_of_type, field_text, first_part, parts, text_of
from muniment.ingest.code.reading.specs import Block, spec_block

_SPECS = {"describe": Block.SUITE, "it": Block.TEST, "test": Block.TEST, "beforeEach": Block.HOOK}
_MARKED_TEST = re.compile(r"@test\b|[\[\\ ]Test[\],]")


class PhpReader(ValueReader):
    callbacks = CLOSURES

    def on_class_declaration(self, node: Node) -> None:
        body = node.child_by_field_name("body")
        definition = self._define(node.type.removesuffix("_declaration"), node, body)
        self._read_class(definition, node, self.symbol(definition).doc)

    on_interface_declaration = on_trait_declaration = on_enum_declaration = on_class_declaration

    def on_anonymous_class(self, node: Node) -> Expression:
        for argument in arguments_of(node):
            self.visit(argument)
        self._read_class(definition := self.anonymous_type(), node, "")
        return ex.Typed(ex.Defined(definition.key))

    def _define(self, kind: str, node: Node, body: Node | None) -> Definition:
        header = next((child for child in node.children if child.type != "attribute_list"), None)
        definition = self.define(kind, field_text(node, "name"), node, body, header=header)
        # A function or class is global wherever it is written.
        definition.is_local = False
        return definition

    def _read_class(self, definition: Definition, node: Node, doc: str) -> None:
        body = node.child_by_field_name("body")
        with self.inside(definition) as scope:
            self.visit_field(node, "attributes")
            definition.type_parameters = self.bind_templates(doc)
            extended = parts(child_of_type(node, "base_clause"))
            scope.bind(BASE, self.class_named(text_of(extended[0])) if extended else None)
            uses = (member for member in parts(body) if member.type == "use_declaration")
            traits = [name for use in uses for name in parts(use) if name.type != "use_list"]
            names = (*traits, *extended, *parts(child_of_type(node, "class_interface_clause")))
            definition.bases = tuple(self.instance_of(name) for name in names)
            self._read_class_tags(definition, doc)
            if node.type == "enum_declaration":
                definition.bases += (ex.FOREIGN,)
            self.visit_children(body or node)

    def _read_class_tags(self, definition: Definition, doc: str) -> None:
        for tag, written, name in doc_tags(doc):
            if tag.startswith("property") and name:
                self.variables.assign(definition.key, name[1:], self.documented(written), is_declared=True)
            elif tag.endswith(("extends", "implements")) and isinstance(base := self.documented(written), ex.Typed):
                definition.bases = tuple(base if each == ex.Typed(base.type) else each for each in definition.bases)

    def on_use_declaration(self, node: Node) -> None:
        """A class may rename a trait's methods, and choose between two traits."""
        for rule in parts(child_of_type(node, "use_list")):
            method, last = rule.named_children[0], rule.named_children[-1]
            trait, _, name = text_of(method).rpartition("::")
            holder = ex.Typed(self.class_named(trait)) if trait else self.super()
            if rule.type == "use_instead_of_clause" or last.type == "name":
                self.declare(
                    text_of(last) if rule.type == "use_as_clause" else name, Form.ALIAS, ex.Attribute(holder, name)
                )

    def on_function_definition(self, node: Node) -> None:
        body, owner = node.child_by_field_name("body"), self.scope.context.owner
        function = self._define("fn", node, body)
        function.is_declaration = body is None
        symbol = self.symbol(function)
        with self.inside(function) as scope:
            self.visit_field(node, "attributes")
            function.type_parameters = self.bind_templates(symbol.doc)
            documented = {
                "" if tag == "return" else name: self.documented(written)
                for tag, written, name in doc_tags(symbol.doc)
                if tag == "return" or (tag == "param" and name)
            }
            function.parameters = parameters = self._parameters(node, documented)
            function.value = more_precise(self.visit_field(node, "return_type"), documented.get(""))
            for parameter in parameters:
                scope.bind(
                    parameter.name, builtin("array", parameter.value) if parameter.is_variadic else parameter.value
                )
            if owner and _is_test(function, owner, symbol.doc + field_text(node, "attributes")):
                symbol.is_test = True
                self.use(Use.FUNCTION, ex.Attribute(self.this(), "setUp"), node)
            self.later(lambda: self._read_body(function, body))
        for parameter, written in zip(parameters, parts(node.child_by_field_name("parameters")), strict=True):
            if written.type == "property_promotion_parameter":
                self.define("field", parameter.name, written).value = parameter.value

    on_method_declaration = on_function_definition

    def _read_body(self, function: Definition, body: Node | None) -> None:
        if body:
            self.visit_children(body)
            function.value = function.value or either(self.scope.context.returns)

    def _parameters(self, node: Node, documented: dict[str, Expression]) -> tuple[Parameter, ...]:
        parameters = []
        for each in parts(node.child_by_field_name("parameters")):
            name, default = field_text(each, "name").lstrip("&"), each.child_by_field_name("default_value")
            self.visit_field(each, "attributes")
            self.visit(default)
            value = more_precise(self.visit_field(each, "type"), documented.get(name or "$"))
            parameters.append(Parameter(name[1:], value, default is not None, each.type == "variadic_parameter"))
        return tuple(parameters)

    def on_anonymous_function(self, node: Node) -> Expression:
        parameters = [(parameter.name, parameter.value) for parameter in self._parameters(node, {})]
        declared = self.visit_field(node, "return_type")
        function = self.visit_lambda(parameters, node.child_by_field_name("body"))
        return ex.Lambda(function.parameters, declared) if declared else function

    on_arrow_function = on_anonymous_function

    def on_property_declaration(self, node: Node) -> None:
        for element in node.named_children:
            if element.type != "property_element":
                continue
            field = self.variables.add(self.define("field", field_text(element, "name")[1:], node))
            with self.inside(field):
                written = [self.documented(type) for tag, type, _ in doc_tags(self.symbol(field).doc) if tag == "var"]
                declared = more_precise(self.visit_field(node, "type"), written[-1] if written else None)
                self.visit_field(node, "attributes")
                self.visit(child_of_type(node, "property_hook_list"))
                self.visit_field(element, "default_value")
            field.value, field.is_declaration = declared or ex.NOTHING, bool(declared)

    def on_const_declaration(self, node: Node) -> None:
        for element in node.named_children:
            if element.type == "const_element":
                with self.inside(constant := self.define("const", text_of(first_part(element)), node)):
                    constant.value = self.visit(parts(element)[-1])

    def on_enum_case(self, node: Node) -> None:
        self.define("const", field_text(node, "name"), node).value = self.this()

    def on_function_call_expression(self, node: Node) -> Expression:
        function = node.child_by_field_name("function")
        name = text_of(function) if function and function.type == "name" else ""
        arguments = arguments_of(node) if name == "define" or name in _SPECS else []
        if arguments and name == "define" and arguments[0].type in ("string", "encapsed_string"):
            constant = self.define("const", text_of(arguments[0])[1:-1], node)
            constant.is_local, constant.namespace = False, ""
        elif arguments and name in _SPECS and arguments[-1].type in CLOSURES:
            title = text_of(arguments[0])[1:-1] if len(arguments) > 1 else name
            with spec_block(self, _SPECS[name], title, node):
                return super().on_function_call_expression(node)
        return super().on_function_call_expression(node)


def _is_test(method: Definition, owner: Definition, marks: str) -> bool:
    is_test_case = any(ex.last_name(base).endswith(("TestCase", "Test")) for base in owner.bases)
    return is_test_case and (method.name.startswith("test") or bool(_MARKED_TEST.search(marks)))


READERS = {"php": PhpReader}
