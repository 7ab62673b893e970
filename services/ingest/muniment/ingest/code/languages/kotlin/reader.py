"""Kotlin's declarations."""

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import WILDCARD, Definition, Form, Parameter
from muniment.ingest.code.expressions import Expression, builtin
from muniment.ingest.code.languages.java.reader import SET_UP_ANNOTATIONS, TEST_ANNOTATIONS, imported
from muniment.ingest.code.languages.kotlin.flow import FlowReader
from muniment.ingest.code.languages.kotlin.rules import RULES
from muniment.ingest.code.languages.kotlin.types import name_of
from muniment.ingest.code.reading.nodes import after, child_of_type, parts, text_of
from muniment.ingest.code.reading.scopes import Context


class KotlinReader(FlowReader):
    def on_package_header(self, node: Node) -> None:
        self.package = text_of(child_of_type(node, "identifier")).replace("`", "")

    def on_import_header(self, node: Node) -> None:
        path = text_of(child_of_type(node, "identifier")).replace("`", "").split(".")
        is_wildcard = child_of_type(node, "wildcard_import") is not None
        name = WILDCARD if is_wildcard else name_of(child_of_type(node, "import_alias")) or path[-1]
        self.add_import(name, imported(path, is_wildcard=is_wildcard), node)

    def on_source_file(self, node: Node) -> None:
        """The grammar puts a getter that has a line of its own beside its property, not in it."""
        children = parts(node)
        for position, child in enumerate(children):
            if child.type == "property_declaration":
                following = children[position + 1 : position + 3]
                while following and not all(each.type in ("getter", "setter") for each in following):
                    following.pop()
                self._property(child, following)
            elif child.type not in ("getter", "setter"):
                self.visit(child)

    on_class_body = on_enum_class_body = on_source_file

    def on_class_declaration(self, node: Node) -> None:
        body = child_of_type(node, "class_body", "enum_class_body")
        keyword = child_of_type(node, "interface", "enum", "object")
        definition = self._define(keyword.type if keyword else "class", name_of(node), node, body)
        context = self.context_of(definition)
        # A type's own members are not in scope in its header.
        with self.block(replace(context, within=self.scope.context.within)):
            self.visit(child_of_type(node, "modifiers"))
            definition.type_parameters = self.type_parameters(node)
            with self.block(context):
                parameters = self._primary_constructor(child_of_type(node, "primary_constructor"), _has(node, "data"))
            self.scope.names.update((f"<{parameter.name}>", parameter.value) for parameter in parameters)
            definition.bases = self._bases(node)
            first_member = len(self.definitions)
            with self.block(context):
                self.visit(body)
                self._add_implied(node, definition, self.definitions[first_member:])

    on_object_declaration = on_class_declaration

    def on_companion_object(self, node: Node) -> None:
        """Its members are read as the class's own, which is how they are called."""
        if owner := self.scope.context.owner:
            self.declare(name_of(node) or "Companion", Form.ALIAS, ex.Defined(owner.key))
        self._bases(node)
        self.visit(child_of_type(node, "class_body"))

    def on_object_literal(self, node: Node) -> Expression:
        return self.anonymous_class(self._bases(node), child_of_type(node, "class_body"))

    def on_enum_entry(self, node: Node) -> None:
        body = child_of_type(node, "class_body")
        entry = self._define("const", name_of(node), node, body)
        entry.value = self.own_instance()
        with self.inside(entry):
            self.visit(child_of_type(node, "value_arguments"))
            self.anonymous_class((entry.value,), body)

    def on_type_alias(self, node: Node) -> None:
        alias = self._define("type", name_of(node), node, None)
        with self.inside(alias):
            alias.type_parameters = self.type_parameters(node)
            alias.value = self.written_type(node)

    def on_function_declaration(self, node: Node) -> None:
        body = child_of_type(node, "function_body")
        function = self._define("fn", name_of(node), node, body)
        annotations = {text_of(each).lstrip("@").partition("(")[0] for each in parts(child_of_type(node, "modifiers"))}
        is_test, is_set_up = bool(annotations & TEST_ANNOTATIONS), bool(annotations & SET_UP_ANNOTATIONS)
        self.mark_test(function, node, is_test=is_test, is_set_up=is_set_up)
        with self.inside(function):
            self._read_header(node, function)
            function.parameters = self.parameters(child_of_type(node, "function_value_parameters"))
            declared = self.written_type(node)
            if body and (expression := after(body, "=")):
                result = self.visit_expecting(expression, declared)
            else:
                self.visit(body)
                result = builtin("Unit")
            function.value = declared or result

    def on_secondary_constructor(self, node: Node) -> None:
        owner, body = self.scope.context.owner, child_of_type(node, "{")
        constructor = self._define("fn", "constructor", node, body)
        constructor.name = RULES.constructor
        with self.inside(constructor):
            constructor.parameters = self.parameters(child_of_type(node, "function_value_parameters"))
            if owner and (delegation := child_of_type(node, "constructor_delegation_call")):
                made = self.this() if child_of_type(delegation, "this") else next(iter(owner.bases), None)
                self.call(ex.TypeOf(made), delegation, self.arguments(delegation))
            self.visit(child_of_type(node, "statements"))

    def on_anonymous_initializer(self, node: Node) -> None:
        with self.block(self.lambda_context()):
            self._bind_constructor_parameters()
            self.visit_children(node)

    def on_property_declaration(self, node: Node) -> None:
        self._property(node, [])

    def _property(self, node: Node, accessors: list[Node]) -> None:
        variable = child_of_type(node, "variable_declaration", "multi_variable_declaration")
        if self.scope.context.is_local:
            self.bind_variables(variable, self._initial_value(node))
            return
        kind = "const" if _has(node, "const") else "field" if self.scope.context.owner else "var"
        body = after(node, "=") or child_of_type(node, "getter", "property_delegate")
        field = self._define(kind, name_of(variable), node, body, accessors[-1] if accessors else None)
        with self.inside(field):
            self._read_header(node, field)
            with self.block():
                self._bind_constructor_parameters()
                value = self._initial_value(node)
            field.value = self.written_type(variable) or value
            for accessor in (*parts(node), *accessors):
                if accessor.type in ("getter", "setter"):
                    self._accessor(accessor, field)

    def _initial_value(self, node: Node) -> Expression:
        if delegate := child_of_type(node, "property_delegate"):
            return ex.Attribute(self.visit_wrapper(delegate), "value")
        return self.visit_expecting(after(node, "="), self.written_type(child_of_type(node, "variable_declaration")))

    def _accessor(self, node: Node, field: Definition) -> None:
        with self.block() as scope:
            scope.bind("field", field.value)
            if parameter := child_of_type(node, "parameter_with_optional_type"):
                scope.bind(name_of(parameter), field.value)
            result = self.visit(child_of_type(node, "function_body"))
        if node.type == "getter":
            field.value = field.value or result

    def _define(self, kind: str, name: str, node: Node, body: Node | None, last: Node | None = None) -> Definition:
        modifiers = child_of_type(node, "modifiers")
        words = (each for each in parts(modifiers) if each.type != "annotation")
        header = next(words, modifiers.next_sibling) if modifiers else node
        definition = self.define(kind, name, node, body, header=header, last=last)
        definition.is_private = not definition.owner and _has(node, "private")
        # Each platform has an `actual` version of what common code expects, and may add members to a class.
        definition.is_variant = _has(node, "actual")
        definition.is_open = definition.form is Form.TYPE and (definition.is_variant or _has(node, "expect"))
        return definition

    def _read_header(self, node: Node, definition: Definition) -> None:
        """Read the annotations, type parameters and receiver of a function or property, from inside it."""
        self.visit(child_of_type(node, "modifiers"))
        definition.type_parameters = self.type_parameters(node)
        if receiver := node.child_by_field_name("receiver"):
            definition.extends = self.visit(receiver)
            definition.needs_import = True
            definition.is_local = False
            this = ex.Self(definition.key)
            context: Context = self.scope.context
            context.self_key, context.within = definition.key, (this, *context.within)

    def _primary_constructor(self, node: Node | None, is_data: bool) -> list[Parameter]:
        """Define the properties that it declares, and return its other parameters."""
        parameters, plain = [], []
        for position, each in enumerate(child for child in parts(node) if child.type == "class_parameter"):
            default = after(each, "=")
            self.visit(default)
            parameter = Parameter(name_of(each), self.written_type(each), default is not None, _has(each, "vararg"))
            parameters.append(parameter)
            if child_of_type(each, "binding_pattern_kind"):
                self._define("field", parameter.name, each, default).value = parameter.value
            else:
                plain.append(parameter)
            if is_data:
                self.declare(f"component{position + 1}", Form.FUNCTION, parameter.value)
        if node:
            self.declare(RULES.constructor, Form.FUNCTION).parameters = tuple(parameters)
        return plain

    def _bind_constructor_parameters(self) -> None:
        """Only initializers see the constructor's plain parameters, so these wait under a marked name."""
        scope = self.scope.parent
        while scope and (scope.context.owner or scope.context is self.scope.context):
            self.scope.names.update((name[1:-1], value) for name, value in scope.names.items() if name[:1] == "<")
            scope = scope.parent

    def _bases(self, node: Node) -> tuple[Expression, ...]:
        bases = []
        with self.block(self.lambda_context()):
            self._bind_constructor_parameters()
            for specifier in (each for each in parts(node) if each.type == "delegation_specifier"):
                detail = child_of_type(specifier, "constructor_invocation", "explicit_delegation") or specifier
                bases.append(self.written_type(detail))
                self.visit(after(detail, "by"))
                if detail.type == "constructor_invocation":
                    self.call(ex.TypeOf(bases[-1]), detail, self.arguments(detail))
        return tuple(bases)

    def _add_implied(self, node: Node, definition: Definition, members: list[Definition]) -> None:
        """Add the members that the compiler writes."""
        instance = ex.Typed(ex.Defined(definition.key))
        if node.type == "object_declaration":
            self.declare("INSTANCE", Form.VARIABLE, instance)
        if _has(node, "data"):
            self.declare("copy", Form.FUNCTION, self.this())
        if child_of_type(node, "enum"):
            self.declare("values", Form.FUNCTION, builtin("Array", instance))
            self.declare("entries", Form.VARIABLE, builtin("List", instance))
            self.declare("valueOf", Form.FUNCTION, instance)
        if child_of_type(node, "fun"):
            methods = [each for each in members if each.form is Form.FUNCTION and each.owner == definition.key]
            self.definitions += [replace(method, name=RULES.call_member, key="") for method in methods[:1]]


def _has(node: Node, modifier: str) -> bool:
    return any(text_of(each) == modifier for each in parts(child_of_type(node, "modifiers")))


READERS = {"kotlin": KotlinReader}
