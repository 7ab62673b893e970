"""Dart's declarations. The grammar leaves annotations, a signature and its body as siblings."""

from collections.abc import Sequence

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import WILDCARD, Definition, Form, Side, Use
from muniment.ingest.code.expressions import Expression
from muniment.ingest.code.languages.dart.flow import FlowReader, split
from muniment.ingest.code.languages.dart.manifest import read_pubspec
from muniment.ingest.code.languages.dart.rules import NAMED_LIBRARY, RULES
from muniment.ingest.code.languages.dart.types import name_of
from muniment.ingest.code.reading.nodes import child_of_type, children_of_type, parts, text_of, without
from muniment.ingest.code.reading.typed import RESULT

MAX_HIDDEN = 100

_KINDS = {"mixin_declaration": "trait", "enum_declaration": "enum", "extension_declaration": "extension"}
_BODIES = ("class_body", "enum_body", "extension_body")
_VARIABLES = ("static_final_declaration_list", "initialized_identifier_list", "identifier_list")
_SELF_CONTAINED = ("_definition", "_declaration", "_directive", "_export", "_alias", "library_name", "enum_constant")
_WRAPPERS = ("declaration", "method_signature")
_SUPERCLASS = "<superclass>"


class DartReader(FlowReader):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._hidden_from: dict[str, list[str]] = {}
        """For each library that is imported whole, the names that are left out."""

    def on_program(self, node: Node) -> None:
        # A library's own parts come before its imports.
        for directive in (*children_of_type(node, "part_directive"), *children_of_type(node, "import_or_export")):
            self.visit(directive)
        self._hide_names()
        self._members([each for each in node.children if each.type not in ("part_directive", "import_or_export")])

    def on_class_body(self, node: Node) -> None:
        self._members(node.children[1:])

    on_enum_body = on_extension_body = on_class_body

    def on_library_name(self, node: Node) -> None:
        name = text_of(child_of_type(node, "dotted_identifier_list"))
        self.declare("", Form.ALIAS).namespace = NAMED_LIBRARY + name

    def on_part_of_directive(self, node: Node) -> None:
        self.package = text_of(child_of_type(node, "uri", "dotted_identifier_list")).strip("'\"")

    def on_part_directive(self, node: Node) -> None:
        for is_private in (True, False):
            self.add_import(WILDCARD, _library(child_of_type(node, "uri")), node, is_private=is_private)

    def on_import_specification(self, node: Node) -> None:
        """Each platform may get a library of its own."""
        uris = child_of_type(node, "configurable_uri") or node
        for holder in (uris, *children_of_type(uris, "configuration_uri")):
            self._import(_library(child_of_type(holder, "uri")), node)

    on_library_export = on_import_specification

    def _import(self, library: ex.Import, node: Node) -> None:
        is_private, prefix, shown = node.type != "library_export", name_of(node), _listed(node, "show")
        if prefix or not shown:
            self.add_import(prefix or WILDCARD, library, node, is_private=is_private)
        for name in () if prefix else shown:
            self.add_import(name, ex.Attribute(library, name), node, is_private=is_private)
        if is_private and not (prefix or shown):
            self._hidden_from[library.path] = _listed(node, "hide")

    def _hide_names(self) -> None:
        """A name that one import hides is looked for in this file and in the other imports alone."""
        shown = {definition.name for definition in self.definitions}
        hidden = dict.fromkeys(name for names in self._hidden_from.values() for name in names if name not in shown)
        for name in list(hidden)[:MAX_HIDDEN]:
            others = (uri for uri, names in self._hidden_from.items() if name not in names)
            self.declare(name, Form.ALIAS, ex.Attribute(ex.Import(",".join(("", *others))), name)).is_private = True

    def _members(self, nodes: Sequence[Node]) -> None:
        pending: list[Node] = []
        for node in nodes:
            if node.is_error:
                self._members(node.children)
            elif node.type.endswith(_SELF_CONTAINED):
                self.visit(node)
                pending = []
            elif node.type in (";", "function_body"):
                self._member([*pending, node])
                pending = []
            elif not node.is_extra and node.type not in (",", "}"):
                pending.append(node)
        self._member(pending)

    def _member(self, nodes: list[Node]) -> None:
        flat = [each for node in nodes for each in (node.children if node.type in _WRAPPERS else [node])]
        for node in flat:
            if node.type.endswith("_signature"):
                self._function(node, flat)
                return
            if node.type in _VARIABLES:
                self._variables(node, flat)
                return
        self.sequence(flat)

    def on_class_definition(self, node: Node) -> None:
        body, header = child_of_type(node, *_BODIES), child_of_type(node, "mixin_application_class") or node
        kind = _KINDS.get(node.type, "class")
        definition = self.define(kind, name_of(header) or "_", node, body, header=without(node, "annotation"))
        with self.type_header(definition) as members:
            self.sequence(children_of_type(node, "annotation"))
            definition.type_parameters = self.type_parameters(header)
            bases, first_member = self._bases(header), len(self.definitions)
            if kind == "extension":
                definition.value = bases[0] if bases else None
            else:
                definition.bases = bases
            with self.block(members):
                self._implied_members(node)
                if kind == "extension":
                    self._enter_extension(definition)
                self.visit(body)
        if kind == "extension":
            self._extend(definition, self.definitions[first_member:])

    on_mixin_declaration = on_enum_declaration = on_class_definition
    on_extension_declaration = on_extension_type_declaration = on_class_definition

    def _bases(self, node: Node) -> tuple[Expression, ...]:
        """Mixins win over the superclass, and the last one over the others."""
        superclass = child_of_type(node, "superclass", "mixin_application") or node
        mixins, interfaces = child_of_type(superclass, "mixins"), child_of_type(node, "interfaces")
        mixed = self.types(mixins.children)[::-1] if mixins else ()
        inherited = self.types(superclass.children)
        self.scope.names[_SUPERCLASS] = inherited[0] if inherited else None
        return (*mixed, *inherited, *(self.types(interfaces.children) if interfaces else ()))

    def _implied_members(self, node: Node) -> None:
        if node.type == "enum_declaration":
            self.declare("values", Form.VARIABLE, ex.builtin("List", self.own_instance()))
        if held := child_of_type(node, "representation_declaration"):
            self.define("field", name_of(held), held).value = self.written_type(held.children)

    def _enter_extension(self, extension: Definition) -> None:
        """Inside it, `this` is the extended value."""
        context, block = self.scope.context, self.extension(extension.name, extension.value)
        context.self_key, context.within = block.key, (ex.Self(block.key), *context.within)

    def _extend(self, extension: Definition, definitions: list[Definition]) -> None:
        """Each member stays one of the extension, and is also one of the extended type where that is imported."""
        members = (each for each in definitions if each.owner == extension.key and each.is_symbol)
        self.definitions += [replace(each, extends=extension.value, needs_import=True) for each in members]

    def on_enum_constant(self, node: Node) -> None:
        constant = self.define("const", name_of(node), node)
        constant.value = self.own_instance()
        with self.inside(constant):
            self.visit(child_of_type(node, "argument_part"))

    def on_type_alias(self, node: Node) -> None:
        names, aliased = split(node.children, "=")
        name = next((each for each in reversed(names) if each.type == "type_identifier"), None)
        alias = self.define("type", text_of(name), node)
        with self.inside(alias):
            alias.type_parameters = self.type_parameters(node)
            alias.value = self.written_type(aliased)

    def _variables(self, listed: Node, nodes: list[Node]) -> None:
        is_constant = any(each.type == "const_builtin" for each in nodes)
        kind = "const" if is_constant else "field" if self.scope.context.owner else "var"
        for each in parts(listed):
            value = split(each.children, "=")[1]
            first, last = (nodes[0], nodes[-1]) if listed.named_child_count == 1 else (each, each)
            name, header = name_of(each) or text_of(each), _header(nodes) if first is not each else each
            variable = self.define(kind, name, first, value[0] if value else None, header=header, last=last)
            with self.inside(variable):
                self.sequence([node for node in nodes if node.type == "annotation"])
                declared = self.written_type(nodes)
                found = self.value_of(value, declared)
                variable.value = declared or found

    def on_lambda_expression(self, node: Node) -> None:
        """The grammar's name for a local function."""
        self._member(node.children)

    def _function(self, signature: Node, nodes: list[Node]) -> None:
        is_constructor = "constructor" in signature.type
        is_accessor = signature.type in ("getter_signature", "setter_signature")
        names = [text_of(each) for each in children_of_type(signature, "identifier")]
        name = names[-1] if names else _operator(signature)
        body = next((each for each in nodes if each.type in ("initializers", "redirection", "function_body")), None)
        kind = "property" if is_accessor else "fn"
        function = self.define(kind, name, nodes[0], body, header=_header(nodes), last=nodes[-1])
        instance = self.this()
        with self.inside(function) as scope:
            function.type_parameters = self.type_parameters(signature)
            parameters = self.parameters(child_of_type(signature, "formal_parameter_list"))
            written, redirected = split(signature.children, "=")
            declared = scope.names[RESULT] = instance if is_constructor else self.written_type(written)
            if redirected:
                path = self.dotted_type([text_of(each) for each in redirected if each.type.endswith("identifier")])
                self.call(path, redirected[0], [])
            rest = [
                each for each in nodes if each.type in ("annotation", "initializers", "redirection", "function_body")
            ]
            result = self.value_of(rest)
        function.value = parameters[0].value if is_accessor and parameters else declared or result
        if not is_accessor:
            function.parameters = parameters
        if is_constructor and len(names) == 1:
            function.name = RULES.constructor
        elif is_constructor:
            function.side = Side.TYPE

    def on_initializer_list_entry(self, node: Node) -> None:
        if not (arguments := child_of_type(node, "arguments")):
            self.visit_children(node)
            return
        made = ex.TypeOf(self.local(_SUPERCLASS) if child_of_type(node, "super") else self.this())
        self.call(ex.Attribute(made, name) if (name := name_of(node)) else made, node, parts(arguments))

    on_redirection = on_initializer_list_entry

    def on_field_initializer(self, node: Node) -> None:
        field = ex.Attribute(self.this(), name_of(node))
        self.use(Use.REFERENCE, field, node)
        self.sequence(split(node.children, "=")[1], field)


def _library(uri: Node | None) -> ex.Import:
    return ex.Import(text_of(uri).strip("'\""))


def _listed(directive: Node, word: str) -> list[str]:
    """The names after `show` or `hide`."""
    combinators = (each for each in children_of_type(directive, "combinator") if child_of_type(each, word))
    return [text_of(name) for each in combinators for name in parts(each)]


def _header(nodes: list[Node]) -> Node:
    return next((each for each in nodes if each.type != "annotation"), nodes[0])


def _operator(signature: Node) -> str:
    return "".join(map(text_of, split(split(signature.children, "operator")[1], "formal_parameter_list")[0]))


READERS = {"dart": DartReader, "pubspec.yaml": read_pubspec}
