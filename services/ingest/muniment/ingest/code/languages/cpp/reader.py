"""The reader for C++, as far as it adds to C."""

import re
from collections.abc import Collection
from itertools import pairwise
from typing import ClassVar

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import WILDCARD, Definition, Form, Use
from muniment.ingest.code.expressions import Expression, builtin
from muniment.ingest.code.languages.c.declarators import Declarator, take_apart
from muniment.ingest.code.languages.c.reader import CReader
from muniment.ingest.code.languages.c.rules import NAMESPACE, RULES
from muniment.ingest.code.languages.c.source import Source
from muniment.ingest.code.languages.cpp.syntax import Segment, segments
from muniment.ingest.code.reading.nodes import child_of_type, field_text, first_part, parts, text_of
from muniment.ingest.code.reading.scopes import Context
from muniment.ingest.code.reading.symbols import Extent

GLOBAL = ex.Import(NAMESPACE)
_PATHS = frozenset({"identifier", "qualified_identifier", "template_function"})
_CASTS = frozenset({"static_cast", "dynamic_cast", "reinterpret_cast", "const_cast"})
_SCOPES = (ex.TypeOf, ex.AsType, ex.Defined, ex.Attribute)
_LISTS = ("argument_list", "initializer_list")
_KERNEL_LAUNCH = re.compile(rb"<<<[^;{}]{1,400}?>>>(?=\s*\()")
_QT_KEYWORD = re.compile(
    rb"(?:signals|slots|Q_SIGNALS|Q_SLOTS)(?=[ \t]*:\s*\n)|emit(?<=\semit)(?= \w)|Q_(?:OBJECT|GADGET)\b"
)
_EMPTY_DEFAULT = re.compile(rb"= \{\}(?=[,)])")
_OPENED_NAMESPACE = re.compile(rb"(?<!inline )\bnamespace\s+(\w+)\s*\{")
_TYPE_NAMES = ("type_identifier", "qualified_identifier", "template_type")


class CppReader(CReader):
    grammar = "cpp"
    spreads = ("parameter_pack_expansion",)
    implicit_self = True
    has_overloads = True
    callbacks = ("lambda_expression",)
    wrappers: ClassVar[Collection[str]] = (*CReader.wrappers, "decltype", "parameter_pack_expansion")
    blocks: ClassVar[Collection[str]] = (*CReader.blocks, "if_statement", "while_statement", "switch_statement")
    predefined: ClassVar[dict[str, int]] = {"__cplusplus": 201703}

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._pointers: set[str] = set()
        """The names that were last declared as pointers."""
        self._templates: dict[int, tuple[Node, tuple[str, ...]]] = {}
        """The template head and its parameters, by the id of the node that they apply to."""
        self._is_file_local = False

    # --- Types and expressions: paths, templates, constructors, smart pointers and lambdas

    def value_of(self, declarator: Declarator, base: Expression) -> Expression:
        (self._pointers.add if declarator.is_pointer else self._pointers.discard)(text_of(declarator.name))
        return super().value_of(declarator, base)

    def pointee(self, pointer: Expression) -> Expression:
        return pointer if not pointer or isinstance(pointer, ex.Self) else ex.Unwrap(pointer)

    def array_of(self, element: Expression) -> Expression:
        return builtin("array", element) if element != builtin("char") else element

    def path(self, names: list[Segment]) -> Expression:
        """What the last of these names stands for, without its template arguments."""
        value = self.lookup(names[0].name) if names[0].name else GLOBAL
        if len(names) > 1 and names[0].name and not isinstance(value, _SCOPES):
            # In front of `::`, a variable does not hide a namespace.
            value = self.free_name(names[0].name)
        for scope, member in pairwise(names):
            if scope.name and not isinstance(value, ex.TypeOf):
                self.use(Use.TYPE, value, scope.node)
                arguments = self.template_arguments(scope)
                value = ex.TypeOf(ex.Typed(value, arguments)) if arguments else ex.AsType(value)
            value = ex.Attribute(value, member.name)
        return value

    def template_arguments(self, segment: Segment) -> tuple[Expression, ...]:
        return tuple(self.visit(each) for each in parts(segment.arguments)) if segment.arguments else ()

    def type_of(self, node: Node | None) -> Expression:
        if node is None or node.type not in ("qualified_identifier", "template_type"):
            return self.visit(node)
        names = segments(node)
        path = self.path(names)
        self.use(Use.TYPE, path, names[-1].node)
        return ex.Typed(path, self.template_arguments(names[-1]))

    def written_type(self, node: Node) -> Expression:
        return self.type_of(node.child_by_field_name("type"))

    def on_template_type(self, node: Node) -> Expression:
        return self.type_of(node)

    def on_dependent_type(self, node: Node) -> Expression:
        return self.type_of(first_part(node))

    def on_qualified_identifier(self, node: Node) -> Expression:
        names = segments(node)
        value = self.path(names)
        self.template_arguments(names[-1])
        self.use(Use.REFERENCE, value, names[-1].node)
        return value

    on_template_function = on_qualified_identifier

    def on_this(self, node: Node) -> Expression:
        return self.this()

    def callee(self, node: Node) -> tuple[Expression, Node]:
        field = node.child_by_field_name("field") if node.type == "field_expression" else None
        if field is None:
            return super().callee(node)
        receiver, names = self.visit_field(node, "argument"), segments(field)
        if len(names) > 1:
            return self.path(names), field
        is_pointer = field_text(node, "operator") == "->"
        return ex.Attribute(self.pointee(receiver) if is_pointer else receiver, names[0].name), field

    def call_of(self, function: Node, arguments: list[Node]) -> Expression:
        named = function if function.type in _PATHS else function.child_by_field_name("field")
        if named is None:
            return super().call_of(function, arguments)
        names = segments(named)
        types = self.template_arguments(names[-1])
        if names[-1].name in _CASTS:
            self.call(None, function, arguments)
            return types[0] if types else None
        callee = self.path(names) if named is function else self.callee(function)[0]
        return self.share(self.call(callee, names[-1].node, arguments, types))

    def construct(self, made: Expression, at: Node, arguments: Node | None) -> None:
        """Record that a constructor runs."""
        if arguments and arguments.type == "initializer_list" and child_of_type(arguments, "initializer_pair"):
            self.initialize(arguments, made)
        else:
            is_class = isinstance(made, ex.Typed) and not isinstance(made.type, ex.Builtin)
            self.call(ex.TypeOf(made) if is_class else None, at, parts(arguments))

    def on_new_expression(self, node: Node) -> Expression:
        self.visit_field(node, "placement")
        self.visit_field(node, "declarator")
        written = node.child_by_field_name("type")
        made = self.type_of(written)
        self.parsed_calls.add(written.end_byte if written else 0)
        self.construct(made, written or node, node.child_by_field_name("arguments"))
        return made

    def on_compound_literal_expression(self, node: Node) -> Expression:
        made = self.written_type(node)
        self.construct(made, node, node.child_by_field_name("value"))
        return made

    def on_subscript_expression(self, node: Node) -> Expression:
        container = super().on_subscript_expression(node)
        # An index after a pointer steps through an array, even if what it points at has an `operator[]`.
        return container if field_text(node, "argument") in self._pointers else container and ex.Index(container)

    def declare_local(self, declarator: Declarator, base: Expression) -> None:
        name, initializer = declarator.name, declarator.initializer
        assert name is not None
        if declarator.is_function and declarator.function:
            # The grammar reads `Lock lock(mutex);` as a prototype.
            self.construct(base, name, None)
            self.recover_calls(name.end_byte, declarator.function.end_byte)
            self.scope.bind(text_of(name), base)
        elif base and initializer and initializer.type in _LISTS and not declarator.is_array:
            self.construct(base, name, initializer)
            self.scope.bind(text_of(name), base)
        else:
            value = self.value_of(declarator, base)
            initial = self.initialize(initializer, value)
            # A container's own name for its iterator says less than the method that made it.
            is_iterator = ex.last_name(value).endswith("iterator") and initial
            self._bind(name, initial if is_iterator else value or initial)

    def _bind(self, name: Node, value: Expression) -> None:
        value = self.share(value)
        if name.type != "structured_binding_declarator":
            self.scope.bind(text_of(name), value)
            return
        names = parts(name)
        for position, part in enumerate(names):
            is_pair = value and len(names) == 2
            self.scope.bind(text_of(part), ex.Attribute(value, ("first", "second")[position]) if is_pair else None)

    def on_for_range_loop(self, node: Node) -> None:
        with self.block():
            self.visit_field(node, "initializer")
            source, written = self.visit_field(node, "right"), self.written_type(node)
            if name := take_apart(node.child_by_field_name("declarator")).name:
                self._bind(name, written or (source and ex.Element(source)))
            self.visit_field(node, "body")

    def on_catch_clause(self, node: Node) -> None:
        with self.block() as scope:
            for parameter in self.parameters(node):
                scope.bind(parameter.name, parameter.value)
            self.visit_field(node, "body")

    def on_lambda_expression(self, node: Node) -> Expression:
        expected = self.expected
        with self.block() as scope:
            for capture in parts(node.child_by_field_name("captures")):
                if capture.type == "lambda_capture_initializer":
                    scope.bind(field_text(capture, "left"), self.visit_field(capture, "right"))
            declarator = node.child_by_field_name("declarator")
            parameters = self.parameters(declarator) if declarator else ()
            self.expected = expected
            return self.visit_lambda([(each.name, each.value) for each in parameters], node.child_by_field_name("body"))

    def on_return_statement(self, node: Node) -> None:
        returns = self.scope.context.returns
        value = self.visit_wrapper(node)
        if value and not returns:
            returns.append(value)

    # --- Namespaces, classes, templates and member functions

    def rewrite(self, source: Source) -> None:
        for keyword in _QT_KEYWORD.finditer(bytes(source.bare)):
            source.blank(*keyword.span())
            if keyword[0].lower().endswith(b"signals"):
                source.overwrite(keyword.start(), b"public")
        for launch in _KERNEL_LAUNCH.finditer(bytes(source.bare)):
            source.hide(*launch.span())
        # The grammar does not know this default argument.
        for braces in _EMPTY_DEFAULT.finditer(bytes(source.bare)):
            source.overwrite(braces.start(), b"= 0 ")

    def on_translation_unit(self, node: Node) -> None:
        for macro in self.preprocessor.macros:
            # What is written after a macro that opens a namespace is read as global, so the namespace takes that in.
            if opened := _OPENED_NAMESPACE.search(macro.directive.code):
                self.declare(WILDCARD, Form.ALIAS, GLOBAL).namespace = opened[1].decode()
        self.visit_children(node)

    def extent(self, node: Node) -> Extent:
        template = self._templates.get(node.id)
        return super().extent(template[0] if template else node)

    def on_namespace_definition(self, node: Node) -> None:
        name, was_file_local = "".join(field_text(node, "name").split()), self._is_file_local
        self._is_file_local |= not name
        is_transparent = not name or child_of_type(node, "inline") is not None
        with self.block(None if is_transparent else self.namespace_context(name.replace("::", "."))):
            self.visit_field(node, "body")
        self._is_file_local = was_file_local

    def on_namespace_alias_definition(self, node: Node) -> None:
        self._alias(field_text(node, "name"), self._namespace(text_of(parts(node)[-1])))

    def on_using_declaration(self, node: Node) -> None:
        named = parts(node)[-1:]
        if not named or self.scope.context.owner:
            return
        if not child_of_type(node, "namespace", "enum"):
            names = segments(named[0])
            self._alias(names[-1].name, self.path(names))
        elif self.scope.context.is_local:
            within = (*self.scope.context.within, self._namespace(text_of(named[0])))
            self.scope.context = replace(self.scope.context, within=within)
        else:
            self._alias(WILDCARD, self._namespace(text_of(named[0])))

    def _namespace(self, path: str) -> Expression:
        first, *rest = "".join(path.split()).split("::")[:16]
        value: Expression = ex.Name(first, (*self.scope.context.within, GLOBAL)) if first else GLOBAL
        for name in rest:
            value = ex.Attribute(value, name)
        return ex.AsType(value)

    def _alias(self, name: str, value: Expression) -> None:
        if self.scope.context.is_local:
            self.scope.bind(name, value)
        else:
            self.declare(name, Form.ALIAS, value).is_private = not self.scope.context.namespace

    def on_template_declaration(self, node: Node) -> None:
        outer = self._templates[node.id][0] if node.id in self._templates else node
        listed = node.child_by_field_name("parameters")
        with self.block() as scope:
            names: tuple[str, ...] = ()
            for parameter in parts(listed):
                is_type = "type_parameter" in parameter.type
                named = child_of_type(parameter, "type_identifier") if is_type else None
                name = text_of(named or take_apart(parameter.child_by_field_name("declarator")).name)
                scope.bind(name, ex.TypeOf(ex.Variable(name)) if is_type else None)
                names += (name,)
            for child in parts(node)[1:]:
                self._templates[child.id] = (outer, names)
                self.visit(child)

    def _type_parameters(self, node: Node) -> tuple[str, ...]:
        return self._templates[node.id][1] if node.id in self._templates else ()

    def on_alias_declaration(self, node: Node) -> None:
        alias = self.add("type", field_text(node, "name"), node)
        alias.type_parameters = self._type_parameters(node)
        with self.inside(alias):
            alias.value = self.visit_field(node, "type")

    def on_concept_definition(self, node: Node) -> None:
        with self.inside(self.add("type", field_text(node, "name"), node)):
            self.visit(parts(node)[-1])

    def on_friend_declaration(self, node: Node) -> None:
        if function := child_of_type(node, "function_definition"):
            self.on_function_definition(function)

    def on_class_specifier(self, node: Node) -> Expression:
        return self.on_struct_specifier(node)

    def compound(self, node: Node, name: str, whole: Node) -> Expression:
        named, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if named is None or (node.type == "enum_specifier" and not child_of_type(node, "class", "struct")):
            return super().compound(node, name, whole)
        *scopes, last = segments(named)
        definition = self._add_qualified(node.type.removesuffix("_specifier"), scopes, last.name, whole, body)
        definition.type_parameters = self._type_parameters(node)
        # Nothing here can choose among specializations, so one is meant only if the primary template has no body.
        if last.arguments:
            definition.is_declaration = True
            definition.is_local |= f"struct {last.name};".encode() not in self.source
        made = ex.Typed(ex.Defined(definition.key))
        around = self.scope.context.within
        if scopes and (holder := definition.extends):
            # It is a member of the class in front of its name, but its own members are not.
            self.declare(last.name, Form.ALIAS, ex.Defined(definition.key)).extends = holder
            definition.extends, definition.is_local = None, not ex.last_name(holder).islower()
            around = (ex.TypeOf(holder), *around)
        context = self.context_of(definition)
        with self.block(replace(context, within=around)):
            bases = parts(child_of_type(node, "base_class_clause"))
            definition.bases = tuple(self.type_of(base) for base in bases if base.type in _TYPE_NAMES)
        with self.block(replace(context, within=(ex.Self(definition.key), *around))) as scope:
            scope.bind(last.name, ex.Defined(definition.key))
            if node.type == "enum_specifier":
                self.enumerators(body, made)
            else:
                self.visit(body)
        return made

    def _add_qualified(self, kind: str, scopes: list[Segment], name: str, node: Node, body: Node | None) -> Definition:
        definition = self.add(kind, name, node, body, ".".join(scope.name for scope in scopes if scope.name))
        if scopes and scopes[-1].name:
            definition.extends = ex.Typed(self.path(scopes), self.template_arguments(scopes[-1]))
            definition.needs_include = False
        return definition

    def function(self, node: Node, declarator: Declarator, body: Node | None) -> Definition:
        assert declarator.name is not None
        *scopes, last = segments(declarator.name)
        if scopes or last.name != text_of(last.node):
            function = self._add_qualified("fn", scopes, last.name, node, body)
            function.needs_include = False
            self.read_signature(function, node, declarator)
        else:
            function = super().function(node, declarator, body)
        function.needs_include |= self._is_file_local and not function.is_method
        function.type_parameters = self._type_parameters(node)
        if function.is_method and function.name == function.type_name.partition("@")[0]:
            function.name = RULES.constructor
        elif scopes and scopes[-1].name.islower():
            # What it is qualified by may as well be a namespace.
            namespace = ".".join(filter(None, (function.namespace, *(scope.name for scope in scopes))))
            self.definitions.append(replace(function, extends=None, namespace=namespace))
        return function

    def context_of(self, definition: Definition) -> Context:
        context = super().context_of(definition)
        if definition.extends and not definition.owner and definition.form is not Form.TYPE:
            # The scopes in front of a member's name are open in it, the outer ones too.
            context.within = (context.within[0], *_scopes_of(definition.extends), *context.within[1:])
        return context

    def read_signature(self, function: Definition, node: Node, declarator: Declarator) -> None:
        super().read_signature(function, node, declarator)
        if trailing := child_of_type(declarator.function, "trailing_return_type"):
            with self.inside(function):
                function.value = self.visit_wrapper(trailing)

    def read_statements(self, function: Definition, node: Node) -> None:
        for initializer in parts(child_of_type(node, "field_initializer_list")):
            self._initialize_member(initializer)
        self.visit(child_of_type(node, "try_statement"))
        super().read_statements(function, node)
        if function.value is None and "auto" in field_text(node, "type"):
            function.value = next(iter(self.scope.context.returns), None)

    def _initialize_member(self, initializer: Node) -> None:
        if len(children := parts(initializer)) < 2:
            return
        names = segments(children[0])
        member = self.path(names) if len(names) > 1 else self.free_name(names[0].name)
        # Only by convention does the name say whether it is a base or a field.
        is_base = len(names) > 1 or names[0].arguments or names[0].name[:1].isupper()
        if not is_base:
            self.use(Use.REFERENCE, member, initializer)
        self.construct(ex.Typed(member) if is_base else None, initializer, children[1])

    def variable(self, node: Node, declarator: Declarator, base: Expression) -> Definition:
        assert declarator.name is not None
        *scopes, last = segments(declarator.name)
        if not scopes:
            variable = super().variable(node, declarator, base)
            variable.needs_include |= self._is_file_local and not variable.owner
            return variable
        variable = self._add_qualified("field", scopes, last.name, node, declarator.initializer)
        with self.inside(variable):
            variable.value = self.value_of(declarator, self.written_type(node))
            self.visit(declarator.initializer)
        return variable


def _scopes_of(extended: Expression) -> list[Expression]:
    path = extended.type if isinstance(extended, ex.Typed) else None
    found: list[Expression] = [ex.AsType(path)]
    while isinstance(path, ex.Attribute):
        found.append(path.receiver)
        path = path.receiver.of if isinstance(path.receiver, ex.AsType) else None
    return found


READERS = {"cpp": CppReader}
