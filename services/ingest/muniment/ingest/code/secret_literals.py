"""Find the string literals that code binds to a secret's name.

It knows no language. It relies on what all the grammars share: an operator or a list of arguments stands between a
name and its value. Few files have a secret's name with a likely string after it, and only those are parsed for this.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from muniment.ingest.code.reading.reader import parse
from muniment.shared.credentials import plain_text
from muniment.shared.credentials.names import Name
from muniment.shared.credentials.spans import Credential
from muniment.shared.credentials.values import Binding, is_secret

_REACH = 300
"""How many characters after its name a string can start."""
_LEVELS = 6
_REST_OF_STATEMENT = re.compile(
    r"""(?![\w.])["']?(?:[^\n]|(?<=[=:(\[|?+>\\])\n|(?<=["'],)\n|\n(?=\s*+(?:[=|?:+.]|or )))*+"""
)
_QUOTE = re.compile(r"""(?:(?<=[\s=:(\[{,>|?+@#$])|(?<=[^\w"'][a-zA-Z])|(?<=\W[bfr][bfr]))["'`]""")
_STRING = re.compile(r"""[\w@$]{0,3}\#*("{3}|'{3}|["'`])\s*+((?:(?!(?<!\\)\1).){0,4000}+)\1\#*\s*""", re.DOTALL)
_REST_OF_NAME = re.compile(r"""[\s"'`)\]?!]*+(?:\[\w*\])?""")
_OPERATORS = {
    **dict.fromkeys(("=", ":=", ":", "=>", "<-", "||=", "??=", "||", "??", "?:", "or", "to"), Binding.LITERAL),
    **dict.fromkeys(("==", "===", "!=", "!=="), Binding.PASSED),
}
_VALUE_KEEPING_TOKENS = {*"()?:+=,", "||", "??", "?:", "or", "if", "else", "as"}
_HOLDS_OWN_NAMES = re.compile(
    r"function|lambda|closure|block|body|object$|dict|hash|pair|keyword|keyed|jsx_element|comment"
)
_NAMES_CODE = re.compile(r"identifier|name|constant")
_DECLARES = re.compile(r"declarat|pattern|parameter")


def secret_literals(text: str, names: list[Name], grammar: str) -> Iterator[Credential]:
    likely = [name for name in names if _may_be_bound(name, text)]
    generated = [run for name in names for run in plain_text.generated_after(name, text)]
    if not (likely or generated):
        return
    # One byte for each character keeps the offsets.
    root = parse(grammar, re.sub(r"[^\0-\x7f]", "x", text).encode())
    for run in generated:
        if not _NAMES_CODE.search((root.descendant_for_byte_range(run.start, run.start + 1) or root).type):
            yield run
    for name in likely:
        node = root.descendant_for_byte_range(name.end - 1, name.end) or root
        string = _string_around(node, text)
        is_key = string is not None and _content(string, text)[1] == name.end
        if is_key or (string is None and node.end_byte == name.end and "comment" not in node.type):
            for start, end, binding in _bound_strings(name, string or node, is_key, text):
                if is_secret(name, text[start:end], binding):
                    yield Credential(start, end, name.kind)
        elif string is None and text[name.end : node.end_byte].strip() == ":":  # The colon is part of the key's token.
            yield from plain_text.bound_to(name, text, len(text), False)
        else:  # It lies in a comment, in markup, or in a string that holds a command or a query.
            yield from plain_text.bound_to(name, text, _content(string, text)[1] if string else node.end_byte, False)
        if _is_near_error(node):
            yield from plain_text.bound_to(name, text, len(text), False)


def _may_be_bound(name: Name, text: str) -> bool:
    """Whether a likely secret follows the name in its statement."""
    statement = _REST_OF_STATEMENT.match(text, name.end, name.end + _REACH)
    if statement is None:
        return False
    strings = (
        found for each in _QUOTE.finditer(text, *statement.span()) if (found := _STRING.match(text, each.start()))
    )
    is_likely = any(is_secret(name, string[2].rstrip(), Binding.LITERAL) for string in strings)
    return is_likely or any(plain_text.bound_to(name, text, len(text), False))


def _bound_strings(name: Name, node: Node, is_key: bool, text: str) -> Iterator[tuple[int, int, Binding]]:
    """Climb from the name through all that ends with it, such as `self.password`, and read what follows."""
    for _ in range(_LEVELS):
        binding, sibling = None, node.next_sibling
        is_adjacent = True
        while sibling and sibling.start_byte < name.end + _REACH:
            written = text[sibling.start_byte : min(sibling.end_byte, sibling.start_byte + 4)]
            if written in _OPERATORS:
                binding = _OPERATORS[written]
            elif written == ",":
                if not (is_key and binding is None and node.parent and re.search("argument|tuple", node.parent.type)):
                    return
                binding = Binding.PASSED  # `getenv("PASSWORD", "…")`
            elif binding or written.startswith("= "):
                yield from _strings_in(sibling, binding or Binding.LITERAL, text, name.end + _REACH)
            elif is_adjacent and (_is_string(sibling, text) or re.search("argument|call_suffix", sibling.type)):
                yield from _strings_in(sibling, Binding.PASSED, text, name.end + _REACH)
            is_adjacent, sibling = False, sibling.next_sibling
        parent = node.parent
        if not parent or not (
            _REST_OF_NAME.fullmatch(text, name.end, parent.end_byte) or _DECLARES.search(parent.type)
        ):
            return
        node = parent


def _strings_in(value: Node, binding: Binding, text: str, limit: int) -> Iterator[tuple[int, int, Binding]]:
    """A string that is only handed to a call, or compared on the way, is less surely the value."""
    pending = [(value, binding)]
    while pending:
        node, binding = pending.pop()
        if _is_string(node, text):
            yield *_content(node, text), binding
        elif node.start_byte < limit and (text.startswith("default", node.start_byte) or not _has_own_names(node)):
            tokens = {child.type for child in node.children if not child.is_named}
            keeps = tokens <= _VALUE_KEEPING_TOKENS and "argument" not in node.type
            pending += [(child, binding if keeps else Binding.PASSED) for child in node.named_children]


def _has_own_names(node: Node) -> bool:
    return bool(_HOLDS_OWN_NAMES.search(node.type.removeprefix("function_call")))


def _is_string(node: Node, text: str) -> bool:
    may_be = "string" in node.type or not node.child_count
    return may_be and _STRING.fullmatch(text, node.start_byte, node.end_byte) is not None


def _content(string: Node, text: str) -> tuple[int, int]:
    match = _STRING.fullmatch(text, string.start_byte, string.end_byte)
    assert match
    return match.start(2), match.start(2) + len(match[2].rstrip())


def _string_around(node: Node, text: str) -> Node | None:
    return next((each for each in (node, node.parent) if each and _is_string(each, text)), None)


def _is_near_error(node: Node) -> bool:
    for _ in range(_LEVELS // 2):
        node = node.parent or node
    return node.has_error
