"""An approved decision or other fact, with the code that it names."""

from muniment.engine.context import Context
from muniment.features.browse.results import FactPage, NamedSymbol
from muniment.features.decisions.approved import meant_by, namings
from muniment.features.memory.memory import visible_state
from muniment.features.memory.views import event_view, line_of


def fact_page(context: Context, id: str) -> FactPage:
    with visible_state(context) as state:
        record = state.find(id)
        line, event, fact = line_of(state, record), event_view(state, record), state.fact_with(record)
    own = [each for named in namings(context).values() for each in named if fact and each.fact.uri == fact.uri]
    symbols: dict[int, NamedSymbol] = {}
    for nodes, is_sure in sorted((meant_by(context, naming) for naming in own), key=lambda meant: not meant[1]):
        for node in nodes:
            symbols.setdefault(node.id, NamedSymbol(node.uri, node.lines, not is_sure))
    return FactPage(line, event, list(symbols.values()))
