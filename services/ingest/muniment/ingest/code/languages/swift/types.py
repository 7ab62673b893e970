"""Swift's types, parameters and patterns."""

from collections.abc import Sequence

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Parameter, Use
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
from muniment.ingest.code.reading.reader import Reader
from muniment.ingest.code.reading.typed import TypedReader, attributes


def name_of(node: Node | None) -> str:
    return text_of(child_of_type(node, "simple_identifier", "type_identifier")).strip("`")


class TypeReader(TypedReader):
    def type_name(self, name: str) -> Expression:
        return ex.TypeOf(self.this()) if name == "Self" else super().type_name(name)

    def on_user_type(self, node: Node) -> Expression:
        names = [text_of(each) for each in children_of_type(node, "type_identifier")]
        is_metatype = names[1:][-1:] == ["Type"]
        arguments = tuple(map(self.visit, parts(child_of_type(node, "type_arguments"))))
        if names == ["Optional"] and arguments:
            return arguments[0]
        value = self.named_type(self.dotted_type(names[:-1] if is_metatype else names), node, arguments)
        return ex.TypeOf(value) if is_metatype else value

    def on_metatype(self, node: Node) -> Expression:
        return ex.TypeOf(self.visit(first_part(node)))

    def on_array_type(self, node: Node) -> Expression:
        return builtin("Array", self.visit_wrapper(node))

    def on_dictionary_type(self, node: Node) -> Expression:
        return builtin("Dictionary", *map(self.visit, parts(node)))

    on_protocol_composition_type = Reader.visit_alternatives

    def on_tuple_type(self, node: Node) -> Expression:
        fields = self._tuple_items(node)
        return fields[0].value if len(fields) == 1 else ex.Record(fields)

    def _tuple_items(self, node: Node) -> tuple[ex.Keyword, ...]:
        return tuple(ex.Keyword(name_of(item), self.visit((parts(item) or [item])[-1])) for item in parts(node))

    def on_function_type(self, node: Node) -> Expression:
        listed = node.child_by_field_name("params")
        items = self._tuple_items(listed) if listed and listed.type == "tuple_type" else ()
        return ex.Lambda(tuple(item.value for item in items), self.visit(after(node, "->")))

    def type_after(self, node: Node, token: str) -> Expression:
        written = after(node, token)
        while written and written.type in ("parameter_modifiers", "type_modifiers"):
            written = written.next_named_sibling
        return self.visit(written)

    def type_parameters(self, node: Node) -> tuple[str, ...]:
        parameters = children_of_type(child_of_type(node, "type_parameters"), "type_parameter")
        bounds = [(name_of(each), after(each, ":")) for each in parameters]
        for constraint in children_of_type(child_of_type(node, "type_constraints"), "type_constraint"):
            if inner := first_part(constraint):
                bounds.append((field_text(inner, "constrained_type"), after(inner, ":") or after(inner, "==")))
        return self.bind_type_parameters(map(name_of, parameters), bounds)

    def parameters(self, function: Node) -> tuple[Parameter, ...]:
        """Describe the parameters by their labels, and bind them by their names."""
        parameters = []
        for node in children_of_type(function, "parameter"):
            names = [text_of(each).strip("`") for each in children_of_type(node, "simple_identifier")] or [""]
            has_default = (following := node.next_sibling) is not None and following.type == "="
            value, is_variadic = self.type_after(node, ":"), child_of_type(node, "...") is not None
            if has_default:
                self.visit_expecting(node.next_named_sibling, value)
            parameter = Parameter(names[0], value, has_default, is_variadic, needs_label=names[0] != "_")
            parameters.append(self.bind_parameter(parameter, names[-1]))
        return tuple(parameters)

    def bind_pattern(self, tokens: Sequence[Node], value: Expression, *, binds: bool) -> None:
        """Match a value. The grammar spreads a pattern over several nodes. Where it `binds`, a name is a variable."""
        kinds = [token.type for token in tokens]
        binds = binds or "value_binding_pattern" in kinds
        inner = [token for token in tokens if token.type == "pattern"]
        if "as" in kinds[:-1]:
            self.bind_pattern(tokens[: kinds.index("as")], self.visit(tokens[kinds.index("as") + 1]), binds=binds)
            return
        if "." in kinds[:-1]:
            dot = kinds.index(".")
            is_qualified = dot > 0 and kinds[dot - 1] == "user_type"
            holder = self.visit(tokens[dot - 1]) if is_qualified else value
            case = holder and ex.Attribute(holder, text_of(tokens[dot + 1]))
            self.use(Use.REFERENCE, case, tokens[dot + 1])
            value = holder and ex.Attribute(holder, payload_name(text_of(tokens[dot + 1])))
        elif not inner:
            for token in tokens:
                if binds and token.type == "simple_identifier":
                    self.scope.bind(text_of(token).strip("`"), self.share(value))
                elif token.is_named:
                    self.visit_expecting(token, value)
        for position, pattern in enumerate(inner):
            is_part = "." in kinds or len(inner) > 1
            self.bind_pattern(pattern.children, value and ex.Index(value, position) if is_part else value, binds=binds)

    def key_path(self, root: Expression, node: Node) -> Expression:
        """`\\.a.b`, as the function that it stands for."""
        value = attributes(root, text_of(node).split(".")[1:])
        self.use(Use.REFERENCE, value, node)
        return ex.Lambda((None,), value)


def payload_name(case: str) -> str:
    """The hidden member of an enum that holds the values of one case, as a tuple."""
    return f"{case}Payload_"
