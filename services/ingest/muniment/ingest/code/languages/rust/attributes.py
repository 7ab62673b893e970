"""What the attributes in front of an item say. The default build is for Linux on x86-64, with every feature."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tree_sitter import Node

from muniment.ingest.code.reading.nodes import text_of

_TEST = re.compile(r"#\[(?:\w+::)*(?:test|bench|rstest|test_case|quickcheck|proptest|wasm_bindgen_test)\b")
_PATH = re.compile(r'#\[path\s*=\s*"([^"]*)"')
_TOKEN = re.compile(r'(\w+)(?:\s*=\s*"([^"]*)")?(\s*\()?|\)')
_DEFAULT_VALUES = frozenset({"linux", "unix", "x86_64", "gnu", "little", "64", "ptr", "unwind"})
_DEFAULT_FLAGS = frozenset({"unix", "test", "debug_assertions", "feature"})


class Attributes(NamedTuple):
    first: Node | None = None
    is_test: bool = False
    is_variant: bool = False
    path: str = ""


NO_ATTRIBUTES = Attributes()


def read_attributes(nodes: Sequence[Node]) -> Attributes:
    texts = [text_of(node) for node in nodes]
    return Attributes(
        nodes[0],
        any(map(_TEST.match, texts)),
        any(text.startswith("#[cfg(") and not _holds(text) for text in texts),
        next((found[1] for text in texts if (found := _PATH.match(text))), ""),
    )


def _holds(condition: str) -> bool:
    groups: list[tuple[str, list[bool]]] = [("", [])]
    for name, value, opens in _TOKEN.findall(condition):
        if opens:
            groups.append((name, []))
        elif name:
            groups[-1][1].append(name in _DEFAULT_FLAGS or value in _DEFAULT_VALUES)
        elif len(groups) > 1:
            combiner, values = groups.pop()
            groups[-1][1].append({"any": any(values), "not": not any(values)}.get(combiner, all(values)))
    return all(groups[0][1])
