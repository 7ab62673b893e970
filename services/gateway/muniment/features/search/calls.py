"""Which passages call which, by the stored edges of the few files that they lie in."""

from collections.abc import Iterator, Sequence

from muniment.engine.context import Context
from muniment.features.library.documents import Corpus
from muniment.features.library.views import PassageRef
from muniment.shared.links import Predicate

CALLS = (Predicate.CALLS, Predicate.CALLS_UNCERTAIN)


def calls_between(
    context: Context, callers: Sequence[PassageRef], others: Sequence[PassageRef]
) -> Iterator[tuple[PassageRef, PassageRef]]:
    store = context.vault.store
    edges = store.edges.of_code(CALLS, {ref.document.id for ref in callers if ref.document.corpus is Corpus.CODE})
    made = [
        (ref, edge)
        for ref in callers
        for passage in [ref.document.passages[ref.position]]
        for edge in edges
        if edge.file == ref.document.id and passage.start <= edge.line <= passage.end
    ]
    files = {edge.target_file for _, edge in made}
    defined_in = {
        store.keys.node(ref.document.place, symbol.key): ref
        for ref in others
        if ref.document.id in files
        for symbol in ref.document.definitions.get(ref.position, ())
    }
    return ((ref, defined_in[edge.target]) for ref, edge in made if edge.target in defined_in)
