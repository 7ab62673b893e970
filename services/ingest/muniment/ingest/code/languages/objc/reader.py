"""The reader for Objective-C, as far as it adds to C. A method's name is its whole selector, such as `put:at:`."""

import re
from collections.abc import Collection
from itertools import chain, repeat
from typing import ClassVar

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Definition, Form, Parameter, Side, Use, foreign_name
from muniment.ingest.code.expressions import Expression, builtin
from muniment.ingest.code.languages.c.declarators import Declarator, take_apart
from muniment.ingest.code.languages.c.reader import CReader
from muniment.ingest.code.languages.c.rules import FOR_SWIFT, RULES
from muniment.ingest.code.languages.c.source import Source
from muniment.ingest.code.languages.objc.bridge import swift_signatures
from muniment.ingest.code.reading.nodes import child_of_type, first_part, parts, text_of

_RETURNS_RECEIVER = re.compile(r"init(?![a-z])|(?:retain|autorelease|self|copy)$")
_INTROSPECTION = ("isKindOfClass:", "isMemberOfClass:", "respondsToSelector:", "conformsToProtocol:")
"""Every object answers these, so an unknown receiver is no reason to guess at the few classes that override them."""
_ITEM_GETTERS = ("firstObject", "lastObject", "anyObject", "objectAtIndex:", "objectForKey:")
_SELECTOR = re.compile(r"\(\s*([\w:]+)")
_QUALIFIERS = ("type_qualifier", "storage_class_specifier", "protocol_qualifier", "attribute_specifier")
_ENUM_MACRO = re.compile(rb"typedef\s+(?:NS|CF)_\w*(?:ENUM|OPTIONS)\s*\([\w\s]+,\s*(\w+)\s*\)")
_MEANINGLESS = re.compile(rb"@(?:weakify|strongify)\([^()]*\)|\bIB(?:Outlet(?:Collection\(\w+\))?|Inspectable)(?!\w)")
_TYPE_OF = re.compile(rb"\b(?:__)?typeof(?:__)? ?\([&*]*\w+\)(?=\s*\w+\s*=)")
_SWIFT_NAME = re.compile(rb"NS_SWIFT_NAME\((\w+)(?:\(([\w:]*)\))?\)")
_GETTER = re.compile(r"\bgetter\s*=\s*(\w+)")
_SYSTEM_CLASS = re.compile(r"(?:NS|UI|CA|CI|CL|AV|MK|PH|SK|WK|XC)[A-Z]")
_PROTOCOL_LISTS = ("parameterized_arguments", "protocol_reference_list")
_MEMBERS = frozenset(
    {"instance_variables", "implementation_definition", "qualified_protocol_interface_declaration"}
    | {"method_declaration", "method_definition", "property_declaration", "ERROR"}
)
_C_DECLARATIONS = ("declaration", "function_definition", "type_definition", "struct_specifier", "enum_specifier")


class ObjectiveCReader(CReader):
    grammar = "objc"
    implicit_self = True
    wrappers: ClassVar[Collection[str]] = (*CReader.wrappers, "method_type", "typeof_specifier")
    predefined: ClassVar[dict[str, int]] = dict.fromkeys(
        ("__OBJC__", "__APPLE__", "__clang__", "__has_feature", "TARGET_OS_IPHONE", "TARGET_OS_IOS"), 1
    )

    # --- Types and expressions

    def protocols(self, listed: Node | None) -> list[Expression]:
        found: list[Expression] = []
        for node in parts(listed):
            found.append(ex.Typed(name := ex.Name(protocol_name(text_of(node)))))
            self.use(Use.TYPE, name, node)
        return found

    def on_type_identifier(self, node: Node) -> Expression:
        name = text_of(node)
        if name in ("id", "Class", "instancetype"):
            return self.this() if name == "instancetype" else None
        return super().on_type_identifier(node)

    def on_typedefed_specifier(self, node: Node) -> Expression:
        """`id<P>`, or one of the words such as `id` and `BOOL` that the grammar knows."""
        protocols = self.protocols(child_of_type(node, "protocol_reference_list"))
        if protocols:
            return ex.either(protocols)
        return None if text_of(node) in ("id", "Class") else builtin(text_of(node))

    def on_generic_specifier(self, node: Node) -> Expression:
        generic, *listed = parts(node)
        made = self.visit(generic)
        # A type argument is a pointer, so a bare name is a protocol.
        if all(text_of(each).isidentifier() and text_of(each) != "id" for each in listed):
            return ex.either([made, *(ex.Typed(ex.Name(protocol_name(text_of(each)))) for each in listed)])
        return ex.Typed(made.type, tuple(map(self.visit, listed))) if isinstance(made, ex.Typed) else None

    def on_type_name(self, node: Node) -> Expression:
        children = [child for child in parts(node) if child.type not in _QUALIFIERS]
        base = self.visit(children[0]) if children else None
        base = (
            ex.either(protocols)
            if (protocols := self.protocols(child_of_type(node, "protocol_reference_list")))
            else base
        )
        return self.value_of(take_apart(children[-1]), base) if len(children) > 1 else base

    def declare_local(self, declarator: Declarator, base: Expression) -> None:
        """A variable of the type `id` is what it is first given."""
        if base or declarator.is_function:
            super().declare_local(declarator, base)
        else:
            self.scope.bind(text_of(declarator.name), self.initialize(declarator.initializer, None))

    def on_message_expression(self, node: Node) -> Expression:
        sender, keywords = node.child_by_field_name("receiver"), node.children_by_field_name("method")
        receiver = self.visit(sender)
        arguments = [child for child in parts(node) if child != sender and child not in keywords]
        if not keywords:
            return self.call(None, node, arguments)
        names = [text_of(keyword) for keyword in keywords]
        selector = "".join(f"{name}:" for name in names) if arguments else names[0]
        if selector == "class":
            return _class_of(receiver)
        if selector in _INTROSPECTION:
            self.use(Use.FUNCTION, ex.Attribute(receiver, selector), keywords[0])
            return self.call(None, node, arguments)
        result = self.call(ex.Attribute(receiver, selector), keywords[0], arguments)
        if selector in ("alloc", "allocWithZone:", "new"):
            self.use(Use.CALL, receiver if isinstance(receiver, ex.Name | ex.TypeOf) else None, node)
            return receiver and ex.Typed(receiver)
        if _RETURNS_RECEIVER.match(selector):
            return self.this() if isinstance(receiver, ex.Super) else receiver
        return self.share(ex.Index(receiver) if selector in _ITEM_GETTERS and receiver else result)

    def on_selector_expression(self, node: Node) -> None:
        if (selector := _SELECTOR.search(text_of(node))) and self.this():
            self.use(Use.FUNCTION, ex.Attribute(self.this(), selector[1]), node)

    def on_field_expression(self, node: Node) -> Expression:
        value = super().on_field_expression(node)
        if not isinstance(value, ex.Attribute):
            return value
        if value.name in _ITEM_GETTERS:
            return value.receiver and ex.Index(value.receiver)
        return _class_of(value.receiver) if value.name == "class" else value

    def on_assignment_expression(self, node: Node) -> Expression:
        assigned, left = super().on_assignment_expression(node), node.child_by_field_name("left")
        if left and left.type == "field_expression" and isinstance(assigned, ex.Attribute) and assigned.receiver:
            self.use(Use.FUNCTION, ex.Attribute(assigned.receiver, setter_of(assigned.name)), left)
        return assigned

    def on_subscript_expression(self, node: Node) -> Expression:
        container = super().on_subscript_expression(node)
        return container and ex.Index(container)

    def on_block_literal(self, node: Node) -> Expression:
        listed = child_of_type(node, "parameter_list")
        parameters = self.parameters_in(listed) if listed else ()
        body = child_of_type(node, "compound_statement")
        return ex.Lambda(self.visit_lambda([(each.name, each.value) for each in parameters], body).parameters)

    def on_for_statement(self, node: Node) -> None:
        written, children = node.child_by_field_name("type"), parts(node)
        with self.block() as scope:
            if written and len(children) > 3:
                scope.bind(text_of(take_apart(children[-3]).name), self.visit(written))
                children = children[-2:]
            for child in children:
                self.visit(child)

    # --- Classes, protocols, categories, methods and properties

    def rewrite(self, source: Source) -> None:
        for enum in _ENUM_MACRO.finditer(bytes(source.bare)):
            source.blank(*enum.span())
            source.overwrite(enum.start(), b"enum")
            source.overwrite(enum.start(1), enum[1])
        for macro in _MEANINGLESS.finditer(bytes(source.bare)):
            source.blank(*macro.span())
        for written in _TYPE_OF.finditer(bytes(source.bare)):
            source.overwrite(written.start(), b"id".ljust(len(written[0])))

    def on_translation_unit(self, node: Node) -> None:
        for macro in self.definitions:
            # A macro that gives one platform's class another's name must not hide what is added to that class.
            macro.is_local |= macro.is_variant and _SYSTEM_CLASS.match(macro.name) is not None
        self.visit_children(node)

    def on_class_interface(self, node: Node) -> None:
        name = text_of(child_of_type(node, "identifier"))
        superclass, category = node.child_by_field_name("superclass"), child_of_type(node, "(")
        if category:
            holder = self.extension(name, ex.Typed(ex.Name(name)))
        else:
            holder = self._add_type("class", name, node)
            holder.is_open = True
            holder.is_declaration = node.type == "class_interface"
        with self.inside(holder):
            lists = [child for child in node.children if child.type in _PROTOCOL_LISTS]
            inherited = [self.on_type_identifier(superclass)] if superclass else []
            holder.bases = (*inherited, *self.protocols(lists[-1] if lists else None))
        first = len(self.definitions)
        self._read_members(holder, node)
        # How the system's classes derive from each other is not known, so what is added to one may apply to another.
        for member in self.definitions[first:] if _SYSTEM_CLASS.match(name) else ():
            member.needs_import = member.extends is not None

    on_class_implementation = on_class_interface

    def on_protocol_declaration(self, node: Node) -> None:
        protocol = self._add_type("protocol", text_of(child_of_type(node, "identifier")), node)
        protocol.name = protocol_name(protocol.name)
        with self.inside(protocol):
            protocol.bases = tuple(self.protocols(child_of_type(node, "protocol_reference_list")))
        self._read_members(protocol, node)

    def _add_type(self, kind: str, name: str, node: Node) -> Definition:
        body = next((child for child in node.children if child.type in _MEMBERS or child.type == "@end"), None)
        definition = self.add(kind, name, node, body)
        definition.needs_include = False
        # `NS_SWIFT_NAME` stands in front of the type.
        before = self.source[max(0, node.start_byte - 200) : node.start_byte].rpartition(b";")[2].rpartition(b"@end")[2]
        renamed = _SWIFT_NAME.search(before)
        if node.type != "class_implementation":
            original = ex.Name(protocol_name(name) if kind == "protocol" else name)
            self.declare(renamed[1].decode() if renamed else name, Form.ALIAS, original).namespace = FOR_SWIFT
        return definition

    def _read_members(self, holder: Definition, node: Node) -> None:
        for child in parts(node):
            inner = (first_part(child) if child.type == "implementation_definition" else None) or child
            if inner.type in _C_DECLARATIONS:
                # What is written in C belongs to the file, even between two methods.
                self.visit(inner)
            elif child.type in _MEMBERS:
                with self.inside(holder):
                    self.visit(child)

    def on_method_declaration(self, node: Node) -> None:
        children, body = parts(node), child_of_type(node, "compound_statement")
        parameters = [child for child in children if child.type == "method_parameter"]
        keywords = [text_of(child) for child in children if child.type == "identifier"]
        if not keywords:
            return
        selector = "".join(f"{keyword}:" for keyword in keywords[: len(parameters)]) or keywords[0]
        method = self.add("fn", selector, node, body)
        method.is_declaration = body is None
        is_in_test_case = method.type_name.endswith(("Test", "Tests", "TestCase"))
        self.symbol(method).is_test = is_in_test_case and selector.startswith("test") and not parameters
        with self.inside(method) as scope:
            method.value = self.visit(child_of_type(node, "method_type"))
            is_static = child_of_type(node, "+") is not None
            method.side = Side.TYPE if is_static else Side.INSTANCE
            scope.bind("self", ex.TypeOf(self.this()) if is_static else self.this())
            scope.bind("super", ex.TypeOf(self.super()) if is_static else self.super())
            typed_keywords = []
            for parameter, keyword in zip(parameters, chain(keywords, repeat("")), strict=False):
                value = self.visit(child_of_type(parameter, "method_type"))
                typed_keywords.append(Parameter(keyword, value))
                scope.bind(text_of(child_of_type(parameter, "identifier")), value)
            self.visit(body)
            self.finish_body(body)
        if not parameters:
            # It can also be read with a dot.
            self.definitions.append(replace(method, form=Form.VARIABLE, is_declaration=False))
            method.parameters = ()
        for name, labelled in swift_signatures(typed_keywords) if parameters else ():
            named = foreign_name(RULES.constructor if name == "init" else name, "swift")
            self.definitions.append(replace(method, name=named, parameters=labelled))
        if renamed := _SWIFT_NAME.search(self.source, node.start_byte, (body.start_byte if body else node.end_byte)):
            labels = [each.strip("_") for each in (renamed[2] or b"").decode().split(":")[:-1]]
            labelled = tuple(Parameter(each, needs_label=bool(each)) for each in labels)
            self.definitions.append(
                replace(method, name=foreign_name(renamed[1].decode(), "swift"), parameters=labelled)
            )

    on_method_definition = on_method_declaration

    def on_property_declaration(self, node: Node) -> None:
        getter = _GETTER.search(text_of(child_of_type(node, "property_attributes_declaration")))
        for field in self._fields("property", child_of_type(node, "struct_declaration"), node):
            field.is_declaration = True
            methods = (getter[1] if getter else field.name, setter_of(field.name))
            self.definitions += [replace(field, name=name, form=Form.FUNCTION) for name in methods]
            self.definitions += [
                replace(field, name=name) for name in (f"_{field.name}", methods[0]) if name != field.name
            ]

    def on_struct_declaration(self, node: Node) -> None:
        self._fields("field", node, node)

    def _fields(self, kind: str, declaration: Node | None, whole: Node) -> list[Definition]:
        children = parts(declaration)
        types = [child for child in children if child.type not in ("struct_declarator", "type_qualifier")]
        declarators = [take_apart(child) for child in children if child.type == "struct_declarator"]
        fields = []
        for declarator in declarators:
            if declarator.name:
                fields.append(field := self.add(kind, text_of(declarator.name), whole))
                with self.inside(field):
                    field.value = self.value_of(declarator, next(filter(None, map(self.visit, types)), None))
        return fields


def protocol_name(name: str) -> str:
    """A protocol may have the name of a class."""
    return f"<{name}>"


def setter_of(name: str) -> str:
    return f"set{name[:1].upper()}{name[1:]}:"


def _class_of(receiver: Expression) -> Expression:
    is_class = isinstance(receiver, ex.TypeOf) or (isinstance(receiver, ex.Name) and receiver.name[:1].isupper())
    return receiver if is_class else receiver and ex.TypeOf(receiver)


READERS = {"objc": ObjectiveCReader}
