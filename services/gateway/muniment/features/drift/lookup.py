"""Look a name up in today's code, in a worker. Where it leads nowhere, say how it may once have led somewhere."""

import posixpath
import re
from collections.abc import Iterator, Set
from functools import cache, cached_property

from msgspec import msgpack
from msgspec.structs import replace

from muniment.features.drift.references import LINKS, Reference
from muniment.features.drift.sources import Sources
from muniment.ingest.code.catalog import is_code_reader, is_manifest, is_test_path
from muniment.ingest.code.definitions import WILDCARD, Definition, Form
from muniment.ingest.code.expressions import Attribute, Import, last_name
from muniment.ingest.code.linking.evaluator import Evaluator
from muniment.ingest.code.linking.files import EXTENSIONS, SCOPED_EXTENSIONS, SYMBOLS, Entity
from muniment.ingest.code.linking.values import UNKNOWN, External, Instance, Module, Role, Type, is_outside, type_name
from muniment.ingest.notes.mentions import is_distinctive
from muniment.ingest.notes.symbol_names import Target
from muniment.shared.folder_roles import is_side_path
from muniment.shared.links import Place
from muniment.shared.notes import Mention, MentionForm
from muniment.shared.outline import qualified_name

_CATCH_ALLS = ("__getattr__", "__getattribute__", "method_missing", "__get", "__call", "__callStatic", "__index")
_EMPTY_BASES = {"ABC", "Generic", "Protocol", "object", "Object"}


class Lookup:
    def __init__(self, sources: Sources, departed: Set[str]) -> None:
        self.departed, self._sources, self._linker = departed, sources, sources.linker
        self._code = [file for file in sources.catalog.all() if is_code_reader(file.version.reader)]
        self.owners, self._definitions = cache(self._find_owners), cache(self._find_definitions)
        self.has = cache(self._find_member)
        manifests = (self._linker.code.view(file.place)[1] for file in self._code if is_manifest(file.version.reader))
        names = (re.sub(r".*/(?!v\d+$)|/v\d+$", "", str(each.settings.get("name"))) for each in manifests)
        self.package_names = {name.replace("-", "_") for name in names}

    def dead_ends(self, mention: Mention, name: str) -> Iterator[Reference]:
        """For a name that resolves to nothing: each start of it that is gone, down to one whose owner exists."""
        parts = name.split(".")
        for count in range(len(parts), 0, -1):
            start = ".".join(parts[:count])
            reading = replace(mention, name=start, kind=mention.kind if start == name else "")
            if start != name and self._linker.notes.meaning_of_name(reading).targets:
                return
            if owners := self.owners(start.rpartition(".")[0], mention.module):
                yield from self.member_of(owners, mention, start)
                return
            if parts[count - 1] in self.departed and not (
                self._is_defined(start) if count == 1 else any(map(self._is_borrowed, (parts[0], parts[count - 1])))
            ):
                yield Reference(mention, start, readings=[reading, *self._without_owner(mention, start)])

    def member_of(self, owners: list[Target], mention: Mention, name: str) -> Iterator[Reference]:
        """Nothing, if one of these types or modules has the last part of the name."""
        holder, _, member = name.rpartition(".")
        spellings = [member, *(member + mark for mark in "!?" if mark in mention.text)]
        answers = {self.has(owner, each) for owner in owners for each in spellings}
        if True in answers:
            return
        (place, key), (evaluator, file) = owners[0], self._linker.code.view(owners[0].place)
        bases = map(type_name, evaluator.types.ancestors(file.by_key[key])) if key in file.by_key and key else ()
        names = [name, *(f"{each}.{member}" for each in (qualified_name(key), *bases) if each)]
        readings = [replace(mention, name=each) for each in names] + self._without_owner(mention, name, not key)
        reference = Reference(mention, name, readings=readings, home=place)
        is_ours = not any(is_side_path(each.place.path) or is_test_path(each.place.path) for each in owners)
        if is_ours and answers == {False} and self._is_explicit(mention, holder, owners[0]):
            reference.evidence = f"{f'{qualified_name(key)} in {place.path}' if key else holder} has no {member}."
            is_listed = mention.form in LINKS or "." not in mention.name
            reference.may_be_mixed_in = bool(key and not is_listed and evaluator.facts.get(SYMBOLS, member))
        if reference.evidence or member in self.departed:
            yield reference

    def _is_explicit(self, mention: Mention, holder: str, owner: Target) -> bool:
        """Prose calls variables after classes and modules, and other libraries have modules of the same names."""
        if mention.form is MentionForm.SAMPLE:
            return bool(holder) and not owner.key  # Samples give our types members of their own.
        if owner.key:
            return mention.form in LINKS or holder.rpartition(".")[2][:1].isupper()
        top = re.split("[/.]", re.sub(r"^(?:src|lib)/", "", owner.place.path))[0]
        is_whole = holder.partition(".")[0] in (top, *self.package_names)
        return is_whole and (mention.form in LINKS or ("." in holder and mention.kind == "fn"))

    def _find_member(self, owner: Target, name: str) -> bool | None:
        """None if no definition shows it, but it may come from a dependency or be made as the program runs."""
        evaluator, file = self._linker.code.view(owner.place)
        if not owner.key:
            module = Module((file.space, file.private_space))
            found = {value for role in Role for value in evaluator.names.in_module(module, name, role)}
            if found - {UNKNOWN} or any(
                each.definition.name == name and each.definition.is_symbol and not each.definition.owner
                for each in file.entities
            ):
                return True
            if evaluator.facts.get(file.space, "__getattr__"):  # The usual way to keep a deprecated name working.
                return self._sources.has_word(file.place, name) or None
            below = posixpath.join(posixpath.dirname(file.place.path), name, "")  # A namespace may be only a folder.
            is_open = bool(found or evaluator.facts.get(file.space, WILDCARD))
            is_open = is_open or any(each.place.path.startswith(below) for each in self._code)
            return None if is_open or (file.rules.is_dynamic and self._sources.has_word(file.place, name)) else False
        holder = file.by_key.get(owner.key)
        if holder is None or holder.definition.form is not Form.TYPE:
            return None
        is_added = any(evaluator.facts.get(space, name) for space in (EXTENSIONS, SCOPED_EXTENSIONS))
        if is_added or _has_member(evaluator, holder, name):
            return True
        return None if _may_be_lent(evaluator, holder, name) else False

    def with_constructors(self, targets: list[Target]) -> list[Target]:
        (place, key), file = targets[0], self._linker.code.view(targets[0].place)[1]
        members = (each.definition for each in file.entities if each.definition.owner == key)
        return targets + [Target(place, each.key) for each in members if each.name == file.rules.constructor]

    def _without_owner(self, mention: Mention, name: str, is_in_module: bool = False) -> list[Mention]:
        """In `client.send_all` the first word may be any variable, and in `shop.send_all` the package's own name."""
        holder, _, member = name.rpartition(".")
        if not holder or member not in self.departed or self._is_defined(member):
            return []
        if holder in self.package_names or (is_in_module and mention.form is MentionForm.SAMPLE):
            return [Mention(member, mention.line, member, MentionForm.ROLE)]
        is_variable = not holder.rpartition(".")[2][:1].isupper()
        return [Mention(f".{member}", mention.line, member)] if is_variable and is_distinctive(member) else []

    def _find_owners(self, name: str, module: str) -> list[Target]:
        """The types or else the modules that a dotted name can be. Prose calls an instance after its class."""
        kinds = [(name, "class"), (name, "module"), (name.title().replace("_", ""), "class")] if name else []
        for spelling, kind in kinds:
            mention = Mention(spelling, 0, spelling, MentionForm.ROLE, kind, module=module)
            targets = self._linker.notes.meaning_of_name(mention).targets
            if found := [each for each in targets if _is_owner(each, spelling, kind)]:
                return found
        return []

    def _is_defined(self, name: str) -> bool:
        """Whether the name still means anything: a symbol, a field, a parameter, an alias or a dependency's."""
        made = (
            each.form is not Form.ALIAS or last_name(each.value) not in (name, "")
            for each, _ in self._definitions(name)
        )
        return any(made) or self._is_borrowed(name) or (name.istitle() and self._is_declared_with(name))

    def _is_declared_with(self, name: str) -> bool:
        """As `Response` is in a signature that says `httpx.Response`. An import of it may only be broken."""
        packed, importers = msgpack.encode(name), {place for _, place in self._definitions(name)}
        return any(packed in detail for place, detail in self._details.items() if place not in importers)

    def _is_borrowed(self, name: str) -> bool:
        """An import from a module of ours that has gone looks like a dependency's too, but for its path."""
        for definition, place in self._definitions(name):
            source = definition.value.receiver if isinstance(definition.value, Attribute) else definition.value
            if definition.form is Form.ALIAS and isinstance(source, Import):
                evaluator, file = self._linker.code.view(place)
                is_ours = re.split(r"[./:]", source.path)[0] in ("", *self.package_names, *place.path.split("/"))
                if not is_ours and any(isinstance(each, External) for each in evaluator.evaluate(source, file)):
                    return True
        return False

    def _find_definitions(self, name: str) -> list[tuple[Definition, Place]]:
        places = [place for place, detail in self._details.items() if name.encode() in detail]
        found = ((each.definition, place) for place in places for each in self._linker.code.view(place)[1].entities)
        return [(e, place) for e, place in found if name in (e.name, *(each.name for each in e.parameters or ()))]

    @cached_property
    def _details(self) -> dict[Place, bytes]:
        files = [file for file in self._code if not is_test_path(file.place.path)]
        interfaces = self._sources.contents.interfaces({file.version.outline for file in files})
        return {file.place: interfaces[file.version.outline].detail for file in files}


def _has_member(evaluator: Evaluator, holder: Entity, name: str) -> bool:
    receivers = Instance(holder), Type(Instance(holder))
    return any(evaluator.members.inherent(receiver, name, role) for receiver in receivers for role in Role)


def _may_be_lent(evaluator: Evaluator, holder: Entity, name: str) -> bool:
    """By a dependency, a catch-all, a mixin or the language. A page about a type also lists its heirs' members."""
    facts, bases = evaluator.facts, evaluator.types.ancestors(holder)
    holders = [each.file.by_key[each.definition.owner] for each in facts.get(SYMBOLS, name) if each.definition.owner]
    return bool(
        any(base is UNKNOWN or (is_outside(base) and type_name(base) not in _EMPTY_BASES) for base in bases)
        or any(_has_member(evaluator, holder, each) for each in _CATCH_ALLS)
        or name.startswith("__")
        or name == "class"
        or any(each.definition.key.startswith("module:") for each in holders)
        or (holder.definition.is_open and holder.file.rules.is_dynamic and name[0].isupper())
        or (facts.builtin(holder.file.rules, SYMBOLS, name) and not holder.file.rules.is_dynamic)
        or any(getattr(base, "entity", None) is holder for each in holders for base in evaluator.types.ancestors(each))
    )


def _is_owner(target: Target, name: str, kind: str) -> bool:
    is_type = not target.key.startswith(("fn:", "var:", "const:", "field:", "property:"))
    return (
        is_type and ("." in name or "." not in qualified_name(target.key)) and (kind == "module" or not name.islower())
    )
