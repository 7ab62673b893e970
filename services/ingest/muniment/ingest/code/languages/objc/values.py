"""What Objective-C adds to C's types and expressions. A method's name is its whole selector, such as `put:at:`."""

import re
from collections.abc import Collection
from typing import ClassVar

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Use
from muniment.ingest.code.expressions import Expression, builtin
from muniment.ingest.code.languages.c.declarators import Declarator, take_apart
from muniment.ingest.code.languages.c.reader import CReader
from muniment.ingest.code.reading.nodes import child_of_type, parts, text_of

_RETURNS_RECEIVER = re.compile(r"init(?![a-z])|(?:retain|autorelease|self|copy)$")
_INTROSPECTION = ("isKindOfClass:", "isMemberOfClass:", "respondsToSelector:", "conformsToProtocol:")
"""Every object answers these, so an unknown receiver is no reason to guess at the few classes that override them."""
_ITEM_GETTERS = ("firstObject", "lastObject", "anyObject", "objectAtIndex:", "objectForKey:")
_SELECTOR = re.compile(r"\(\s*([\w:]+)")
_QUALIFIERS = ("type_qualifier", "storage_class_specifier", "protocol_qualifier", "attribute_specifier")


def protocol_name(name: str) -> str:
    """A protocol may have the name of a class."""
    return f"<{name}>"


def setter_of(name: str) -> str:
    return f"set{name[:1].upper()}{name[1:]}:"


def _class_of(receiver: Expression) -> Expression:
    is_class = isinstance(receiver, ex.TypeOf) or (isinstance(receiver, ex.Name) and receiver.name[:1].isupper())
    return receiver if is_class else receiver and ex.TypeOf(receiver)


class ObjectiveCValueReader(CReader):
    grammar = "objc"
    implicit_self = True
    wrappers: ClassVar[Collection[str]] = (*CReader.wrappers, "method_type", "typeof_specifier")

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
