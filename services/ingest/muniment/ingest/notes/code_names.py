"""Find the symbols or modules that a mention can mean."""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from muniment.ingest.notes.mentions import is_distinctive
from muniment.ingest.notes.symbol_names import Candidate, SymbolNames, Target
from muniment.shared.links import Place
from muniment.shared.notes import Mention, MentionForm
from muniment.shared.outline import qualified_name

_TYPE_KINDS = {"class", "struct", "enum", "interface", "trait", "type"}
_REFERENCES = (MentionForm.ROLE, MentionForm.DEFINITION)
_MAX_OWNERS = 3

MembersOf = Callable[[Place, str, str, set[str]], Iterable[tuple[Place, str]]]
"""Given a type's file and key and a name, finds that member, inherited or not, and adds its lookups to the set."""


class Meaning(NamedTuple):
    targets: list[Target]
    proven: bool

    @property
    def breadth(self) -> int:
        """How many things it can be. Overloads, which repeat a name in a file, are one."""
        return len({(place, qualified_name(key)) for place, key in self.targets})


NOTHING = Meaning([], False)


def meaning_of(targets: Iterable[Target], strong: bool) -> Meaning:
    """Strong evidence proves a mention if just one thing fits."""
    distinct = sorted(dict.fromkeys(targets))
    return Meaning(distinct, strong and (len(distinct) == 1 or Meaning(distinct, False).breadth == 1))


class CodeNames:
    """Each question adds what it depends on to `asked`."""

    def __init__(self, symbols: SymbolNames, members_of: MembersOf) -> None:
        self._symbols = symbols
        self._members_of = members_of

    def in_files(self, name: str, files: Collection[Place], asked: set[str]) -> list[Target]:
        """The symbols of these files whose qualified name is, or ends with, this one."""
        namesakes = self._symbols.ending_with(name, asked)
        candidates = namesakes.outside_tests + namesakes.in_tests
        found = [each for each in candidates if each.target.place in files and each.inner]
        whole = [each.target for each in found if each.inner == name]
        return whole or [each.target for each in found if each.inner.endswith("." + name)]

    def resolve(self, mention: Mention, beside: Collection[Place], asked: set[str]) -> Meaning:
        """`beside` holds the files that the mention's section names."""
        candidates = self._symbols.ending_with(mention.name, asked).admissible(mention, beside)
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
        candidates = self._symbols.ending_with(path, asked).admissible(mention, ())
        owners = _with_name(path, [each for each in candidates if each.kind in _TYPE_KINDS])
        if len(owners) > _MAX_OWNERS:
            return NOTHING
        found = (Target(*at) for owner in owners for at in self._members_of(*owner.target, member, asked))
        return meaning_of(found, strong)


def _qualified_readings(mention: Mention) -> list[str]:
    """The name with what surrounds it, most specific first."""
    module, owner, name = mention.module, mention.owner, mention.name
    scopes = [f"{module}.{owner}" if module and owner else "", owner, module]
    return [f"{scope}.{name}" for scope in scopes if scope] + ([name] if "." in name else [])


def _with_name(name: str, candidates: list[Candidate]) -> list[Candidate]:
    """Those whose full name ends with this one; or else those that a package which it names may export."""
    ending = "." + name
    return [each for each in candidates if each.full_name.endswith(ending)] or [
        each
        for each in candidates
        if each.inner and ending.endswith("." + each.inner) and ending.removesuffix(each.inner) in each.module
    ]


def _bare_meaning(mention: Mention, candidates: list[Candidate], beside: Collection[Place], strong: bool) -> Meaning:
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


def _of_bare_member(mention: Mention, candidates: list[Candidate]) -> Meaning:
    """Members share their names with parameters, settings, built-ins and the members of other libraries."""
    targets = [each.target for each in candidates]
    if is_distinctive(mention.name) and all(each.kind in ("fn", "const") for each in candidates):
        return meaning_of(targets, True)
    is_called = mention.kind == "fn" and mention.form not in _REFERENCES
    is_only_field = is_distinctive(mention.name) and len(candidates) == 1
    return meaning_of(targets, False) if is_called or is_only_field else NOTHING


def _names_type(mention: Mention, candidates: list[Candidate]) -> bool:
    return mention.name[0].isupper() and all(each.kind in _TYPE_KINDS for each in candidates)


def _of_instance(mention: Mention, candidates: list[Candidate]) -> Meaning:
    """Prose calls an instance after its class: `response.json()`."""
    instance = mention.name.split(".")[-2].replace("_", "").lower()
    return meaning_of((each.target for each in candidates if each.owner and each.owner.lower() == instance), False)
