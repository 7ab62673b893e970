"""What a question spells exactly: identifiers, paths and routes. No synonym stands in for one."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from muniment.features.library.views import PassageRef, View
from muniment.features.search.candidates import Candidate
from muniment.features.search.question import Question
from muniment.graph.keywords.terms import analyzer, fold, is_unspaced, parts, words

Resolve = Callable[[str], Sequence[PassageRef]]
"""The passages that declare and handle a route, which need not spell it out."""

MOST_LITERALS = 8
MOST_CHECKED = 200
# If none of this many first passages holds a literal, one that does takes the last of their places.
LEADING = 3
_LITERAL = re.compile(
    r"""
      (?P<route>(?:\b(?:GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)\ +)?(?<![\w/.:)}>*])(?P<path>/[\w{<:][\w{}<>:/.~-]*))
    | (?<![\w.-])(?P<file>(?:[\w.-]+/)+[\w.-]*\.[a-z]\w*)
    | \b(?P<qualified>[^\W\d]\w+(?:(?:\.|::|\#)[^\W\d]\w+)+)
    | \b(?P<ticket>[A-Z]{2,}-\d+)\b
    | (?P<word>\w+)(?P<call>\(\))?
    """,
    re.VERBOSE | re.ASCII,
)
_QUOTED_CODE = re.compile(r"`[^`]+`")
_QUALIFIER = re.compile(r"\.|::|#")


@dataclass(frozen=True)
class Literal:
    spelling: str
    resolved: Sequence[PassageRef] = ()

    def is_in(self, ref: PassageRef) -> bool:
        passage = ref.document.passages[ref.position]
        text = "\n".join([ref.document.place.path, ref.document.title, passage.context, passage.text])
        unescaped = text.replace("\\.", ".").replace("\\_", "_").replace("\\-", "-")  # As Markdown may be written.
        return ref in self.resolved or bool(self._pattern.search(unescaped)) or self._is_defined_in(ref)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        """`parse_date` is `parseDate` too, but neither `parse_dates` nor `parse_date_range`."""
        pieces = parts(self.spelling) if self.spelling.isidentifier() else [self.spelling]
        start = "" if self.spelling.startswith("/") else r"(?<![a-z0-9])(?<![a-z0-9]_)"
        return re.compile(rf"{start}{'_*'.join(map(re.escape, pieces))}(?!_?[a-z0-9])", re.IGNORECASE)

    def _is_defined_in(self, ref: PassageRef) -> bool:
        """`Client.send` is written nowhere in the class that defines it."""
        *owners, name = _QUALIFIER.split(self.spelling)
        return any(
            set(owners) <= set(words(f"{ref.document.place.path} {symbol.qualified_name}"))
            for symbol in ref.document.definitions.get(ref.position, ())
            if fold(symbol.name) == fold(name)
        )


def read_literals(text: str, resolve: Resolve | None = None) -> list[Literal]:
    spellings = list(dict.fromkeys(_spellings(text)))[:MOST_LITERALS]
    return [Literal(each, resolve(each) if resolve else ()) for each in spellings]


def _spellings(text: str) -> Iterator[str]:
    quoted = [match.span() for match in _QUOTED_CODE.finditer(text)]
    for match in _LITERAL.finditer(text):
        if match["route"]:
            # The path may exist without the method.
            yield from (" ".join(match[group].split()).rstrip(".:") for group in ("route", "path"))
        elif word := match["word"]:
            is_marked = match["call"] or any(start < match.start() < end for start, end in quoted)
            if parts(word) and (is_marked or len(parts(word)) > 1):
                yield word
        else:
            yield match[0].removeprefix("./")


def with_holders(question: Question, ranked: list[Candidate], view: View, literals: list[Literal]) -> list[Candidate]:
    """The ranking, with a passage that holds each literal near its top if there is one at all."""
    for literal in literals:
        leaders = ranked[: 1 if literal.resolved else LEADING]
        if any(literal.is_in(each.ref) for each in leaders):
            continue
        if ref := next(_holders(literal, ranked, view), None):
            place = max(len(leaders) - 1, 0)
            holder = next((each for each in ranked if each.ref == ref), None) or Candidate(question, ref)
            holder.score = ranked[place].score if ranked else 1
            ranked = [each for each in ranked if each is not holder]
            ranked.insert(place, holder)
    return ranked


def _holders(literal: Literal, ranked: list[Candidate], view: View) -> Iterator[PassageRef]:
    yield from literal.resolved
    yield from filter(literal.is_in, (each.ref for each in ranked))
    analyzers = [analyzer(language) for language in view.contents.languages]
    terms = [tuple({each.stem(word) for each in analyzers}) for word in words(literal.spelling) if parts(word)]
    yield from filter(literal.is_in, view.refs(view.keywords.with_all(terms, MOST_CHECKED)))


def unheld_names(question: Question, literals: list[Literal], best: Collection[Candidate]) -> list[str]:
    """The identifiers, names and numbers of the question that none of these passages holds."""
    unheld = [each.spelling for each in literals if not any(each.is_in(candidate.ref) for candidate in best)]
    of_literals = {word for each in literals for word in words(each.spelling)}
    return unheld + [
        word.spelling
        for word in question.words
        if word.is_name and word.spelling not in of_literals and not is_unspaced(word.spelling)
        if not any(word.is_in(candidate.terms) for candidate in best)
    ]
