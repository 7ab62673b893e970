"""C#'s types, parameters and patterns."""

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Parameter
from muniment.ingest.code.expressions import Expression, builtin
from muniment.ingest.code.reading.nodes import (
    after,
    child_of_type,
    children_of_type,
    field_text,
    first_part,
    parts,
    text_of,
)
from muniment.ingest.code.reading.typed import MAX_PATH, TypedReader, attributes

_KEYWORD_TYPES = {"int": "Int32", "long": "Int64", "bool": "Boolean", "float": "Single"}
_NAMES = ("identifier", "generic_name", "qualified_name", "alias_qualified_name")


def with_arity(name: str, count: int) -> str:
    """`Box` and `Box<T>` are different types, so the linker knows the second as the runtime does."""
    return f"{name}`{count}" if count else name


def plain_name(node: Node | None) -> str:
    return text_of(first_part(node) if node and node.type == "generic_name" else node).removeprefix("@")


def has_modifier(node: Node, word: str) -> bool:
    return any(text_of(each) == word for each in children_of_type(node, "modifier"))


def type_names(node: Node | None) -> list[str]:
    """The parts of a qualified name. `global::` gives an empty one."""
    names: list[str] = []
    while node and len(names) < MAX_PATH:
        last = node.child_by_field_name("name") or node
        count = len(arguments.children) // 2 if (arguments := child_of_type(last, "type_argument_list")) else 0
        names.append(with_arity(plain_name(last), count))
        if node.type == "alias_qualified_name":
            names.append("")
        node = node.child_by_field_name("qualifier")
    return names[::-1]


class TypeReader(TypedReader):
    array_type = "Array`1"

    def type_value(self, node: Node | None) -> Expression:
        """Some value of a type. The grammar gives a type's name the same node as a variable's."""
        if node is None or node.type not in _NAMES:
            return self.visit(node)
        names = type_names(node)
        if names == ["dynamic"]:
            return None
        path = self.dotted_type(names) if names[0] else attributes(ex.Import(""), names[1:])
        return self.named_type(path, node, self.type_arguments(node.child_by_field_name("name") or node))

    def written_type(self, node: Node) -> Expression:
        return self.type_value(node.child_by_field_name("type"))

    on_nullable_type = on_ref_type = on_scoped_type = on_pointer_type = on_type_parameter_constraint = written_type
    on_default_expression = on_type_pattern = written_type

    def type_arguments(self, name: Node) -> tuple[Expression, ...]:
        if name.type != "generic_name":
            return ()
        return tuple(map(self.type_value, parts(child_of_type(name, "type_argument_list"))))

    def on_generic_name(self, node: Node) -> Expression:
        return ex.TypeOf(self.type_value(node))

    on_qualified_name = on_alias_qualified_name = on_generic_name

    def on_predefined_type(self, node: Node) -> Expression:
        return builtin(_KEYWORD_TYPES.get(text_of(node), text_of(node).title()))

    def on_array_type(self, node: Node) -> Expression:
        self.visit_field(node, "rank")
        return builtin(self.array_type, self.written_type(node))

    def on_tuple_type(self, node: Node) -> Expression:
        return ex.Record(tuple(ex.Keyword(field_text(each, "name"), self.written_type(each)) for each in parts(node)))

    def type_parameters(self, node: Node) -> tuple[str, ...]:
        names = (field_text(each, "name") for each in parts(child_of_type(node, "type_parameter_list")))
        clauses = children_of_type(node, "type_parameter_constraints_clause")
        bounds = ((text_of(first_part(clause)), bound) for clause in clauses for bound in parts(clause)[1:])
        return self.bind_type_parameters(names, bounds)

    def parameters(self, listed: Node | None) -> tuple[Parameter, ...]:
        """Describe the parameters, and bind them in the current scope."""
        parameters = []
        for node in children_of_type(listed, "parameter"):
            default = after(node, "=")
            parameters.append(Parameter(field_text(node, "name"), self.written_type(node), default is not None))
            self.visit(default)
        # The grammar gives a `params` parameter no node of its own.
        if listed and (name := field_text(listed, "name")):
            many = self.written_type(listed)
            one = many.arguments[0] if isinstance(many, ex.Typed) and many.arguments else None
            parameters.append(Parameter(name, one, is_variadic=True))
        return tuple(map(self.bind_parameter, parameters))

    def bind_variables(self, node: Node | None, value: Expression) -> None:
        """Declare a variable, or several that take a tuple apart."""
        if node is None:
            return
        if node.type in ("parenthesized_variable_designation", "tuple_pattern", "tuple_expression"):
            for position, part in enumerate(parts(node)):
                self.bind_variables(part, value and ex.Index(value, position))
        elif node.type == "argument":
            self.bind_variables(first_part(node), value)
        elif node.type == "declaration_expression":
            self.bind_variables(parts(node)[-1], self.written_type(node) or value)
        elif node.type == "identifier":
            self.scope.bind(text_of(node), self.share(value))
        else:
            self.visit(node)

    def match_pattern(self, node: Node | None, subject: Expression) -> None:
        if node is None:
            return
        if node.type not in ("declaration_pattern", "recursive_pattern", "var_pattern"):
            self.visit(node)
            return
        value = self.written_type(node) or subject
        for clause in children_of_type(node, "property_pattern_clause", "positional_pattern_clause"):
            for part in parts(clause):
                member = first_part(part) if child_of_type(part, ":") else None
                held = attributes(value, text_of(member).split(".")) if member and value else None
                self.match_pattern(next(reversed(parts(part)), None), held)
        self.bind_variables(node.child_by_field_name("name"), value)

    def on_declaration_pattern(self, node: Node) -> None:
        self.match_pattern(node, None)

    on_recursive_pattern = on_var_pattern = on_declaration_pattern
