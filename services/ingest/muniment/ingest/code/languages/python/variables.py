"""Python's assignments: locals, module variables, class attributes and the fields that methods set."""

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Form
from muniment.ingest.code.expressions import Expression
from muniment.ingest.code.languages.python.statements import StatementReader
from muniment.ingest.code.reading.nodes import field_text, parts, text_of

_TYPE_CONSTRUCTORS = frozenset({"Union", "Optional", "Callable", "Tuple", "Type", "List", "Dict", "Annotated"})
_TYPE_CONSTRUCTORS |= {"tuple", "type", "list", "dict", "Mapping", "Sequence", "Iterable", "Iterator"}


class VariableReader(StatementReader):
    def on_assignment(self, node: Node) -> Expression:
        target, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        annotation = node.child_by_field_name("type")
        if target and target.type == "identifier" and not self.scope.context.is_local:
            return self._define_variable(text_of(target), node, annotation, right)
        declared = self.annotations.value(annotation) if annotation else None
        value = self.visit(right)
        if declared and target and target.type == "attribute":
            self.assign_to(target, declared, is_declared=True)
        else:
            self.bind_target(target, declared or value)
        return value

    def on_type_alias_statement(self, node: Node) -> None:
        right = node.child_by_field_name("right")
        name, _, variables = field_text(node, "left").partition("[")
        alias = self.define("type", name.strip(), node, right)
        with self.inside(alias):
            alias.type_parameters = self.bind_type_parameters(variables.rstrip("]").split(",") if variables else [])
            alias.value = self.annotations.value(right)

    def bind_type_parameters(self, parameters: list[str]) -> tuple[str, ...]:
        """Bring type parameters written like `T` or `T: Base` into scope."""
        names = []
        for parameter in parameters:
            name, _, bound = (part.strip(" *") for part in parameter.partition(":"))
            self.scope.bind(name, ex.TypeOf(ex.Variable(name, ex.Typed(self.lookup(bound)) if bound else None)))
            names.append(name)
        return tuple(names)

    def bind_name(self, name: str, value: Expression) -> None:
        context = self.scope.context
        if context.is_local:
            self.scope.bind(name, value)
        else:
            self.variables.assign(context.owner.key if context.owner else "", name, value)

    def assign_to(self, target: Node, value: Expression, *, is_declared: bool = False) -> None:
        match self.visit(target):
            case ex.Attribute(ex.Self(key) | ex.TypeOf(ex.Self(key)), name) if target.type == "attribute":
                self.variables.assign(key, name, value, is_declared=is_declared)

    def _define_variable(self, name: str, node: Node, annotation: Node | None, right: Node | None) -> Expression:
        owner = self.scope.context.owner
        key = (owner.key if owner else "", name)
        variable = self.variables.get(*key)
        if variable is None or not variable.is_symbol:
            is_alias = not owner and _is_type_alias(annotation, right)
            kind = "type" if is_alias else "field" if owner else "const" if name.isupper() else "var"
            variable = self.variables.add(self.define(kind, name, node))
            variable.value = ex.NOTHING
        with self.inside(variable):
            declared = self.annotations.value(annotation)
            if variable.form is Form.TYPE_ALIAS:
                value = self.annotations.value(right)
            else:
                value = self._type_variable(name, right) or self.visit(right)
        # What a class's body makes may be a descriptor, which is read through its `__get__`.
        held = ex.Unwrap(value) if owner and isinstance(value, ex.Call) else value
        self.variables.assign(*key, declared or held, is_declared=declared is not None)
        if owner:
            self.scope.names[name] = ex.Defined(variable.key)
        return value

    def _type_variable(self, name: str, right: Node | None) -> Expression:
        if right is None or right.type != "call" or not field_text(right, "function").endswith("TypeVar"):
            return None
        bounds = (each for each in parts(right.child_by_field_name("arguments")) if field_text(each, "name") == "bound")
        bound = next((self.annotations.value(each.child_by_field_name("value")) for each in bounds), None)
        return ex.TypeOf(ex.Variable(name, bound))


def _is_type_alias(annotation: Node | None, right: Node | None) -> bool:
    if annotation:
        return text_of(annotation).endswith("TypeAlias")
    is_subscript = right is not None and right.type == "subscript"
    return is_subscript and right is not None and field_text(right, "value").rpartition(".")[2] in _TYPE_CONSTRUCTORS
