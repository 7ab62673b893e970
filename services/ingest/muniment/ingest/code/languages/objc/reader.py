"""Objective-C's classes, protocols, categories, methods and properties."""

import re
from typing import ClassVar

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Definition, Form, Side
from muniment.ingest.code.languages.c.declarators import take_apart
from muniment.ingest.code.languages.c.source import Source
from muniment.ingest.code.languages.objc.values import ObjectiveCValueReader, protocol_name, setter_of
from muniment.ingest.code.reading.nodes import child_of_type, first_part, parts, text_of

_ENUM_MACRO = re.compile(rb"typedef\s+(?:NS|CF)_\w*(?:ENUM|OPTIONS)\s*\([\w\s]+,\s*(\w+)\s*\)")
_MEANINGLESS = re.compile(rb"@(?:weakify|strongify)\([^()]*\)|\bIB(?:Outlet(?:Collection\(\w+\))?|Inspectable)(?!\w)")
_TYPE_OF = re.compile(rb"\b(?:__)?typeof(?:__)? ?\([&*]*\w+\)(?=\s*\w+\s*=)")
_GETTER = re.compile(r"\bgetter\s*=\s*(\w+)")
_SYSTEM_CLASS = re.compile(r"(?:NS|UI|CA|CI|CL|AV|MK|PH|SK|WK|XC)[A-Z]")
_PROTOCOL_LISTS = ("parameterized_arguments", "protocol_reference_list")
_MEMBERS = frozenset(
    {"instance_variables", "implementation_definition", "qualified_protocol_interface_declaration"}
    | {"method_declaration", "method_definition", "property_declaration", "ERROR"}
)
_C_DECLARATIONS = ("declaration", "function_definition", "type_definition", "struct_specifier", "enum_specifier")


class ObjectiveCReader(ObjectiveCValueReader):
    predefined: ClassVar[dict[str, int]] = dict.fromkeys(
        ("__OBJC__", "__APPLE__", "__clang__", "__has_feature", "TARGET_OS_IPHONE", "TARGET_OS_IOS"), 1
    )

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
            for parameter in parameters:
                value = self.visit(child_of_type(parameter, "method_type"))
                scope.bind(text_of(child_of_type(parameter, "identifier")), value)
            self.visit(body)
            self.finish_body(body)
        if not parameters:
            # It can also be read with a dot.
            self.definitions.append(replace(method, form=Form.VARIABLE, is_declaration=False))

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


READERS = {"objc": ObjectiveCReader}
