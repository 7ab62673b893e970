"""Scala's types, parameters and patterns."""

from collections.abc import Sequence

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Parameter, Use
from muniment.ingest.code.expressions import Expression
from muniment.ingest.code.reading.nodes import child_of_type, children_of_type, field_text, first_part, parts, text_of
from muniment.ingest.code.reading.typed import TypedReader, attributes

EXTRACTED = "extracted_"
"""The hidden member of a case class that holds its parameters as a tuple."""
_MAX_NAME = 400


def name_of(node: Node) -> str:
    return field_text(node, "name").strip("`")


def is_implicit(listed: Node) -> bool:
    return child_of_type(listed, "implicit", "using") is not None


class TypeReader(TypedReader):
    def type_path(self, node: Node) -> Expression:
        """All but the last name of a path are objects or packages."""
        *terms, name = text_of(node)[:_MAX_NAME].split(".")
        if not terms:
            return self.type_name(name)
        return ex.Attribute(ex.AsValue(attributes(self.lookup(terms[0]), terms[1:])), name)

    def on_type_identifier(self, node: Node) -> Expression:
        return self.named_type(self.type_path(node), node)

    on_stable_type_identifier = on_type_identifier

    def on_generic_type(self, node: Node) -> Expression:
        arguments = tuple(map(self.visit, parts(node.child_by_field_name("type_arguments"))))
        return self.named_type(self.type_path(node.child_by_field_name("type") or node), node, arguments)

    def on_singleton_type(self, node: Node) -> Expression:
        return self.visit(first_part(node))

    on_annotated_type = on_singleton_type

    def on_compound_type(self, node: Node) -> Expression:
        types = self.joined_types(node)
        if len(types) <= ex.MAX_OPTIONS or field_text(node, "operator") == "|":
            return ex.either(types)
        return ex.Typed(ex.Defined(self.anonymous_type(tuple(types)).key))

    on_infix_type = on_compound_type

    def joined_types(self, node: Node) -> list[Expression]:
        """The parts of `A with B` or `A & B`, or else the one type."""
        types, pending = [], [node]
        while pending:
            part = pending.pop()
            if part.type in ("compound_type", "infix_type"):
                pending += reversed(parts(part))
            elif part.type != "operator_identifier":
                types.append(self.visit(part))
        return types

    def on_tuple_type(self, node: Node) -> Expression:
        items = tuple(map(self.visit, parts(node)))
        return items[0] if len(items) == 1 else ex.Tuple(items)

    on_tuple_expression = on_tuple_type

    def on_function_type(self, node: Node) -> Expression:
        parameters = tuple(map(self.visit, parts(node.child_by_field_name("parameter_types"))))
        return ex.Lambda(parameters, self.visit_field(node, "return_type"))

    def type_parameters(self, node: Node) -> tuple[str, ...]:
        names: list[str] = []
        bounds = []
        for part in parts(child_of_type(node, "type_parameters")):
            for each in parts(part) if part.type.endswith("variant_type_parameter") else [part]:
                if each.type == "identifier":
                    names.append(text_of(each))
                elif each.type == "upper_bound" and names:
                    bounds.append((names[-1], each.child_by_field_name("type")))
                elif each.type == "context_bound":
                    self.visit_field(each, "type")
        return self.bind_type_parameters(names, bounds)

    def parameters(self, listed: Node) -> tuple[Parameter, ...]:
        """Describe one list of parameters, and bind them in the current scope."""
        parameters = []
        for node in children_of_type(listed, "parameter", "class_parameter"):
            default = node.child_by_field_name("default_value")
            is_variadic = child_of_type(node, "repeated_parameter_type") is not None
            parameter = Parameter(name_of(node), self.visit_field(node, "type"), default is not None, is_variadic)
            self.visit_expecting(default, parameter.value)
            parameters.append(self.bind_parameter(parameter))
        return tuple(parameters)

    def bind_pattern(self, node: Node | None, value: Expression) -> None:
        if node is None or not node.is_named:
            return
        match node.type:
            case "identifier" if not text_of(node)[:1].isupper():
                self.scope.bind(text_of(node), self.share(value))
            case "typed_pattern":
                self.bind_pattern(first_part(node), self.visit_field(node, "type"))
            case "capture_pattern":
                inner = node.child_by_field_name("pattern")
                self.bind_pattern(inner, value)
                self.bind_pattern(first_part(node), (inner and self.visit_field(inner, "type")) or value)
            case "tuple_pattern":
                self._bind_items(parts(node), value)
            case "case_class_pattern":
                self._bind_extracted(node, value)
            case "infix_pattern":
                is_list = field_text(node, "operator") in ("::", "+:")
                self.bind_pattern(node.child_by_field_name("left"), ex.Element(value) if is_list else None)
                self.bind_pattern(node.child_by_field_name("right"), value if is_list else None)
            case "alternative_pattern" | "repeat_pattern" | "identifiers":
                for part in parts(node):
                    self.bind_pattern(part, value)
            case _:
                self.visit(node)

    def _bind_items(self, patterns: Sequence[Node], value: Expression) -> None:
        for position, pattern in enumerate(patterns):
            self.bind_pattern(pattern, value and ex.Index(value, position) if len(patterns) > 1 else value)

    def _bind_extracted(self, node: Node, value: Expression) -> None:
        named, *patterns = parts(node)
        if text_of(named) in ("Some", "Success", "List", "Seq", "Array", "Vector"):
            for pattern in patterns:
                self.bind_pattern(pattern, value and ex.Element(value))
            return
        path = self.type_path(named)
        self.use(Use.REFERENCE, path, named)
        for position, pattern in enumerate(patterns):
            self.bind_pattern(pattern, ex.Index(ex.Attribute(ex.Typed(path), EXTRACTED), position))
