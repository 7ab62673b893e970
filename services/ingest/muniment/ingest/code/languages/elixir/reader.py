"""The reader for Elixir.

A function is found under its name and arity, such as `add/2`. A module, and a `quote` that `use` may paste into one,
each have a type without a name for all that a bare name can mean in them: their *scope*. Imports are its bases.
"""

from collections.abc import Callable
from typing import ClassVar, NamedTuple

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Declarations, Definition, Form, Use
from muniment.ingest.code.expressions import Expression
from muniment.ingest.code.languages.elixir.rules import VIEW
from muniment.ingest.code.languages.elixir.syntax import (
    Head,
    arguments_of,
    arity_of,
    atom_of,
    body_of,
    captured_function,
    embedded_code,
    head_of,
    keywords_in,
    operator_of,
    option_of,
    string_of,
)
from muniment.ingest.code.reading.nodes import child_of_type, field_text, first_part, parts, text_of
from muniment.ingest.code.reading.reader import Reader, parse
from muniment.ingest.code.reading.specs import Block, spec_block
from muniment.ingest.code.reading.symbols import MAX_DOC, Extent, Stretch
from muniment.shared.outline import Outline

_DEFINED = "<defined>"
"""The member of a quote's scope that holds the functions which it defines."""
_MACROS = ("defmacro", "defmacrop", "defguard", "defguardp")
_SPECS = {
    "describe": Block.SUITE,
    "test": Block.TEST,
    "property": Block.TEST,
    "setup": Block.HOOK,
    "setup_all": Block.HOOK,
}
_TAKES_FUNCTION_NAME = ("plug", "setup", "setup_all")
_RESERVED_ATTRIBUTES = frozenset(
    {"impl", "spec", "derive", "enforce_keys", "deprecated", "dialyzer", "compile", "tag", "moduletag", "describetag"}
    | {"before_compile", "after_compile", "on_definition", "external_resource", "optional_callbacks"}
)


class _Module(NamedTuple):
    """A module or a quote, while the walk is inside it."""

    name: str
    holder: Definition
    """It has the public functions."""
    scope: Definition
    around: "_Module | None" = None
    """For a quote, where the code in its `unquote` runs."""


class ElixirReader(Reader):
    grammar = "elixir"
    names = ()
    wrappers = ("block", "body")
    skipped = ("comment", "identifier", "quoted_content")

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._functions: dict[tuple[str, str, int], Definition] = {}
        """By their holder's key, name and arity."""
        self._doc = ""
        """The `@doc` that waits for its definition."""
        self._rows_above = 0
        """Where the piece of a template starts that is being read."""
        top = self.anonymous_type()
        self._module = _Module("", top, top)

    # --- Names of modules

    def module_name(self, node: Node | None) -> str:
        """The full name, as far as this file's aliases tell. It is empty if the node names no module."""
        if node and node.type == "dot" and (right := node.child_by_field_name("right")) and right.type == "alias":
            outer = self.module_name(node.child_by_field_name("left"))
            return outer and f"{outer}.{text_of(right)}"
        if node is None or node.type != "alias":
            return self._module.name if text_of(node) == "__MODULE__" else ""
        first, dot, rest = "".join(text_of(node).split()).partition(".")
        aliased = self.local(first)
        return f"{aliased.name if isinstance(aliased, ex.Name) else first}{dot}{rest}".removeprefix("Elixir.")

    def on_alias(self, node: Node) -> Expression:
        module = self._module_at(node)
        self.use(Use.TYPE, module, node)
        return module

    def _module_at(self, node: Node) -> Expression:
        name = self.module_name(node)
        # `use` may bring in an alias that the file does not show.
        return self._bare(name) if name and "." not in name else _named(name)

    def _bare(self, name: str) -> ex.Name:
        return ex.Name(name, (_instance(self._module.scope),))

    def on_dot(self, node: Node) -> Expression:
        return self.on_alias(node) if self.module_name(node) else self.visit_children(node)

    # --- Calls

    def on_call(self, node: Node) -> Expression:
        target = node.child_by_field_name("target")
        form = self.forms.get(text_of(target)) if target and target.type == "identifier" else None
        return form(self, node) if form else self._call(node)

    def _call(self, node: Node, piped: int = 0) -> Expression:
        """`node` may also be a bare name, after `|>`."""
        target, arguments = node.child_by_field_name("target") or node, arguments_of(node)
        has_parentheses = bool(piped or child_of_type(node, "arguments"))
        callee = self._function(target, arity_of(node) + piped, has_parentheses=has_parentheses)
        self.use(Use.CALL, callee, target.child_by_field_name("right") or target)
        if arguments and text_of(target) in _TAKES_FUNCTION_NAME:
            for atom in filter(None, map(atom_of, parts(arguments[0]) or arguments[:1])):
                self.use(Use.FUNCTION, self._bare(f"{atom}/{2 if text_of(target) == 'plug' else 1}"), target)
        self._read_function_by_name(arguments, is_called=text_of(target) == "apply")
        for argument in (*arguments, child_of_type(node, "do_block")):
            self.visit(argument)
        return callee and ex.Call(callee)

    def _function(self, target: Node, arity: int, *, has_parentheses: bool = True) -> Expression:
        if target.type == "identifier":
            return self._bare(f"{text_of(target)}/{arity}")
        left, name = target.child_by_field_name("left"), field_text(target, "right")
        if target.type != "dot" or left is None or not name:
            self.visit(target)
            return None
        module = self._module_at(left) or self.visit(left)
        if self.module_name(left) or isinstance(module, ex.Defined):
            return ex.Attribute(module, f"{name}/{arity}")
        # Without parentheses this reads a field, and an atom names a module of Erlang's.
        return ex.Attribute(ex.Untyped(text_of(left)[:40]), name) if has_parentheses and left.type != "atom" else None

    def _read_function_by_name(self, nodes: list[Node], *, is_called: bool = False) -> None:
        """A module, an atom and a list of arguments, as `apply`, supervisors and tasks take them."""
        match nodes[-3:]:
            case [module, name, listed] if listed.type == "list" and atom_of(name) and self.module_name(module):
                function = ex.Attribute(self._module_at(module), f"{atom_of(name)}/{len(parts(listed))}")
                self.use(Use.CALL if is_called else Use.FUNCTION, function, name)

    def on_tuple(self, node: Node) -> None:
        self._read_function_by_name(parts(node))
        self.visit_children(node)

    def on_binary_operator(self, node: Node) -> Expression:
        right = node.child_by_field_name("right")
        self.visit_field(node, "left")
        if right and right.type in ("call", "identifier") and operator_of(node) == "|>":
            return self._call(right, piped=1)
        self.visit(right)
        return None

    def on_unary_operator(self, node: Node) -> Expression:
        operand, operator = node.child_by_field_name("operand"), operator_of(node)
        if operand and operator == "@":
            return self._attribute(node, operand)
        if operator == "&" and operand and (captured := captured_function(operand)):
            self.use(Use.FUNCTION, self._function(*captured), node)
        else:
            self.visit(operand)
        return None

    def on_sigil(self, node: Node) -> None:
        name, content = text_of(child_of_type(node, "sigil_name")), child_of_type(node, "quoted_content")
        if content and name in ("H", "L", "E"):
            self.read_template(text_of(content), content.start_point[0], has_braces=name == "H")
        else:
            self.visit_children(node)

    def read_template(self, template: str, rows_above: int, *, has_braces: bool) -> None:
        outer = self._rows_above
        for row, code in embedded_code(template, has_braces=has_braces):
            self._rows_above = outer + rows_above + row
            self.visit(parse(self.grammar, code.encode(errors="replace")))
        self._rows_above = outer

    def use(self, use: Use, expression: Expression, node: Extent) -> None:
        point = node.start_point[0] + self._rows_above, 0
        super().use(use, expression, Stretch(0, 0, point, point) if self._rows_above else node)

    # --- Directives

    def _alias(self, node: Node) -> None:
        for name in self._listed_modules(node):
            short = text_of(option_of(node, "as"))
            if short or text_of(node.child_by_field_name("target")) == "alias":
                self._add_alias(short or name.rpartition(".")[2], name)

    def _add_alias(self, short: str, name: str) -> None:
        self.scope.bind(short, ex.Name(name))
        # A function's aliases are its own, but a template sees its module's, and `use` passes on those of a quote.
        if not (self._module.name and self.scope.context.is_local):
            self._add_to_scope(short, _named(name))

    def _add_to_scope(self, name: str, value: Expression, form: Form = Form.ALIAS) -> None:
        self.definitions.append(Definition(name, form, owner=self._module.scope.key, value=value))

    def _listed_modules(self, directive: Node) -> list[str]:
        """The one module that a directive names, or those of `Shop.{Cart, Till}`. Each counts as imported."""
        first = next(iter(arguments_of(directive)), None)
        group = first and first.child_by_field_name("right")
        if first and group and group.type == "tuple":
            outer = self.module_name(first.child_by_field_name("left"))
            names = [f"{outer}.{text_of(each)}" for each in parts(group) if outer]
        else:
            names = list(filter(None, [self.module_name(first)]))
        for name in names:
            self.use(Use.IMPORT, _named(name), directive)
        return names

    def _import(self, node: Node) -> None:
        only = option_of(node, "only")
        for module in map(_named, self._listed_modules(node)):
            if only is None or only.type != "list":
                self._module.scope.bases += (ex.Typed(module),)
            for name, arity in keywords_in(parts(only)):
                self._add_to_scope(f"{name}/{text_of(arity)}", ex.Attribute(module, f"{name}/{text_of(arity)}"))

    def _use(self, node: Node) -> None:
        """Phoenix's `use ShopWeb, :controller` pastes in what the function of that name quotes."""
        options = arguments_of(node)[1:]
        for module in map(_named, self._listed_modules(node)):
            self.use(Use.CALL, macro := ex.Attribute(module, "__using__/1"), node)
            self._paste(ex.Call(macro))
            for atom in filter(None, map(atom_of, options)):
                self.use(Use.FUNCTION, chosen := ex.Attribute(module, f"{atom}/0"), node)
                self._paste(ex.Call(chosen))
        for option in options:
            self.visit(option)

    def _paste(self, quoted: Expression) -> None:
        self._module.scope.bases += (quoted,)
        self._module.holder.bases += (ex.Attribute(quoted, _DEFINED),)

    def _quote(self, node: Node) -> Expression:
        holder, around = self.anonymous_type(), self._module
        scope = self.anonymous_type((_instance(holder),))
        self._module = _Module("", holder, scope, around)
        self._add_to_scope(_DEFINED, _instance(holder), Form.VARIABLE)
        with self.block():
            for statement in (*arguments_of(node), *parts(child_of_type(node, "do_block"))):
                if (value := self.visit(statement)) and field_text(statement, "target") == "unquote":
                    self._paste(value)
        self._module = around
        return _instance(scope)

    def _unquote(self, node: Node) -> Expression:
        quote, self._module = self._module, self._module.around or self._module
        value = self.visit(next(iter(arguments_of(node)), None))
        self._module = quote
        return value

    # --- Definitions

    def _defmodule(self, node: Node) -> None:
        written = next(iter(arguments_of(node)), None)
        name = self.module_name(written)
        if written and written.type == "alias" and self._module.name and not text_of(written).startswith("Elixir."):
            first = text_of(written).partition(".")[0]
            self._add_alias(first, f"{self._module.name}.{first}")
            name = f"{self._module.name}.{text_of(written)}"
        self._read_module("protocol" if field_text(node, "target") == "defprotocol" else "module", name, node)

    def _defimpl(self, node: Node) -> None:
        protocol, written = self.module_name(next(iter(arguments_of(node)), None)), option_of(node, "for")
        self.visit(written)
        first = first_part(written) if written and written.type == "list" else written
        name = self.module_name(first) if first else self._module.name
        self._read_module("module", protocol and f"{protocol}.{name or 'Any'}", node, (ex.Typed(_named(protocol)),))

    def _read_module(self, kind: str, name: str, node: Node, bases: tuple[Expression, ...] = ()) -> None:
        if not name:
            self.visit(body_of(node))
            return
        outer, _, last = name.rpartition(".")
        with self.block(replace(self.scope.context, prefix="", owner=None, is_local=False, namespace=outer)):
            module = self.define(kind, last, node, body_of(node), qualifier=outer)
        module.bases = bases
        around = self._module
        scope = self.anonymous_type((_instance(module), *around.scope.bases[bool(around.name) :]))
        if not around.name and not self.scope.context.is_local:
            self.declare(VIEW, Form.ALIAS, _instance(scope)).is_private = True
        self._module = _Module(name, module, scope)
        with self.inside(module):
            self.visit(body_of(node))
        self._module = around

    def _def(self, node: Node) -> None:
        word, arguments = field_text(node, "target"), arguments_of(node)
        head = head_of(arguments[0]) if arguments else Head("", [])
        if not head.name or head.name == "unquote":
            self._read_clause(node, head)
            return
        function = self._add_clause("macro" if word in _MACROS else "fn", head, node, is_private=word.endswith("p"))
        with self.inside(function):
            function.value = self._read_clause(node, head)

    def _read_clause(self, node: Node, head: Head) -> Expression:
        arguments = arguments_of(node)
        guard = arguments[0].child_by_field_name("right") if arguments and operator_of(arguments[0]) == "when" else None
        for part in (*head.parameters, guard):
            self.visit(part)
        if target := option_of(node, "to"):
            name = atom_of(option_of(node, "as")) or head.name
            self.use(Use.CALL, ex.Attribute(self._module_at(target), f"{name}/{len(head.parameters)}"), node)
        values = [self.visit(value) for _, value in keywords_in(arguments[1:])]
        return self.visit_wrapper(block) if (block := child_of_type(node, "do_block")) else next(iter(values), None)

    def _add_clause(self, kind: str, head: Head, node: Node, *, is_private: bool = False) -> Definition:
        """The clauses of one name and arity that follow each other are one symbol."""
        holder, body = self._module.holder, body_of(node)
        identity = holder.key, head.name, len(head.parameters)
        first = self._functions.get(identity)
        if first and self.table.symbols[-1].key == first.key:
            signature = self.symbol(first).signature
            self.table.extend(self.symbol(first), node, body)
            self.symbol(first).signature = signature
            return first
        with self.block(replace(self.scope.context, owner=None if is_private else holder, is_local=False)):
            function = self._functions[identity] = self._documented(self.define(kind, head.name, node, body))
        # Only a call on a module that is not known looks for it by its bare name, to guess.
        function.is_local = True
        owner = (self._module.scope if is_private else holder).key
        self.definitions += [
            Definition(f"{head.name}/{arity}", Form.FUNCTION, function.key, owner, ex.Call(ex.Defined(function.key)))
            for arity in head.arities
        ]
        return function

    def _documented(self, definition: Definition) -> Definition:
        symbol = self.symbol(definition)
        symbol.doc, self._doc = self._doc or symbol.doc, ""
        return definition

    def _attribute(self, node: Node, operand: Node) -> Expression:
        name, value = field_text(operand, "target"), next(iter(arguments_of(operand)), None)
        if value is None:
            constant = self.local(f"@{text_of(operand)}")
            self.use(Use.REFERENCE, constant, node)
            return constant
        holder = self._module.holder
        if name in ("doc", "typedoc"):
            self._doc = string_of(value)[:MAX_DOC] or self._doc
        elif name == "moduledoc":
            if holder.is_symbol:
                self.symbol(holder).doc = string_of(value)[:MAX_DOC]
        elif name == "behaviour":
            holder.bases += (ex.Typed(_named(self.module_name(value))),)
        elif name in ("callback", "macrocallback") and (head := head_of(value)).name:
            with self.inside(self._add_clause("fn", head, node)):
                self._read_type(value)
        elif name in ("type", "typep", "opaque") and (head := head_of(value)).name:
            with self.inside(self._documented(self.define("type", head.name, node))):
                self._read_type(value)
        elif name == "spec":
            self._read_type(value)
        elif name in _RESERVED_ATTRIBUTES or not name.isidentifier():
            self.visit(value)
        else:
            self._constant(name, node, value)
        return None

    def _read_type(self, node: Node) -> None:
        """A type is written like a call, and is none."""
        pending = [node]
        for each in pending:
            if each.type == "dot" and (left := each.child_by_field_name("left")) and self.module_name(left):
                self.use(Use.TYPE, ex.Attribute(self.on_alias(left), field_text(each, "right")), each)
            elif each.type == "alias":
                self.on_alias(each)
            else:
                pending += each.named_children

    def _constant(self, name: str, node: Node, value: Node) -> None:
        constant = self.define("const", name, node)
        constant.is_local = True
        with self.inside(constant):
            constant.value = self.visit(value)
        self.scope.bind(f"@{name}", ex.Defined(constant.key))

    # --- ExUnit

    def _spec(self, node: Node) -> Expression:
        word, arguments = field_text(node, "target"), arguments_of(node)
        title = word if _SPECS[word] is Block.HOOK else string_of(next(iter(arguments), None))
        if not (title and body_of(node)):
            return self._call(node)
        with spec_block(self, _SPECS[word], title, node):
            return self._call(node)

    def _using(self, node: Node) -> None:
        """A case template says with this what `use` pastes in."""
        if not (block := child_of_type(node, "do_block")):
            self._call(node)
            return
        with self.inside(macro := self._add_clause("macro", Head("__using__", [node]), node)):
            macro.value = self.visit_wrapper(block)

    forms: ClassVar[dict[str, Callable[["ElixirReader", Node], Expression]]] = {
        **dict.fromkeys(("def", "defp", "defdelegate", *_MACROS), _def),
        **dict.fromkeys(("defmodule", "defprotocol"), _defmodule),
        **dict.fromkeys(("alias", "require"), _alias),
        **dict.fromkeys(_SPECS, _spec),
        **dict.fromkeys(("unquote", "unquote_splicing"), _unquote),
        "defimpl": _defimpl,
        "import": _import,
        "use": _use,
        "quote": _quote,
        "using": _using,
    }
    """The calls that are more than calls."""


class EexReader(ElixirReader):
    has_braces = False

    def prepare(self, text: str) -> str:
        self._template = text
        return ""

    def read(self) -> tuple[Declarations, Outline]:
        self._module.scope.bases = (ex.Attribute(ex.Import(VIEW), VIEW),)
        self.read_template(self._template, 0, has_braces=self.has_braces)
        return self.finish([])


class HeexReader(EexReader):
    has_braces = True


def _named(module: str) -> Expression:
    outer, _, last = module.rpartition(".")
    return ex.Attribute(ex.Import(outer), last) if module else None


def _instance(holder: Definition) -> Expression:
    return ex.Typed(ex.Defined(holder.key))


READERS = {"elixir": ElixirReader, "eex": EexReader, "heex": HeexReader}
