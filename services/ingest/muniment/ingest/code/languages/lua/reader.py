"""What Lua's assignments define and what a file returns."""

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Form, Use
from muniment.ingest.code.expressions import Expression
from muniment.ingest.code.languages.lua.rules import RETURNED
from muniment.ingest.code.languages.lua.tables import TableReader
from muniment.ingest.code.reading.nodes import child_of_type, first_part, parts, text_of


class LuaReader(TableReader):
    def on_return_statement(self, node: Node) -> None:
        values = parts(first_part(node))
        if self.scope.context.is_local or not values:
            super().on_return_statement(node)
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


READERS = {"lua": LuaReader}
