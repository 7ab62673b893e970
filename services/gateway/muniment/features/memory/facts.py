"""Approved facts, as the rest of the product may read them. A home that has no memory pays nothing here."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from muniment.engine.context import Context
from muniment.features.memory.memory import Memory, visible_state
from muniment.features.memory.projects import of_this_project
from muniment.features.memory.state import State
from muniment.features.memory.topics import Fact
from muniment.shared.errors import MunimentError

__all__ = ["Fact", "approved_decisions", "facts_about", "memory_revision"]
_MOST_HITS = 500


def approved_decisions(context: Context) -> list[Fact]:
    """The decisions in force in this project, oldest first."""
    with _state_or_notice(context) as state:
        made = [fact for fact in state.facts.values() if fact.content.type == "decision.made"]
    standing = of_this_project(context, (fact for fact in made if not fact.content.payload.get("struck")))
    return sorted(standing, key=lambda fact: fact.clock)


def facts_about(context: Context, question: str, limit: int) -> list[Fact]:
    """The facts that share words with a question, best first, without other projects' decisions."""
    with _state_or_notice(context) as state:
        if not state.facts:
            return []
        hits = context.home.service(Memory).index(state).search(question, _MOST_HITS, needs_every_word=False)
        found = [state.facts[seq] for seq, _ in hits]
    return of_this_project(context, found)[:limit]


def memory_revision(context: Context) -> int:
    """Grows with every event, so that what is computed from the facts can be kept until then."""
    with _state_or_notice(context) as state:
        return state.seq


@contextmanager
def _state_or_notice(context: Context) -> Iterator[State]:
    """Damaged memory must not take the notes and the code down with it, nor be left out in silence."""
    with ExitStack() as held:
        try:
            state = held.enter_context(visible_state(context))
        except MunimentError as error:
            state, notice = State(), f"Approved memory is left out of this answer: {error}"
            if notice not in context.notices:
                context.notices.append(notice)
        yield state
