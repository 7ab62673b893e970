"""The reader for Lua."""

import re
from collections.abc import Mapping
from typing import ClassVar

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Definition, Form, Parameter, Use
from muniment.ingest.code.expressions import Expression, builtin, either
from muniment.ingest.code.languages.lua.rules import CLASSES, RETURNED, STANDARD_TABLES
from muniment.ingest.code.reading.doc_types import LIST, documented_value
from muniment.ingest.code.reading.nodes import child_of_type, field_text, first_part, parts, text_of
from muniment.ingest.code.reading.reader import Reader
from muniment.ingest.code.reading.specs import Block, spec_block

STRING = builtin("string")
_SPECS = {
    **dict.fromkeys(("describe", "context", "insulate", "expose"), Block.SUITE),
    **dict.fromkeys(("it", "test", "spec"), Block.TEST),
    **dict.fromkeys(("before_each", "after_each", "setup", "teardown", "lazy_setup", "lazy_teardown"), Block.HOOK),
}
_TAG = re.compile(r"^@(param[ \t]+[\w.]+|return|type)\??[ \t]+((?:[^\s<]|<[^\n>]*>)+)", re.MULTILINE)
_GIVEN_METHOD = re.compile(r"\bfunction\s+([\w.]+)[.:]\w+\s*\(|(?<![\w.])([\w.]{1,200})\.\w+\s*=\s*function\b")
_RETURNED = re.compile(r"^return (\w+)", re.MULTILINE)
_CLASS = re.compile(r"^@class[ \t]+(?:\(\w+\)[ \t]*)?([\w.]+)(?:[ \t]*:[ \t]*([\w.]+))?", re.MULTILINE)
_FIELD = re.compile(r"^@field[ \t]+(?:(?:private|protected|public|package) )?(\w+)\??[ \t]+(\S+)", re.MULTILINE)
_STANDARD_FUNCTIONS = re.compile(
    r"concat|insert|remove|move|sort|(un)?pack|find|format|g?match|g?sub|rep|open|popen|close|read|write|lines|execute|"
    r"exit|getenv|rename|time|tmpname|log|random|type|traceback|create|resume|running|status|wrap|yield|searchpath"
)


class LuaReader(Reader):
    grammar = "lua"
    literals: ClassVar[Mapping[str, str]] = dict.fromkeys(("string", "number", "true", "false"), "string")
    nulls = ("nil",)
    attributes: ClassVar[Mapping[str, tuple[str, str]]] = {
        "dot_index_expression": ("table", "field"),
        "method_index_expression": ("table", "method"),
    }
    wrappers = ("parenthesized_expression",)
    blocks = ("block",)
    skipped = ("comment", "goto_statement", "label_statement")

    def __init__(self, text: str) -> None:
        super().__init__(text)
        paths = {dotted or assigned for dotted, assigned in _GIVEN_METHOD.findall(text)}
        self._given_methods = {*paths, *(path.partition(".")[0] for path in paths), *_RETURNED.findall(text)} - {"self"}
        """The tables that are given functions, hold one that is, or are what the file returns."""
        self._tables: dict[tuple[str, str], Definition] = {}
        """The tables that are globals or members, by the key of their holder and their name."""

    # --- Expressions and control flow. A table that has methods is a type, and so is every object made from it.

    def on_function_call(self, node: Node) -> Expression:
        function, arguments = node.child_by_field_name("name"), parts(node.child_by_field_name("arguments"))
        if function is None:
            return self.visit_children(node)
        callee, name = self.callee(function)
        match callee.name if isinstance(callee, ex.Name) else "", arguments:
            case "require", [path] if path.type == "string":
                return self._require(path)
            case "pcall", [first, path] if text_of(first) == "require" and path.type == "string":
                return ex.Tuple((STRING, self._require(path)))
            case "pcall" | "xpcall", [first, *rest] if first.type in ("identifier", "dot_index_expression"):
                return ex.Tuple((STRING, self.call(*self.callee(first), rest)))
            case "setmetatable", [table, meta]:
                return self.set_metatable(table, self._index_of(meta))
            case "assert", [_, *_]:
                asserted, *_ = map(self.visit, arguments)
                return asserted
            case word, [*titles, body] if word in _SPECS and body.type == "function_definition":
                with spec_block(self, _SPECS[word], field_text(titles[0], "content") if titles else word, node):
                    return self.call(callee, name, arguments)
        if isinstance(callee, ex.Attribute) and isinstance(callee.receiver, ex.Call):
            callee = ex.Attribute(self.share(callee.receiver), callee.name)
        result = self.call(callee, name, arguments)
        # Nothing in a signature says what an argument is, so the result does not depend on them.
        return result and ex.Call(callee)

    def _require(self, path: Node) -> Expression:
        module = ex.Import(field_text(path, "content"))
        self.use(Use.IMPORT, module, path)
        return module

    def _index_of(self, meta: Node) -> Expression:
        """The table in which a metatable has missing members looked up. Mostly that is the metatable itself."""
        if meta.type != "table_constructor":
            return self.visit(meta)
        values = {field_text(field, "name"): self.visit_field(field, "value") for field in parts(meta)}
        return values.get("__index", ex.NOTHING)

    def on_bracket_index_expression(self, node: Node) -> Expression:
        table, key = self.visit_field(node, "table"), node.child_by_field_name("field")
        self.visit(key)
        if key and key.type == "string":
            return ex.Attribute(table, field_text(key, "content"))
        return table and ex.Element(table)

    def on_binary_expression(self, node: Node) -> Expression:
        left, right = self.visit_field(node, "left"), self.visit_field(node, "right")
        operators = {child.type for child in node.children}
        return either((left, right)) if "or" in operators else right if "and" in operators else STRING

    def on_for_statement(self, node: Node) -> None:
        clause = node.child_by_field_name("clause") or node
        iterators = parts(child_of_type(clause, "expression_list"))
        item: Expression = None
        match iterators:
            case [call] if field_text(call, "name") in ("ipairs", "pairs"):
                table = self.visit_wrapper(call.child_by_field_name("arguments") or call.children[0])
                item = table and ex.Element(table)
            case _:
                for part in iterators or parts(clause)[1:]:
                    self.visit(part)
        with self.block() as scope:
            for position, name in enumerate(
                (child_of_type(clause, "variable_list") or clause).children_by_field_name("name")
            ):
                scope.bind(text_of(name), item if position == 1 else None)
            self.visit_field(node, "body")

    def on_function_definition(self, node: Node) -> Expression:
        parameters = parts(node.child_by_field_name("parameters"))
        return self.visit_lambda([(text_of(each), None) for each in parameters], node.child_by_field_name("body"))

    def read_function(self, function: Definition, node: Node, this: Expression, *, has_self: bool) -> None:
        """`this` is the table that the function belongs to."""
        documented = self.documented(function)
        with self.inside(function) as scope:
            names = [text_of(each) for each in parts(node.child_by_field_name("parameters"))]
            if self.shapes:
                function.parameters = tuple(Parameter(n, is_variadic=n == "...") for n in names if n != "self")
                if has_self or "self" in names:
                    self.shapes.with_receiver.add(function.key)
            for name in ["self"] * has_self + names:
                scope.bind(name, this if this and name == "self" else documented.get(name))
            self.later(lambda: self._read_body(function, node, documented.get("return")))

    def _read_body(self, function: Definition, node: Node, declared: Expression) -> None:
        if body := node.child_by_field_name("body"):
            self.visit_children(body)
        function.value = declared or either(self.scope.context.returns)

    def documented(self, definition: Definition) -> dict[str, Expression]:
        """The types in a symbol's annotations: each parameter's, and those under `return` and `type`."""
        tags = _TAG.findall(self.symbol(definition).doc)
        return {tag.split()[-1]: documented_type(written) for tag, written in reversed(tags)}

    # --- The tables that serve as Lua's modules and classes, and the members that they are given

    def makes_table(self, target: Node, value: Node, is_local: bool) -> bool:
        """Whether this assignment makes a module or a class."""
        if target.type not in ("identifier", "dot_index_expression") or text_of(value).startswith("require"):
            return False
        if not self.scope.context.is_local:
            # Any other file may give a global table its methods.
            is_global = not is_local and not self.scope.holder(text_of(target).partition(".")[0])
            if value.type == "table_constructor" and (is_global or _has_functions(value)):
                return True
            if is_global and text_of(value) == f"{text_of(target)} or {{}}":
                return True
        is_made_here = value.type not in ("identifier", "dot_index_expression", "vararg_expression")
        return is_made_here and text_of(target) in self._given_methods

    def define_target(
        self, kind: str, target: Node, whole: Node, body: Node | None, *, is_local: bool
    ) -> tuple[Definition, Expression]:
        """Define the local, global or member that is assigned to. Also give the table that it belongs to."""
        context = self.scope.context
        if target.type == "identifier":
            name = text_of(target)
            scope = self.scope if is_local else self.scope.holder(name)
            with self.block(context if scope else replace(context, is_local=False, prefix="")):
                definition = self.define(kind, name, whole, body)
            if scope:
                definition.is_local = True
                scope.names[name] = ex.Defined(definition.key)
            elif kind == "table":
                definition.is_open = True
                self._tables["", name] = definition
            return definition, None
        receiver = self.visit_field(target, "table")
        name = field_text(target, "field") or field_text(target, "method")
        if holder := self.table_of(receiver):
            with self.block(self.members_of(holder)):
                definition = self.define(kind, name, whole, body)
            if kind == "table":
                self._tables[holder.key, name] = definition
            return definition, ex.TypeOf(ex.Self(holder.key))
        with self.block(replace(context, is_local=False)):
            definition = self.define(kind, name, whole, body, qualifier=field_text(target, "table")[:80])
        self._extend(definition, receiver, field_text(target, "table"))
        return definition, receiver

    def _extend(self, member: Definition, receiver: Expression, path: str) -> None:
        """The table is another file's. Types are told apart by name first, so it must be called the same there."""
        name = path.rpartition(".")[2]
        member.extends = ex.Typed(ex.Attribute(ex.Record((ex.Keyword(name, receiver),)), name))
        # Replacing a standard function is a stopgap for old versions or for tests, and not what its callers mean.
        is_stopgap = name in STANDARD_TABLES and bool(_STANDARD_FUNCTIONS.fullmatch(member.name))
        member.is_local = is_stopgap or not isinstance(receiver, ex.Name | ex.Import | ex.Attribute)

    def table_of(self, value: Expression) -> Definition | None:
        match value:
            case ex.Defined(key) | ex.TypeOf(ex.Self(key)):
                found = self.find_definition(key)
                return found if found and found.form is Form.TYPE else None
            case ex.Name(name):
                return self._tables.get(("", name))
            case ex.Attribute(receiver, name) if holder := self.table_of(receiver):
                return self._tables.get((holder.key, name))
        return None

    def fill_table(self, table: Definition, value: Node) -> None:
        with self.inside(table):
            self._read_annotations(table)
        if value.type == "table_constructor":
            self._read_fields(table, value)
            return
        with self.block(replace(self.scope.context, source=self.context_of(table).source)):
            made = self.visit(value)
        match made:
            # `Base:extend()` makes a class from the one that it is asked of, whatever its code looks like.
            case ex.Call(ex.Attribute(base, "extend" | "subclass" | "derive")):
                table.bases += (ex.Typed(base),)
            case _ if made and value.type == "function_call":
                table.bases += (ex.Typed(made),)

    def _read_annotations(self, table: Definition) -> None:
        doc = self.symbol(table).doc
        for name, base in _CLASS.findall(doc)[-1:]:
            self.definitions.append(Definition(name, Form.ALIAS, value=ex.Defined(table.key), namespace=CLASSES))
            table.bases += (ex.Typed(documented_type(base)),) if base else ()
            for field, written in _FIELD.findall(doc):
                self.variables.assign(table.key, field, value := documented_type(written), is_declared=bool(value))

    def _read_fields(self, table: Definition, node: Node) -> None:
        for field in parts(node):
            key, value = field.child_by_field_name("name"), field.child_by_field_name("value")
            name = field_text(key, "content") if key and key.type == "string" else text_of(key)
            if value and name.isidentifier() and value.type == "function_definition":
                with self.block(self.members_of(table)):
                    method = self.define("fn", name, field, value.child_by_field_name("body"))
                self.read_function(method, value, ex.TypeOf(ex.Self(table.key)), has_self=False)
            elif value and value.type == "table_constructor" and self._is_member_table(table, name, value):
                with self.block(self.members_of(table)):
                    inner = self._tables[table.key, name] = self.define("table", name, field, value)
                self.fill_table(inner, value)
            elif name.isidentifier():
                with self.block(replace(self.scope.context, prefix=f"{self.members_of(table).prefix}{name}.")):
                    self.variables.assign(table.key, name, self.visit(value))
            else:
                self.visit(value)

    def _is_member_table(self, holder: Definition, name: str, value: Node) -> bool:
        has_methods = f"{holder.name}.{name}" in self._given_methods or name in self._given_methods
        return name.isidentifier() and (has_methods or _has_functions(value))

    def anonymous_table(self, node: Node) -> Expression:
        self._read_fields(table := self.anonymous_type(), node)
        return ex.Defined(table.key)

    def on_table_constructor(self, node: Node) -> Expression:
        if not self.scope.context.is_local and _has_functions(node):
            return self.anonymous_table(node)
        fields = [(field_text(field, "name"), self.visit_field(field, "value")) for field in parts(node)]
        named = [ex.Keyword(name, value) for name, value in fields if name and value]
        if named or not fields:
            return ex.bounded(ex.Record(tuple(named))) if named else None
        return builtin("table", either(value for _, value in fields))

    def set_metatable(self, table: Node, index: Expression) -> Expression:
        value = self.visit(table)
        holder = self.table_of(value)
        if holder and not isinstance(value, ex.TypeOf):
            holder.bases += (ex.Typed(index),) if index and index is not ex.NOTHING else ()
            return value
        if index is ex.NOTHING:
            return value
        if made := self.table_of(index):
            for field in value.fields if isinstance(value, ex.Record) else ():
                self.variables.assign(made.key, field.name, field.value)
        if table.type == "identifier":
            self.scope.assign(text_of(table), index)
        return index

    # --- What Lua's assignments define and what a file returns

    def on_return_statement(self, node: Node) -> None:
        values = parts(first_part(node))
        if self.scope.context.is_local or not values:
            returned = [self.visit(each) for each in values]
            self.scope.context.returns.append(returned[0] if returned else ex.NOTHING)
            return
        if values[0].type == "function_definition":
            function = self.define("fn", "default", node, values[0].child_by_field_name("body"))
            function.is_private = True
            self.read_function(function, values[0], None, has_self=False)
            value: Expression = ex.Defined(function.key)
        else:
            value = self.anonymous_table(values[0]) if values[0].type == "table_constructor" else self.visit(values[0])
        self.declare(RETURNED, Form.ALIAS, value).namespace = RETURNED

    def on_function_declaration(self, node: Node) -> None:
        if target := node.child_by_field_name("name"):
            self._assign(target, node, node, is_local=node.children[0].type == "local")

    def on_variable_declaration(self, node: Node) -> None:
        self.on_assignment_statement(child_of_type(node, "assignment_statement") or node, node)

    def on_assignment_statement(self, node: Node, declaration: Node | None = None) -> None:
        targets = (child_of_type(node, "variable_list") or node).children_by_field_name("name")
        values = parts(child_of_type(node, "expression_list"))
        is_local, whole = declaration is not None, declaration or node
        if len(targets) == len(values) or not values:
            for position, target in enumerate(targets):
                self._assign(target, values[position] if values else None, whole, is_local=is_local)
            return
        given = [self.visit(value) for value in values]
        if isinstance(last := given[-1], ex.Tuple) and values[-1].type == "function_call":
            given[-1:] = last.items
        for position, target in enumerate(targets):
            self._store(target, given[position] if position < len(given) else None, is_local=is_local)

    def _assign(self, target: Node, value: Node | None, whole: Node, *, is_local: bool) -> None:
        is_named = target.type != "bracket_index_expression"
        if value and is_named and value.type in ("function_declaration", "function_definition"):
            body = value.child_by_field_name("body")
            function, this = self.define_target("fn", target, whole, body, is_local=is_local)
            self.read_function(function, value, this, has_self=target.type == "method_index_expression")
            if self.scope.context.is_local and target.type != "identifier":
                # It is probably a callback, which is used by whatever uses the function that sets it.
                self.use(Use.REFERENCE, ex.Defined(function.key), target)
        elif value and self.makes_table(target, value, is_local):
            body = value if value.type == "table_constructor" else None
            self.fill_table(self.define_target("table", target, whole, body, is_local=is_local)[0], value)
        elif self._is_new_variable(target, value, is_local):
            self._variable(target, value, whole, is_local=is_local)
        else:
            self._store(target, self.visit(value) if value else ex.NOTHING, is_local=is_local)

    def _is_new_variable(self, target: Node, value: Node | None, is_local: bool) -> bool:
        name = text_of(target)
        if self.scope.context.is_local or target.type != "identifier":
            return False
        if not is_local:
            return not self.scope.holder(name) and not self.variables.get("", name)
        # A short name for a module or for a member of one, as in `local concat = table.concat`, is no symbol.
        is_alias = value is not None and (value.type == "dot_index_expression" or text_of(value).startswith("require"))
        return value is not None and self.scope.parent is None and not is_alias

    def _variable(self, target: Node, value: Node | None, whole: Node, *, is_local: bool) -> None:
        name = text_of(target)
        variable = self.variables.add(self.define("const" if name.isupper() else "var", name, whole))
        with self.inside(variable):
            given = self.visit(value)
        declared = self.documented(variable).get("type")
        variable.value, variable.is_declaration = declared or given, bool(declared)
        if is_local:
            variable.is_local = True
            self.scope.names[name] = ex.Defined(variable.key)

    def _store(self, target: Node, value: Expression, *, is_local: bool) -> None:
        name = text_of(target)
        if is_local:
            self.scope.bind(name, value and self.share(value))
            return
        stored, _ = self.callee(target)
        if target.type == "identifier":
            variable = self.variables.get("", name)
            if variable and stored in (ex.Defined(variable.key), ex.Name(name)):
                self.variables.assign("", name, value)
                self.use(Use.REFERENCE, stored, target)
            elif not self.table_of(stored):
                self.scope.assign(name, value and self.share(value))
        elif isinstance(stored, ex.Attribute) and (holder := self.table_of(stored.receiver)):
            self.variables.assign(holder.key, stored.name, value)


def documented_type(written: str) -> Expression:
    return documented_value(written, _type_named)


def _type_named(name: str, arguments: tuple[Expression, ...]) -> Expression:
    if name in (LIST, "table"):
        return builtin("table", arguments[-1]) if arguments else None
    if name in ("string", "number", "integer", "boolean"):
        return STRING
    return ex.NOTHING if name == "nil" else ex.Attribute(ex.Import(CLASSES), name)


def _has_functions(table: Node) -> bool:
    values = (field.child_by_field_name("value") for field in parts(table) if field.child_by_field_name("name"))
    return any(value and value.type == "function_definition" for value in values)


READERS = {"lua": LuaReader}
