"""Find the symbols or modules that a mention can mean."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable
from functools import lru_cache
from typing import NamedTuple

from muniment.ingest.code.catalog import is_code_reader, is_manifest, is_test_path
from muniment.ingest.notes.mentions import is_distinctive
from muniment.shared.links import Place
from muniment.shared.notes import Mention, MentionForm
from muniment.shared.outline import Interface, qualified_name

_PACKAGE_FILES = {"__init__", "index", "lib", "mod"}
_TYPE_KINDS = {"class", "struct", "enum", "interface", "trait", "type"}
_TEST_NAME = re.compile(r"(?:^|\.)[Tt]est|Test(?:s|Case)?(?:\.|$)")
_REFERENCES = (MentionForm.ROLE, MentionForm.DEFINITION)
_MAX_OWNERS = 3

MembersOf = Callable[[Place, str, str, set[str]], Iterable[tuple[Place, str]]]
"""Given a type's file and key and a name, finds that member, inherited or not, and adds its lookups to the set."""


class Target(NamedTuple):
    place: Place
    key: str
    """Empty for the file itself."""


class Meaning(NamedTuple):
    targets: list[Target]
    proven: bool

    @property
    def breadth(self) -> int:
        """How many things it can be. Overloads, which repeat a name in a file, are one."""
        return len({(place, qualified_name(key)) for place, key in self.targets})


NOTHING = Meaning([], False)


class _Candidate(NamedTuple):
    target: Target
    module: str
    """Dotted, with a dot in front of each part."""
    inner: str
    """The qualified name in the file. Empty for the module itself."""
    full_name: str
    owner: str
    kind: str
    is_in_tests: bool


def lookups_changed(place: Place, old: Interface | None, new: Interface | None) -> set[str]:
    return {_lookup(_last_name(place, key)) for key in _keys(old) ^ _keys(new)}


def meaning_of(targets: Iterable[Target], strong: bool) -> Meaning:
    """Strong evidence proves a mention if just one thing fits."""
    meaning = Meaning(sorted(set(targets)), False)
    return Meaning(meaning.targets, True) if strong and meaning.breadth == 1 else meaning


class CodeNames:
    """Each question adds what it depends on to `asked`."""

    def __init__(self, members_of: MembersOf) -> None:
        self._members_of = members_of
        self._by_last_name: dict[str, set[Target]] = {}
        self._described: dict[str, list[_Candidate]] = {}

    def replace(self, place: Place, old: Interface | None, new: Interface | None) -> None:
        old_keys, new_keys = _keys(old), _keys(new)
        for key in old_keys - new_keys:
            self._by_last_name[_last_name(place, key)].discard(Target(place, key))
        for key in new_keys - old_keys:
            self._by_last_name.setdefault(_last_name(place, key), set()).add(Target(place, key))
        self._described.clear()

    def in_files(self, name: str, files: Collection[Place], asked: set[str]) -> list[Target]:
        """The symbols of these files whose qualified name is, or ends with, this one."""
        found = [each for each in self._ending_with(name, asked) if each.target.place in files and each.inner]
        whole = [each.target for each in found if each.inner == name]
        return whole or [each.target for each in found if each.inner.endswith("." + name)]

    def resolve(self, mention: Mention, beside: Collection[Place], asked: set[str]) -> Meaning:
        """`beside` holds the files that the mention's section names."""
        candidates = _admissible(self._ending_with(mention.name, asked), mention, beside)
        if not candidates:
            return NOTHING
        is_bare = "." not in mention.name
        strong = not is_bare or bool(mention.kind) or mention.form in _REFERENCES or is_distinctive(mention.name)
        is_listed = mention.form is MentionForm.LISTED or mention.text.startswith((".", "self.", "this."))
        names = _qualified_readings(mention)
        for name in names:
            if found := _with_name(name, candidates):
                found = [each for each in found if each.target.place in beside] or found
                return meaning_of((each.target for each in found), strong or is_listed or _names_type(mention, found))
        for name in names:
            if (meaning := self._inherited(name, mention, strong or is_listed, asked)).targets:
                return meaning
        return _bare_meaning(mention, candidates, beside, strong) if is_bare else _of_instance(mention, candidates)

    def _inherited(self, name: str, mention: Mention, strong: bool, asked: set[str]) -> Meaning:
        path, _, member = name.rpartition(".")
        types = [each for each in self._ending_with(path, asked) if each.kind in _TYPE_KINDS]
        owners = _with_name(path, _admissible(types, mention, ()))
        if len(owners) > _MAX_OWNERS:
            return NOTHING
        found = (Target(*at) for owner in owners for at in self._members_of(*owner.target, member, asked))
        return meaning_of(found, strong)

    def _ending_with(self, name: str, asked: set[str]) -> list[_Candidate]:
        """Every symbol and module whose last name is that of a dotted name."""
        last = name.rpartition(".")[2]
        asked.add(_lookup(last))
        if last not in self._by_last_name:
            return []
        if last not in self._described:
            self._described[last] = list(map(_describe, self._by_last_name[last]))
        return self._described[last]


def _qualified_readings(mention: Mention) -> list[str]:
    """The name with what surrounds it, most specific first."""
    module, owner, name = mention.module, mention.owner, mention.name
    scopes = [f"{module}.{owner}" if module and owner else "", owner, module]
    return [f"{scope}.{name}" for scope in scopes if scope] + ([name] if "." in name else [])


def _with_name(name: str, candidates: list[_Candidate]) -> list[_Candidate]:
    """Those whose full name ends with this one; or else those that a package which it names may export."""
    ending = "." + name
    return [each for each in candidates if each.full_name.endswith(ending)] or [
        each
        for each in candidates
        if each.inner and ending.endswith("." + each.inner) and ending.removesuffix(each.inner) in each.module
    ]


def _admissible(candidates: list[_Candidate], mention: Mention, beside: Collection[Place]) -> list[_Candidate]:
    if mention.kind == "module":
        candidates = [each for each in candidates if each.kind in ("", "module", "namespace")]
    elif mention.kind:
        candidates = [each for each in candidates if each.kind]
    # Tests define the same made-up names that examples use, so a mention must show that it means one.
    if not candidates or _TEST_NAME.search(f"{mention.owner}.{mention.name}"):
        return candidates
    return [each for each in candidates if not each.is_in_tests or each.target.place in beside]


def _bare_meaning(mention: Mention, candidates: list[_Candidate], beside: Collection[Place], strong: bool) -> Meaning:
    """A name that its surroundings do not settle."""
    says_member = mention.text.startswith((".", "self.", "this.")) and mention.form not in _REFERENCES
    if mention.owner and (says_member or mention.form is MentionForm.DEFINITION):
        return NOTHING
    candidates = [each for each in candidates if each.owner or (not says_member and (each.kind or mention.kind))]
    if in_named_file := [each.target for each in candidates if each.target.place in beside]:
        return meaning_of(in_named_file, True)
    outermost = [each for each in candidates if not each.owner]
    if not outermost:
        return _of_bare_member(mention, candidates)
    is_type = _names_type(mention, outermost)
    has_no_rival = is_type or len(outermost) == len(candidates) or mention.form in _REFERENCES
    if not (strong or has_no_rival):
        return NOTHING
    return meaning_of((each.target for each in outermost), (strong or is_type) and has_no_rival)


def _of_bare_member(mention: Mention, candidates: list[_Candidate]) -> Meaning:
    """Members share their names with parameters, settings, built-ins and the members of other libraries."""
    targets = [each.target for each in candidates]
    if is_distinctive(mention.name) and all(each.kind in ("fn", "const") for each in candidates):
        return meaning_of(targets, True)
    is_called = mention.kind == "fn" and mention.form not in _REFERENCES
    is_only_field = is_distinctive(mention.name) and len(candidates) == 1
    return meaning_of(targets, False) if is_called or is_only_field else NOTHING


def _names_type(mention: Mention, candidates: list[_Candidate]) -> bool:
    return mention.name[0].isupper() and all(each.kind in _TYPE_KINDS for each in candidates)


def _of_instance(mention: Mention, candidates: list[_Candidate]) -> Meaning:
    """Prose calls an instance after its class: `response.json()`."""
    instance = mention.name.split(".")[-2].replace("_", "").lower()
    return meaning_of((each.target for each in candidates if each.owner and each.owner.lower() == instance), False)


def _describe(target: Target) -> _Candidate:
    (module, is_in_tests), inner = _about_file(target.place), qualified_name(target.key)
    owner = inner.rpartition(".")[0].rpartition(".")[2]
    full_name = f"{module}.{inner}" if inner else module
    return _Candidate(target, module, inner, full_name, owner, target.key.partition(":")[0], is_in_tests)


@lru_cache(maxsize=8192)
def _about_file(place: Place) -> tuple[str, bool]:
    return _module_of(place), is_test_path(place.path)


def _keys(interface: Interface | None) -> set[str]:
    """A file of code can be named as a module, by the empty key."""
    is_code = interface and is_code_reader(interface.reader) and not is_manifest(interface.reader)
    return {"", *interface.symbol_keys} if interface and is_code else set()


def _module_of(place: Place) -> str:
    folder, name = posixpath.split(posixpath.splitext(place.path)[0])
    parts = [place.source, *folder.split("/"), "" if name in _PACKAGE_FILES else name]
    return "".join("." + part.replace("-", "_") for part in parts if part)


def _last_name(place: Place, key: str) -> str:
    return (qualified_name(key) if key else _module_of(place)).rpartition(".")[2]


def _lookup(name: str) -> str:
    return f"note-symbol:{name}"
