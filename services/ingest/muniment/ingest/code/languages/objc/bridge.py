"""The names under which Swift and Objective-C know each other's methods."""

import re
from collections.abc import Iterator, Sequence

from muniment.ingest.code.definitions import Parameter
from muniment.ingest.code.expressions import last_name

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z\d_]+")
_PREPOSITIONS = re.compile(
    r"above|after|along|alongside|as|at|before|below|by|following|for|from|given|in|including|inside|into|matching|of"
    r"|on|passing|preceding|since|to|until|using|via|when|with|within|without",
    re.IGNORECASE,
)
_HANDLER = re.compile(r"(?i)completion|handler|reply")


def selector_of(name: str, parameters: Sequence[Parameter], added: str = "") -> str:
    """The selector of a Swift method. `added` is the keyword of the parameter that `throws` or `async` stands for."""
    labels = [each.name if each.needs_label else "" for each in parameters]
    if added and not labels:
        return f"{name}{'AndReturn' if added == 'error' else 'With'}{_capitalized(added)}:"
    if not labels:
        return name
    first, *rest = (*labels, added) if added else labels
    has_preposition = any(map(_PREPOSITIONS.fullmatch, _WORD.findall(first)[:1] + _WORD.findall(name)[-1:]))
    joint = "With" if first and not has_preposition else ""
    return "".join(f"{keyword}:" for keyword in (name + joint + _capitalized(first), *rest))


def swift_signatures(keywords: Sequence[Parameter]) -> Iterator[tuple[str, tuple[Parameter, ...]]]:
    """The names and labels that Swift may give a method, of which each parameter here is named by its keyword.

    Swift drops the words that repeat a parameter's type, with exceptions that depend on the whole class. So the method
    is offered both with and without them.
    """
    shortened = [_without_type(each) for each in keywords]
    for first, *rest in dict.fromkeys((tuple(each.name for each in keywords), tuple(shortened))):
        name, label = _split(first)
        labels = (label, *rest)
        parameters = [Parameter(each, needs_label=bool(each)) for each in labels]
        if keywords[-1].name.lower().endswith("error") or _HANDLER.search(keywords[-1].name):
            # Swift throws the error, and awaits the handler.
            parameters[-1] = Parameter(labels[-1], is_optional=True)
        yield name.removesuffix("AndReturnError"), tuple(parameters)


def _split(keyword: str) -> tuple[str, str]:
    """The first keyword, as the name and the label that starts at its last preposition."""
    words = _WORD.findall(keyword)
    start = max((at for at, word in enumerate(words) if at and _PREPOSITIONS.fullmatch(word)), default=len(words))
    if words[:2] == ["init", "With"]:
        return "init", "".join((*(word.lower() for word in words[2:3]), *words[3:]))
    return "".join(words[:start]), "".join((*(word.lower() for word in words[start : start + 1]), *words[start + 1 :]))


def _without_type(keyword: Parameter) -> str:
    words, written = _WORD.findall(keyword.name), last_name(keyword.value).strip("<>")
    written = "Index" if "Integer" in written or written == "int" else written
    start = next((at for at in range(1, len(words)) if written.endswith("".join(words[at:]))), len(words))
    return "".join(words[:start])


def _capitalized(word: str) -> str:
    return word[:1].upper() + word[1:]
