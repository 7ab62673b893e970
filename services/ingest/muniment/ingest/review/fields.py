"""The constructors that Python makes from a class's fields: dataclasses, attrs, named tuples, msgspec and pydantic."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from muniment.ingest.review.lists import Parameter, Signature
from muniment.shared.outline import Symbol

_DECORATED = re.compile(r"@(?:\w+\.)*(?:dataclass|define|frozen|mutable)\b|@attr\.s\b")
_GATHERING_BASE = re.compile(r"^class \w+.*\(.*\b(NamedTuple|Struct|BaseModel)\b")
_FIELD_CALL = re.compile(r"= ?(?:\w+\.)*(?:[fF]ield|ib|attrib)\( ?(.*)")
_NO_DEFAULT = re.compile(r"\.\.\.|\)|\w+ ?=")


class ClassBody(NamedTuple):
    header: str
    """With its decorators."""
    base: str
    """The base, if it names one, that makes a constructor for it."""
    fields: list[Parameter]
    writes_constructor: bool


def read_class(owner: Symbol, symbols: Sequence[Symbol], lines: Mapping[int, str]) -> ClassBody:
    text = [lines.get(number, "") for number in range(owner.start, owner.end + 1)]
    header = " ".join([*takewhile(lambda line: not line.lstrip().startswith("class "), text), owner.signature])
    members = [each for each in symbols if each.qualified_name == f"{owner.qualified_name}.{each.name}"]
    base = _GATHERING_BASE.search(owner.signature)
    fields = _fields([each for each in members if each.kind == "field"], "kw_only=True" in header, "\n".join(text))
    writes_constructor = "init=False" in header or any(each.name in ("__init__", "__new__") for each in members)
    return ClassBody(header, base[1] if base else "", list(fields), writes_constructor)


def made_constructor(lineage: Sequence[ClassBody]) -> Signature | None:
    """`lineage` is a class and its ancestors, nearest first. None if its constructor is not made from fields."""
    base = next((each.base for each in lineage if each.base), "")
    gathers_all = base in ("Struct", "BaseModel")
    givers = [each for each in lineage if gathers_all or each.base or _DECORATED.search(each.header)]
    if not givers or any(each.writes_constructor for each in lineage):
        return None
    fields = {field.name: field for each in reversed(givers) for field in each.fields}.values()
    if base == "BaseModel":  # It takes keywords only, and ignores those that it does not know.
        return Signature([each._replace(is_positional=False) for each in fields], takes_more_keywords=True)
    return Signature(sorted(fields, key=lambda each: not each.is_positional))


def _fields(fields: list[Symbol], is_keyword_only: bool, body: str) -> Iterator[Parameter]:
    for field in fields:
        text, call = field.signature, _FIELD_CALL.search(field.signature)
        if "KW_ONLY" in text:
            is_keyword_only = True
        elif (call or text.startswith(f"{field.name}:")) and not re.search(r"ClassVar|init=False", text):
            has_default = not _NO_DEFAULT.match(call[1]) if call else "=" in text
            is_optional = has_default or bool(re.search("default|factory", text)) or f"@{field.name}.default" in body
            words = frozenset({field.name, field.name.lstrip("_"), *re.findall(r"""alias=["'](\w+)""", text)})
            yield Parameter(field.name, words, is_optional, not is_keyword_only and "kw_only=True" not in text)
