"""PHP's expressions and statements. A local belongs to its whole function."""

import re
from collections.abc import Mapping
from typing import ClassVar

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Use
from muniment.ingest.code.expressions import Expression, builtin, either
from muniment.ingest.code.languages.php.names import NameReader, doc_tags
from muniment.ingest.code.reading.narrowing import Narrowing, ends_in
from muniment.ingest.code.reading.nodes import child_of_type, field_text, first_part, parts, text_of
from muniment.ingest.code.reading.reader import Reader
from muniment.ingest.code.reading.scopes import UNBOUND

SCALAR = builtin("scalar")
CLOSURES = ("anonymous_function", "arrow_function")

_NAMES = frozenset({"name", "qualified_name", "relative_name", "relative_scope"})
_PATH = re.compile(r"\$\w+(->\w+)*")
_MAKES_INSTANCE = re.compile(r"get|make|resolve|app|createMock|createStub|getMockForAbstractClass|mock")
_EXITS = frozenset({"return_statement", "continue_statement", "break_statement", "exit_statement", "throw_expression"})
_GIVES_ITEM = frozenset({"current", "reset", "end", "next", "array_pop", "array_shift"})
_GIVES_ARRAY = frozenset(
    {"array_values", "array_filter", "array_reverse", "array_slice", "array_merge", "array_unique"}
)
_TAKES_FUNCTION_NAME = re.compile(
    r"add_(action|filter|shortcode)|array_\w+|call_user_\w+|u\w?sort|\w*(register|handler|callback)\w*"
)


class ValueReader(NameReader):
    literals: ClassVar[Mapping[str, str]] = dict.fromkeys(("string", "integer", "float", "boolean", "nowdoc"), "scalar")
    nulls = ("null",)
    wrappers = (
        "parenthesized_expression",
        "optional_type",
        "clone_expression",
        "error_suppression_expression",
        "by_ref",
    )
    blocks = ("compound_statement",)
    skipped = ("text", "php_tag", "string_content", "text_interpolation", "declare_directive")
    may_narrow = re.compile(rb"instanceof")
    _narrows_properties = False

    def on_comment(self, node: Node) -> None:
        for tag, written, name in doc_tags(text_of(node)):
            if tag == "var" and name.startswith("$") and (value := self.documented(written)):
                self.scope.bind(name[1:], value, fixed=True)

    def on_variable_name(self, node: Node) -> Expression:
        name = text_of(node)[1:]
        value = self.scope.get(name)
        if value is UNBOUND:
            return self.this() if name == "this" else ex.Untyped(name)
        return value

    def on_name(self, node: Node) -> Expression:
        constant = self.global_named("const", text_of(node))
        self.use(Use.REFERENCE, constant, node)
        return None

    on_qualified_name = on_name

    def _class(self, node: Node | None) -> Expression:
        """What stands before `::` or after `new`: the name of a class, or a value."""
        if node is None or node.type not in _NAMES:
            return self.visit(node)
        if text_of(node).lower() == "parent":
            return self.super()
        named = self.class_named(text_of(node))
        self.use(Use.TYPE, None if isinstance(named, ex.TypeOf) else named, node)
        return named

    def _member(self, node: Node) -> Expression:
        scope, name = node.child_by_field_name("scope"), node.child_by_field_name("name")
        receiver = self._class(scope) if scope else self.visit_field(node, "object")
        is_static_property = node.type == "scoped_property_access_expression"
        if name is None or name.type != ("variable_name" if is_static_property else "name"):
            self.visit(name)
            return None
        return ex.Attribute(
            self.share(receiver) if isinstance(receiver, ex.Call) else receiver, text_of(name).lstrip("$")
        )

    def on_member_access_expression(self, node: Node) -> Expression:
        if self._narrows_properties and node.descendant_count < 10 and self.scope.holder(text_of(node)[1:]):
            return self.lookup(text_of(node)[1:])
        member = self._member(node)
        if isinstance(member, ex.Attribute) and member.receiver:
            self.use(Use.REFERENCE, member, node)
        return member

    on_nullsafe_member_access_expression = on_scoped_property_access_expression = on_member_access_expression

    def on_class_constant_access_expression(self, node: Node) -> Expression:
        children = parts(node)
        holder, name = self._class(children[0]), text_of(children[-1])
        if name == "class":
            return ex.TypeOf(ex.Typed(holder)) if children[0].type in _NAMES and holder else None
        self.use(Use.REFERENCE, constant := holder and ex.Attribute(holder, name), node)
        return constant

    def on_member_call_expression(self, node: Node) -> Expression:
        return self._invoke(self._member(node), node.child_by_field_name("name") or node, node)

    on_nullsafe_member_call_expression = on_scoped_call_expression = on_member_call_expression

    def on_function_call_expression(self, node: Node) -> Expression:
        function = node.child_by_field_name("function")
        if function is None or function.type not in _NAMES:
            return self._invoke(self._callable(function), function or node, node)
        name = text_of(function)
        result = self._invoke(self.global_named("function", name), function, node)
        name = name.lstrip("\\")
        if _TAKES_FUNCTION_NAME.fullmatch(name):
            for argument in arguments_of(node):
                if argument.type in ("string", "encapsed_string") and (word := text_of(argument)[1:-1]).isidentifier():
                    self.use(Use.FUNCTION, ex.Name(word), argument)
        if isinstance(result, ex.Call) and result.arguments and (name in _GIVES_ITEM or name in _GIVES_ARRAY):
            items = result.arguments[0]
            return items and ex.Index(items) if name in _GIVES_ITEM else items
        return result

    def _callable(self, node: Node | None) -> Expression:
        """Unwrapping changes no value, but keeps a property from being taken for the method of its name."""
        value = self.visit(node)
        return value and ex.Unwrap(value)

    def _invoke(self, callee: Expression, name: Node, node: Node) -> Expression:
        arguments = arguments_of(node)
        if arguments and arguments[0].type == "variadic_placeholder":
            self.use(Use.FUNCTION, callee, name)
            return None
        result = self.call(callee, name, arguments)
        match result:
            case ex.Call(_, (ex.TypeOf(instance), *_)) if _MAKES_INSTANCE.fullmatch(ex.last_name(callee)):
                # A container or a mocking library hands back an instance of the class that it is asked for.
                return either((instance, ex.FOREIGN))
        return result

    def label_of(self, argument: Node, value: Expression) -> str:
        return field_text(argument.parent, "name") if argument.parent and argument.parent.type == "argument" else ""

    def is_spread(self, argument: Node) -> bool:
        return text_of(argument).startswith("...")

    def on_object_creation_expression(self, node: Node) -> Expression:
        made = first_part(node)
        if made is None or made.type == "anonymous_class":
            return self.visit(made)
        named = self.class_named(text_of(made)) if made.type in _NAMES else self._callable(made)
        return self.call(named, made, arguments_of(node))

    def on_attribute(self, node: Node) -> None:
        self.call(self.class_named(text_of(first_part(node))), node, arguments_of(node))

    def on_array_creation_expression(self, node: Node) -> Expression:
        elements = parts(node)
        items = [self.visit_wrapper(each) for each in elements]
        if len(items) == 2 and items[0] and items[1] == SCALAR and (word := text_of(elements[1])[1:-1]).isidentifier():
            # `[$object, "method"]` is how a method is passed as a callback.
            self.use(Use.FUNCTION, ex.Attribute(items[0], word), node)
        return builtin("array", either(items) if items else None)

    def on_subscript_expression(self, node: Node) -> Expression:
        values = [self.visit(child) for child in parts(node)]
        return values[0] and ex.Index(values[0])

    def on_encapsed_string(self, node: Node) -> Expression:
        self.visit_children(node)
        return SCALAR

    on_heredoc = on_unary_op_expression = on_encapsed_string

    def on_binary_expression(self, node: Node) -> Expression:
        left, right, operator = (
            node.child_by_field_name("left"),
            node.child_by_field_name("right"),
            field_text(node, "operator"),
        )
        first = self.visit(left)
        if operator == "??":
            return either((first, self.visit(right)))
        if operator == "instanceof":
            self._class(right)
        elif operator in ("&&", "and", "||", "or"):
            self.visit_if(right, left, operator in ("&&", "and"))
        else:
            self.visit(right)
        return SCALAR

    def on_conditional_expression(self, node: Node) -> Expression:
        tested = self.visit(condition := node.child_by_field_name("condition"))
        body = node.child_by_field_name("body")
        first = self.visit_if(body, condition, True) if body else tested
        return either((first, self.visit_if(node.child_by_field_name("alternative"), condition, False)))

    def on_match_block(self, node: Node) -> Expression:
        return either([self.visit_wrapper(arm) for arm in parts(node)])

    def on_match_expression(self, node: Node) -> Expression:
        return self.visit_wrapper(node)

    def on_throw_expression(self, node: Node) -> Expression:
        self.visit_children(node)
        return ex.NOTHING

    def on_assignment_expression(self, node: Node) -> Expression:
        value = self.visit_field(node, "right")
        self.assign_to(node.child_by_field_name("left"), value and self.share(value))
        return value

    on_reference_assignment_expression = on_assignment_expression

    def on_augmented_assignment_expression(self, node: Node) -> Expression:
        return (
            self.on_assignment_expression(node) if field_text(node, "operator") == "??=" else self.visit_children(node)
        )

    def assign_to(self, target: Node | None, value: Expression) -> None:
        if target is None:
            return
        if target.type == "variable_name":
            self.scope.declare_or_assign(text_of(target)[1:], value)
        elif target.type in ("list_literal", "by_ref"):
            for item in parts(target):
                self.assign_to(item, value if target.type == "by_ref" else value and ex.Index(value))
        else:
            match self.visit(target):
                case ex.Attribute(ex.Self(key) | ex.TypeOf(ex.Self(key)), name) if self.variables.get(key, name):
                    self.variables.assign(key, name, value)

    def on_foreach_statement(self, node: Node) -> None:
        if len(children := parts(node)) < 2:
            self.visit_children(node)
            return
        iterated, target, *body = children
        values = self.visit(iterated)
        with self.block():
            # The last type argument of a collection is that of its values, whether or not its keys have one.
            self.assign_to(parts(target)[-1] if target.type == "pair" else target, values and ex.Index(values))
            for statement in body:
                self.visit(statement)

    def on_catch_clause(self, node: Node) -> None:
        with self.block() as scope:
            scope.bind(field_text(node, "name")[1:], self.visit_field(node, "type"))
            self.visit_field(node, "body")

    def on_if_statement(self, node: Node) -> None:
        self.visit(condition := node.child_by_field_name("condition"))
        self.visit_if(body := node.child_by_field_name("body"), condition, True)
        for alternative in node.children_by_field_name("alternative"):
            self.visit_if(alternative, condition, False)
        if ends_in(body, _EXITS):
            self.scope.names.update(self.narrowing(condition, False))

    on_else_if_clause = on_if_statement

    def narrowed_by(self, test: Node) -> Narrowing:
        subject, tested = test.child_by_field_name("left"), test.child_by_field_name("right")
        if field_text(test, "operator") != "instanceof" or not subject or not tested or tested.type not in _NAMES:
            return {}
        path = text_of(subject)
        if path == "$this" or not _PATH.fullmatch(path):
            return {}
        self._narrows_properties |= "->" in path
        return {path[1:]: self.instance_of(tested)}

    on_return_statement = Reader.visit_return

    def on_require_expression(self, node: Node) -> None:
        self.visit_children(node)
        if match := re.search(r"""['"]([^'"$]+\.php)['"]\W*$""", text_of(node)):
            self.use(Use.IMPORT, ex.Import(f"/{match[1]}"), node)

    on_require_once_expression = on_include_expression = on_include_once_expression = on_require_expression


def arguments_of(call: Node) -> list[Node]:
    """The values that are passed, without their names."""
    listed = parts(child_of_type(call, "arguments"))
    return [each.named_children[-1] if each.named_child_count else each for each in listed]
