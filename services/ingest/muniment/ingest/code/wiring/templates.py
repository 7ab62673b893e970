"""What the names in a template stand for: the values that the code which renders it hands over."""

from muniment.ingest.code.linking.files import Entity
from muniment.ingest.code.linking.memo import Memo
from muniment.ingest.code.wiring.kinds import TEMPLATE, TEMPLATE_VALUE
from muniment.ingest.code.wiring.matches import Match
from muniment.ingest.code.wiring.providers import Providers
from muniment.shared.links import Place

MAX_GUESSES = 2
MAX_PROVIDERS = 12


def template_members(use: Match, name: str, providers: Providers, memo: Memo) -> tuple[list[Entity], bool]:
    """The members that a template reads from the value of this name, and whether they are certain."""
    given = [each.match for each in providers.all_of_key(TEMPLATE_VALUE, name)]
    own = [each for each in given if use.place in memo.get((_rendered_beside, providers, each), [])]
    # A template that another includes, or extends, sees the values that were handed to that one.
    for candidates, is_certain in (own, True), (given, False):
        values = (value for each in candidates[:MAX_PROVIDERS] for value in each.target_values())
        if members := list(dict.fromkeys(member for value in values for member in use.members_of(value))):
            return [*members, *_guessed(use, name, len(members))], is_certain
    return _guessed(use, name, 0), False


def _rendered_beside(providers: Providers, given: Match) -> list[Place]:
    """The templates that are used by the function which hands a value over."""
    beside = given.facts.declared_in(given.place, given.invocation.source)
    uses = (use for located in beside for use in providers.matching(located, "uses", TEMPLATE))
    return [place for use in uses for name in use.texts(use.rule.key) for place in providers.templates(name, use.place)]


def _guessed(use: Match, variable: str, known: int) -> list[Entity]:
    """Without a type, a member is likely if its type is named like the value, or if few types have one of its name."""
    if known or not use.rule.guess_in:
        return []
    guessed: list[Entity] = []
    for path in (text.split(".") for template in use.rule.members for text in use.texts(template)):
        holder = variable
        for name in path:
            if name != "[]":
                members = use.meanings.members_named(use.rule.guess_in, name)
                named = [
                    each for each in members if each.definition.type_name.lower() == holder.replace("_", "").lower()
                ]
                guessed += named or (members if len(members) <= MAX_GUESSES else [])
            holder = holder.removesuffix("s") if name == "[]" else name
    return guessed
