"""The symbols and files that have gone, and which of them a reference meant, by the rules that link notes to code."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable

from muniment.features.drift.references import Reference
from muniment.ingest.code.catalog import code_reader_for, is_test_path
from muniment.ingest.notes.code_names import CodeNames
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

    def meant_by(
        self, reference: Reference, was_there: Callable[[State], object] = bool, must_be_sure: bool = True
    ) -> list[State]:
        for reading in reference.readings:
            is_path = names_file(reading) and "#" not in reading.name
            name = (
                posixpath.basename(reference.name)
                if is_path
                else reading.name.replace("#", ".").rpartition(".")[2].rpartition(":")[2]
            )
            states = list(filter(was_there, self.by_name.get(name, ())))
            if found := states and (
                _by_path(reference, is_path, states)
                if names_file(reading)
                else _by_name(reference, reading, states, must_be_sure)
            ):
                return found
        return []


def _by_path(reference: Reference, is_whole_file: bool, states: list[State]) -> list[State]:
    path, at_home = reference.name, [each for each in states if each.place == reference.home]
    if not is_whole_file:
        return [each for each in at_home if f".{each.qualified_name}".endswith(f".{path}")]
    if at_home or reference.mention.name.startswith("."):
        return [each for each in at_home if not each.key]
    # Tests and examples have the same file names that guides make up.
    found = [each for each in states if not each.key and each.place.path.endswith(f"/{path}")]
    found = [
        each for each in found if "/" in path or not (is_test_path(each.place.path) or is_side_path(each.place.path))
    ]
    return found if len({each.place for each in found}) == 1 else []


def _by_name(reference: Reference, reading: Mention, states: list[State], must_be_sure: bool) -> list[State]:
    names, keys = SymbolNames(), defaultdict(list)
    for state in states:
        keys[state.place].append(state.key)
    for place, of_file in keys.items():
        names.put(place, Interface(code_reader_for(place.path) or "", of_file))
    meaning = CodeNames(names, lambda *_: ()).resolve(reading, (), set())
    # A bare name is gone even if several things had it, unless it may be a word for something else, such as a command.
    is_marked = (
        reference.mention.form in (MentionForm.CODE, MentionForm.LISTED) and reference.mention.name == reading.name
    )
    is_code = is_marked and not reference.is_quoted and not any(key.startswith("var:") for _, key in meaning.targets)
    is_sure = meaning.proven or ("." not in reading.name and (is_distinctive(reading.name) or is_code))
    return [each for each in states if each.identity in meaning.targets] if is_sure or not must_be_sure else []
