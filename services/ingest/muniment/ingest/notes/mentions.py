"""Tell the text in a note that can name code from commands, values and words."""

import re
from collections.abc import Iterator
from functools import lru_cache

_MAX_MENTION = 400
_IDENTIFIER = r"(?:[^\W\d]|\$)[\w$]*+"
_KEYWORDS = {
    **dict.fromkeys(("def", "fn", "func", "function", "fun"), "fn"),
    **dict.fromkeys(("class", "struct", "enum", "trait", "interface", "type", "new"), "class"),
}
_SYMBOL = re.compile(
    rf"""(?:(?:async|await|pub|export|static)\ )*+ (?:(?P<keyword>{"|".join(_KEYWORDS)})\ )? (?:[@.#&*~]|::)?
    (?P<name>{_IDENTIFIER}(?:(?:\.|::|\#|->|\\){_IDENTIFIER})*+) (?:<[^()]*>)? [!?]?
    (?:(?P<call>\(.*\))(?:\ ?(?:->|:).*)?)? ;?""",
    re.VERBOSE,
)
_SEPARATOR = re.compile(r"::|#|->|\\")
_PATH = re.compile(r"(?P<path>[\w.@+\[\]/-]++)(?::\d[\d:-]*+|#L\d[\dL-]*+|(?:::?|#)(?P<symbol>[\w.:]++)(?:\(\))?)?")
_FILE_ENDING = re.compile(
    r"""[\w\]]\.(?:py|pyi|[cm]?[jt]sx?|rs|go|java|kts?|swift|[ch](?:pp|xx)?|cc|hh|cs|mm?|php|rb|scala|dart|lua|R
    |sql|sh|bash|vue|svelte|proto|tf|ya?ml|toml|ini|cfg|gradle|mdx?|rst|txt|html|css)$""",
    re.VERBOSE,
)
_LITERALS = {"True", "False", "None", "true", "false", "null", "nil", "undefined", "self", "this", "cls", "super"}

_CLASS_HEADING = re.compile(
    r"""(?:(?:the|class|struct|interface|trait|enum|type):?\ )? (?P<marked>`*+)(?:class\ )?
    (?P<name>(?:\w++\.)*+(?-i:[A-Z])\w*+) (?:\(.*\))? `*+
    (?:\ (?:class|objects?|api|reference|methods|attributes|properties|fields|options|instances?))*+""",
    re.VERBOSE | re.IGNORECASE,
)
_GROUP_HEADINGS = {"Attributes", "Example", "Examples", "Fields", "Members", "Methods", "Properties", "Usage"}

_FROM_IMPORT = re.compile(r"from ([A-Za-z_][\w.]{0,200}+) import \(?([\w, ]{1,400}+)")
_QUALIFIED_CALL = re.compile(r"(?<![\w.])[A-Za-z_]\w{0,80}+(?:\.\w{1,80}+){1,6}+(?=\()")


@lru_cache(maxsize=8192)
def _cached_name_in(text: str) -> tuple[str, str] | None:
    if text.startswith("sym://"):
        return text, ""
    if (path := _PATH.fullmatch(text)) and _is_path(path["path"]):
        symbol = _SEPARATOR.sub(".", path["symbol"] or "")
        return (f"{path['path']}#{symbol}" if symbol else path["path"]), "file"
    symbol_match = _SYMBOL.fullmatch(text)
    if symbol_match is None or symbol_match["name"] in _LITERALS:
        return None
    name = _SEPARATOR.sub(".", symbol_match["name"]).removeprefix("self.").removeprefix("this.")
    return name, _KEYWORDS.get(symbol_match["keyword"], "fn" if symbol_match["call"] else "")


def name_in(text: str) -> tuple[str, str] | None:
    """The name in a mention, and its kind where the text shows it. A symbol in a file is `path#name`."""
    return _cached_name_in(text) if len(text) <= _MAX_MENTION else None


def class_of_headings(headings: list[str]) -> str:
    """The class that the innermost heading names. One marked as code goes before a capitalised word."""
    found = [match for text in reversed(headings) if (match := _CLASS_HEADING.fullmatch(text))]
    marked = [match for match in found if match["marked"] or is_distinctive(match["name"])]
    return next((match["name"] for match in marked or found if match["name"] not in _GROUP_HEADINGS), "")


def is_distinctive(name: str) -> bool:
    """Whether a name could not be a word of prose."""
    return "_" in name or (name[1:] != name[1:].lower() and not name.isupper())


def names_in_sample(code: str) -> Iterator[tuple[str, int]]:
    """Each qualified name that a code block imports or calls, once, with the number of lines before it."""
    seen = set()
    for offset, line in enumerate(code.split("\n")):
        if " import " in line and (statement := _FROM_IMPORT.search(line)):
            names = [f"{statement[1]}.{words[0]}" for item in statement[2].split(",") if (words := item.split())]
        elif "(" in line and "." in line:
            names = _QUALIFIED_CALL.findall(line)
        else:
            continue
        for name in names:
            if name not in seen and not name.startswith(("self.", "this.")):
                seen.add(name)
                yield name, offset


def _is_path(text: str) -> bool:
    name = text.rpartition("/")[2]
    return bool(_FILE_ENDING.search(name)) or ("/" in text and ("." in name or name.endswith("file")))
