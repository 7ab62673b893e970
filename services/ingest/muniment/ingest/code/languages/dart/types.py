"""Dart's types, parameters and patterns. The grammar spreads a type over several siblings."""

from collections.abc import Sequence
from itertools import pairwise

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Parameter
from muniment.ingest.code.expressions import Expression
from muniment.ingest.code.reading.nodes import child_of_type, children_of_type, first_part, parts, text_of
from muniment.ingest.code.reading.typed import TypedReader

_WHOLE_TYPES = ("function_type", "record_type", "void_type")
_LISTS = ("optional_formal_parameters", "optional_parameter_types", "optional_positional_parameter_types")


def name_of(node: Node | None) -> str:
    return text_of(child_of_type(node, "identifier"))


class TypeReader(TypedReader):
    array_type = "List"

    def type_at(self, nodes: Sequence[Node], start: int) -> tuple[Expression, int]:
        """The type whose first name is at this position, and the position after it."""
        names, end = [text_of(nodes[start])], start + 1
        while end + 1 < len(nodes) and nodes[end].type == "." and nodes[end + 1].type == "type_identifier":
            names.append(text_of(nodes[end + 1]))
            end += 2
        arguments: tuple[Expression, ...] = ()
        if end < len(nodes) and nodes[end].type == "type_arguments":
            arguments, end = self.types(nodes[end].children), end + 1
        if names in (["dynamic"], ["Function"]):
            return None, end
        return self.named_type(self.dotted_type(names), nodes[start], arguments), end

    def types(self, nodes: Sequence[Node]) -> tuple[Expression, ...]:
        """All the types among these siblings."""
        found, position = [], 0
        while position < len(nodes):
            if nodes[position].type == "type_identifier":
                value, position = self.type_at(nodes, position)
                found.append(value)
                continue
            if nodes[position].type in _WHOLE_TYPES:
                found.append(self.visit(nodes[position]))
            position += 1
        return tuple(found)

    def written_type(self, nodes: Sequence[Node]) -> Expression:
        return next(iter(self.types(nodes)), None)

    def on_type_bound(self, node: Node) -> Expression:
        return self.written_type(node.children)

    on_type_cast = on_type_test = on_type_bound

    def on_function_type(self, node: Node) -> Expression:
        listed = parts(child_of_type(node, "parameter_type_list"))
        holders = (child_of_type(each, "typed_identifier") or each for each in listed if each.type not in _LISTS)
        return ex.Lambda(tuple(self.written_type(each.children) for each in holders), self.written_type(node.children))

    def on_record_type(self, node: Node) -> Expression:
        fields = (child_of_type(each, "typed_identifier") or each for each in parts(node))
        return ex.Record(tuple(ex.Keyword(name_of(each), self.written_type(each.children)) for each in fields))

    def type_parameters(self, node: Node) -> tuple[str, ...]:
        parameters = parts(child_of_type(node, "type_parameters"))
        bounds = [
            (text_of(child_of_type(each, "type_identifier")), child_of_type(each, "type_bound")) for each in parameters
        ]
        return self.bind_type_parameters((name for name, _ in bounds), bounds)

    def parameters(self, listed: Node | None) -> tuple[Parameter, ...]:
        """Describe the parameters, and bind them in the current scope."""
        parameters = [self._parameter(each) for each in children_of_type(listed, "formal_parameter")]
        if optional := child_of_type(listed, "optional_formal_parameters"):
            is_named = child_of_type(optional, "{") is not None
            parameters += [
                replace(self._parameter(each), is_optional=not _is_required(each), needs_label=is_named)
                for each in children_of_type(optional, "formal_parameter")
            ]
            self.sequence([each for each in optional.children if each.type != "formal_parameter"])
        return tuple(map(self.bind_parameter, parameters))

    def _parameter(self, node: Node) -> Parameter:
        if field := child_of_type(node, "constructor_param", "super_formal_parameter"):
            return Parameter(name_of(field), ex.Attribute(self.this(), name_of(field)))
        value = self.written_type(node.children)
        if listed := child_of_type(node, "formal_parameter_list"):
            with self.block():
                value = ex.Lambda(tuple(each.value for each in self.parameters(listed)), value)
        return Parameter(name_of(node), value)

    def sequence(self, nodes: Sequence[Node], expected: Expression = None) -> list[Expression]:
        """The values of the expressions among these siblings."""
        raise NotImplementedError

    def bind_pattern(self, node: Node, value: Expression, *, declares: bool = False) -> None:
        """In a declaration a bare name is a variable, and elsewhere a constant."""
        if node.type == "variable_pattern" or (declares and node.type == "constant_pattern"):
            self.scope.bind(name_of(node), self.written_type(node.children) or self.share(value))
        elif node.type in ("object_pattern", "record_pattern"):
            self._bind_fields(node, self.written_type(node.children) or value, declares=declares)
        elif node.type in ("null_check_pattern", "null_assert_pattern") and (inner := first_part(node)):
            self.bind_pattern(inner, value, declares=declares)
        elif node.type == "list_pattern":
            for item in parts(node):
                self.bind_pattern(item, value and ex.Element(value), declares=declares)
        else:
            self.visit(node)

    def _bind_fields(self, node: Node, whole: Expression, *, declares: bool) -> None:
        label, position = None, 0
        for previous, child in pairwise(node.children):
            if child.type == ":":
                label = text_of(previous) if previous.type == "identifier" else ""
            elif child.type.endswith("_pattern"):
                part = ex.Index(whole, position) if label is None else ex.Attribute(whole, label or name_of(child))
                self.bind_pattern(child, whole and part, declares=declares)
                label, position = None, position + 1


def _is_required(parameter: Node) -> bool:
    return text_of(parameter.prev_sibling) == "required" or text_of(parameter).startswith("required ")
