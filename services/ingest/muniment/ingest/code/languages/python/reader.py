"""The reader for Python."""

import inspect
import re
from collections.abc import Mapping
from typing import ClassVar
from zlib import crc32

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import WILDCARD, Definition, Form, Parameter, Use
from muniment.ingest.code.expressions import Expression, builtin, either
from muniment.ingest.code.languages.python.annotations import Annotations, annotation_spans, type_parameters
from muniment.ingest.code.languages.python.builds import outcome_of
from muniment.ingest.code.languages.python.fields import read_fields
from muniment.ingest.code.languages.python.manifest import read_pyproject
from muniment.ingest.code.languages.python.repair import without_broken_lines
from muniment.ingest.code.languages.python.rules import CONFTEST
from muniment.ingest.code.languages.python.syntax import (
    SYNTAX,
    decorator_name,
    is_automatic,
    is_type_alias,
    parameter_name,
    parametrized,
    with_labels,
)
from muniment.ingest.code.reading.narrowing import Narrowing, NarrowingReader
from muniment.ingest.code.reading.nodes import child_of_type, field_text, parts, text_of
from muniment.ingest.code.reading.reader import Reader
from muniment.ingest.code.reading.scopes import UNBOUND, Scope
from muniment.ingest.code.reading.symbols import MAX_DOC

MAX_ITEMS = 6
_STR, _BOOL = builtin("str"), builtin("bool")
_SOME_KEYWORD = ex.Keyword("")
_NAMED = (ex.Name, ex.Attribute)
_SPECIAL = frozenset({"super", "type", "cast"})
_PATTERNS = frozenset({"pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list"})
_OPERATORS = {"+": "__add__", "-": "__sub__", "*": "__mul__", "/": "__truediv__", "|": "__or__", "&": "__and__"}
_EXITS = frozenset({"return_statement", "raise_statement", "continue_statement", "break_statement"})
_ACCESSORS = frozenset({"setter", "deleter"})
_CLASS_METHODS = frozenset({"__new__", "__init_subclass__", "__class_getitem__"})
_ASYNC_TWINS = {"__aenter__": "__enter__", "__aiter__": "__iter__", "__anext__": "__next__"}
_SET_UP = frozenset({"setUp", "setUpClass", "setUpTestData", "asyncSetUp", "setup_method", "setup_class", "tearDown"})
_CONFTESTS = ex.Import(CONFTEST)
_FIXTURE = "fixture "
"""Fixtures are defined under their name with this in front, so that only a test's parameters find them."""
Decorators = dict[str, Node]


class PythonReader(NarrowingReader):
    grammar = family = "python"
    syntax = SYNTAX
    literals: ClassVar[Mapping[str, str]] = {"integer": "int", "float": "int", "true": "bool", "false": "bool"}
    nulls = ("none", "ellipsis")
    attributes: ClassVar[Mapping[str, tuple[str, str]]] = {"attribute": ("object", "attribute")}
    callbacks = ("lambda",)
    spreads = ("list_splat", "dictionary_splat")
    wrappers = ("parenthesized_expression",)
    skipped = ("comment", "future_import_statement", "dotted_name", "type_conversion")
    may_narrow = re.compile(rb"isinstance")
    operators: ClassVar[Mapping[str, str]] = {"not_operator": "!"}

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.annotations = Annotations(self)
        self.block_lengths: list[int] = []
        self.imported: dict[str, Expression] = {}
        annotations = list(annotation_spans(self.source, self.root))
        self.table.set_annotations_apart(annotations)
        self._is_annotated = bool(annotations)
        # The names in a class's body are not in scope in its methods, which see the scope around the class.
        self._around_class: dict[str, Scope] = {}

    # --- Expressions

    def repair(self, source: bytes) -> bytes:
        return without_broken_lines(source)

    def bind_target(self, target: Node | None, value: Expression) -> None:
        """Assign to a name, or take the value apart for a pattern."""
        if target is None:
            return
        kind = target.type
        if kind == "identifier":
            self.bind_name(text_of(target), value)
        elif kind in _PATTERNS:
            for position, item in enumerate(parts(target)):
                known = isinstance(value, ex.Tuple) and position < len(value.items)
                part = value.items[position] if known and isinstance(value, ex.Tuple) else ex.Index(value, position)
                self.bind_target(item, part if value else None)
        elif kind in ("as_pattern_target", "parenthesized_expression", "list_splat_pattern", "list_splat"):
            for item in parts(target):
                self.bind_target(item, None if "splat" in kind else value)
        else:
            self.assign_to(target, value)

    def on_call(self, node: Node) -> Expression:
        children = node.named_children
        function, listed = children[0], children[-1]
        callee, name = self.callee(function)
        arguments = parts(listed) if listed.type == "argument_list" else [listed]
        if isinstance(callee, _NAMED) and callee.name in _SPECIAL:
            match callee:
                case ex.Name("super"):
                    return self.super()
                case ex.Name("type") if len(arguments) == 1:
                    return ex.TypeOf(self.visit(arguments[0]))
                case ex.Name("cast") | ex.Attribute(ex.Name("typing" | "t"), "cast") if len(arguments) == 2:
                    self.visit(arguments[1])
                    return self.annotations.value(arguments[0])
        return self.call(callee, name, arguments)

    def callee(self, node: Node) -> tuple[Expression, Node]:
        kind = node.type
        if kind == "identifier":
            return self.lookup(self.source[node.start_byte : node.end_byte].decode()), node
        if kind != "attribute":
            return self.visit(node), node
        children = node.named_children
        receiver, last = self.visit(children[0]), children[-1]
        name = self.source[last.start_byte : last.end_byte].decode()
        return ex.TypeOf(receiver) if name == "__class__" else ex.Attribute(receiver, name), last

    def label_of(self, argument: Node, value: Expression) -> str:
        return field_text(argument, "name") if argument.type == "keyword_argument" else ""

    def on_keyword_argument(self, node: Node) -> Expression:
        children = node.named_children
        value = self.visit(children[-1])
        # A literal says nothing about the result, and without it many more calls are alike.
        return ex.Keyword(text_of(children[0]), value) if value and not _is_builtin(value) else _SOME_KEYWORD

    def on_block(self, node: Node) -> None:
        statements = parts(node)
        self.block_lengths.append(len(statements))
        for statement in statements:
            if statement.type == "expression_statement":
                self.visit_children(statement)
            else:
                self.visit(statement)

    def on_string(self, node: Node) -> Expression:
        if node.descendant_count > 4:
            for child in node.named_children:
                if child.type == "interpolation":
                    self.visit_children(child)
        return _STR

    def on_concatenated_string(self, node: Node) -> Expression:
        self.visit_children(node)
        return _STR

    def on_comparison_operator(self, node: Node) -> Expression:
        self.visit_children(node)
        return _BOOL

    on_not_operator = on_comparison_operator

    def on_binary_operator(self, node: Node) -> Expression:
        left = self.visit_field(node, "left")
        self.visit_field(node, "right")
        if _is_builtin(left):
            return left
        method = _OPERATORS.get(field_text(node, "operator"))
        return ex.bounded(ex.Call(ex.Attribute(left, method))) if left and method else None

    def on_boolean_operator(self, node: Node) -> Expression:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        return either((self.visit(left), self.visit_if(right, left, field_text(node, "operator") == "and")))

    def on_conditional_expression(self, node: Node) -> Expression:
        match parts(node):
            case [first, condition, second]:
                self.visit(condition)
                return either((self.visit_if(first, condition, True), self.visit_if(second, condition, False)))
        return self.visit_children(node)

    on_await = Reader.visit_await

    def on_yield(self, node: Node) -> None:
        value = self.visit_wrapper(node)
        delegates = any(child.type == "from" for child in node.children)
        self.scope.context.yields.append(value and ex.Element(value) if delegates else value)

    def on_named_expression(self, node: Node) -> Expression:
        value = self.visit_field(node, "value")
        self.bind_target(node.child_by_field_name("name"), value)
        return value

    def on_subscript(self, node: Node) -> Expression:
        value = self.visit_field(node, "value")
        index = node.child_by_field_name("subscript")
        for each in node.children_by_field_name("subscript"):
            self.visit(each)
        if not value:
            return None
        if index is None or index.type == "slice":
            return value
        digits = text_of(index) if index.type == "integer" else ""
        return ex.Index(value, int(digits) if digits.isdigit() and len(digits) < 3 else None)

    def on_tuple(self, node: Node) -> Expression:
        items = [self.visit(child) for child in parts(node)]
        return ex.Tuple(tuple(items)) if len(items) <= MAX_ITEMS else builtin("list", None)

    on_expression_list = on_tuple

    def on_list(self, node: Node) -> Expression:
        items = [self.visit(child) for child in parts(node)]
        return builtin("list", either(items) if 0 < len(items) <= MAX_ITEMS else None)

    on_set = on_list

    def on_dictionary(self, node: Node) -> Expression:
        values = [self.visit(child) for child in parts(node)]
        return builtin("dict", None, either(values) if 0 < len(values) <= MAX_ITEMS else None)

    def on_pair(self, node: Node) -> Expression:
        return self.visit_wrapper(node)

    def on_list_comprehension(self, node: Node) -> Expression:
        return builtin("list", self._comprehension(node))

    on_set_comprehension = on_generator_expression = on_list_comprehension

    def on_dictionary_comprehension(self, node: Node) -> Expression:
        return builtin("dict", None, self._comprehension(node))

    def _comprehension(self, node: Node) -> Expression:
        with self.block(self.lambda_context()):
            for clause in parts(node)[1:]:
                if clause.type == "for_in_clause":
                    self.bind_loop(clause)
                else:
                    self.visit(clause)
                    self.scope.names.update(self.narrowing(clause.named_child(0), True))
            return self.visit_field(node, "body")

    def bind_loop(self, node: Node) -> None:
        iterable = self.visit_field(node, "right")
        self.bind_target(node.child_by_field_name("left"), ex.Element(iterable) if iterable else None)

    def on_lambda(self, node: Node) -> Expression:
        parameters = parts(node.child_by_field_name("parameters"))
        for parameter in parameters:
            self.visit_field(parameter, "value")
        return self.visit_lambda(
            [(parameter_name(each), None) for each in parameters], node.child_by_field_name("body")
        )

    # --- Imports and control flow. Locals belong to the whole function, so the arms of a branch are joined.

    def on_import_statement(self, node: Node) -> None:
        for item in node.children_by_field_name("name"):
            if item.type == "aliased_import":
                self.add_import(field_text(item, "alias"), ex.Import(field_text(item, "name")), item, is_private=False)
                continue
            path = text_of(item)
            top = path.partition(".")[0]
            self.use(Use.IMPORT, ex.Import(path), item)
            if self.scope.context.is_local:
                self.scope.bind(top, ex.Import(top))
            else:
                self.declare(top, Form.ALIAS, ex.Import(top))

    def on_import_from_statement(self, node: Node) -> None:
        module = ex.Import("".join(field_text(node, "module_name").split()))
        if child_of_type(node, "wildcard_import"):
            self.add_import(WILDCARD, module, node, is_private=False)
        for item in node.children_by_field_name("name"):
            is_renamed = item.type == "aliased_import"
            name = field_text(item, "name") if is_renamed else text_of(item)
            alias = field_text(item, "alias") if is_renamed else name
            self.imported[alias] = ex.Attribute(module, name)
            self.add_import(alias, self.imported[alias], item, is_private=False)

    def on_global_statement(self, node: Node) -> None:
        for name in map(text_of, parts(node)):
            self.scope.bind(name, ex.Name(name))

    on_return_statement = Reader.visit_return

    def on_assert_statement(self, node: Node) -> None:
        self.visit_children(node)
        self.scope.names.update(self.narrowing(node.named_child(0), True))

    def on_if_statement(self, node: Node) -> None:
        arms: list[Scope | None] = []
        otherwise: Narrowing = {}
        final, is_decided = None, False
        for clause in (node, *node.children_by_field_name("alternative")):
            if clause.type == "else_clause":
                final = clause.child_by_field_name("body")
                break
            condition = clause.child_by_field_name("condition")
            self.visit(condition)
            narrowed = otherwise | self.narrowing(condition, True)
            outcome = None if self.scope.context.is_local else outcome_of(text_of(condition))
            body = clause.child_by_field_name("consequence")
            if body and text_of(condition).rpartition(".")[2] == "TYPE_CHECKING" and " " not in text_of(condition):
                self.mark_type_only(body)
            arms.append(self._arm(body, narrowed, is_variant=is_decided or outcome is False))
            is_decided |= outcome is True
            otherwise |= self.narrowing(condition, False)
        arms.append(self._arm(final, otherwise, is_variant=is_decided))
        live = [arm for arm in arms if arm]
        if len(live) == 1 and live[0].parent is not self.scope and live[0].parent:
            self.scope.names.update(live[0].parent.names)
        self.scope.join(live)

    def on_for_statement(self, node: Node) -> None:
        self.bind_loop(node)
        self._maybe(node.child_by_field_name("body"))
        self._maybe(node.child_by_field_name("alternative"))

    def on_while_statement(self, node: Node) -> None:
        self.visit_field(node, "condition")
        self._maybe(node.child_by_field_name("body"))
        self._maybe(node.child_by_field_name("alternative"))

    def on_except_clause(self, node: Node) -> None:
        *heads, body = parts(node) or [node]
        for head in heads:
            if head.type != "as_pattern":
                self.visit(head)
                continue
            caught = self.visit(head.named_child(0))
            self.bind_target(head.child_by_field_name("alias"), _instances(caught))
        if body is not node and (arm := self._arm(body, {})):
            self.scope.join([arm, self.scope])

    def on_with_item(self, node: Node) -> None:
        item = node.child_by_field_name("value")
        if item is None or item.type != "as_pattern":
            self.visit(item)
            return
        manager = self.visit(item.named_child(0))
        self.bind_target(item.child_by_field_name("alias"), manager and ex.Call(ex.Attribute(manager, "__enter__")))

    def on_case_clause(self, node: Node) -> None:
        with self.block() as arm:
            self.visit_children(node)
        self.scope.join([arm, self.scope])

    def on_case_pattern(self, node: Node) -> None:
        for pattern in parts(node):
            if pattern.type == "dotted_name" and pattern.named_child_count == 1:
                self.scope.bind(text_of(pattern), None)
            elif pattern.type == "class_pattern":
                self.use(Use.TYPE, self.lookup(text_of(pattern.named_child(0))), pattern)
            self.visit(pattern)

    def _maybe(self, body: Node | None) -> None:
        if body:
            with self.block() as arm:
                self.visit(body)
            self.scope.join([arm, self.scope] if arm.names else [])

    def _arm(self, body: Node | None, narrowed: Narrowing, *, is_variant: bool = False) -> Scope | None:
        """Read one arm of a branch, and return its scope unless it never reaches the code after the branch."""
        outer = self.scope
        if narrowed:
            self.scope = Scope(outer, outer.context)
            self.scope.names.update(narrowed)
        arm = self.scope = Scope(self.scope, outer.context)
        first = len(self.definitions)
        self.visit(body)
        for definition in self.definitions[first:] if is_variant else ():
            definition.is_variant = True
        self.scope = outer
        last = body.named_child(body.named_child_count - 1) if body and body.named_child_count else None
        return None if last and last.type in _EXITS else arm

    def narrowed_by(self, test: Node) -> Narrowing:
        match parts(test.child_by_field_name("arguments")):
            case [subject, classes] if field_text(test, "function") == "isinstance" and self._is_narrowable(subject):
                tested = self.annotations.value(classes)
                return {text_of(subject): either(tested.items) if isinstance(tested, ex.Tuple) else tested}
        return {}

    def _is_narrowable(self, subject: Node) -> bool:
        value = self.scope.get(text_of(subject)) if subject.type == "identifier" else UNBOUND
        return value is not UNBOUND and not isinstance(value, ex.Self)

    # --- Assignments: locals, module variables, class attributes and the fields that methods set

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
            is_alias = not owner and is_type_alias(annotation, right)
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

    # --- Functions and classes, with what decorators and pytest make of them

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
            self.shapes.fields[definition.key] = read_fields(node, {decorator_name(d): d for d in decorators or ()})
        self.table.digest_again(self.symbol(definition), whole or node)
        self._bind_in_class(definition)

    def on_function_definition(
        self, node: Node, whole: Node | None = None, decorators: list[Node] | None = None
    ) -> None:
        body = node.child_by_field_name("body")
        applied = {decorator_name(each): each for each in decorators or ()}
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
        if function.name in _SET_UP or is_automatic(applied.get("fixture")):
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
        given = parametrized(node) if "parametrize" in decorators else ()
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
            function.parameters = with_labels(parameters, nodes, listed)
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


def _is_builtin(value: Expression) -> bool:
    return isinstance(value, ex.Typed) and isinstance(value.type, ex.Builtin) and not any(value.arguments)


def _instances(classes: Expression) -> Expression:
    return either(map(ex.Typed, classes.items)) if isinstance(classes, ex.Tuple) else ex.Typed(classes)


def _makes_property(decorator: str) -> bool:
    return decorator.endswith("property") or decorator in _ACCESSORS


def _is_test_case(owner: Definition) -> bool:
    return any(ex.last_name(base).endswith("TestCase") for base in owner.bases)


READERS = {"python": PythonReader, "pyproject.toml": read_pyproject}
