"""Which of the symbols and files that have gone a reference meant, by the rules that link notes to code."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable

from muniment.features.drift.references import LINKS, Reference
from muniment.features.drift.usage import Usage
from muniment.ingest.code.catalog import code_reader_for, is_test_path
from muniment.ingest.notes.code_names import CodeNames, Meaning
from muniment.ingest.notes.linker import names_file
from muniment.ingest.notes.mentions import is_distinctive
from muniment.ingest.notes.symbol_names import SymbolNames, last_name_of
from muniment.shared.folder_roles import is_side_path
from muniment.shared.history import State
from muniment.shared.notes import Mention, MentionForm
from muniment.shared.outline import Interface


class Departed:
    def __init__(self, states: Iterable[State]) -> None:
        self.by_name: dict[str, list[State]] = defaultdict(list)
        for state in states:
            self.by_name[state.name].append(state)
            if not state.key and code_reader_for(state.place.path):
                self.by_name[last_name_of(state.place, "")].append(state)

    def fitting(self, reference: Reference, was_there: Callable[[State], object] = bool) -> list[State]:
        """All that it may have meant."""
        return next(filter(None, (self._read(reference, each, was_there)[0] for each in reference.readings)), [])

    def lost(
        self,
        reference: Reference,
        usage: Usage,
        was_there: Callable[[State], object] = bool,
        is_settled: Callable[[State], bool] = lambda _: False,
    ) -> list[State]:
        """What it meant for certain, if nothing in today's code answers to it instead."""
        for reading in reference.readings:
            states, is_proven = self._read(reference, reading, was_there)
            if states and (is_proven or _is_name_of_code(reference, reading, states, usage)):
                return [e for e in states if not _lives_on(reference, reading, e, usage, is_settled(e))]
        return []

    def _read(
        self, reference: Reference, reading: Mention, was_there: Callable[[State], object]
    ) -> tuple[list[State], bool]:
        """The states that fit one reading, and whether that is proven."""
        is_path = names_file(reading) and "#" not in reading.name
        name = posixpath.basename(reference.name) if is_path else reference.last_name
        states = list(filter(was_there, self.by_name.get(name, ())))
        if not states or names_file(reading):
            return _by_path(reference, is_path, states), True
        meaning = _meaning_among(states, reading)
        return [each for each in states if each.identity in meaning.targets], meaning.proven


def _by_path(reference: Reference, is_whole_file: bool, states: list[State]) -> list[State]:
    path, at_home = reference.name, [each for each in states if each.place == reference.home]
    if not is_whole_file:
        return [each for each in at_home if f".{each.qualified_name}".endswith(f".{path}")]
    if at_home or reference.mention.name.startswith("."):
        return [each for each in at_home if not each.key]
    # Tests and examples have the same file names that guides make up.
    found = [each for each in states if not each.key and each.place.path.endswith(f"/{path}")]
    found = [e for e in found if "/" in path or not (is_test_path(e.place.path) or is_side_path(e.place.path))]
    return found if len({each.place for each in found}) == 1 else []


def _meaning_among(states: list[State], reading: Mention) -> Meaning:
    names, keys = SymbolNames(), defaultdict(list)
    for state in states:
        keys[state.place].append(state.key)
    for place, of_file in keys.items():
        names.put(place, Interface(code_reader_for(place.path) or "", of_file))
    return CodeNames(names, lambda *_: ()).resolve(reading, (), set())


def _is_name_of_code(reference: Reference, reading: Mention, states: list[State], usage: Usage) -> bool:
    """A bare name is gone even if several things had it, unless it may be a word for something else, like a command."""
    mention, name = reference.mention, reading.name
    is_marked = mention.form in (MentionForm.CODE, MentionForm.LISTED) and mention.name == name
    # A file that went as a whole, such as a bundled library, may have had any word.
    is_likely = all(not each.key.startswith("var:") and usage.has_file(each.place) for each in states)
    return "." not in name and (is_distinctive(name) or (is_marked and is_likely and not usage.quotes(name)))


def _lives_on(reference: Reference, reading: Mention, state: State, usage: Usage, is_settled: bool) -> bool:
    if names_file(reading):  # Code that names a file which is not there writes it.
        return not state.key and reference.mention.form not in LINKS and usage.has(reference.name)
    # While a removal is in the making, the uses of a distinctive name may be callers that have yet to follow it.
    is_trusted = is_settled or not is_distinctive(reference.last_name)
    if reference.home and "." in reading.name.lstrip("."):
        # Its owner lacks it, whatever others have. An open one may still get a member from the file that gave it.
        is_open = reference.is_owner_open and "." in state.qualified_name
        return is_open and usage.uses(reference.last_name, state.place, is_trusted, only_there=True)
    # `ssl.Context` says nothing of `shop.Context`.
    is_of_package = "." in reference.name and "." not in reading.name
    # A module is written beside what it holds, but a member may be used far from its owner's name.
    names = reading.name.lstrip(".").rsplit(".", state.qualified_name.count("."))
    return all(usage.uses(name, state.place, is_trusted and not is_of_package) for name in names)
