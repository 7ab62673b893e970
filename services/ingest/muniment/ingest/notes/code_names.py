"""Find the symbols or files that a mention can mean, from names and paths alone."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from muniment.ingest.code.catalog import is_test_path
from muniment.ingest.notes.mentions import is_distinctive
from muniment.shared.links import Place
from muniment.shared.notes import Mention, MentionForm
from muniment.shared.outline import Interface, qualified_name

_PACKAGE_FILES = {"__init__", "index", "lib", "mod"}
_TYPE_KINDS = {"class", "struct", "enum", "interface", "trait", "type"}
_TEST_NAME = re.compile(r"(?i:^test)|Tests?$|TestCase$")
_REFERENCES = (MentionForm.ROLE, MentionForm.DEFINITION)


class Target(NamedTuple):
    place: Place
    key: str
    """Empty for the file itself."""


class Meaning(NamedTuple):
    targets: list[Target]
    proven: bool


NOTHING = Meaning([], False)


def lookups_changed(place: Place, old: Interface | None, new: Interface | None) -> set[str]:
    return {_lookup(_last_name(place, key)) for key in _keys(old) ^ _keys(new)}


def meaning_of(targets: Iterable[Target], strong: bool) -> Meaning:
    """Strong evidence proves a mention if one symbol fits. Overloads, which repeat a name in a file, are one."""
    found = sorted(targets)
    return Meaning(found, strong and len({(place, qualified_name(key)) for place, key in found}) == 1)


class CodeNames:
    """Each question adds what it depends on to `asked`."""

    def __init__(self) -> None:
        self._by_last_name: dict[str, set[Target]] = {}

    def replace(self, place: Place, old: Interface | None, new: Interface | None) -> None:
        old_keys, new_keys = _keys(old), _keys(new)
        for key in old_keys - new_keys:
            self._by_last_name[_last_name(place, key)].discard(Target(place, key))
        for key in new_keys - old_keys:
            self._by_last_name.setdefault(_last_name(place, key), set()).add(Target(place, key))

    def ending_with(self, name: str, asked: set[str]) -> Collection[Target]:
        """Every symbol and module whose last name is that of a dotted name."""
        last = name.rpartition(".")[2]
        asked.add(_lookup(last))
        return self._by_last_name.get(last, ())

    def resolve(self, mention: Mention, beside: Collection[Place], asked: set[str]) -> Meaning:
        """`beside` holds the files that the mention's section names."""
        candidates = [target for target in self.ending_with(mention.name, asked) if _can_be(target, mention, beside)]
        if not candidates:
            return NOTHING
        is_bare = "." not in mention.name
        is_listed = mention.form is MentionForm.LISTED or mention.text.startswith(".")
        strong = not is_bare or bool(mention.kind) or mention.form in _REFERENCES or is_distinctive(mention.name)
        for name in _names_in_context(mention):
            if found := _with_name(name, candidates):
                return meaning_of(_narrow(found, lambda target: target.place in beside), strong or is_listed)
        if mention.form is MentionForm.DEFINITION and mention.owner and is_bare:
            return self._guess_member(f"{mention.owner}.{mention.name}", candidates, asked)
        if is_bare:
            return _bare_meaning(mention, candidates, beside, strong)
        if found := _with_name(mention.name, candidates):
            return meaning_of(_narrow(found, lambda target: target.place in beside), True)
        return self._guess_member(mention.name, candidates, asked)

    def _guess_member(self, name: str, candidates: list[Target], asked: set[str]) -> Meaning:
        """The owner may be an instance named after its class, or inherit the member from a base in its file."""
        path = name.rpartition(".")[0]
        owner = path.rpartition(".")[2]
        members = [target for target in candidates if _owner_of(target)]
        if found := [target for target in members if _owner_of(target).lower() == owner.replace("_", "").lower()]:
            return meaning_of(found, False)
        owners = _with_name(path, [target for target in self.ending_with(owner, asked) if _is_type(target)])
        files = {target.place for target in owners}
        return meaning_of((target for target in members if target.place in files), False)


def _bare_meaning(mention: Mention, candidates: list[Target], beside: Collection[Place], strong: bool) -> Meaning:
    if mention.kind != "module":
        candidates = [target for target in candidates if target.key]
    if in_named_file := [target for target in candidates if target.place in beside]:
        return meaning_of(in_named_file, mention.form is not MentionForm.PROSE or strong)
    if mention.text.startswith(".") and mention.owner and mention.form not in _REFERENCES:
        return NOTHING
    outermost = [target for target in candidates if not _owner_of(target)]
    if not outermost:
        # Members share their names with parameters, settings and the members of other libraries.
        is_method = all(target.key.startswith("fn:") for target in candidates)
        return meaning_of(candidates, is_method and is_distinctive(mention.name)) if strong else NOTHING
    is_type = mention.name[0].isupper() and all(map(_is_type, outermost))
    has_no_rival = is_type or len(outermost) == len(candidates) or mention.form in _REFERENCES
    return meaning_of(outermost, (strong or is_type) and has_no_rival)


def _can_be(target: Target, mention: Mention, beside: Collection[Place]) -> bool:
    if mention.kind == "module" and target.key and not target.key.startswith(("mod", "namespace")):
        return False
    if mention.kind in ("fn", "class", "attr") and not target.key:
        return False
    if not is_test_path(target.place.path) or target.place in beside:
        return True
    # Tests define the same made-up names that examples use, so a mention must show that it means one.
    return any(map(_TEST_NAME.search, f"{mention.module}.{mention.owner}.{mention.name}".split(".")))


def _names_in_context(mention: Mention) -> list[str]:
    """The name with what surrounds it, most specific first."""
    module, owner, name = mention.module, mention.owner, mention.name
    scopes = [f"{module}.{owner}" if module and owner else "", owner, module]
    return [f"{scope}.{name}" for scope in scopes if scope]


def _with_name(name: str, candidates: Iterable[Target]) -> list[Target]:
    """Those whose full name ends with this one; or else those that the package it names may export."""
    exact, exported = [], []
    for target in candidates:
        module, inner = _module_of(target.place), qualified_name(target.key)
        if (f"{module}.{inner}" if inner else module).endswith("." + name):
            exact.append(target)
        elif inner and name.endswith("." + inner) and f".{name.removesuffix(inner)}" in module:
            exported.append(target)
    return exact or exported


def _narrow(targets: list[Target], prefer: Callable[[Target], bool]) -> list[Target]:
    return list(filter(prefer, targets)) or targets


def _keys(interface: Interface | None) -> set[str]:
    """A file of code can be named as a module, by the empty key."""
    return {"", *interface.symbol_keys} if interface and interface.symbol_keys else set()


def _module_of(place: Place) -> str:
    """Dotted, with a dot in front of each part."""
    folder, name = posixpath.split(posixpath.splitext(place.path)[0])
    parts = [place.source, *folder.split("/"), "" if name in _PACKAGE_FILES else name]
    return "".join("." + part.replace("-", "_") for part in parts if part)


def _last_name(place: Place, key: str) -> str:
    return (qualified_name(key) if key else _module_of(place)).rpartition(".")[2]


def _owner_of(target: Target) -> str:
    return qualified_name(target.key).rpartition(".")[0].rpartition(".")[2]


def _is_type(target: Target) -> bool:
    return target.key.partition(":")[0] in _TYPE_KINDS


def _lookup(name: str) -> str:
    return f"note-symbol:{name}"
