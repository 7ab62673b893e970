"""What the evaluator asks about frameworks: which calls find one of the vault's objects, and what is injected."""

from collections.abc import Collection

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.linking.files import Entity
from muniment.ingest.code.linking.values import Instance, Values
from muniment.ingest.code.wiring.facts import WiringFacts
from muniment.ingest.code.wiring.kinds import TOKEN
from muniment.ingest.code.wiring.nodes import Node
from muniment.ingest.code.wiring.providers import Providers


class FrameworkKnowledge:
    def __init__(self, facts: WiringFacts, providers: Providers) -> None:
        self._facts = facts
        self._providers = providers

    def finders(self, family: str) -> Collection[str]:
        return self._facts.rules().finders[family]

    def injected(self, field: Entity) -> Values:
        place, providers = field.file.place, self._providers
        declared = self._facts.declared_in(place, field.definition.key)
        uses = (use for located in declared for use in providers.matching(located, "uses", TOKEN))
        tokens = (token for use in uses for token in use.texts(use.rule.key))
        supplying = (each.match for token in tokens for each in providers.of_key(TOKEN, token, place).providers)
        nodes = (node for match in supplying for node in match.targets())
        types = (entity for node in nodes for entity in providers.meanings.types(_supplied_by(node), node.place))
        return tuple(dict.fromkeys(map(Instance, types)))


def _supplied_by(node: Node) -> ex.Expression:
    """A function is a factory, and supplies its result."""
    return ex.Call(ex.Defined(node.key)) if node.key.startswith("fn:") else ex.Defined(node.key)
