"""Python's functions and classes, with what decorators and pytest make of them."""

import inspect
import re
from zlib import crc32

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Definition, Form, Parameter, Use
from muniment.ingest.code.expressions import Expression, builtin, either
from muniment.ingest.code.languages.python.annotations import annotation_spans, type_parameters
from muniment.ingest.code.languages.python.fields import read_fields
from muniment.ingest.code.languages.python.manifest import read_pyproject
from muniment.ingest.code.languages.python.rules import CONFTEST
from muniment.ingest.code.languages.python.values import parameter_name
from muniment.ingest.code.languages.python.variables import VariableReader
from muniment.ingest.code.reading.nodes import field_text, parts, text_of
from muniment.ingest.code.reading.scopes import Scope
from muniment.ingest.code.reading.symbols import MAX_DOC

_ACCESSORS = frozenset({"setter", "deleter"})
_CLASS_METHODS = frozenset({"__new__", "__init_subclass__", "__class_getitem__"})
_ASYNC_TWINS = {"__aenter__": "__enter__", "__aiter__": "__iter__", "__anext__": "__next__"}
_SET_UP = frozenset({"setUp", "setUpClass", "setUpTestData", "asyncSetUp", "setup_method", "setup_class", "tearDown"})
_PARAMETRIZE = re.compile(r"""parametrize\(\s*([(\[][^)\]]*|"[^"]*|'[^']*)""")
_CONFTESTS = ex.Import(CONFTEST)
_FIXTURE = "fixture "
"""Fixtures are defined under their name with this in front, so that only a test's parameters find them."""

Decorators = dict[str, Node]


class PythonReader(VariableReader):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        annotations = list(annotation_spans(self.source, self.root))
        self.table.set_annotations_apart(annotations)
        self._is_annotated = bool(annotations)
        # The names in a class's body are not in scope in its methods, which see the scope around the class.
        self._around_class: dict[str, Scope] = {}

    def on_decorated_definition(self, node: Node) -> None:
        definition = node.child_by_field_name("definition")
        expressions = [each for child in node.named_children if child.type == "decorator" for each in parts(child)]
        if definition and definition.type == "class_definition":
            self.on_class_definition(definition, node, expressions)
        elif definition:
            self.on_function_definition(definition, node, expressions)

    def on_class_definition(self, node: Node, whole: Node | None = None, decorators: list[Node] | None = None) -> None:
        body = node.child_by_field_name("body")
        outer = self._enclosing_scope()
        definition = self._define("class", node, whole, body)
        first_member = len(self.definitions)
        with self.block(self.context_of(definition)):
            self._apply(decorators or [])
            variables = self._type_parameters(node)
            bases = parts(node.child_by_field_name("superclasses"))
            definition.bases = tuple(self._base(base, definition.name) for base in bases if self._is_base(base))
            definition.type_parameters = variables or type_parameters(definition.bases)
            header_scope = Scope(outer, outer.context)
            header_scope.names.update(self.scope.names)
            self._around_class[definition.key] = header_scope
            self.visit(body)
        if any(ex.last_name(base) == "NamedTuple" for base in definition.bases):
            fields = (each for each in self.definitions[first_member:] if each.key.startswith("field:"))
            definition.bases += (ex.Tuple(tuple(field.value for field in fields)),)
        if self.shapes:
            self.shapes.fields[definition.key] = read_fields(node, {_decorator_name(d): d for d in decorators or ()})
        self.table.digest_again(self.symbol(definition), whole or node)
        self._bind_in_class(definition)

    def on_function_definition(
        self, node: Node, whole: Node | None = None, decorators: list[Node] | None = None
    ) -> None:
        body = node.child_by_field_name("body")
        applied = {_decorator_name(each): each for each in decorators or ()}
        owner = self.scope.context.owner
        is_property = bool(owner and applied) and any(_makes_property(name) for name in applied)
        function = self._define("property" if is_property else "fn", node, whole, body)
        function.is_declaration = "overload" in applied
        if owner and function.name.startswith("test") and _is_test_case(owner):
            self.symbol(function).is_test = self.symbol(owner).is_test = True
        outer, context = self._enclosing_scope(), self.context_of(function)
        with self.block(context) as header:
            self._apply(decorators or [])
            function.type_parameters = self._type_parameters(node)
            values = self._parameters(node, function, applied)
            returns = self.annotations.value(node.child_by_field_name("return_type"))
        if function.name == "__get__" and function.parameters and function.parameters[0].value == ex.NOTHING:
            # This overload is for reading the attribute from the class, so it is passed over.
            function.is_declaration = False
        here, self.scope = self.scope, Scope(outer, context)
        self.scope.names = header.names | values
        self.later(lambda: self._read_body(function, body, returns, applied))
        self.scope = here
        if function.name in _SET_UP or _is_automatic(applied.get("fixture")):
            # It runs for every test of its class or file, although none of them names it.
            self.use(Use.REFERENCE, ex.Defined(function.key), node)
        self._bind_in_class(function)

    def _define(self, kind: str, node: Node, whole: Node | None, body: Node | None) -> Definition:
        statement = body.named_child(0) if body and body.named_child_count else None
        if statement and statement.type == "expression_statement":
            statement = statement.named_child(0)
        docstring = statement if statement and statement.type == "string" else None
        if docstring:
            self.table.ignore(docstring)
        definition = self.define(kind, field_text(node, "name"), whole or node, body, header=node)
        if docstring:
            text = text_of(docstring).lstrip("rRuU").strip("\"'")
            self.symbol(definition).doc = inspect.cleandoc(text[: 2 * MAX_DOC]).strip()[:MAX_DOC]
        return definition

    def _enclosing_scope(self) -> Scope:
        owner = self.scope.context.owner
        return self._around_class[owner.key] if owner else self.scope

    def _bind_in_class(self, definition: Definition) -> None:
        if definition.owner:
            self.scope.names[definition.name] = ex.Defined(definition.key)

    def _apply(self, decorators: list[Node]) -> None:
        for decorator in decorators:
            if decorator.type == "call":
                self.visit(decorator)
                if field_text(decorator, "function").endswith("usefixtures"):
                    for name in parts(decorator.child_by_field_name("arguments")):
                        self.use(Use.REFERENCE, self._fixture(text_of(name).strip("\"'")), name)
            else:
                self.call(*self.callee(decorator), [])

    def _type_parameters(self, node: Node) -> tuple[str, ...]:
        listed = node.child_by_field_name("type_parameters")
        return self.bind_type_parameters([text_of(each) for each in parts(listed)]) if listed else ()

    def _is_base(self, node: Node) -> bool:
        if node.type == "keyword_argument":
            self.visit(node)
            return False
        return text_of(node) != "object"

    def _base(self, node: Node, heir: str) -> Expression:
        if text_of(node) == heir:
            # The class takes over the name of an imported one.
            return ex.Typed(self.imported.get(heir))
        if node.type != "call":
            return self.annotations.value(node)
        made = self.visit(node)
        # A call such as `with_metaclass(Meta, Base)` makes a class that is not written anywhere.
        return ex.Typed(made)

    def _parameters(self, node: Node, function: Definition, decorators: Decorators) -> dict[str, Expression]:
        """Describe the function's parameters, and return their values inside it."""
        listed = parts(node.child_by_field_name("parameters"))
        nodes = [each for each in listed if "separator" not in each.type]
        values: dict[str, Expression] = {}
        if function.owner and nodes and "staticmethod" not in decorators and "splat" not in nodes[0].type:
            takes_class = not decorators.keys().isdisjoint(("classmethod", "classproperty"))
            this = self.this()
            values[parameter_name(nodes.pop(0))] = (
                ex.TypeOf(this) if takes_class or function.name in _CLASS_METHODS else this
            )
            if self.shapes and not takes_class:
                self.shapes.with_receiver.add(function.key)
        wants_fixtures = function.name.startswith("test") or "fixture" in decorators
        given = _parametrized(node) if "parametrize" in decorators else ()
        parameters = []
        overridden = self._overridden(function)
        for position, each in enumerate(nodes):
            name = parameter_name(each)
            declared = self.annotations.value(each.child_by_field_name("type"))
            default = each.child_by_field_name("value")
            fallback = self.visit(default)
            stars = 0 if each.type == "identifier" else text_of(each)[:2].count("*")
            if stars:
                values[name] = builtin("list", declared) if stars == 1 else builtin("dict", builtin("str"), declared)
            elif wants_fixtures and not default and name not in given:
                # A fixture that asks for its own name builds on the one that it overrides.
                fixture = ex.Attribute(_CONFTESTS, _FIXTURE + name) if name == function.name else self._fixture(name)
                self.use(Use.REFERENCE, fixture, each)
                values[name] = declared or fixture
            else:
                is_telling = isinstance(fallback, ex.Name | ex.Attribute | ex.Call)
                inherited = ex.Input(overridden, position, name) if overridden else ex.Untyped(name)
                values[name] = declared or (either((fallback, None)) if is_telling else inherited)
            parameters.append(Parameter(name, declared, default is not None or stars == 2, stars == 1))
        if self.shapes:
            function.parameters = _with_labels(parameters, nodes, listed)
        elif function.is_declaration or any(parameter.value for parameter in parameters):
            function.parameters = tuple(parameters)
        return values

    def _overridden(self, function: Definition) -> Expression:
        """The method whose annotations stand in for missing ones. In a file without any, it is not worth a search."""
        owner = self.find_definition(function.owner) if self._is_annotated else None
        may_override = owner and owner.bases and function.name not in ("__init__", "__new__")
        return ex.Attribute(ex.Super(function.owner), function.name) if may_override else None

    def _fixture(self, name: str) -> Expression:
        holders = (self.this(), ex.Import(""), _CONFTESTS)
        return ex.Name(_FIXTURE + name, tuple(holder for holder in holders if holder))

    def _read_body(self, function: Definition, body: Node | None, declared: Expression, decorators: Decorators) -> None:
        context = self.scope.context
        self.block_lengths.clear()
        self.visit(body)
        if inner_blocks := self.block_lengths[1:]:
            # Indentation is not layout when it moves a statement into or out of a block.
            symbol = self.symbol(function)
            symbol.digest = crc32(repr(inner_blocks).encode(), symbol.digest)
        value = declared
        if value is None and context.yields:
            value = builtin("Iterator", either(context.yields))
        elif value is None and context.returns:
            value = either(context.returns)
        if twin := _ASYNC_TWINS.get(function.name):
            self.definitions.append(Definition(twin, Form.FUNCTION, "", function.owner, value))
        if not decorators:
            function.value = value
            return
        if any(name.endswith("contextmanager") for name in decorators):
            value = builtin("ContextManager", ex.Element(value))
        function.value = value if _ACCESSORS.isdisjoint(decorators) else ex.NOTHING
        if fixture := decorators.get("fixture"):
            arguments = parts(fixture.child_by_field_name("arguments"))
            names = (field_text(each, "value").strip("\"'") for each in arguments if field_text(each, "name") == "name")
            provided = value and ex.Element(value) if context.yields else value
            name = _FIXTURE + next(names, function.name)
            self.definitions.append(Definition(name, Form.VARIABLE, function.key, function.owner, provided))


def _with_labels(parameters: list[Parameter], nodes: list[Node], listed: list[Node]) -> tuple[Parameter, ...]:
    """Whatever follows the first star in the list is passed by keyword."""
    star = next((each.start_byte for each in listed if text_of(each).startswith("*")), None)
    return tuple(
        replace(parameter, needs_label=True, takes_keywords=text_of(node).startswith("**"))
        if star is not None and node.start_byte >= star and not parameter.is_variadic
        else parameter
        for parameter, node in zip(parameters, nodes, strict=True)
    )


def _decorator_name(decorator: Node) -> str:
    called = decorator.child_by_field_name("function") if decorator.type == "call" else decorator
    return text_of(called).rpartition(".")[2]


def _parametrized(function: Node) -> list[str]:
    """The parameters that `pytest.mark.parametrize` fills."""
    header = text_of(function.parent).partition("def ")[0]
    return [name for names in _PARAMETRIZE.findall(header) for name in re.findall(r"\w+", names)]


def _is_automatic(fixture: Node | None) -> bool:
    return fixture is not None and "autouse=True" in text_of(fixture)


def _makes_property(decorator: str) -> bool:
    return decorator.endswith("property") or decorator in _ACCESSORS


def _is_test_case(owner: Definition) -> bool:
    return any(ex.last_name(base).endswith("TestCase") for base in owner.bases)


READERS = {"python": PythonReader, "pyproject.toml": read_pyproject}
