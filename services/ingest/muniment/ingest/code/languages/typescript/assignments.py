"""What JavaScript defines by assigning: fields, prototypes, methods of plain objects, and CommonJS exports."""

from functools import cached_property

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Definition, Form, Side, Use
from muniment.ingest.code.expressions import Expression
from muniment.ingest.code.languages.typescript.declarations import DeclarationReader, function_in
from muniment.ingest.code.languages.typescript.functions import IN_FUNCTION
from muniment.ingest.code.languages.typescript.rules import WHOLE_EXPORT
from muniment.ingest.code.languages.typescript.values import OWN_EXPORTS, operator_of
from muniment.ingest.code.reading.nodes import field_text, text_of

_ASSIGNING = frozenset({"", "||=", "??=", "&&="})


class AssignmentReader(DeclarationReader):
    def on_assignment_expression(self, node: Node) -> Expression:
        target, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if target is None or right is None or operator_of(node) not in _ASSIGNING:
            return self.visit_children(node)
        if target.type == "member_expression":
            return self._assign_member(node, target, right)
        value = self.visit(right)
        for name, part in self.take_apart(target, value):
            self._assign_name(name, part)
        return value

    on_augmented_assignment_expression = on_assignment_expression

    def _assign_name(self, node: Node, value: Expression) -> None:
        name = text_of(node) if node.named_child_count == 0 else ""
        if name and self.scope.assign(name, value and self.share(value)):
            return
        if self.variables.get("", name):
            self.variables.assign("", name, value)
        self.visit(node)

    def _assign_member(self, node: Node, target: Node, right: Node) -> Expression:
        member, name_node = self.callee(target)
        match member:
            case ex.Import(""):
                return self._export_whole(node, right)
            case ex.Typed(made) if holder := self.holder_of(made):
                return self._set_prototype(holder, right)
            case ex.Attribute(receiver, name):
                self.use(Use.REFERENCE, member if receiver and receiver != OWN_EXPORTS else None, name_node)
                if isinstance(receiver, ex.Self):
                    return self._set_field(node, receiver, name, right)
                return self._set_member(node, receiver, name, right)
        return self.visit(right)

    def _set_field(self, node: Node, this: ex.Self, name: str, right: Node) -> Expression:
        function, owner = function_in(right), self.find_definition(this.key)
        if function and owner and not self.is_typed and not self.variables.get(this.key, name):
            return self._define_member(owner, name, node, function)
        field = ex.Attribute(this, name)
        value = self.visit_expecting(right, field)
        # In TypeScript, a field that the class does not declare is inherited.
        is_own = not self.is_typed or self.variables.get(this.key, name)
        if is_own and value != ex.Call(ex.Attribute(field, "bind"), (this,)):
            self.variables.assign(this.key, name, value)
        return value

    def _set_member(self, node: Node, receiver: Expression, name: str, right: Node) -> Expression:
        function = function_in(right)
        may_define = function or receiver == OWN_EXPORTS or not self.scope.context.is_local
        holder = self.holder_of(receiver, node.child_by_field_name("left")) if may_define else None
        if holder and function:
            return self._define_member(holder, name, node, function)
        if holder:
            with self.block(replace(self.scope.context, prefix=f"{self.members_of(holder).prefix}{name}.")):
                self.add_member(holder, name, value := self.visit(right))
            return value
        if function and self._is_plug_in(node, receiver):
            return self._extend_foreign(receiver, name, node, function)
        return self.visit_expecting(right, receiver and ex.Attribute(receiver, name))

    def _is_plug_in(self, node: Node, receiver: Expression) -> bool:
        """Whether a function that is assigned to something from another file is there to stay."""
        is_lasting = ".prototype." in field_text(node, "left") or not self.local(IN_FUNCTION)
        return is_lasting and bool(receiver) and bool(ex.last_name(receiver))

    def _define_member(self, holder: Definition, name: str, node: Node, function: Node) -> Expression:
        is_static = holder.is_symbol and not field_text(node, "left").endswith((f"prototype.{name}", f"this.{name}"))
        with self.block(self.members_of(holder)) as scope:
            method = self.define("fn", name, node, function.child_by_field_name("body"))
            method.side = Side.TYPE if is_static else Side.INSTANCE
            if own_name := field_text(function, "name"):
                scope.bind(own_name, ex.Defined(method.key))
            self.read_function(method, function, ex.Defined(holder.key) if is_static else self.this())
        return ex.Defined(method.key)

    def _extend_foreign(self, receiver: Expression, name: str, node: Node, function: Node) -> Expression:
        with self.block(self.lambda_context()):
            method = self.define(
                "fn", name, node, function.child_by_field_name("body"), qualifier=ex.last_name(receiver)
            )
        self.read_function(method, function, receiver)
        method.extends = receiver
        return ex.Defined(method.key)

    def _set_prototype(self, holder: Definition, right: Node) -> Expression:
        if right.type == "object":
            self.read_object(holder, right)
            return ex.Typed(ex.Defined(holder.key))
        match value := self.visit(right):
            case ex.Call(ex.Attribute(ex.Name("Object"), "create"), (base, *_)):
                holder.bases += (base,)
            case _:
                holder.bases += (value,)
        return value

    def read_call(self, node: Node, callee: Expression, name: Node, arguments: list[Node]) -> Expression:
        """Some calls are how older code inherits, or gives an object many members at once."""
        word = ex.last_name(callee)
        if word in ("inherits", "setPrototypeOf", "assign") and len(arguments) == 2 and not self.is_typed:
            first, second = arguments
            holder = self.holder_of(self.path(first)) if word != "assign" or second.type == "object" else None
            if holder and word == "assign":
                self.read_object(holder, second)
                return self.path(first)
            if holder and (base := self.path(second)) and (word == "inherits" or isinstance(base, ex.Typed)):
                holder.bases += (base if isinstance(base, ex.Typed) else ex.Typed(base),)
        return super().read_call(node, callee, name, arguments)

    def holder_of(self, value: Expression, target: Node | None = None) -> Definition | None:
        """The definition in this file that takes the members which are assigned to a value."""
        match value:
            case ex.Import(""):
                return self._exports
            case ex.Typed(ex.Defined() | ex.Name() as made):
                holder = self.holder_of(made)
                return holder if holder and holder.form is Form.TYPE and not holder.is_declaration else None
            case ex.Defined(key):
                return self._members_holder(self.find_definition(key))
            case ex.Name(name):
                return self._members_holder(self.top_level.get(name))
            case ex.Record() if target and not self.is_typed:
                name = field_text(target, "object")
                if scope := self.scope.holder(name):
                    holder = self._named_object(name, value)
                    scope.bind(name, ex.Typed(ex.Defined(holder.key)))
                    return holder
        return None

    def _members_holder(self, definition: Definition | None) -> Definition | None:
        if definition is None or definition.form in (Form.TYPE, Form.FUNCTION):
            return definition
        if definition.form is not Form.VARIABLE or definition.is_declaration:
            return None
        match definition.value:
            case ex.Typed(ex.Defined(key)) if key.startswith(":"):
                return self.find_definition(key)
        holder = self._named_object(definition.name, definition.value)
        definition.value = ex.Typed(ex.Defined(holder.key))
        return holder

    def _named_object(self, name: str, base: Expression) -> Definition:
        with self.block(replace(self.scope.context, prefix=f"{name}." if name else "", owner=None)):
            return self.anonymous_type((base,) if base else ())

    @cached_property
    def _exports(self) -> Definition:
        holder = self._named_object("", None)
        self.export_whole(ex.Typed(ex.Defined(holder.key)))
        return holder

    def _export_whole(self, node: Node, right: Node) -> Expression:
        if variable := self._variable_being_defined():
            # In `var app = module.exports = {}`, the members that `app` is given later are exported too.
            self.export_whole(ex.Defined(variable.key))
            return self.visit(right)
        if right.type == "object":
            self.read_object(self._exports, right)
            return OWN_EXPORTS
        value = self.exported_value(node, right)
        self.export_whole(value)
        return value

    def _variable_being_defined(self) -> Definition | None:
        source = self.scope.context.source
        if not source or self.local(IN_FUNCTION):
            return None
        return self.find_definition(self.table.symbols[source - 1].key)

    def exported_value(self, whole: Node, node: Node) -> Expression:
        """Read what a module exports in one piece. A function or class without a name is called `default`."""
        function = function_in(node)
        if function is None and node.type != "class":
            return self.visit(node)
        made = function or node
        name = field_text(made, "name") or "default"
        definition = self.define("fn" if function else "class", name, whole, made.child_by_field_name("body"))
        self.keep_in_file(definition)
        if function:
            self.read_assigned_function(definition, function, node)
        else:
            self.read_class(definition, node, whole.children_by_field_name("decorator"))
        return ex.Defined(definition.key)

    def export_whole(self, value: Expression) -> None:
        """An `import` statement sees this value as the default export."""
        self.is_module = True
        self.definitions += (Definition(name, Form.ALIAS, value=value) for name in (WHOLE_EXPORT, "default"))
