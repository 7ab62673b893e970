"""Kotlin's types and parameters. Visiting a type gives some value of that type."""

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Parameter, Use
from muniment.ingest.code.expressions import Expression
from muniment.ingest.code.reading.nodes import child_of_type, parts, text_of
from muniment.ingest.code.reading.typed import TypedReader

TYPES = ("user_type", "nullable_type", "function_type", "parenthesized_type", "not_nullable_type")


def name_of(node: Node | None) -> str:
    return text_of(child_of_type(node, "simple_identifier", "type_identifier")).strip("`")


class TypeReader(TypedReader):
    def written_type(self, node: Node | None) -> Expression:
        return self.visit(child_of_type(node, *TYPES))

    def type_name(self, name: str) -> Expression:
        """What a name means as a type. Only enclosing types, and no other receivers, bring types into scope."""
        local = self.scope.get(name)
        if isinstance(local, ex.TypeOf) or (isinstance(local, ex.Defined) and local.key.startswith("class:")):
            return local
        return ex.Name(name, tuple(each for each in self.scope.context.within if isinstance(each, ex.Self)))

    def on_user_type(self, node: Node) -> Expression:
        first, *rest = [text_of(each) for each in parts(node) if each.type == "type_identifier"][:20] or [""]
        path = self.type_name(first)
        if isinstance(path, ex.TypeOf):
            return path.value
        for name in rest:
            path = ex.Attribute(path, name)
        self.use(Use.TYPE, path, node)
        return ex.Typed(path, self.type_arguments(node))

    def type_arguments(self, node: Node) -> tuple[Expression, ...]:
        return tuple(self.written_type(each) for each in parts(child_of_type(node, "type_arguments")))

    def on_nullable_type(self, node: Node) -> Expression:
        return self.written_type(node)

    on_parenthesized_type = on_not_nullable_type = on_receiver_type = on_parameter = on_nullable_type

    def on_function_type(self, node: Node) -> Expression:
        parameters = tuple(map(self.visit, parts(child_of_type(node, "function_type_parameters"))))
        return ex.Lambda(parameters, self.written_type(node), self.visit_field(node, "receiver"))

    def type_parameters(self, node: Node) -> tuple[str, ...]:
        parameters = parts(child_of_type(node, "type_parameters"))
        for parameter in parameters:
            self.scope.bind(name_of(parameter), ex.TypeOf(ex.Variable(name_of(parameter))))
        for parameter in (*parameters, *parts(child_of_type(node, "type_constraints"))):
            if bound := self.written_type(parameter):
                self.scope.bind(name_of(parameter), ex.TypeOf(ex.Variable(name_of(parameter), bound)))
        return tuple(map(name_of, parameters))

    def parameters(self, listed: Node | None) -> tuple[Parameter, ...]:
        """Describe the parameters of a function, and bind them in the current scope."""
        parameters: list[Parameter] = []
        is_variadic = False
        for node in parts(listed):
            if node.type == "parameter_modifiers":
                is_variadic = "vararg" in text_of(node)
            elif node.type == "parameter":
                parameters.append(self.bind_parameter(Parameter(name_of(node), self.visit(node), False, is_variadic)))
                is_variadic = False
            elif parameters:
                self.visit_expecting(node, parameters[-1].value)
                parameters[-1] = Parameter(parameters[-1].name, parameters[-1].value, is_optional=True)
        return tuple(parameters)
