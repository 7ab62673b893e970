"""Go's types. Visiting one gives some value of it, and a pointer is the same as what it points at."""

from collections.abc import Iterator

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Definition, Form, Parameter, Use
from muniment.ingest.code.expressions import Expression, builtin
from muniment.ingest.code.reading.nodes import field_text, parts, text_of
from muniment.ingest.code.reading.reader import Reader

_PREDECLARED = {
    name: builtin(name)
    for name in (
        *("bool", "byte", "rune", "string", "uintptr", "float32", "float64", "complex64", "complex128"),
        *(f"{sign}int{size}" for sign in ("", "u") for size in ("", 8, 16, 32, 64)),
    )
}
UNCONSTRAINED = ("any", "comparable")


class TypeReader(Reader):
    grammar = "go"

    def type_named(self, name: str, node: Node) -> Expression:
        if name in _PREDECLARED or name in UNCONSTRAINED:
            return _PREDECLARED.get(name)
        path = self.lookup(name)
        if isinstance(path, ex.TypeOf):
            return path.value
        self.use(Use.TYPE, path, node)
        return ex.Typed(path)

    def on_type_identifier(self, node: Node) -> Expression:
        return self.type_named(text_of(node), node)

    def on_qualified_type(self, node: Node) -> Expression:
        path = ex.Attribute(self.free_name(field_text(node, "package")), field_text(node, "name"))
        self.use(Use.TYPE, path, node)
        return ex.Typed(path)

    def on_generic_type(self, node: Node) -> Expression:
        generic = self.visit_field(node, "type")
        arguments = self.type_arguments(node)
        return ex.Typed(generic.type, arguments) if isinstance(generic, ex.Typed) else None

    def on_slice_type(self, node: Node) -> Expression:
        self.visit_field(node, "length")
        return builtin("[]", self.visit_field(node, "element"))

    on_array_type = on_implicit_length_array_type = on_slice_type

    def on_map_type(self, node: Node) -> Expression:
        return builtin("map", self.visit_field(node, "key"), self.visit_field(node, "value"))

    def on_channel_type(self, node: Node) -> Expression:
        return builtin("chan", self.visit_field(node, "value"))

    def on_function_type(self, node: Node) -> ex.Lambda:
        parameters = self.parameters(node.child_by_field_name("parameters"))
        return ex.Lambda(tuple(parameter.value for parameter in parameters), self.results(node)[0])

    def on_struct_type(self, node: Node) -> Expression:
        if not any(child.named_child_count for child in node.named_children):
            return builtin("struct") if node.type == "struct_type" else None
        anonymous = self.anonymous_type()
        with self.inside(anonymous):
            self.members(anonymous, node)
        return ex.Typed(ex.Defined(anonymous.key))

    on_interface_type = on_struct_type

    def type_arguments(self, node: Node) -> tuple[Expression, ...]:
        return tuple(self.visit(each) for each in parts(node.child_by_field_name("type_arguments")))

    def type_parameters(self, node: Node) -> tuple[str, ...]:
        listed = parts(node.child_by_field_name("type_parameters"))
        constraints = {text_of(name): each for each in listed for name in each.children_by_field_name("name")}
        for name in constraints:
            self.scope.bind(name, ex.TypeOf(ex.Variable(name)))
        for name, declaration in constraints.items():
            self.scope.bind(name, ex.TypeOf(ex.Variable(name, self.visit_field(declaration, "type"))))
        return tuple(constraints)

    def parameters(self, listed: Node | None) -> tuple[Parameter, ...]:
        found = []
        for declaration in parts(listed):
            value = self.visit_field(declaration, "type")
            is_variadic = declaration.type == "variadic_parameter_declaration"
            names = [text_of(name) for name in declaration.children_by_field_name("name")] or [""]
            found += [Parameter(name, value, is_variadic=is_variadic) for name in names]
        return tuple(found)

    def results(self, function: Node) -> tuple[Expression, tuple[Parameter, ...]]:
        """What a function returns, and its results one by one if they stand in parentheses."""
        result = function.child_by_field_name("result")
        if result is None or result.type != "parameter_list":
            return self.visit(result) if result else ex.Tuple(()), ()
        listed = self.parameters(result)
        return listed[0].value if len(listed) == 1 else ex.Tuple(tuple(each.value for each in listed)), listed

    def members(self, holder: Definition, body: Node) -> None:
        """Read the fields of a struct or the methods of an interface."""
        bases = []
        for member in _members(body):
            if member.type == "method_elem":
                self._required_method(holder, member)
            elif names := member.children_by_field_name("name"):
                for name in names:
                    field = self._member(holder, "field", text_of(name), member)
                    with self.inside(field):
                        field.value = self.visit_field(member, "type")
            elif member.type == "field_declaration":
                bases.append(self.visit_field(member, "type"))
                self.declare(ex.last_name(bases[-1]), Form.VARIABLE, bases[-1])
            elif (embedded := self.visit(member)) and member.named_child_count == 1:
                bases.append(embedded)
        holder.bases = tuple(bases)

    def _required_method(self, holder: Definition, node: Node) -> None:
        method = self._member(holder, "fn", field_text(node, "name"), node)
        method.is_declaration = True
        method.is_private = not method.name[:1].isupper()
        with self.inside(method):
            method.parameters = self.parameters(node.child_by_field_name("parameters"))
            method.value = self.results(node)[0]

    def _member(self, holder: Definition, kind: str, name: str, node: Node) -> Definition:
        if holder.is_symbol:
            return self.define(kind, name, node)
        return self.declare(name, Form.FUNCTION if kind == "fn" else Form.VARIABLE)


def _members(body: Node) -> Iterator[Node]:
    for child in parts(body):
        yield from parts(child) if child.type == "field_declaration_list" else (child,)
