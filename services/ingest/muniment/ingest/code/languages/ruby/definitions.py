"""Ruby's modules, classes, methods and constants."""

import re
from contextlib import AbstractContextManager

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Definition, Form, Parameter, Side
from muniment.ingest.code.expressions import Expression, builtin, either
from muniment.ingest.code.languages.ruby.calls import CallReader
from muniment.ingest.code.languages.ruby.values import METHOD, SELF, field_name
from muniment.ingest.code.reading.doc_types import documented_value
from muniment.ingest.code.reading.nodes import field_text, first_part, parts, text_of
from muniment.ingest.code.reading.scopes import Context, Scope

SIDE = "<side>"
"""A local that is bound where `def` makes methods of the class itself."""

_MAKES_CLASS = re.compile(rb"(::)?(Struct\.new|Class\.new|Data\.define|Module\.new)\b")
_YARD = re.compile(r"@(param|return)[ \t]+(\w*)[ \t]*\[([^\]\n]*)\][ \t]*(\w*)")


class DefinitionReader(CallReader):
    def on_class(self, node: Node) -> None:
        superclass, body = node.child_by_field_name("superclass"), node.child_by_field_name("body")
        definition = self._define_type(node.type, field_text(node, "name"), node, body)
        base = first_part(superclass)
        if base and self._makes_class(base):
            self._read_made_class(definition, base)
        elif base:
            with self.block(self._outside(definition)):
                definition.bases = (_instance(self.visit(base)),)
        self._read_body(definition, body)

    on_module = on_class

    def _define_type(self, kind: str, written: str, node: Node, body: Node | None) -> Definition:
        """`class A::B` puts `B` into the namespace `A` without opening that."""
        *path, name = written.split("::")
        context = self.scope.context
        outer = context.prefix.split(".")[:-1] if context.owner else []
        if path:
            start = 0 if not path[0] else outer.index(path[0]) if path[0] in outer else len(outer)
            outer = outer[:start] + [part for part in path if part]
        prefix = "".join(f"{part}." for part in outer)
        owner = None if path else context.owner
        with self.block(
            replace(context, prefix=prefix, owner=owner, is_local=False, namespace="" if owner else ".".join(outer))
        ):
            definition = self.define(kind, name, node, body)
        definition.is_open = True
        return definition

    def _outside(self, definition: Definition) -> Context:
        """Edges start at the class, but its base is looked for around it."""
        return replace(self.scope.context, source=self.context_of(definition).source)

    def _read_body(self, definition: Definition, body: Node | None) -> None:
        context, outer = self.context_of(definition), self.scope
        lexical = [each for each in context.within if isinstance(each, ex.Import)]
        context.within = (ex.Import(context.prefix[:-1]), *lexical, ex.Defined(definition.key))
        self.scope = Scope(None, context)
        self.scope.names[SELF] = ex.TypeOf(ex.Self(definition.key))
        self.visit(body)
        self.scope = outer
        if definition.name == "ClassMethods" and (concern := outer.context.owner):
            concern.bases += (ex.TypeOf(ex.Typed(ex.Defined(definition.key))),)

    def on_singleton_class(self, node: Node) -> None:
        with self._singleton_of(node.child_by_field_name("value")) as scope:
            scope.names[SIDE] = None
            self.visit_field(node, "body")

    def _singleton_of(self, holder: Node | None) -> AbstractContextManager[Scope]:
        """What is defined on some other object belongs neither to the class around it nor to the top level."""
        owner = self.scope.context.owner
        if holder is None or holder.type == "self" or (owner and owner.name == text_of(holder)):
            return self.block()
        self.visit(holder)
        return self.block(replace(self.scope.context, owner=self.anonymous_type()))

    def on_assignment(self, node: Node) -> Expression:
        target, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if target is None or target.type != "constant" or right is None:
            value = self.visit(right)
            self.assign_to(target, value)
            return value
        if self._makes_class(right):
            block = right.child_by_field_name("block")
            kind = "module" if field_text(right, "receiver").endswith("Module") else "class"
            definition = self._define_type(kind, text_of(target), node, block)
            self._read_made_class(definition, right)
            return None
        with self.inside(constant := self.define("const", text_of(target), node)):
            constant.value = self.visit(right)
        return constant.value

    def _makes_class(self, node: Node) -> bool:
        is_direct = node.type == "call" and field_text(node, "method") in ("new", "define")
        return is_direct and bool(_MAKES_CLASS.match(self.source, node.start_byte))

    def _read_made_class(self, definition: Definition, call: Node) -> None:
        definition.bases = (ex.FOREIGN,)
        for argument in parts(call.child_by_field_name("arguments")):
            if argument.type == "simple_symbol":
                with self.inside(definition):
                    self.define_attribute(text_of(argument)[1:], argument, is_writable=True)
            elif argument.type in ("constant", "scope_resolution"):
                with self.block(self._outside(definition)):
                    definition.bases = (_instance(self.visit(argument)),)
        if block := call.child_by_field_name("block"):
            self._read_body(definition, block.child_by_field_name("body"))

    def define_member(
        self, kind: str, name: str, node: Node, body: Node | None = None, *, on_type: bool = False
    ) -> Definition:
        """Define a method, or an attribute, which is called like one."""
        member = self.define(kind, name, node, body)
        member.form = Form.FUNCTION
        if member.owner:
            member.side = Side.TYPE if on_type or self.scope.holder(SIDE) else Side.INSTANCE
        return member

    def receiver_of(self, member: Definition) -> Expression:
        if not member.owner:
            return self.lookup(SELF)
        return ex.TypeOf(ex.Self(member.owner)) if member.side is Side.TYPE else ex.Self(member.owner)

    def define_attribute(self, name: str, node: Node, *, is_writable: bool) -> Definition:
        attribute = self.define_member("property", name, node)
        this = self.receiver_of(attribute)
        attribute.value = this and ex.Attribute(this, field_name(name, this))
        if is_writable:
            self.definitions.append(replace(attribute, name=f"{name}=", value=None))
        return attribute

    def on_method(self, node: Node) -> Expression:
        body, name = node.child_by_field_name("body"), field_text(node, "name")
        method = self.define_member("fn", name, node, body, on_type=node.type == "singleton_method")
        owner = self.scope.context.owner
        is_test_case = owner and any(ex.last_name(base).endswith(("Test", "TestCase")) for base in owner.bases)
        self.symbol(method).is_test = bool(is_test_case) and name.startswith("test_")
        self.read_method(method, node)
        return None

    def on_singleton_method(self, node: Node) -> None:
        with self._singleton_of(node.child_by_field_name("object")):
            self.on_method(node)

    def read_method(self, method: Definition, node: Node) -> None:
        """Read the parameters and body of a `def`, a block or a lambda as those of this method."""
        outer, this = self.scope, self.receiver_of(method)
        self.scope = Scope(None if method.owner and node.type.endswith("method") else outer, self.context_of(method))
        inherited = ex.TypeOf(self.super()) if method.side is Side.TYPE else self.super()
        self.scope.names.update({SELF: this, METHOD: ex.Attribute(inherited, method.name)})
        self.bind_parameters(node.child_by_field_name("parameters"))
        if self.shapes:
            method.parameters = _parameters(node.child_by_field_name("parameters"))
        for tag, before, written, after in _YARD.findall(self.symbol(method).doc):
            value = documented_value(written.replace(",", "|") if "<" not in written else written, self._type_named)
            if tag == "return":
                method.value = value
            elif value and (before or after) in self.scope.names:
                self.scope.bind(before or after, value)
        self.later(lambda: self._read_method_body(method, node.child_by_field_name("body")))
        self.scope = outer

    def _read_method_body(self, method: Definition, body: Node | None) -> None:
        last = self.visit(body)
        # A method that only raises is one that subclasses fill in.
        returned = either((*self.scope.context.returns, last))
        method.value = method.value or (None if returned == ex.NOTHING else returned)

    def _type_named(self, name: str, arguments: tuple[Expression, ...]) -> Expression:
        if name in ("Array", "Set", "Enumerable", "Hash"):
            return builtin("Hash" if name == "Hash" else "Array", arguments[-1] if arguments else None)
        if not name[0].isupper() or name == "Object":
            return ex.NOTHING if name == "nil" else self.lookup(SELF) if name == "self" else None
        return ex.Typed(self.constant_named(name))

    def constant_named(self, path: str) -> Expression:
        first, *rest = path.removeprefix("::").split("::")
        value: Expression = self.free_name(first)
        for name in rest:
            value = ex.Attribute(value, name)
        return value

    def on_alias(self, node: Node) -> None:
        self.define_alias(field_text(node, "name").lstrip(":"), field_text(node, "alias").lstrip(":"))

    def define_alias(self, name: str, original: str) -> None:
        if self.scope.context.owner and name != original:
            alias = self.declare(name, Form.ALIAS)
            alias.side = Side.TYPE if self.scope.holder(SIDE) else Side.INSTANCE
            alias.value = ex.Attribute(self.receiver_of(alias), original)


def _instance(made: Expression) -> Expression:
    return made and ex.Typed(made)


def _parameters(listed: Node | None) -> tuple[Parameter, ...]:
    parameters = [
        Parameter(
            field_text(each, "name") or text_of(each),
            is_optional=each.child_by_field_name("value") is not None or each.type == "hash_splat_parameter",
            is_variadic=each.type in ("splat_parameter", "forward_parameter"),
            needs_label=each.type in ("keyword_parameter", "hash_splat_parameter"),
            takes_keywords=each.type == "hash_splat_parameter",
        )
        for each in parts(listed)
        if each.type != "block_parameter"
    ]
    # A method without keywords gets them as one hash, by position.
    has_keywords = any(each.needs_label for each in parameters)
    return tuple(each if has_keywords else replace(each, takes_keywords=True) for each in parameters)
