"""Find what a name means in a file or a module, through imports, re-exports and wildcards."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from muniment.ingest.code.definitions import WILDCARD, Form
from muniment.ingest.code.expressions import Attribute, Expression, Import, Name, Typed
from muniment.ingest.code.linking.facts import PRELUDE
from muniment.ingest.code.linking.files import CHILD, FILES, STATICS, SYMBOLS, Entity, File
from muniment.ingest.code.linking.includes import Includes
from muniment.ingest.code.linking.namesakes import lying_in, nearest, suited
from muniment.ingest.code.linking.overloads import shape_of
from muniment.ingest.code.linking.rules import Rules
from muniment.ingest.code.linking.values import (
    ANYTHING,
    CALLEE,
    MAX_NAMESAKES,
    External,
    Found,
    Module,
    Role,
    Value,
    Values,
    is_crowd,
    union,
)

if TYPE_CHECKING:
    from muniment.ingest.code.linking.evaluator import Evaluator

MAX_WILDCARD_HOPS = 16
MAX_WILDCARD_SOURCES = 1000
_TYPES = (Form.TYPE, Form.TYPE_ALIAS)


def _is_static(entity: Entity) -> bool:
    return entity.definition.needs_include and not entity.file.rules.is_included(entity.file.place)


def _is_variant(entity: Entity) -> bool:
    return entity.definition.is_variant


def _are_fallbacks(own: Sequence[Entity], imports: Sequence[Entity]) -> bool:
    """Whether the definitions only stand in for imports of their name, where those fail or in another build."""
    if own[0].definition.form is Form.VARIABLE:
        return True
    is_left_out = own[0].file.rules.is_dynamic and all(map(_is_variant, own))
    return is_left_out and not all(map(_is_variant, imports))


def _shared_among(crowd: tuple[Entity, ...]) -> tuple[tuple[Entity, ...], bool]:
    """Those that other files may see, and whether they are a crowd of overloads."""
    shared = tuple(entity for entity in crowd if not _is_static(entity))
    may_overload = (
        is_crowd(shared) and shared[0].file.rules.has_overloads and shared[0].definition.form is Form.FUNCTION
    )
    return shared, may_overload and len(set(map(shape_of, shared))) > 1


class Names:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._facts = evaluator.facts
        self._memo = evaluator.memo
        self.includes = Includes(evaluator)

    def find(self, name: Name, file: File, role: Role) -> Values:
        if name.within:
            return self._memo.get((self._find_within, name, file, role), ())
        return self._memo.get((self._find_in_file, name.name, file, role), ())

    def imported(self, module: Import, file: File) -> Values:
        modules: Values = self._memo.get((self._resolve, module.path, file), ())
        if file.rules.whole_export and modules and isinstance(modules[0], Module):
            return modules + self._memo.get((self._whole_export, modules[0].spaces[0], file.rules.whole_export), ())
        return modules

    def in_other_builds(self, imported: Expression, file: File) -> Values:
        """What an import of a module, or of a name from one, means on the other platforms."""
        module = imported.receiver if isinstance(imported, Attribute) else imported
        if not isinstance(module, Import):
            return ()
        spaces = file.rules.other_builds(module.path, file.place, self._facts.project(file.rules))
        modules = [Module((space,)) for space in spaces]
        if isinstance(imported, Attribute):
            return union(self.in_module(each, imported.name, Role.VALUE) for each in modules)
        return tuple(modules)

    def _whole_export(self, space: str, name: str) -> Values:
        return self._evaluator.contents(self.follow(self._facts.get(space, name), Role.VALUE))

    def outside(self, name: str, rules: Rules, role: Role) -> Values:
        """What is known of a name from the standard library or a dependency."""
        known = self._facts.builtin(rules, PRELUDE, name)
        found = self._memo.get((self.follow, tuple(known), role), ()) if known else ()
        return found or (External(name, is_path=True),)

    def in_module(self, module: Module, name: str, role: Role) -> Values:
        for space in module.spaces:
            if found := self._memo.get((self._in_space, space, name, role), ()):
                return found
        return ()

    def missing_from(self, module: Module, name: str, role: Role, rules: Rules) -> Values:
        """What a name is that the module does not define."""
        if rules.is_dynamic and any(self._facts.count(space, FILES) for space in module.spaces):
            is_reexported = any(isinstance(source, External) for source in self._wildcards(module.spaces[0]))
            if not is_reexported:
                return ANYTHING
        return self.outside(name, rules, role)

    def follow(self, entities: Sequence[Entity], role: Role, receiver: Value | None = None) -> Values:
        """Where definitions of one name lead. An alias leads on to its original."""
        if not entities:
            return ()
        if is_crowd(entities) and entities[0].definition.is_method:
            return (Found(tuple(entities), receiver),) if role is CALLEE else ANYTHING
        if len(entities) == 1:
            if entities[0].definition.form is Form.ALIAS:
                return self._original(entities[0], role)
            own = suited(entities, role)
            return (Found(own, receiver),) if own else ()
        aliases = [entity for entity in entities if entity.definition.form is Form.ALIAS]
        own = suited([entity for entity in entities if entity.definition.form is not Form.ALIAS], role)
        if own and not (aliases and _are_fallbacks(own, aliases)):
            return (Found(own, receiver),)
        found = union(self._original(alias, role) for alias in aliases if not _is_variant(alias))
        if all(isinstance(value, External) for value in found):
            # Another build may put the vault's own code in place of a dependency's.
            found = union(self._original(alias, role) for alias in aliases)
        return found or ((Found(own, receiver),) if own else ())

    def _original(self, alias: Entity, role: Role) -> Values:
        definition = alias.definition
        if definition.owner or definition.extends:
            return self._memo.get((self._evaluator.locate, definition.value, alias.file, role), ())
        # A cycle through a top-level alias is cut where its name is looked for.
        return self._evaluator.locate(definition.value, alias.file, role)

    def visible_spaces(self, file: File) -> set[str]:
        """The spaces whose names this file can use without a qualifier."""
        project = self._facts.project(file.rules)
        defaults = file.rules.default_spaces(file.place, file.namespace, project)
        sources = (source for space in (file.private_space, *defaults) for source in self._wildcards(space))
        modules = [source for source in sources if isinstance(source, Module)]
        return {file.space, *defaults, *(space for module in modules for space in module.spaces)}

    def _resolve(self, path: str, file: File) -> Values:
        spaces = () if file.is_prelude else file.rules.resolve(path, file.place, self._facts.project(file.rules))
        if spaces:
            return (Module(tuple(spaces)),)
        # A prelude may describe a package whose names are too plain to be known by their last part alone.
        described = self._facts.builtin(file.rules, PRELUDE, f"module:{path.partition('/')[0]}")
        return self._evaluator.contents(self.follow(described, Role.VALUE)) or (External(path, is_path=True),)

    def _find_within(self, name: Name, file: File, role: Role) -> Values:
        """Look in the innermost holder. The search through the outer ones is shared by all the code in them."""
        receivers, declared = self._evaluator.evaluate(name.within[0], file), self._evaluator.members.declared
        found = union([declared(receiver, name.name, role, file) for receiver in receivers])
        if found and (found := self.narrow(found, file)):
            return found
        found = self.find(Name(name.name, name.within[1:]), file, role)
        is_unsure = receivers == ANYTHING and found == (External(name.name, is_path=True),)
        if is_unsure and self._facts.count(SYMBOLS, name.name):
            # It may be a member of the receiver whose type is not known, unless the file imports it by name.
            if not (imports := self._facts.get(file.private_space, name.name)):
                return ANYTHING
            added = [
                each for alias in imports for each in self._evaluator.extensions.imported(alias.definition.value, file)
            ]
            # Only the receiver could choose among several extensions.
            return self.follow(added, role) if len(added) == 1 else ANYTHING if added else found
        return found

    def _find_in_file(self, name: str, file: File, role: Role) -> Values:
        if file.is_prelude:
            return self.outside(name, file.rules, role)
        if file.rules.has_includes and (own := self._static(name, file, role)):
            return own
        found = (
            self.follow(self._facts.get(file.private_space, name), role)
            or self._defined_in(file.space, name, role)
            or self._through_wildcards(file.private_space, name, role)
            or self._through_wildcards(file.space, name, role)
        )
        if not found:
            project = self._facts.project(file.rules)
            defaults = file.rules.default_spaces(file.place, file.namespace, project)
            found = self.in_module(Module((*defaults, *file.rules.auto_imports(name, file.place, project))), name, role)
        if not found and (spaces := file.rules.implicit_module(name, file.place, self._facts.project(file.rules))):
            return (Module(tuple(spaces)),)
        return self.narrow(found, file) or self.outside(name, file.rules, role)

    def _static(self, name: str, file: File, role: Role) -> Values:
        """A source file's own definition hides all others, of which a large program has thousands for some names."""
        statics = () if file.rules.is_included(file.place) else self._facts.get(file.private_space + STATICS, name)
        own = [each for each in statics if (each.definition.form in _TYPES) == (role is Role.TYPE)]
        # A prototype may have a body that does not say `static`, and a macro may only be a fallback.
        is_final = len(own) == 1 and not (own[0].definition.is_declaration or own[0].definition.is_variant)
        return self.follow(own, role) if is_final else ()

    def narrow(self, found: Values, file: File, *, is_qualified: bool = False) -> Values:
        """Two programs in one vault, or two builds, may each define this name. Functions wait for their arguments."""
        if len(found) != 1 or not isinstance(only := found[0], Found):
            return found
        entities: Sequence[Entity] = only.entities
        form = entities[0].definition.form
        if is_crowd(entities) and is_crowd(entities := self._thin_out(only.entities, file)):
            return found
        if len(entities) > 1 and not only.receiver and not (entities := self.in_build(entities, file)):
            return ANYTHING
        if file.rules.has_includes and not only.receiver:
            entities = self.includes.visible(entities, file, is_qualified=is_qualified)
        if form is Form.TYPE or (form is not Form.FUNCTION and any(entity.is_variant for entity in entities)):
            entities = nearest(entities, file)
        return (Found(tuple(entities), only.receiver),) if entities else ()

    def in_build(self, namesakes: Sequence[Entity], file: File) -> Sequence[Entity]:
        """Those that the file is compiled against. There are none if several units have a type and nothing decides."""
        project = self._facts.project(file.rules)
        if all(each.file is namesakes[0].file for each in namesakes) or is_crowd(namesakes):
            return namesakes
        if not (used := file.rules.units(file.place, project)):
            return namesakes
        homes = {each: file.rules.units(each.file.place, project)[0] for each in namesakes}
        if namesakes[0].definition.form is not Form.TYPE:
            return [each for each in namesakes if homes[each] in used] or namesakes
        units = set(homes.values())
        first = next((unit for unit in used if unit in units), None)
        return [each for each in namesakes if homes[each] == first or len(units) == 1]

    def _thin_out(self, crowd: tuple[Entity, ...], file: File) -> Sequence[Entity]:
        """Those of a crowd that this file may mean. Only overloads stay a crowd, as arguments would have to decide."""
        shared, are_overloads = self._memo.get((_shared_among, crowd), ((), False))
        own = lying_in(file, crowd)
        if is_crowd(own) and own[0].definition.form is Form.FUNCTION and file.rules.has_overloads:
            return own
        own = list(filter(_is_static, own[:MAX_NAMESAKES]))
        if are_overloads:
            return own or shared
        return (*own, *(nearest(shared, file) if is_crowd(shared) else shared))

    def _defined_in(self, space: str, name: str, role: Role) -> Values:
        entities = self._facts.get(space, name)
        if is_crowd(entities):
            return self._memo.get((self.follow, tuple(entities), role), ())
        return self.follow(entities, role)

    def _in_space(self, space: str, name: str, role: Role) -> Values:
        found = self.follow(self._facts.get(space, name), role)
        if found and found != ANYTHING:
            return found
        if children := self._facts.get(space, CHILD + name):
            return self._through_wildcards(space, name, role, Found) or (Module((children[0].scope,)),)
        return found or self._through_wildcards(space, name, role)

    def _through_wildcards(self, space: str, name: str, role: Role, wanted: type = object) -> Values:
        for source in self._wildcards(space):
            if isinstance(source, Module):
                found = self.follow(self._facts.get(source.spaces[0], name), role)
                found = found or self._space_below(source, space, name)
            elif isinstance(source, External):
                continue
            else:
                found = self._evaluator.members.inherent(source, name, role)
            if found and isinstance(found[0], wanted):
                return found
        return ()

    def _space_below(self, source: Module, importer: str, name: str) -> Values:
        if not self._facts.get(importer, WILDCARD)[0].file.rules.wildcards_take_spaces:
            return ()
        return tuple(Module((child.scope,)) for child in self._facts.get(source.spaces[0], CHILD + name)[:1])

    def _wildcards(self, space: str) -> Values:
        return self._memo.get((self._collect_wildcards, space), ()) if self._facts.get(space, WILDCARD) else ()

    def _wildcard_imports(self, space: str) -> Sequence[Entity]:
        """Those of the default build come first."""
        aliases = self._facts.get(space, WILDCARD)
        if is_crowd(aliases):
            # A package's bases are looked for in the package, so each would ask for all the others again.
            aliases = [alias for alias in aliases if not isinstance(alias.definition.value, Typed)]
        return sorted(aliases, key=_is_variant)

    def _collect_wildcards(self, start: str) -> Values:
        """Everything whose members a space takes in, directly or not, nearest first. Each module has one space."""
        sources: dict[Value, None] = {Module((start,)): None}
        spaces = [(start, 1)]
        for space, hops in spaces:
            imports: Sequence[Entity] = self._memo.get((self._wildcard_imports, space), ())
            for alias in imports:
                # In a ring or around a hub, every module would otherwise take in all the others.
                if hops > MAX_WILDCARD_HOPS or (hops > 1 and len(sources) > MAX_WILDCARD_SOURCES):
                    return tuple(sources)[1:]
                for source in self._evaluator.evaluate(alias.definition.value, alias.file, Role.TYPE):
                    if not isinstance(source, Module):
                        sources[source] = None
                        continue
                    fresh = [other for other in source.spaces if Module((other,)) not in sources]
                    sources.update((Module((other,)), None) for other in fresh)
                    spaces += [(other, hops + 1) for other in fresh]
        return tuple(sources)[1:]
