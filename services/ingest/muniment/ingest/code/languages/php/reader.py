"""The reader for PHP."""

import re
from collections.abc import Mapping, Sequence
from typing import ClassVar

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Definition, Form, Parameter, Use
from muniment.ingest.code.expressions import Expression, builtin, either
from muniment.ingest.code.languages.php.blade import as_php
from muniment.ingest.code.languages.php.syntax import SYNTAX
from muniment.ingest.code.reading.doc_types import LIST, documented_value
from muniment.ingest.code.reading.narrowing import Narrowing, NarrowingReader, ends_in
from muniment.ingest.code.reading.nodes import child_of_type, field_text, first_part, parts, text_of
from muniment.ingest.code.reading.reader import Reader
from muniment.ingest.code.reading.scopes import UNBOUND
from muniment.ingest.code.reading.specs import Block, spec_block

BASE = "<base>"
"""A local that holds the class which `parent` means."""
_ARRAYS = frozenset({LIST, "array", "iterable", "list", "non-empty-array", "non-empty-list"})
_VAGUE = frozenset({"mixed", "object", "callable", "resource"})
_SCALARS = frozenset({"string", "int", "integer", "float", "double", "bool", "boolean", "true"})
_ABSENT = frozenset({"null", "void", "never", "false"})
_TAG = re.compile(
    r"@(?:psalm-|phpstan-)?([a-z-]+)[ \t]+((?:[^\s<]|<[^\n$]{0,200}>)+)(?:[ \t]+(?:of |&|\.{3})?([$\w\\]+))?"
)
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
_SPECS = {"describe": Block.SUITE, "it": Block.TEST, "test": Block.TEST, "beforeEach": Block.HOOK}
_STRINGS = ("string", "encapsed_string")
_SERVICES = "<services>"
"""The namespace of what Laravel's container holds under a string."""
_BINDS_SERVICE = frozenset({"bind", "bindIf", "singleton", "singletonIf", "scoped", "instance", "alias"})
_CONTAINER = re.compile(r"\b(app|container)(\(\))?$", re.IGNORECASE)
_MARKED_TEST = re.compile(r"@test\b|[\[\\ ]Test[\],]")


class PhpReader(NarrowingReader):
    grammar = family = "php"
    syntax = SYNTAX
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
    callbacks = CLOSURES

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._imported: dict[tuple[str, str], str] = {}
        """The full name for each alias, which is a `function`, a `const`, or else a class or namespace."""

    # --- Namespaces and types. A file alone decides the full name of every class that it mentions.

    def on_namespace_definition(self, node: Node) -> None:
        name = field_text(node, "name").replace("\\", ".")
        self._imported = {}
        context = self.scope.context
        self.scope.context = replace(context, namespace=name, within=(ex.Import(name),) if name else ())
        if body := node.child_by_field_name("body"):
            self.visit_children(body)
            self.scope.context = context

    def on_namespace_use_declaration(self, node: Node) -> None:
        group = node.child_by_field_name("body")
        prefix = f"{text_of(child_of_type(node, 'namespace_name'))}\\" if group else ""
        kind = field_text(node, "type")
        for clause in parts(group or node):
            full = (prefix + text_of(first_part(clause))).lstrip("\\")
            alias = field_text(clause, "alias") or full.rpartition("\\")[2]
            own_kind = field_text(clause, "type")
            self._imported[own_kind or kind, alias.lower()] = full
            # Outside a group, the grammar gives the first clause the word that holds for all of them.
            kind = kind if group else own_kind or kind
            self.use(Use.IMPORT, _absolute(full), clause)

    def class_named(self, name: str) -> Expression:
        word = name.lower()
        if word in ("self", "static"):
            return self.this() and ex.TypeOf(self.this())
        if word == "parent":
            return self.local(BASE)
        if name.startswith("\\"):
            return _absolute(name[1:])
        first, separator, rest = name.partition("\\")
        namespace = self.scope.context.namespace
        if full := self._imported.get(("", first.lower())):
            return _absolute(full + separator + rest)
        return _absolute(f"{namespace}\\{rest if first == 'namespace' else name}".lstrip("\\"))

    def global_named(self, kind: str, name: str) -> Expression:
        """A `function` or a `const`. Unlike a class, it is looked for outside the namespace too."""
        if "\\" in name:
            return self.class_named(name)
        full = self._imported.get((kind, name.lower()))
        return _absolute(full) if full else self.free_name(name)

    def instance_of(self, node: Node) -> Expression:
        """Some value of the class that the node names, with a reference to that class."""
        named = self.class_named(text_of(node))
        if isinstance(named, ex.TypeOf):
            return named.value
        self.use(Use.TYPE, named, node)
        return named and ex.Typed(named)

    def on_named_type(self, node: Node) -> Expression:
        return self.instance_of(node)

    def on_primitive_type(self, node: Node) -> Expression:
        return self._type_named(text_of(node), ())

    on_intersection_type = on_disjunctive_normal_form_type = on_type_list = on_union_type = Reader.visit_alternatives

    def documented(self, written: str) -> Expression:
        return documented_value(written, self._type_named)

    def _type_named(self, name: str, arguments: tuple[Expression, ...]) -> Expression:
        word = name.lower()
        if word in _ARRAYS:
            return builtin("array", arguments[-1] if arguments else None)
        if word in _ABSENT:
            return ex.NOTHING
        if word in ("$this", "self", "static"):
            return self.this()
        if word == "class-string" and arguments:
            return ex.TypeOf(arguments[0])
        if word in _VAGUE or word in _SCALARS or "-" in word or "::" in word:
            return None if word in _VAGUE or "class" in word else builtin("scalar")
        if isinstance(variable := self.scope.get(f"<{name}>"), ex.Variable):
            return variable
        named = self.class_named(name)
        return named and ex.Typed(named, arguments)

    def bind_templates(self, doc: str) -> tuple[str, ...]:
        """Bring into scope the type parameters that a doc comment declares."""
        templates = {name: bound for tag, name, bound in doc_tags(doc) if tag.startswith("template") and name.isalnum()}
        for name, bound in templates.items():
            self.scope.bind(f"<{name}>", ex.Variable(name, self.documented(bound) if f"{name} of" in doc else None))
        return tuple(templates)

    # --- Expressions and statements. A local belongs to its whole function.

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

    def _function_call(self, node: Node) -> Expression:
        function = node.child_by_field_name("function")
        if function is None or function.type not in _NAMES:
            return self._invoke(self._callable(function), function or node, node)
        name = text_of(function)
        result = self._invoke(self.global_named("function", name), function, node)
        name = name.lstrip("\\")
        if _TAKES_FUNCTION_NAME.fullmatch(name):
            for argument in arguments_of(node):
                if argument.type in _STRINGS and (word := text_of(argument)[1:-1]).isidentifier():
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
        if isinstance(result, ex.Call) and len(arguments) > 1 and ex.last_name(callee) in _BINDS_SERVICE:
            self._bind_service(node, arguments, result.arguments)
        match result:
            case ex.Call(_, (ex.TypeOf(instance), *_)) if _MAKES_INSTANCE.fullmatch(ex.last_name(callee)):
                # A container or a mocking library hands back an instance of the class that it is asked for.
                return either((instance, ex.FOREIGN))
        return result

    def label_of(self, argument: Node, value: Expression) -> str:
        return field_text(argument.parent, "name") if argument.parent and argument.parent.type == "argument" else ""

    def is_spread(self, argument: Node) -> bool:
        return text_of(argument).startswith("...")

    def _bind_service(self, call: Node, arguments: list[Node], values: Sequence[Expression]) -> None:
        """Read `$this->app->singleton("post", ...)`, whose key a facade may name."""
        key, given = (1, 0) if field_text(call, "name") == "alias" else (0, 1)
        holder = call.child_by_field_name("object") or call.child_by_field_name("scope")
        if arguments[key].type in _STRINGS and _CONTAINER.search(text_of(holder)[-30:]):
            service = _service_made_by(values[given])
            name = text_of(arguments[key])[1:-1]
            self.definitions.append(Definition(name, Form.VARIABLE, value=service, namespace=_SERVICES))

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
        if match := re.search(r"""['"]([^'"$]+\.\w+)['"]\W*$""", text_of(node)):
            self.use(Use.IMPORT, ex.Import(f"/{match[1]}"), node)

    on_require_once_expression = on_include_expression = on_include_once_expression = on_require_expression

    # --- Functions, classes and their members, and the tests of PHPUnit and Pest

    def on_class_declaration(self, node: Node) -> None:
        body = node.child_by_field_name("body")
        definition = self._define(node.type.removesuffix("_declaration"), node, body)
        self._read_class(definition, node, self.symbol(definition).doc)

    on_interface_declaration = on_trait_declaration = on_enum_declaration = on_class_declaration

    def on_anonymous_class(self, node: Node) -> Expression:
        for argument in arguments_of(node):
            self.visit(argument)
        self._read_class(definition := self.anonymous_type(), node, "")
        return ex.Typed(ex.Defined(definition.key))

    def _define(self, kind: str, node: Node, body: Node | None) -> Definition:
        header = next((child for child in node.children if child.type != "attribute_list"), None)
        definition = self.define(kind, field_text(node, "name"), node, body, header=header)
        # A function or class is global wherever it is written.
        definition.is_local = False
        return definition

    def _read_class(self, definition: Definition, node: Node, doc: str) -> None:
        body = node.child_by_field_name("body")
        with self.inside(definition) as scope:
            self.visit_field(node, "attributes")
            definition.type_parameters = self.bind_templates(doc)
            extended = parts(child_of_type(node, "base_clause"))
            scope.bind(BASE, self.class_named(text_of(extended[0])) if extended else None)
            uses = (member for member in parts(body) if member.type == "use_declaration")
            traits = [name for use in uses for name in parts(use) if name.type != "use_list"]
            names = (*traits, *extended, *parts(child_of_type(node, "class_interface_clause")))
            definition.bases = tuple(self.instance_of(name) for name in names)
            self._read_class_tags(definition, doc)
            if node.type == "enum_declaration":
                definition.bases += (ex.FOREIGN,)
            self.visit_children(body or node)

    def _read_class_tags(self, definition: Definition, doc: str) -> None:
        for tag, written, name in doc_tags(doc):
            if tag.startswith("property") and name:
                self.variables.assign(definition.key, name[1:], self.documented(written), is_declared=True)
            elif tag.endswith(("extends", "implements")) and isinstance(base := self.documented(written), ex.Typed):
                definition.bases = tuple(base if each == ex.Typed(base.type) else each for each in definition.bases)

    def on_use_declaration(self, node: Node) -> None:
        """A class may rename a trait's methods, and choose between two traits."""
        for rule in parts(child_of_type(node, "use_list")):
            method, last = rule.named_children[0], rule.named_children[-1]
            trait, _, name = text_of(method).rpartition("::")
            holder = ex.Typed(self.class_named(trait)) if trait else self.super()
            if rule.type == "use_instead_of_clause" or last.type == "name":
                self.declare(
                    text_of(last) if rule.type == "use_as_clause" else name, Form.ALIAS, ex.Attribute(holder, name)
                )

    def on_function_definition(self, node: Node) -> None:
        body, owner = node.child_by_field_name("body"), self.scope.context.owner
        function = self._define("fn", node, body)
        function.is_declaration = body is None
        symbol = self.symbol(function)
        with self.inside(function) as scope:
            self.visit_field(node, "attributes")
            function.type_parameters = self.bind_templates(symbol.doc)
            documented = {
                "" if tag == "return" else name: self.documented(written)
                for tag, written, name in doc_tags(symbol.doc)
                if tag == "return" or (tag == "param" and name)
            }
            function.parameters = parameters = self._parameters(node, documented)
            function.value = more_precise(self.visit_field(node, "return_type"), documented.get(""))
            for parameter in parameters:
                scope.bind(
                    parameter.name, builtin("array", parameter.value) if parameter.is_variadic else parameter.value
                )
            if owner and _is_test(function, owner, symbol.doc + field_text(node, "attributes")):
                symbol.is_test = True
                self.use(Use.FUNCTION, ex.Attribute(self.this(), "setUp"), node)
            self.later(lambda: self._read_body(function, body))
        for parameter, written in zip(parameters, parts(node.child_by_field_name("parameters")), strict=True):
            if written.type == "property_promotion_parameter":
                self.define("field", parameter.name, written).value = parameter.value

    on_method_declaration = on_function_definition

    def _read_body(self, function: Definition, body: Node | None) -> None:
        if body:
            self.visit_children(body)
            function.value = function.value or either(self.scope.context.returns)
            if function.name == "getFacadeAccessor" and (facade := self.find_definition(function.owner)):
                self._add_facade_root(facade, body)

    def _add_facade_root(self, facade: Definition, accessor: Node) -> None:
        """A static call of a Laravel facade runs the method of the service that its accessor names."""
        returned = first_part(child_of_type(accessor, "return_statement"))
        if returned and returned.type in _STRINGS:
            bound = ex.Attribute(ex.Import(_SERVICES), text_of(returned)[1:-1])
            tags = doc_tags(self.symbol(facade).doc) if facade.is_symbol else []
            services = [bound, *(self.documented(written) for tag, written, _ in tags if tag in ("mixin", "see"))]
        else:
            services = list(map(_service_made_by, self.scope.context.returns))
        facade.bases += tuple(ex.TypeOf(service) for service in services if service)

    def _parameters(self, node: Node, documented: dict[str, Expression]) -> tuple[Parameter, ...]:
        parameters = []
        for each in parts(node.child_by_field_name("parameters")):
            name, default = field_text(each, "name").lstrip("&"), each.child_by_field_name("default_value")
            self.visit_field(each, "attributes")
            self.visit(default)
            value = more_precise(self.visit_field(each, "type"), documented.get(name or "$"))
            parameters.append(Parameter(name[1:], value, default is not None, each.type == "variadic_parameter"))
        return tuple(parameters)

    def on_anonymous_function(self, node: Node) -> Expression:
        parameters = [(parameter.name, parameter.value) for parameter in self._parameters(node, {})]
        declared = self.visit_field(node, "return_type")
        function = self.visit_lambda(parameters, node.child_by_field_name("body"))
        return ex.Lambda(function.parameters, declared) if declared else function

    on_arrow_function = on_anonymous_function

    def on_property_declaration(self, node: Node) -> None:
        for element in node.named_children:
            if element.type != "property_element":
                continue
            field = self.variables.add(self.define("field", field_text(element, "name")[1:], node))
            with self.inside(field):
                written = [self.documented(type) for tag, type, _ in doc_tags(self.symbol(field).doc) if tag == "var"]
                declared = more_precise(self.visit_field(node, "type"), written[-1] if written else None)
                self.visit_field(node, "attributes")
                self.visit(child_of_type(node, "property_hook_list"))
                self.visit_field(element, "default_value")
            field.value, field.is_declaration = declared or ex.NOTHING, bool(declared)

    def on_const_declaration(self, node: Node) -> None:
        for element in node.named_children:
            if element.type == "const_element":
                with self.inside(constant := self.define("const", text_of(first_part(element)), node)):
                    constant.value = self.visit(parts(element)[-1])

    def on_enum_case(self, node: Node) -> None:
        self.define("const", field_text(node, "name"), node).value = self.this()

    def on_function_call_expression(self, node: Node) -> Expression:
        function = node.child_by_field_name("function")
        name = text_of(function) if function and function.type == "name" else ""
        arguments = arguments_of(node) if name == "define" or name in _SPECS else []
        if arguments and name == "define" and arguments[0].type in _STRINGS:
            constant = self.define("const", text_of(arguments[0])[1:-1], node)
            constant.is_local, constant.namespace = False, ""
        elif arguments and name in _SPECS and arguments[-1].type in CLOSURES:
            title = text_of(arguments[0])[1:-1] if len(arguments) > 1 else name
            with spec_block(self, _SPECS[name], title, node):
                return self._function_call(node)
        return self._function_call(node)


def doc_tags(doc: str) -> list[tuple[str, str, str]]:
    """For each tag, its name, its type and the word after that."""
    return _TAG.findall(doc) if "@" in doc else []


def _service_made_by(given: Expression) -> Expression:
    """A container is given a class, a function that makes an instance, or the instance."""
    match given:
        case ex.TypeOf(service) | ex.Lambda(returns=service):
            return service
    return given


def more_precise(native: Expression, documented: Expression) -> Expression:
    """Doc comments go stale, so one counts only where it says what the language cannot."""
    is_plain_class = isinstance(native, ex.Typed) and not isinstance(native.type, ex.Builtin)
    if is_plain_class and isinstance(documented, ex.Typed) and not documented.arguments:
        return native
    return documented or native


def _absolute(full: str) -> ex.Attribute:
    namespace, _, name = full.rpartition("\\")
    return ex.Attribute(ex.Import(namespace.replace("\\", ".")), name)


def arguments_of(call: Node) -> list[Node]:
    """The values that are passed, without their names."""
    listed = parts(child_of_type(call, "arguments"))
    return [each.named_children[-1] if each.named_child_count else each for each in listed]


def _is_test(method: Definition, owner: Definition, marks: str) -> bool:
    is_test_case = any(ex.last_name(base).endswith(("TestCase", "Test")) for base in owner.bases)
    return is_test_case and (method.name.startswith("test") or bool(_MARKED_TEST.search(marks)))


READERS = {"php": PhpReader, "blade": lambda text: PhpReader(as_php(text))}
