"""PHP's namespaces and types. A file alone decides the full name of every class that it mentions."""

import re

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Use
from muniment.ingest.code.expressions import Expression, builtin
from muniment.ingest.code.reading.doc_types import LIST, documented_value
from muniment.ingest.code.reading.narrowing import NarrowingReader
from muniment.ingest.code.reading.nodes import child_of_type, field_text, first_part, parts, text_of
from muniment.ingest.code.reading.reader import Reader

BASE = "<base>"
"""A local that holds the class which `parent` means."""

_ARRAYS = frozenset({LIST, "array", "iterable", "list", "non-empty-array", "non-empty-list"})
_VAGUE = frozenset({"mixed", "object", "callable", "resource"})
_SCALARS = frozenset({"string", "int", "integer", "float", "double", "bool", "boolean", "true"})
_ABSENT = frozenset({"null", "void", "never", "false"})
_TAG = re.compile(
    r"@(?:psalm-|phpstan-)?([a-z-]+)[ \t]+((?:[^\s<]|<[^\n$]{0,200}>)+)(?:[ \t]+(?:of |&|\.{3})?([$\w\\]+))?"
)


class NameReader(NarrowingReader):
    grammar = "php"

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._imported: dict[tuple[str, str], str] = {}
        """The full name for each alias, which is a `function`, a `const`, or else a class or namespace."""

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


def doc_tags(doc: str) -> list[tuple[str, str, str]]:
    """For each tag, its name, its type and the word after that."""
    return _TAG.findall(doc) if "@" in doc else []


def more_precise(native: Expression, documented: Expression) -> Expression:
    """Doc comments go stale, so one counts only where it says what the language cannot."""
    is_plain_class = isinstance(native, ex.Typed) and not isinstance(native.type, ex.Builtin)
    if is_plain_class and isinstance(documented, ex.Typed) and not documented.arguments:
        return native
    return documented or native


def _absolute(full: str) -> ex.Attribute:
    namespace, _, name = full.rpartition("\\")
    return ex.Attribute(ex.Import(namespace.replace("\\", ".")), name)
