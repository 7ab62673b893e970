"""The readers for each dialect, and the tests that Jest, Vitest, Mocha and their like declare by calling."""

import re

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code.definitions import Use
from muniment.ingest.code.expressions import Expression, Name
from muniment.ingest.code.languages.typescript import components
from muniment.ingest.code.languages.typescript.manifest import read_package, read_tsconfig
from muniment.ingest.code.languages.typescript.modules import ModuleReader
from muniment.ingest.code.languages.typescript.repairs import without_unknown_syntax
from muniment.ingest.code.languages.typescript.types import property_name
from muniment.ingest.code.languages.typescript.values import FUNCTIONS
from muniment.ingest.code.reading.nodes import field_text, parts, text_of
from muniment.ingest.code.reading.specs import Block, spec_block

_COMPONENT = re.compile(r"([A-Z]\w*)\(\);")
_SPEC = re.compile(
    rb"(?:(?:test|Deno|t)\.)?(?:(?P<SUITE>[fx]?describe|context|suite)|(?P<TEST>[fx]?it|test|specify)"
    rb"|(?P<HOOK>before|after|(?:before|after)(?:Each|All)))(?:\.(?:only|skip|each|for|concurrent|serial|\w+If))*[(`<]"
)


class JavaScriptReader(ModuleReader):
    grammar = "javascript"

    def read_call(self, node: Node, callee: Expression, name: Node, arguments: list[Node]) -> Expression:
        match = _SPEC.match(self.source, node.start_byte)
        if match is None or not any(argument.type in FUNCTIONS for argument in arguments[:3]):
            return super().read_call(node, callee, name, arguments)
        block = Block[match.lastgroup or ""]
        has_title = arguments[0].type in ("string", "template_string")
        if block is not Block.HOOK and not has_title:
            return super().read_call(node, callee, name, arguments)
        title = property_name(arguments[0]) if block is not Block.HOOK else match["HOOK"].decode()
        with spec_block(self, block, title, node):
            return super().read_call(node, callee, name, arguments)

    def on_labeled_statement(self, node: Node) -> None:
        if field_text(node, "label") != components.MARKUP:
            self.visit_field(node, "body")
            return
        # Markup sees the members of the options that are exported, and may name components that no line imports.
        with self.block(replace(self.scope.context, within=(Name("default"),))):
            self.visit_field(node, "body")
        for statement in parts(node.child_by_field_name("body")):
            if match := _COMPONENT.fullmatch(text_of(statement)):
                self.use(Use.IMPORT, Name(match[1]), statement)


class TypeScriptReader(JavaScriptReader):
    grammar = "typescript"


class TsxReader(JavaScriptReader):
    grammar = "tsx"


_BY_GRAMMAR = {reader.grammar: reader for reader in (JavaScriptReader, TypeScriptReader, TsxReader)}


def read_script(text: str, dialect: type[JavaScriptReader] = TypeScriptReader) -> JavaScriptReader:
    reader = dialect(text)
    if reader.problems and (simpler := without_unknown_syntax(text)) != text:
        return dialect(simpler)
    return reader


def read_javascript(text: str) -> JavaScriptReader:
    """Flow's annotations are close enough to TypeScript's."""
    return TsxReader(text) if "@flow" in text[:1000] else JavaScriptReader(text)


def _read_component(text: str, markup: re.Pattern[str]) -> JavaScriptReader:
    reader = read_script(components.script_of(text, markup), _BY_GRAMMAR[components.grammar_of(text)])
    reader.is_module = True
    return reader


READERS = {
    "javascript": read_javascript,
    "typescript": read_script,
    "tsx": lambda text: read_script(text, TsxReader),
    "vue": lambda text: _read_component(text, components.VUE_MARKUP),
    "svelte": lambda text: _read_component(text, components.SVELTE_MARKUP),
    "package.json": read_package,
    "tsconfig.json": read_tsconfig,
}
