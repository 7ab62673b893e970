"""What the names in a template stand for: the values that its renderer hands over."""

from collections.abc import Iterator

from muniment.ingest.code.linking.files import Entity
from muniment.ingest.code.linking.memo import Memo
from muniment.ingest.code.wiring.facts import WiringFacts
from muniment.ingest.code.wiring.kinds import TEMPLATE, TEMPLATE_VALUE, WHOLE
from muniment.ingest.code.wiring.matches import Match
from muniment.ingest.code.wiring.meanings import ITEM
from muniment.ingest.code.wiring.providers import Providers
from muniment.ingest.code.wiring.spellings import singular
from muniment.ingest.code.wiring.template_files import template_files
from muniment.shared.links import Place

MAX_GUESSES = 2
MAX_PROVIDERS = 12


def template_members(use: Match, name: str, providers: Providers, memo: Memo) -> tuple[list[Entity], bool]:
    """The members that a template reads from the value of this name, and whether they are certain."""
    given = [each.match for each in providers.tables.row(TEMPLATE_VALUE, name)]
    own = [each for each in given if use.place in memo.get((_rendered_beside, providers, each), [])]
    # A template that another includes, or extends, sees the values that were handed to that one.
    for candidates, is_certain in (own, True), (given if name != WHOLE else [], False):
        values = (value for each in candidates[:MAX_PROVIDERS] for value in each.target_values())
        if members := list(dict.fromkeys(member for value in values for member in use.members_of(value))):
            return members, is_certain
    families: list[str] = memo.get((_rendering_families, use.facts, providers), [])
    return [member for family in families for member in _guessed(use, name, family)], False


def _rendered_beside(providers: Providers, given: Match) -> list[Place]:
    """The templates that are used by the function which hands a value over."""
    beside = given.facts.declared_in(given.place, given.invocation.source)
    uses = (use for located in beside for use in providers.matching(located, "uses", TEMPLATE))
    return [
        place
        for use in uses
        for name in use.texts(use.rule.key)
        for place in template_files(use.facts, name, use.place)
    ]


def _rendering_families(facts: WiringFacts, providers: Providers) -> list[str]:
    renderers = providers.declared(facts.rules().of_kind("provides", TEMPLATE_VALUE))
    return sorted({match.located.file.family for match in renderers})


def _guessed(use: Match, variable: str, family: str) -> Iterator[Entity]:
    """Without a type, a member is likely if its type is named like the value, or if few types have one of its name."""
    for path in (text.split(".") for template in use.rule.members for text in use.texts(template)):
        holder = variable.replace("_", "").lower()
        for name in path:
            if name == ITEM:
                holder = singular(holder)
                continue
            members = use.meanings.members_named(family, name)
            named = [member for member in members if member.definition.type_name.lower() == holder]
            yield from named or (members if len(members) <= MAX_GUESSES else ())
            holder = name.replace("_", "").lower()
