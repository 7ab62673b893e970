"""A rule that fits an invocation, and what its fields come to there."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice, product

from msgspec import Struct

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Form
from muniment.ingest.code.expressions import Expression
from muniment.ingest.code.invocations import Invocation, Shape
from muniment.ingest.code.linking.files import Entity
from muniment.ingest.code.wiring.descriptions import Role, Rule
from muniment.ingest.code.wiring.facts import Located, WiringFacts
from muniment.ingest.code.wiring.handlers import THE_FILE, code_in
from muniment.ingest.code.wiring.kinds import kind_named
from muniment.ingest.code.wiring.meanings import Meanings
from muniment.ingest.code.wiring.nodes import Node, Quoted, node_of
from muniment.ingest.code.wiring.origins import comes_from
from muniment.ingest.code.wiring.selectors import EXPORTS, Field, fields_of, items_of, select, template_parts, written
from muniment.ingest.code.wiring.spellings import SPELLINGS
from muniment.ingest.code.wiring.template_files import is_partial, template_files
from muniment.shared.links import Place
from muniment.shared.routes import HOLE, method_in

MAX_TEXTS = 16


class Match(Struct, frozen=True, cache_hash=True):
    rule: Rule
    located: Located
    facts: WiringFacts
    meanings: Meanings
    label: str = ""
    item: Expression = None
    """With `label`, the one of `each` that this match is for."""

    @property
    def place(self) -> Place:
        return self.located.file.place

    @property
    def invocation(self) -> Invocation:
        return self.located.invocation

    def select(self, selector: str) -> Expression:
        return select(selector, self.invocation.call, self._root)

    def _root(self, name: str) -> Expression:
        invocation = self.invocation
        match name:
            case "@name":
                return ex.Text((invocation.name,))
            case "@callee":
                return invocation.call.callee
            case "@call":
                return invocation.call
            case "@keywords":
                return ex.Record(tuple(ex.Keyword(*field) for field in fields_of(invocation.call).items()))
            case "@subject":
                return ex.Defined(invocation.source)
            case "@class":
                return self._owner()
            case "@file":
                return THE_FILE
            case "@exports":
                return EXPORTS
            case "@path":
                return ex.Text((self.place.path,))
            case "@symbols":
                keys = self.located.file.interface.symbol_keys
                return ex.Tuple(tuple(ex.Defined(key) for key in keys if "." not in key))
            case "@methods":
                keys = self.located.file.interface.symbol_keys
                return ex.Tuple(tuple(ex.Defined(key) for key in keys if key.startswith("fn:") and "." in key))
            case "@fields":
                owner, keys = self._owner(), self.located.file.interface.symbol_keys
                inside = re.compile(
                    rf"(?!fn:|class:)\w+:{re.escape(owner.key.partition(':')[2] if owner else '')}\.\w+"
                )
                return ex.Tuple(tuple(map(ex.Defined, filter(inside.fullmatch, keys))))
            case "@target":
                return ex.Tuple(tuple(ex.Text((text,)) for text in self.texts(self.rule.target)))
            case "@target_kinds":
                return ex.Tuple(tuple(ex.Text((node.key.partition(":")[0],)) for node in self.targets(is_bare=True)))
            case "@target_has":
                targets = self.target_values()
                members = (member.definition.name for each in targets for member in self.members_of(each))
                bases = (name for each in targets for name in self.meanings.outside_bases(*each))
                return ex.Tuple(tuple(ex.Text((name,)) for name in (*members, *bases)))
            case "@on_target":
                declared = (each for node in self.targets() for each in self.facts.declared_in(node.place, node.key))
                decorators = (each.invocation for each in declared if each.invocation.shape is Shape.DECORATOR)
                return ex.Tuple(tuple(ex.Text((each.name,)) for each in decorators))
            case "@kind":
                return ex.Text((invocation.source.partition(":")[0],))
            case "@parameters":
                subjects = self.meanings.entities(ex.Defined(invocation.source), self.place)
                return ex.Tuple(tuple(each.value for one in subjects for each in one.definition.parameters or ()))
            case "@item":
                return self.item
            case "@label":
                return ex.Text((self.label,))
            case "@then":
                return ex.Record(invocation.then)
            case "@around":
                around = self.facts.around(self.located)
                return around and around.invocation.call
            case "@siblings":
                return self._declared_in(invocation.source)
            case "@of_class":
                return self._declared_in(owner.key) if (owner := self._owner()) else None
        if name.startswith("@in_"):
            return ex.Text((self.meanings.texts.keys.prefix_at(self.located, name.removeprefix("@in_")),))
        found = re.search(self.rule.path, self.place.path) if name[1:].isdecimal() else None
        return ex.Text((found[int(name[1:])] or "",)) if found and int(name[1:]) <= found.re.groups else None

    def _declared_in(self, key: str) -> ex.Record:
        declared = (each.invocation for each in self.facts.declared_in(self.place, key))
        return ex.Record(tuple(ex.Keyword(each.name, each.call) for each in declared))

    def _owner(self) -> ex.Defined | None:
        """The type in which the invocation is written, or on which."""
        evaluator, file = self.meanings.view(self.place)
        entity = evaluator.facts.defined(file, self.invocation.source) if self.invocation.source else None
        if entity is None or entity.definition.form is Form.TYPE:
            return ex.Defined(entity.definition.key) if entity else None
        return ex.Defined(entity.definition.owner) if entity.definition.owner else None

    def texts(self, template: str, *, by_name: bool = False) -> list[str]:
        """One for each item of a list, and none if a selector finds nothing. `by_name` takes a name for its text."""
        parts = template_parts(template)
        if len(parts) == 1 and isinstance(parts[0], Field):
            return self._texts_of(parts[0], by_name)[:MAX_TEXTS]
        choices = [self._texts_of(part, by_name) if isinstance(part, Field) else [part] for part in parts]
        return ["".join(pieces) for pieces in islice(product(*choices), MAX_TEXTS)]

    def _texts_of(self, field: Field, by_name: bool) -> list[str]:
        value = written(self.select(field.selector))
        is_many = isinstance(value, ex.Tuple) and "words" not in field.spellings
        texts = []
        for item in value.items if is_many and isinstance(value, ex.Tuple) else [] if value is None else [value]:
            text = self.meanings.texts.of(item, self.place)
            if text == HOLE and by_name:
                text = ex.last_name(item) or HOLE
            elif text == HOLE and kind_named(self.rule.kind).takes_objects:
                text = self.meanings.identity(item, self.place) or HOLE
            for spelling in field.spellings:
                text = SPELLINGS[spelling](text)
            texts.append(text)
        return texts

    def sources(self) -> frozenset[Place]:
        """The files that the text of its key comes from."""
        values = (self.select(part.selector) for part in template_parts(self.rule.key) if isinstance(part, Field))
        return self.meanings.texts.sources(ex.Tuple(tuple(values)), self.place) | {self.place}

    def methods(self) -> list[str]:
        """Empty if any method will do."""
        return list(filter(None, map(method_in, self.texts(self.rule.method, by_name=True))))

    def fits(self) -> bool:
        rule = self.rule
        if not (rule.path or rule.when or rule.unless or rule.origin or rule.unless_origin):
            return True
        if rule.path and not re.search(rule.path, self.place.path):
            return False
        if not all(self._holds(*condition) for condition in rule.when.items()):
            return False
        if any(self._holds(*condition) for condition in rule.unless.items()):
            return False
        if rule.unless_origin and self._comes_from(rule.unless_origin):
            return False
        return not rule.origin or self._comes_from(rule.origin)

    def _comes_from(self, pattern: str) -> bool:
        return self.facts.memo.get((comes_from, self.meanings, pattern, self.invocation.call.callee, self.place), False)

    def _holds(self, template: str, pattern: str) -> bool:
        return any(re.search(pattern, text) for text in self.texts(template, by_name=True))

    def target_values(self) -> list[Quoted]:
        """What `target` selects, or names in a text."""
        target = self.rule.target
        if "{" in target:
            return [named for text in self.texts(target) if (named := self.meanings.named_by(text, self.place))]
        return [Quoted(value, self.place)] if (value := self.select(target)) is not None else []

    def targets(self, *, is_bare: bool = False) -> list[Node]:
        """The code that the rule points at. Where that is a type, also those of `members` that it has."""
        nodes = [node for value in self.target_values() for node in code_in(value, self.meanings, is_bare=is_bare)]
        types = (node for node in nodes if node.key and not node.key.startswith("fn:"))
        members = [each for node in types for each in self.members_of(Quoted(ex.Defined(node.key), node.place))]
        return list(dict.fromkeys([*nodes, *map(node_of, members)])) or self._views()

    def _views(self) -> list[Node]:
        names = (name for name in self.texts(self.rule.view) if name and HOLE not in name)
        files = (file for name in names for file in template_files(self.facts, name, self.place))
        return [Node(file) for file in files if not is_partial(file)]

    def members_of(self, holder: Quoted) -> list[Entity]:
        templates = *self.rule.members, *self.rule.handles
        paths = (text.split(".") for template in templates for text in self.texts(template))
        return [member for path in paths for member in self.meanings.member_path(*holder, path)]


def matches(rule: Rule, located: Located, facts: WiringFacts, meanings: Meanings) -> Iterator[Match]:
    match = Match(rule, located, facts, meanings)
    if not rule.each:
        return iter([match] if match.fits() else [])
    if rule.path and not re.search(rule.path, match.place.path):
        return iter(())
    items = items_of(match.select(rule.each))
    return filter(Match.fits, (Match(rule, located, facts, meanings, *item) for item in items))


def matching(located: Located, role: Role, kind: str, facts: WiringFacts, meanings: Meanings) -> Iterator[Match]:
    """The matches of one invocation that have this role for this kind of key."""
    for its_role, rule in facts.rules().rules_on(
        located.file.family, located.invocation.shape, located.invocation.name
    ):
        if its_role == role and rule.kind == kind:
            yield from matches(rule, located, facts, meanings)
