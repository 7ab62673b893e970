"""The ways in which a framework derives one name from another, as `{0:camel}` asks for them in a template."""

import re
from collections.abc import Callable

_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_IRREGULAR = {"person": "people", "child": "children", "man": "men", "medium": "media", "datum": "data"}
_UNCOUNTED = ("news", "series", "information", "equipment")


def snake(name: str) -> str:
    return _WORD_START.sub("_", name).replace("-", "_").lower()


def camel(name: str) -> str:
    """`admin/lamp_posts` is `Admin.LampPosts`."""
    folders = (re.split(r"[_-]", folder) for folder in name.split("/") if folder)
    return ".".join("".join(word[:1].upper() + word[1:] for word in words) for words in folders)


def plural(name: str) -> str:
    head, mark, word = name.rpartition("_")
    if word in _IRREGULAR or word in _UNCOUNTED or word != singular(word):
        return head + mark + _IRREGULAR.get(word, word)
    if re.search(r"[^aeiou]y$", word):
        return name[:-1] + "ies"
    return name + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s")


def singular(name: str) -> str:
    head, mark, word = name.rpartition("_")
    if one := next((one for one, many in _IRREGULAR.items() if many == word), ""):
        return head + mark + one
    if word in _UNCOUNTED or word.endswith(("ss", "us", "is", "alias")):
        return name
    if word.endswith("ies") and word not in ("movies", "cookies"):
        return name[:-3] + "y"
    return re.sub(r"(ss|x|zz|ch|sh|alias|tus)es$|s$", r"\1", name)


def bare(name: str) -> str:
    return re.sub(r"(?<=.)(Controller|ViewSet|_controller|_command|_cmd|Async|_path|_url)$", "", name)


SPELLINGS: dict[str, Callable[[str], str]] = {
    "snake": snake,
    "camel": camel,
    "dashes": lambda name: snake(name).replace("_", "-"),
    "lower": str.lower,
    "upper": str.upper,
    "nested": lambda name: re.sub(r"([\w-]+)\.", lambda parent: f"{parent[1]}/:{snake(singular(parent[1]))}/", name),
    "uncapitalized": lambda name: name[:1].lower() + name[1:],
    "plural": plural,
    "singular": singular,
    "slashes": lambda name: name.replace(".", "/"),
    "dots": lambda name: name.replace("/", "."),
    # A folder in parentheses groups routes without being part of their paths.
    "ungrouped": lambda path: re.sub(r"\([^/]*\)/|@[^/]*/", "", path).rstrip("/"),
    "relaxed": lambda key: re.sub(r"[-_]", "", key).replace(":", ".").lower(),
    "first": lambda key: re.split(r"[.\s]", key)[0],
    "placeholder": lambda text: "".join(re.findall(r"\$\{([^:}]+)", text)[:1]),
    "underscores": lambda path: re.sub(r"[/-]", "_", path.strip("/_")),
    "lookup": lambda name: name.lstrip("-").replace("__", "."),
    "head": lambda name: re.split(r"#|@|::|__", name)[0],
    "tail": lambda name: re.split(r"#|@|::|__", name)[-1],
    "stem": lambda name: name.rpartition("/")[2].partition(".")[0],
    "folder": lambda name: name.rpartition("/")[0],
    "bare": bare,
    "folders": lambda dotted: "/".join(snake(bare(name)) for name in dotted.split(".") if name),
    # A list is put into one text before it is spelled, so there is nothing left to do for this one.
    "words": str,
}
