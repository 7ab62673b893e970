"""Read a note's properties. No fault in them hides the body."""

import re
import tomllib
from collections.abc import Iterator

import yaml

from muniment.ingest.notes.draft import Draft

_CLOSING = ("---", "...")
_MAX_CHARACTERS = 100_000
_MAX_NESTING = 8
_KEY_LINE = re.compile(r"""["']?([^\s:#"'-][^:"']{0,100}+)["']?:(?:\s(.*)|$)""")
_WIKILINK = re.compile(r"\[\[([^\[\]\n]++)\]\]|\]\(([^\s()\[]++)\)")
_NULLS = ("", "~", "null", "Null", "NULL")
_Loader = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader


def read_frontmatter(lines: list[str], draft: Draft) -> int:
    """Add the properties, and return how many lines they take."""
    is_toml = lines[0].rstrip() == "+++"
    if not is_toml and lines[0].rstrip() != "---":
        return 0
    closing = ("+++",) if is_toml else _CLOSING
    end = next((index for index in range(1, len(lines)) if lines[index].rstrip() in closing), 0)
    block = lines[1:end]
    opening = next((line for line in block if line.strip() and not line.startswith("#")), "")
    # A note may open with a horizontal rule. Properties open with a key.
    if not end or not (is_toml or _KEY_LINE.match(opening.lstrip()) or not any(block)):
        return 0
    for key, value in _pairs(block, is_toml, draft):
        draft.note.properties.setdefault(key.lower(), []).append(value)
    for number, line in enumerate(block, 2):
        for wikilink, address in () if is_toml and line.lstrip().startswith("[[") else _WIKILINK.findall(line):
            if wikilink:
                draft.add_wikilink(wikilink, number)
            else:
                draft.add_address(address, number)
    _apply_known_properties(draft)
    draft.note.body_start = end + 2
    return end + 1


def _apply_known_properties(draft: Draft) -> None:
    note, properties = draft.note, draft.note.properties
    draft.set_title(properties.get("title", [""])[0])
    note.aliases = properties.get("aliases", []) + properties.get("alias", [])
    if len(note.aliases) == 1:
        note.aliases = list(dict.fromkeys([*note.aliases, *filter(None, map(str.strip, note.aliases[0].split(",")))]))
    for value in properties.get("tags", []) + properties.get("tag", []) + properties.get("taxonomies.tags", []):
        for tag in re.split(r"[,\s]+", value):
            draft.add_tag(tag)


def _pairs(block: list[str], is_toml: bool, draft: Draft) -> list[tuple[str, str]]:
    text = "\n".join(block)
    try:
        return list(_toml_pairs("", tomllib.loads(text)) if is_toml else _yaml_pairs(text))
    except (yaml.YAMLError, ValueError, RecursionError):
        syntax = "TOML" if is_toml else "YAML"
        draft.problems.append(f"its frontmatter is not valid {syntax}, so the properties were read line by line")
        return list(_line_pairs([re.sub(r" *= *", ": ", line, count=1) for line in block] if is_toml else block))


def _toml_pairs(key: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _toml_pairs(f"{key}.{name[:100]}" if key else name[:100], inner)
    elif isinstance(value, list):
        for item in value:
            yield from _toml_pairs(key, item)
    else:
        yield key, str(value).lower() if isinstance(value, bool) else str(value).strip()


def _yaml_pairs(text: str) -> Iterator[tuple[str, str]]:
    """Every scalar under its dotted key. Reading events builds no objects, and expands no alias."""
    if len(text) > _MAX_CHARACTERS:
        raise ValueError("too long")
    # Each open collection, as its key and whether it is a mapping.
    open_collections: list[tuple[str, bool]] = []
    key: str | None = None
    for event in yaml.parse(text, _Loader):
        holder, is_mapping = open_collections[-1] if open_collections else ("", False)
        if isinstance(event, yaml.CollectionEndEvent):
            open_collections.pop()
        elif isinstance(event, yaml.ScalarEvent) and is_mapping and key is None:
            key = f"{holder}.{event.value[:100]}" if holder else event.value[:100]
        elif isinstance(event, yaml.NodeEvent):
            name, key = key or holder, None
            if isinstance(event, yaml.CollectionStartEvent):
                open_collections.append((name, isinstance(event, yaml.MappingStartEvent)))
            elif isinstance(event, yaml.ScalarEvent) and (event.style or event.value not in _NULLS):
                yield name, event.value.strip()
        if len(open_collections) > _MAX_NESTING:
            raise ValueError("too deep")


def _line_pairs(block: list[str]) -> Iterator[tuple[str, str]]:
    key = ""
    for line in block:
        if pair := _KEY_LINE.match(line):
            key, written = pair[1].strip(), (pair[2] or "").strip()
            is_list = written.startswith("[") and not written.startswith("[[")
            values = written.strip("[]").split(",") if is_list else [written]
        elif key and line.lstrip().startswith("- "):
            values = [line.lstrip()[2:]]
        else:
            continue
        yield from ((key, text) for value in values if (text := value.strip().strip("\"'")))
