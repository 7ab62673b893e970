"""The reader for Ruby."""

import re
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import ClassVar

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import PREPENDED, Declarations, Definition, Form, Side, Use
from muniment.ingest.code.expressions import Expression, builtin, either
from muniment.ingest.code.languages.ruby.erb import as_ruby
from muniment.ingest.code.languages.ruby.syntax import SYNTAX, options_of, parameters_of, word_of
from muniment.ingest.code.reading.doc_types import documented_value
from muniment.ingest.code.reading.narrowing import Narrowing, NarrowingReader
from muniment.ingest.code.reading.nodes import field_text, first_part, parts, text_of
from muniment.ingest.code.reading.reader import Reader
from muniment.ingest.code.reading.scopes import UNBOUND, Context, Scope
from muniment.ingest.code.reading.specs import Block, spec_block
from muniment.ingest.code.wiring.spellings import camel, singular
from muniment.shared.outline import Outline

SELF = "self"
METHOD = "<method>"
"""A local that holds what `super` calls."""
IN_SUITE = "<in suite>"
"""A local that each `describe` binds."""
STRING = builtin("String")
_CONSTANTS = ("constant", "scope_resolution")
_TYPE_TESTS = frozenset({"is_a?", "kind_of?", "instance_of?"})
_PATTERNS = frozenset({"left_assignment_list", "destructured_left_assignment", "destructured_parameter"})


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_GIVES_ITEM = _words("first last find detect sample min max min_by max_by pop shift")
_GIVES_ITEMS = _words("select reject filter sort sort_by reverse uniq compact to_a take drop")
_YIELDS_ITEM = _GIVES_ITEM | _GIVES_ITEMS | _words("each map flat_map filter_map each_with_index any? all? none? sum")
_YIELDS_ITEM |= _words("each_with_object group_by count partition reverse_each collect find_each select! reject! map!")
_GIVES_ITSELF = _words("dup clone freeze tap presence itself")
_GIVES_STRING = _words("to_s to_sym to_i inspect")
_SENDS = _words("send public_send __send__ try")
_KERNEL = _words("raise fail puts print warn format sprintf require loop lambda proc sleep system exit block_given?")
SIDE = "<side>"
"""A local that is bound where `def` makes methods of the class itself."""
_MAKES_CLASS = re.compile(rb"(::)?(Struct\.new|Class\.new|Data\.define|Module\.new)\b")
_YARD = re.compile(r"@(param|return)[ \t]+(\w*)[ \t]*\[([^\]\n]*)\][ \t]*(\w*)")
_SPECS = {
    **dict.fromkeys(("describe", "context", "feature", "shared_examples", "shared_context"), Block.SUITE),
    **dict.fromkeys(("it", "specify", "scenario", "example", "test", "should"), Block.TEST),
    **dict.fromkeys(("before", "after", "around", "setup", "teardown"), Block.HOOK),
}
_TAKES_METHOD_NAMES = re.compile(r"(skip_|prepend_)?(before|after|around)_\w+|validates?|helper_method|rescue_from")
_SKETCHES: dict[str, Expression] = {"pair": ex.Keyword(""), "string": STRING, "simple_symbol": STRING}
"""Calls keep no arguments here, but noting one goes by which of them are words or have labels."""
_SCHEMA = re.compile(rb"ActiveRecord::Schema\b")
_NOT_COLUMNS = ("index", "check_constraint", "foreign_key")
_OUTER_SUITES = frozenset({"describe", "feature", "shared_examples", "shared_context"})
_TEST_CLASS = re.compile(r"^Test|(Test|Spec)$")


class RubyReader(NarrowingReader):
    grammar = family = "ruby"
    syntax = SYNTAX
    literals: ClassVar[Mapping[str, str]] = {
        **dict.fromkeys(("integer", "float", "true", "false"), "Numeric"),
        **dict.fromkeys(("simple_symbol", "hash_key_symbol", "character"), "String"),
        **dict.fromkeys(("string_array", "symbol_array"), "Words"),
    }
    nulls = ("nil",)
    wrappers = ("parenthesized_statements", "argument_list", "block_body", "superclass", "in", "pattern")
    blocks = ("then", "else", "do")
    skipped = ("comment", "string_content", "heredoc_content", "uninterpreted", "undef")
    may_narrow = re.compile(rb"(is_a|kind_of|instance_of)\?")
    spreads = ("splat_argument", "hash_splat_argument", "forward_argument")

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.scope.names[SELF] = None
        self._offering_functions: set[str] = set()
        """The keys of the modules whose methods can also be called on the module."""

    # --- Expressions. Every construct has a value, and a bare word that is not a local is a call.

    def on_self(self, node: Node) -> Expression:
        return self.lookup(SELF)

    def on_constant(self, node: Node) -> Expression:
        self.use(Use.REFERENCE, constant := self.constant(node), node)
        return constant

    on_scope_resolution = on_constant

    def constant(self, node: Node) -> Expression:
        """The value of `A` or `A::B`, without a reference to it."""
        if node.type == "constant":
            return self.free_name(text_of(node))
        if node.type != "scope_resolution":
            return self.visit(node)
        scope = node.child_by_field_name("scope")
        return ex.Attribute(self.constant(scope) if scope else ex.Import(""), field_text(node, "name"))

    def on_instance_variable(self, node: Node) -> Expression:
        this = self.lookup(SELF)
        if self.scope.holder(text_of(node)):
            return self.lookup(text_of(node))
        return ex.Attribute(this, field_name(text_of(node), this)) if this else ex.Untyped(text_of(node)[1:])

    def on_string(self, node: Node) -> Expression:
        if node.descendant_count > 4:
            self.visit_children(node)
        return STRING

    on_regex = on_heredoc_beginning = on_delimited_symbol = on_chained_string = on_string

    def on_array(self, node: Node) -> Expression:
        items = [self.visit(child) for child in parts(node)]
        return builtin("Array", either(items) if items else None)

    def on_right_assignment_list(self, node: Node) -> Expression:
        return ex.Tuple(tuple(self.visit(child) for child in parts(node)))

    def on_hash(self, node: Node) -> Expression:
        self.visit_children(node)
        return builtin("Hash", None)

    def on_pair(self, node: Node) -> None:
        key, value = node.child_by_field_name("key"), node.child_by_field_name("value")
        self.visit(key)
        if value:
            self.visit(value)
        elif key and key.type == "hash_key_symbol":
            self.on_identifier(key)

    def on_identifier(self, node: Node) -> Expression:
        value = self.scope.get(text_of(node))
        if isinstance(value, ex.Defined) and value.key.startswith("var:"):
            self.use(Use.REFERENCE, value, node)
        elif value is UNBOUND or (isinstance(value, ex.Defined) and value.key.startswith("fn:")):
            return self.send(node, None, node)
        return value

    def on_element_reference(self, node: Node) -> Expression:
        indexed, *_ = map(self.visit, node.named_children)
        if isinstance(indexed, ex.Name | ex.Self | ex.Call | ex.Attribute):
            self.use(Use.FUNCTION, ex.Attribute(ex.bounded(indexed), "[]"), node)
        return indexed and ex.Index(indexed)

    def on_body_statement(self, node: Node) -> Expression:
        value: Expression = None
        for statement in node.named_children:
            result = self.visit(statement)
            if statement.type not in ("rescue", "ensure", "comment", "heredoc_body"):
                value = result
        return value

    on_begin = on_body_statement

    on_return = Reader.visit_return

    def on_binary(self, node: Node) -> Expression:
        left, right, operator = (
            node.child_by_field_name("left"),
            node.child_by_field_name("right"),
            field_text(node, "operator"),
        )
        first = self.visit(left)
        if operator in ("&&", "and"):
            return self.visit_if(right, left, True)
        second = self.visit(right)
        if operator in ("||", "or"):
            return either((first, second))
        return first if isinstance(first, ex.Typed) and isinstance(first.type, ex.Builtin) else None

    def on_if(self, node: Node) -> Expression:
        self.visit(condition := node.child_by_field_name("condition"))
        outcome = not node.type.startswith("unless")
        body = node.child_by_field_name("consequence") or node.child_by_field_name("body")
        alternative = node.child_by_field_name("alternative")
        with self.block():
            first = self.visit_if(body, condition, outcome)
        if node.type.endswith("modifier") and first is ex.NOTHING:
            self.scope.names.update(self.narrowing(condition, not outcome))
        return either((first, self.visit_if(alternative, condition, not outcome))) if alternative else first

    on_unless = on_elsif = on_conditional = on_if_modifier = on_unless_modifier = on_if

    def narrowed_by(self, test: Node) -> Narrowing:
        classes = parts(test.child_by_field_name("arguments")) if field_text(test, "method") in _TYPE_TESTS else []
        return self._narrow(test.child_by_field_name("receiver"), classes)

    def _narrow(self, subject: Node | None, classes: list[Node]) -> Narrowing:
        is_local = subject and subject.type == "identifier" and self.scope.holder(text_of(subject))
        if not is_local or not classes or any(each.type not in _CONSTANTS for each in classes):
            return {}
        return {text_of(subject): either(ex.Typed(self.constant(each)) for each in classes)}

    def on_case(self, node: Node) -> Expression:
        subject = node.child_by_field_name("value")
        values = []
        for arm in parts(node):
            with self.block() as scope:
                patterns = arm.children_by_field_name("pattern") if arm.type == "when" else []
                scope.names.update(self._narrow(subject, [first_part(each) or each for each in patterns]))
                value = self.visit(arm) if arm == subject else self.visit_wrapper(arm)
            values += [] if arm == subject else [value]
        return either(values)

    def on_in_clause(self, node: Node) -> None:
        pending = [node.child_by_field_name("pattern") or node]
        for pattern in pending:
            if pattern.type in ("identifier", "hash_key_symbol"):
                self.scope.declare_or_assign(text_of(pattern), None)
            pending += pattern.named_children
        self.visit_children(node)

    def on_rescue(self, node: Node) -> None:
        classes = [self.visit(each) for each in parts(node.child_by_field_name("exceptions"))]
        caught = either(each and ex.Typed(each) for each in classes) if classes else builtin("StandardError")
        with self.block():
            for variable in parts(node.child_by_field_name("variable")):
                self.assign_to(variable, caught)
            self.visit_field(node, "body")

    def on_for(self, node: Node) -> None:
        values = self.visit_field(node, "value")
        self.assign_to(node.child_by_field_name("pattern"), values and ex.Element(values))
        self.visit_field(node, "body")

    def on_operator_assignment(self, node: Node) -> Expression:
        target = node.child_by_field_name("left")
        if target and target.type == "identifier" and not self.scope.holder(text_of(target)):
            self.scope.declare_or_assign(text_of(target), ex.NOTHING)
        before = self.visit(target) if target and target.type in ("identifier", "call") else ex.NOTHING
        value = self.visit_field(node, "right")
        if field_text(node, "operator") != "||=":
            return None
        self.assign_to(
            target, either((before, value)) if target and target.type == "identifier" else value, is_read=True
        )
        return value

    def assign_to(self, target: Node | None, value: Expression, *, is_read: bool = False) -> None:
        """`is_read` says that the target has been visited already."""
        kind, this = target.type if target else "", self.lookup(SELF)
        if target is None or (is_read and kind == "call"):
            return
        if kind == "identifier":
            self.scope.declare_or_assign(text_of(target), value and self.share(value))
        elif kind == "instance_variable" and (suite := self.scope.holder(IN_SUITE)):
            # A suite's hooks and tests share it like a local.
            suite.bind(text_of(target), value)
        elif kind == "instance_variable" and this and (key := self.scope.context.self_key):
            self.variables.assign(key, field_name(text_of(target), this), value)
        elif kind in _PATTERNS or kind == "rest_assignment":
            for position, item in enumerate(parts(target)):
                self.assign_to(item, ex.Index(value, position) if value and kind in _PATTERNS else None)
        elif kind == "call" and (method := target.child_by_field_name("method")):
            self.record_call(ex.Call(ex.Attribute(self.visit_field(target, "receiver"), f"{text_of(method)}=")), method)
        else:
            self.visit(target)

    def bind_parameters(self, listed: Node | None, first: Expression = None) -> None:
        for position, parameter in enumerate(parts(listed)):
            if parameter.type == "destructured_parameter":
                self.bind_parameters(parameter)
                continue
            self.visit_field(parameter, "value")
            name = field_text(parameter, "name") or text_of(parameter)
            self.scope.bind(name, first if position == 0 and parameter.type == "identifier" else None)

    def read_block(self, block: Node | None, first: Expression = None) -> Expression:
        """Read a block whose first parameter has this value, and give the block's own value."""
        if block is None:
            return None
        with self.block() as scope:
            if listed := block.child_by_field_name("parameters"):
                self.bind_parameters(listed, first)
            else:
                scope.names["_1"] = first
            return self.visit_field(block, "body")

    def on_block(self, node: Node) -> Expression:
        return self.read_block(node)

    on_do_block = on_block

    def on_lambda(self, node: Node) -> Expression:
        with self.block(self.lambda_context()):
            self.bind_parameters(node.child_by_field_name("parameters"))
            self.visit_field(node, "body")
        return builtin("Proc", None)

    # --- Calls, and what the core library's methods pass to their blocks and give back

    def label_of(self, argument: Node, value: Expression) -> str:
        return field_text(argument, "key").strip(":\"'") if argument.type == "pair" else ""

    def on_call(self, node: Node) -> Expression:
        method = node.child_by_field_name("method")
        if method is None:
            return self.visit_children(node)
        return self.send(node, node.child_by_field_name("receiver"), method)

    def on_super(self, node: Node) -> Expression:
        return self.send(node, None, node)

    def _plain_send(self, node: Node, receiver_node: Node | None, method: Node) -> Expression:
        name, arguments = text_of(method), parts(node.child_by_field_name("arguments"))
        receiver = self._receiver(receiver_node, name) if receiver_node else self.lookup(SELF)
        if arguments and arguments[0].type == "simple_symbol" and (name in _SENDS or name == "method"):
            target = self.member(receiver, text_of(arguments[0])[1:], is_bare=receiver_node is None)
            if name == "method":
                self.use(Use.FUNCTION, target, method)
                return None
            return self._call(target, method, arguments[1:], node, None)
        if name == "class" and not arguments:
            return receiver and ex.TypeOf(receiver)
        if name == "new":
            return self._call(receiver, method, arguments, node, None)
        callee = self.member(receiver, name, is_bare=receiver_node is None)
        if receiver_node is None or not receiver or isinstance(receiver, ex.Name | ex.Self):
            return self._call(callee, method, arguments, node, None)
        item = receiver if name in ("tap", "then") else ex.Element(receiver) if name in _YIELDS_ITEM else None
        result = self._call(callee, method, arguments, node, item)
        return _core_result(name, receiver, result)

    def _receiver(self, node: Node, name: str) -> Expression:
        # Making an instance is a call of the class, which says more than a reference to it.
        receiver = self.constant(node) if name == "new" else self.visit(node)
        return self.share(receiver) if isinstance(receiver, ex.Call | ex.Element) else receiver

    def member(self, receiver: Expression, name: str, *, is_bare: bool) -> Expression:
        if not is_bare:
            return ex.Attribute(receiver, name)
        if name == "super":
            return self.local(METHOD)
        if isinstance(local := self.scope.get(name), ex.Defined) and local.key.startswith("fn:"):
            return local
        if not receiver:
            return ex.Name(name)
        # A mixin or a base class may call what only the classes that build on it define.
        holder = self.find_definition(self.scope.context.self_key)
        is_open_ended = holder and name not in _KERNEL and (holder.key.startswith("module:") or not holder.bases)
        return ex.Name(name, (receiver, None) if is_open_ended else (receiver,))

    def _call(
        self, callee: Expression, method: Node, arguments: list[Node], node: Node, item: Expression
    ) -> Expression:
        for argument in arguments:
            symbol = first_part(argument) if argument.type == "block_argument" else None
            if symbol and symbol.type == "simple_symbol":
                self.record_call(ex.Call(ex.Attribute(item, text_of(symbol)[1:])), symbol)
            else:
                self.visit(argument)
        self.read_block(node.child_by_field_name("block"), item)
        if self.shapes:
            self.record_shape(callee, method, [each for each in arguments if each.type != "block_argument"])
        if self.noter and callee and not self.is_muted:
            values = (_SKETCHES.get(each.type) for each in arguments)
            self.noter.note(text_of(method), ex.Call(callee, tuple(values)), method, arguments)
        result = self.record_call(ex.Call(callee), method)
        return ex.NOTHING if text_of(method) in ("raise", "fail") else result

    # --- Modules, classes, methods and constants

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
            elif argument.type in _CONSTANTS:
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
            method.parameters = parameters_of(node.child_by_field_name("parameters"))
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

    # --- The calls that define things: those of Ruby itself, the commonest of Rails, and the tests of RSpec and
    # Minitest

    def finish(self, problems: list[str]) -> tuple[Declarations, Outline]:
        for definition in self.definitions:
            if definition.side is Side.INSTANCE and definition.owner in self._offering_functions:
                definition.side = Side.BOTH
        return super().finish(problems)

    def send(self, node: Node, receiver_node: Node | None, method: Node) -> Expression:
        if receiver_node is None or (receiver_node.type == "constant" and text_of(receiver_node) == "RSpec"):
            name, arguments = text_of(method), parts(node.child_by_field_name("arguments"))
            block, owner = node.child_by_field_name("block"), self.scope.context.owner
            if name in ("require", "require_relative", "autoload") and arguments:
                self._require(name, arguments[-1])
            if name == "create_table" and block and arguments and _SCHEMA.search(self.source, 0, 2000):
                self._read_table(word_of(arguments[0]), block)
            if block and self._read_spec(name, node, arguments, block):
                return None
            if owner and self._read_macro(name, node, arguments, owner):
                return None
        elif text_of(method) == "prepend" or text_of(method) in _SENDS:
            arguments = parts(node.child_by_field_name("arguments"))
            if text_of(method) == "prepend" or (arguments and word_of(arguments[0]) == "prepend"):
                self._prepend_from_outside(receiver_node, arguments)
        return self._plain_send(node, receiver_node, method)

    def _read_table(self, table: str, block: Node) -> None:
        """Each column is an attribute of the table's model, whose scope is the namespace of that name."""
        model = camel(singular(table))
        with self.block(replace(self.scope.context, prefix=f"{model}.", namespace=model, is_local=False)):
            for call in parts(block.child_by_field_name("body")):
                first = first_part(call.child_by_field_name("arguments"))
                if first and first.type == "string" and field_text(call, "method") not in _NOT_COLUMNS:
                    column = self.define_member("field", word_of(first), call)
                    self.definitions += (replace(column, name=column.name + mark) for mark in "=?")

    def _require(self, name: str, path: Node) -> None:
        if path.type == "string" and path.named_child_count == 1:
            start = "./" if name == "require_relative" else "/"
            self.use(Use.IMPORT, ex.Import(f"{start}{word_of(path).removesuffix('.rb')}.rb"), path)

    def _read_macro(self, name: str, node: Node, arguments: list[Node], owner: Definition) -> bool:
        """Read a call in the body of a class, and say whether nothing is left to do with it."""
        symbols = [each for each in arguments if each.type in ("simple_symbol", "string")]
        block = node.child_by_field_name("block")
        if name in ("include", "prepend", "extend", "module_function"):
            self._mix_in(name, arguments, owner)
        elif name in ("attr_reader", "attr_writer", "attr_accessor"):
            for symbol in symbols:
                self.define_attribute(word_of(symbol), node, is_writable=name != "attr_reader")
        elif name == "alias_method" and len(symbols) == 2:
            self.define_alias(*map(word_of, symbols))
        elif name == "class_methods" and block:
            with self.block() as scope:
                scope.names[SIDE] = None
                self.visit(block)
        elif name in ("define_method", "scope") and arguments and arguments[0].type == "simple_symbol":
            function = block or arguments[-1]
            self.read_method(self.define_member("fn", word_of(arguments[0]), node, on_type=name == "scope"), function)
        else:
            self._read_declaration(name, node, arguments, symbols)
            return False
        return True

    def _mix_in(self, name: str, arguments: list[Node], owner: Definition) -> None:
        context = self.scope.context
        if name == "module_function" or (name == "extend" and [each.type for each in arguments] == ["self"]):
            self._offering_functions.add(owner.key)
            for argument in arguments:
                self.visit(argument)
            return
        # What the class inherits is not searched, as that depends on this very line.
        with self.block(replace(context, within=context.within[:-1])):
            mixins = [ex.Typed(module) for each in arguments if (module := self.visit(each))]
        is_for_type = name == "extend" or self.scope.holder(SIDE)
        added = [ex.TypeOf(each) if is_for_type else each for each in mixins]
        # A prepended module is a base too, so that a change to the method behind it reaches that module's callers.
        owner.bases = (*added, *owner.bases)
        if name == "prepend":
            self._prepend(ex.Defined(owner.key), added)

    def _prepend(self, holder: Expression, mixins: Sequence[Expression]) -> None:
        self.definitions += [
            Definition(PREPENDED, Form.VARIABLE, value=mixin, extends=ex.Typed(holder)) for mixin in reversed(mixins)
        ]

    def _prepend_from_outside(self, receiver: Node, arguments: list[Node]) -> None:
        """Read `Visa.prepend(Waiver)`, also through `singleton_class` or `send`."""
        is_for_type = "singleton_class" in (text_of(receiver), field_text(receiver, "method"))
        named = receiver.child_by_field_name("receiver") if is_for_type else receiver
        owner = self.scope.context.owner
        if named and named.type in _CONSTANTS:
            holder = self.constant(named)
        elif owner and (named is None or named.type == "self"):
            holder = ex.Defined(owner.key)
        else:
            return
        mixins = [ex.Typed(self.constant(each)) for each in arguments if each.type in _CONSTANTS]
        self._prepend(holder, [ex.TypeOf(each) if is_for_type else each for each in mixins])

    def _read_declaration(self, name: str, node: Node, arguments: list[Node], symbols: list[Node]) -> None:
        """Macros that name methods, or make ones that lead elsewhere. They are ordinary calls as well."""
        this = self.this()
        options = dict(options_of(arguments))
        if _TAKES_METHOD_NAMES.fullmatch(name):
            for symbol in (*symbols, *filter(None, map(options.get, ("if", "unless", "with")))):
                self.use(Use.FUNCTION, ex.Attribute(this, word_of(symbol)), symbol)
        elif name in ("belongs_to", "has_one", "has_many") and symbols:
            word = word_of(symbols[0])
            implied = camel(singular(word) if name == "has_many" else word)
            model = ex.Typed(self.constant_named(word_of(options.get("class_name")) or implied))
            self.define_member("property", word, node).value = builtin("Array", model) if name == "has_many" else model
        elif name in ("delegate", "def_delegators") and symbols and "prefix" not in options:
            target = options.get("to") or symbols.pop(0)
            for symbol in symbols:
                with self.inside(method := self.define_member("fn", word_of(symbol), node)):
                    holder = self._delegate(self.receiver_of(method), word_of(target))
                    method.value = self.record_call(ex.Call(ex.Attribute(holder, method.name)), symbol)

    def _delegate(self, this: Expression, target: str) -> Expression:
        return (
            ex.Attribute(this, field_name(target, this))
            if target.startswith("@")
            else ex.Call(ex.Attribute(this, target))
        )

    def _read_spec(self, name: str, node: Node, arguments: list[Node], block: Node) -> bool:
        owner = self.scope.context.owner
        is_in_suite = self.scope.holder(IN_SUITE) or (owner and _TEST_CLASS.search(owner.name))
        if is_in_suite and name in ("let", "let!", "subject"):
            self._read_let(word_of(arguments[0]) if arguments else name, node, block)
            return True
        if name not in _SPECS or not (is_in_suite or name in _OUTER_SUITES):
            return False
        kind = _SPECS[name]
        title = word_of(arguments[0]) if arguments and kind is not Block.HOOK else name
        with spec_block(self, kind, title, node):
            values = [self.visit(argument) for argument in arguments]
            if kind is not Block.SUITE:
                self.scope.names[SELF] = self.this()
                self.later(lambda: self.read_block(block))
                return True
            self.scope.context = self.lambda_context()
            self.scope.names.update({IN_SUITE: None, SELF: self.this()})
            if arguments and arguments[0].type in _CONSTANTS:
                self.scope.names.update(described_class=values[0], subject=ex.Typed(values[0]))
            self.visit_field(block, "body")
        return True

    def _read_let(self, name: str, node: Node, block: Node) -> None:
        variable = self.define("var", name, node, block)
        variable.form = Form.VARIABLE
        with self.inside(variable):
            self.later(lambda: setattr(variable, "value", self.read_block(block)))


def field_name(variable: str, this: Expression) -> str:
    """The member that stands for an instance variable. Underscores keep it apart from the method of its name."""
    return ("____" if isinstance(this, ex.TypeOf) else "___") + variable.lstrip("@")


def _core_result(name: str, receiver: Expression, result: Expression) -> Expression:
    """What a method gives that every object or every list has."""
    if name in _GIVES_ITSELF:
        return receiver
    if name in _GIVES_STRING:
        return STRING
    match receiver:
        case ex.Typed(ex.Builtin("Array"), (item,)) if name in _GIVES_ITEM:
            return item
        case ex.Typed(ex.Builtin("Array")) if name in _GIVES_ITEMS:
            return receiver
    return builtin("Array", None) if name in ("map", "flat_map", "filter_map") else result


def _instance(made: Expression) -> Expression:
    return made and ex.Typed(made)


READERS = {"ruby": RubyReader, "erb": lambda text: RubyReader(as_ruby(text))}
