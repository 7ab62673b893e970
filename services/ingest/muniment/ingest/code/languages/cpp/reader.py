"""C++'s namespaces, classes, templates and member functions."""

import re
from typing import ClassVar

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import WILDCARD, Definition, Form, Use
from muniment.ingest.code.expressions import Expression
from muniment.ingest.code.languages.c.declarators import Declarator, take_apart
from muniment.ingest.code.languages.c.rules import RULES
from muniment.ingest.code.languages.c.source import Source
from muniment.ingest.code.languages.cpp.values import GLOBAL, CppValueReader, Segment, segments
from muniment.ingest.code.reading.nodes import child_of_type, field_text, parts, text_of
from muniment.ingest.code.reading.scopes import Context
from muniment.ingest.code.reading.symbols import Extent

_QT_KEYWORD = re.compile(
    rb"(?:signals|slots|Q_SIGNALS|Q_SLOTS)(?=[ \t]*:\s*\n)|emit(?<=\semit)(?= \w)|Q_(?:OBJECT|GADGET)\b"
)
_EMPTY_DEFAULT = re.compile(rb"= \{\}(?=[,)])")
_OPENED_NAMESPACE = re.compile(rb"(?<!inline )\bnamespace\s+(\w+)\s*\{")
_TYPE_NAMES = ("type_identifier", "qualified_identifier", "template_type")


class CppReader(CppValueReader):
    predefined: ClassVar[dict[str, int]] = {"__cplusplus": 201703}

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._templates: dict[int, tuple[Node, tuple[str, ...]]] = {}
        """The template head and its parameters, by the id of the node that they apply to."""
        self._is_file_local = False

    def rewrite(self, source: Source) -> None:
        for keyword in _QT_KEYWORD.finditer(bytes(source.bare)):
            source.blank(*keyword.span())
            if keyword[0].lower().endswith(b"signals"):
                source.overwrite(keyword.start(), b"public")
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
