"""The tables that serve as Lua's modules and classes, and the members that they are given."""

import re

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Definition, Form
from muniment.ingest.code.expressions import Expression, builtin, either
from muniment.ingest.code.languages.lua.rules import CLASSES, STANDARD_TABLES
from muniment.ingest.code.languages.lua.values import ValueReader, documented_type
from muniment.ingest.code.reading.nodes import field_text, parts, text_of

_GIVEN_METHOD = re.compile(r"\bfunction\s+([\w.]+)[.:]\w+\s*\(|(?<![\w.])([\w.]{1,200})\.\w+\s*=\s*function\b")
_RETURNED = re.compile(r"^return (\w+)", re.MULTILINE)
_CLASS = re.compile(r"^@class[ \t]+(?:\(\w+\)[ \t]*)?([\w.]+)(?:[ \t]*:[ \t]*([\w.]+))?", re.MULTILINE)
_FIELD = re.compile(r"^@field[ \t]+(?:(?:private|protected|public|package) )?(\w+)\??[ \t]+(\S+)", re.MULTILINE)
_STANDARD_FUNCTIONS = re.compile(
    r"concat|insert|remove|move|sort|(un)?pack|find|format|g?match|g?sub|rep|open|popen|close|read|write|lines|execute|"
    r"exit|getenv|rename|time|tmpname|log|random|type|traceback|create|resume|running|status|wrap|yield|searchpath"
)


class TableReader(ValueReader):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        paths = {dotted or assigned for dotted, assigned in _GIVEN_METHOD.findall(text)}
        self._given_methods = {*paths, *(path.partition(".")[0] for path in paths), *_RETURNED.findall(text)} - {"self"}
        """The tables that are given functions, hold one that is, or are what the file returns."""
        self._tables: dict[tuple[str, str], Definition] = {}
        """The tables that are globals or members, by the key of their holder and their name."""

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


def _has_functions(table: Node) -> bool:
    values = (field.child_by_field_name("value") for field in parts(table) if field.child_by_field_name("name"))
    return any(value and value.type == "function_definition" for value in values)
