"""Look a name up in today's code, in a worker. Where it leads nowhere, say how it may once have led somewhere."""

from collections.abc import Iterator, Set
from functools import cache

from msgspec.structs import replace

from muniment.features.drift.references import LINKS, Reference, departure_lookup
from muniment.features.drift.sources import Sources
from muniment.ingest.code.catalog import is_test_path
from muniment.ingest.code.definitions import WILDCARD, Form
from muniment.ingest.code.linking.evaluator import Evaluator
from muniment.ingest.code.linking.files import CHILD, EXTENSIONS, SCOPED_EXTENSIONS, SYMBOLS, Entity
from muniment.ingest.code.linking.values import UNKNOWN, Instance, Module, Role, Type, is_outside, type_name
from muniment.ingest.notes.mentions import is_distinctive
from muniment.ingest.notes.symbol_names import Target
from muniment.shared.folder_roles import is_side_path
from muniment.shared.notes import Mention, MentionForm
from muniment.shared.outline import qualified_name

_CATCH_ALLS = ("__getattr__", "__getattribute__", "method_missing", "__get", "__call", "__callStatic", "__index")
_EMPTY_BASES = {"ABC", "Generic", "Protocol", "object", "Object"}


class Lookup:
    """One serves one note, so that nothing which it remembers hides a lookup from another's record."""

    def __init__(self, sources: Sources, departed: Set[str], package_names: Set[str]) -> None:
        self.package_names, self._departed, self._sources = package_names, departed, sources
        self.owners, self.has = cache(self._find_owners), cache(self._find_member)

    def has_departed(self, name: str) -> bool:
        self._sources.asked.add(departure_lookup(name))
        return name in self._departed

    def dead_ends(self, mention: Mention, name: str) -> Iterator[Reference]:
        """For a name that resolves to nothing: each start of it that is gone, down to one whose owner exists."""
        parts = name.split(".")
        if name in self.package_names:
            return
        for count in range(len(parts), 0, -1):
            start = ".".join(parts[:count])
            reading = replace(mention, name=start, kind=mention.kind if start == name else "")
            if start != name and self._sources.meaning(reading).targets:
                return
            if owners := self.owners(start.rpartition(".")[0], mention.module):
                yield from self.member_of(owners, mention, start)
                return
            others = self._without_owner(mention, start) if self.has_departed(parts[count - 1]) else None
            if others is not None and not any(self._sources.meaning(each).targets for each in others):
                yield Reference(mention, start, readings=[reading, *others])

    def member_of(self, owners: list[Target], mention: Mention, name: str) -> Iterator[Reference]:
        """Nothing, if one of these types or modules has the last part of the name."""
        holder, _, member = name.rpartition(".")
        spellings = [member, *(member + mark for mark in "!?" if mark in mention.text)]
        answers = {self.has(owner, each) for owner in owners for each in spellings}
        if True in answers:
            return
        (place, key), (evaluator, file) = owners[0], self._sources.view(owners[0].place)
        bases = map(type_name, evaluator.types.ancestors(file.by_key[key])) if key in file.by_key and key else ()
        names = [name, *(f"{each}.{member}" for each in (qualified_name(key), *bases) if each)]
        readings = [replace(mention, name=each) for each in names] + self._without_owner(mention, name, not key)
        reference = Reference(mention, name, readings=readings, home=place, is_owner_open=None in answers or not key)
        is_ours = not any(is_side_path(each.place.path) or is_test_path(each.place.path) for each in owners)
        if is_ours and answers == {False} and self._is_explicit(mention, holder, owners[0]):
            reference.evidence = f"{f'{qualified_name(key)} in {place.path}' if key else holder} has no {member}."
        if reference.evidence or self.has_departed(member):
            yield reference

    def with_constructors(self, targets: list[Target]) -> list[Target]:
        if not _is_type(key := targets[0].key):
            return targets
        evaluator, file = self._sources.view(place := targets[0].place)
        holder = evaluator.facts.defined(file, key)
        found = evaluator.facts.get(holder.scope, file.rules.constructor) if holder else ()
        return targets + [Target(place, each.definition.key) for each in found if each.file is file]

    def _is_explicit(self, mention: Mention, holder: str, owner: Target) -> bool:
        """Prose calls variables after classes and modules, and other libraries have modules of the same names."""
        if mention.form is MentionForm.SAMPLE:
            return True
        if owner.key:
            return mention.form in LINKS or holder.rpartition(".")[2][:1].isupper()
        top = owner.place.path.removeprefix("src/").removeprefix("lib/").partition("/")[0].partition(".")[0]
        # A name that starts with a dot is asked of some value, and never of a module.
        is_whole = holder.partition(".")[0] in (top, *self.package_names) and not mention.text.startswith(".")
        return is_whole and (mention.form in LINKS or ("." in holder and mention.kind == "fn"))

    def _find_member(self, owner: Target, name: str) -> bool | None:
        """None if no definition shows it, but the owner is open: something that is not read may give it members."""
        evaluator, file = self._sources.view(owner.place)
        facts = evaluator.facts
        if owner.key:
            holder = facts.defined(file, owner.key)
            if holder is None or holder.definition.form is not Form.TYPE:
                return None
            is_added = any(facts.get(space, name) for space in (EXTENSIONS, SCOPED_EXTENSIONS))
            return (
                is_added
                or _has_member(evaluator, holder, name)
                or (None if _is_open(evaluator, holder, name) else False)
            )
        module = Module((file.space, file.private_space))
        found = {value for role in Role for value in evaluator.names.in_module(module, name, role)}
        if found - {UNKNOWN} or any(e.file is file and not e.definition.owner for e in facts.get(SYMBOLS, name)):
            return True
        if facts.get(file.space, "__getattr__"):  # The usual way to keep a deprecated name working.
            return self._sources.has_word(file.place, name) or None
        # Any package can add to a namespace that is not tied to a folder.
        is_open = (
            found or file.space == file.namespace or any(facts.get(file.space, e) for e in (WILDCARD, CHILD + name))
        )
        return None if is_open or (file.rules.is_dynamic and self._sources.has_word(file.place, name)) else False

    def _without_owner(self, mention: Mention, name: str, is_in_module: bool = False) -> list[Mention]:
        """In `client.send_all` the first word may be any variable, and in `shop.send_all` the package's own name."""
        holder, _, member = name.rpartition(".")
        if holder in self.package_names or (holder and is_in_module and mention.form is MentionForm.SAMPLE):
            return [Mention(member, mention.line, member, MentionForm.ROLE)]
        is_variable = holder and not holder.rpartition(".")[2][:1].isupper()
        return [Mention(f".{member}", mention.line, member)] if is_variable and is_distinctive(member) else []

    def _find_owners(self, name: str, module: str) -> list[Target]:
        """The types or else the modules that a dotted name can be. Prose calls an instance after its class."""
        kinds = [(name, "class"), (name, "module"), (name.title().replace("_", ""), "class")] if name else []
        for spelling, kind in kinds:
            targets = self._sources.meaning(
                Mention(spelling, 0, spelling, MentionForm.ROLE, kind, module=module)
            ).targets
            found = [e for e in targets if _is_type(e.key) and ("." in spelling or "." not in qualified_name(e.key))]
            if found and (kind == "module" or not spelling.islower()):
                return found
        return []


def _has_member(evaluator: Evaluator, holder: Entity, name: str) -> bool:
    receivers = Instance(holder), Type(Instance(holder))
    return any(evaluator.members.inherent(receiver, name, role) for receiver in receivers for role in Role)


def _is_open(evaluator: Evaluator, holder: Entity, name: str) -> bool:
    """To a dependency, a catch-all, a plugin or the language. A page about a type also lists its heirs' members."""
    facts, rules, ancestors = evaluator.facts, holder.file.rules, evaluator.types.ancestors
    holders = [each.file.by_key[each.definition.owner] for each in facts.get(SYMBOLS, name) if each.definition.owner]
    return bool(
        any(base is UNKNOWN or (is_outside(base) and type_name(base) not in _EMPTY_BASES) for base in ancestors(holder))
        or any(_has_member(evaluator, holder, each) for each in _CATCH_ALLS)
        or name.startswith("__")
        or name == "class"
        or (holder.definition.is_open if rules.is_dynamic else facts.builtin(rules, SYMBOLS, name))
        or any(getattr(base, "entity", None) is holder for each in holders for base in ancestors(each))
    )


def _is_type(key: str) -> bool:
    """Or a module."""
    return not key.startswith(("fn:", "var:", "const:", "field:", "property:"))
