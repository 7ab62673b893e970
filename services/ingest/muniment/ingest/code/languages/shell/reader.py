"""A script's functions, its variables, and the commands that call the one or run another script."""

import re

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import WILDCARD, Definition, Form, Use
from muniment.ingest.code.reading.masks import overwritten
from muniment.ingest.code.reading.nodes import field_text, parts, text_of
from muniment.ingest.code.reading.reader import Reader

_BATS_TEST = re.compile(r"""^([ \t]*)@test[ \t]+(.*\S)[ \t]+\{""", re.MULTILINE)
_TEST = "test__"
_UNKNOWN_TO_GRAMMAR = (
    (re.compile(rb"\$\{\w++:(\$)\w"), b"_"),
    (re.compile(rb"\$\{\w++:\$?\w++:(\$)\w"), b"_"),
    (re.compile(rb"\$\{\w++:[+-](?:\$\{\w++\})?+(;)"), b"_"),
)
_WORD = re.compile(r"[\w:.@+-]+")
_LITERAL_END = re.compile(r"(?:^|(?<=[)}])|\$\w+\b)((?:/|(?<![$\w]))[\w./+-]*\w)$")
_VARIABLE = re.compile(r"\$\{?(\w+)\}?")
_SCRIPT = re.compile(r"\.(ba|z|k)?sh[\"']?$")
_RUNS_ITS_ARGUMENT = frozenset({"run", "time", "eval", "coproc"})
_SHELLS = frozenset({"sh", "bash", "zsh", "exec", "sudo"})
_BUILT_IN = frozenset({"echo", "printf", "cd", "exit", "return", "set", "shift", "read", "test", "true", "false", ":"})


class ShellReader(Reader):
    grammar = "bash"
    skipped = ("comment", "word", "raw_string", "string_content", "heredoc_content")

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._paths: dict[str, str] = {}
        """The text that each variable was last given, since the path of a sourced file is often kept in one."""

    def prepare(self, text: str) -> str:
        """A Bats test becomes the function that Bats makes of it."""

        def as_function(test: re.Match[str]) -> str:
            return f"{test[1]}{_TEST}{'_'.join(re.findall(r'[A-Za-z0-9]+', test[2]))}() {{"

        return _BATS_TEST.sub(as_function, text) if "@test" in text else text

    def mask(self, source: bytes) -> bytes:
        return overwritten(source, _UNKNOWN_TO_GRAMMAR)

    def on_function_definition(self, node: Node) -> None:
        name, body = field_text(node, "name"), node.child_by_field_name("body")
        # A function is global wherever it is written.
        with self.block(replace(self.scope.context, is_local=False, prefix="")):
            function = self.define("fn", name, node, body)
        self.symbol(function).is_test = name.startswith(_TEST)
        with self.inside(function):
            if name.startswith(_TEST):
                self.use(Use.FUNCTION, ex.Name("setup"), node)
            self.visit(body)

    def on_declaration_command(self, node: Node) -> None:
        words = [text_of(child) for child in node.children if child.type != "variable_assignment"]
        is_local = self.scope.context.is_local and words[0] in ("local", "declare", "typeset") and "-g" not in words
        for child in parts(node):
            if is_local:
                self.scope.bind(field_text(child, "name") or text_of(child), None)
            if child.type == "variable_assignment":
                self.on_variable_assignment(child, node)

    def on_variable_assignment(self, node: Node, whole: Node | None = None) -> None:
        name = field_text(node, "name")
        self._paths[name] = field_text(node, "value")[:300]
        if not self.scope.context.is_local and name.isidentifier() and not self.variables.get("", name):
            self.variables.add(self.define("const" if name.isupper() else "var", name, whole or node))
        self.visit_field(node, "value")

    def on_variable_name(self, node: Node) -> None:
        if not self.scope.holder(name := text_of(node)):
            self.use(Use.REFERENCE, ex.Name(name), node)

    def on_command(self, node: Node) -> None:
        for child in node.named_children:
            self.visit(child.child_by_field_name("value") if child.type == "variable_assignment" else child)
        if name := node.child_by_field_name("name"):
            self._run(name, node.children_by_field_name("argument"))

    def _run(self, name: Node, arguments: list[Node]) -> None:
        command = text_of(name)
        operands = [each for each in arguments[:6] if not text_of(each).startswith(("-", "!"))]
        if command in ("source", ".", "load") and operands:
            self._source(operands[0], ".bash" if command == "load" else "")
        elif command == "trap" and operands:
            self.use(Use.FUNCTION, ex.Name(re.split(r"[\s;]", text_of(operands[0]).strip("\"'"))[0]), name)
        elif _SCRIPT.search(command):
            self.use(Use.IMPORT, self._file(name, ""), name)
        elif command in _SHELLS and operands and _SCRIPT.search(text_of(operands[0])):
            self.use(Use.IMPORT, self._file(operands[0], ""), name)
        elif _WORD.fullmatch(command):
            # Which other files have been sourced by the time that this runs is not known.
            self.use(Use.CALL, ex.Name(command, () if command in _BUILT_IN else (None,)), name)
            if command in _RUNS_ITS_ARGUMENT and operands:
                self._run(operands[0], operands[1:])

    def _source(self, path: Node, suffix: str) -> None:
        if module := self._file(path, suffix):
            self.use(Use.IMPORT, module, path)
            self.definitions.append(Definition(WILDCARD, Form.ALIAS, value=module))

    def _file(self, path: Node, suffix: str) -> ex.Import | None:
        """The file that a word names, as far as the word ends in plain text."""
        text = re.sub(r"[\"']", "", text_of(path)[-300:])
        if variable := _VARIABLE.fullmatch(text):
            text = re.sub(r"[\"']", "", self._paths.get(variable[1], ""))
        match = _LITERAL_END.search(text)
        return ex.Import(match[1] if _SCRIPT.search(text) else match[1] + suffix) if match else None


READERS = {"shell": ShellReader}
