"""A home's memory while the engine runs: the store, the state that it replays to, and the one lock over both."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING

from muniment.engine.context import Context
from muniment.engine.home import Home
from muniment.features.memory.events import Body, Event, read_event, sign_event
from muniment.features.memory.records import Record, Status
from muniment.features.memory.state import State
from muniment.features.memory.trust import Trust
from muniment.graph.memory.ledger import Ledger
from muniment.graph.memory.store import MemoryStore, is_in_use
from muniment.graph.memory.trail import Trail
from muniment.shared.actions import Action, key_id
from muniment.shared.errors import VerificationError

if TYPE_CHECKING:
    from muniment.features.memory.search import FactIndex


class Memory:
    store: MemoryStore
    trust: Trust

    def __init__(self, home: Home) -> None:
        self._home = home
        self.device = key_id(home.keys.engine_keys[0])
        self.is_in_use = is_in_use(home.store.schema, home.paths)
        """Until it is, readers leave the database alone."""
        self._lock = threading.RLock()
        self._opened = ExitStack()
        self._state: State | None = None
        self._index: FactIndex | None = None

    def close(self) -> None:
        self._opened.close()

    @contextmanager
    def held(self) -> Iterator[State]:
        """The state, which nothing else reads or changes meanwhile. The store and the methods below need this held."""
        with self._lock:
            if self._state is None:
                self._opened.close()
                self.is_in_use, self.trust = True, self._read_trust()
                self.store = self._opened.enter_context(closing(self._open_store()))
                state = _replay(self.store, self.trust, is_quick=True)
                self._follow_up(state)
                self._state, self._index = state, None
            yield self._state

    def reopen(self) -> None:
        """Have the next `held` start again from the log and the keys."""
        self._state = None

    def index(self, state: State) -> "FactIndex":
        from muniment.features.memory.search import FactIndex  # Only a search needs tantivy.

        if self._index is None:
            self._index = FactIndex(state.facts.values())
        return self._index

    def propose(self, state: State, proposals: Sequence[tuple[str, Body, list[Record]]]) -> list[Record]:
        """Sign with the engine's key, and commit. Each proposal is a type, a body and what it would supersede."""
        signed, clock = [], state.clock
        for event_type, body, parents in proposals:
            actions = [parent.event.action for parent in parents]
            signed.append(sign_event(self._home.keys.signer, event_type, body, actions, clock))
            clock = signed[-1][0].claimed.clock
        return self.commit(state, signed)

    def commit(self, state: State, signed: Sequence[tuple[Action, bytes | None]]) -> list[Record]:
        """Write events whose signatures and rules have been checked, all or none."""
        if not signed:
            return []
        self._state = None  # If anything below fails, only the log knows what was written.
        known_keys = len(self.trust.keys)
        events = _admitted(signed, self.trust)
        for key, known in list(self.trust.keys.items())[known_keys:]:
            if known.role != "device":
                self.store.allow_owner(key)
        self.store.append(signed)
        changes = state.apply(events)
        if self._index:
            self._index.note(changes)
        self._follow_up(state)
        self._state = state
        return state.records[-len(signed) :]

    @contextmanager
    def ledger(self) -> Iterator[Ledger]:
        """The ledger, to be changed."""
        with self._lock:
            yield (ledger := Ledger.read(self._home.paths.keys))
            ledger.write(self._home.paths.keys)

    def verify(self, allow_missing_keys: bool = False) -> int:
        """Check everything stored, and that it replays to what is being served. Return the number of events."""
        with self._lock, closing(self._open_store()) as store:
            trust = self._read_trust()
            fresh = _replay(store, trust, is_quick=False)
            store.anchor.require()
            lost = sum(record.status is Status.UNDECRYPTABLE for record in fresh.records)
            if lost and not allow_missing_keys:
                raise VerificationError(
                    f"{store.keyring.file} lacks the key of {lost:,} of the memory's events. Restore it from a backup."
                )
            if self._state is not None and _projection(fresh) != _projection(self._state):
                raise VerificationError("The memory being served differs from its log. Restart Muniment.")
            if any(map(store.keyring.key_of, fresh.newly_erased)):
                self._state = None
                with self.held():
                    pass  # Opening finishes an erasure that was cut short.
        trail = self._home.service(open_trail)
        trail.checked(is_quick=False)
        trail.anchor.require()
        return fresh.seq

    def _follow_up(self, state: State) -> None:
        """The event goes first and its key second, so opening does this too, in case a crash came in between."""
        if state.newly_lasting:
            stored, ledger = self.store.find(state.newly_lasting), Ledger.read(self._home.paths.keys)
            if ledger.extend(stored[at] for at in state.newly_lasting):
                ledger.write(self._home.paths.keys)
        if doomed := [at for at in state.newly_erased if self.store.keyring.key_of(at)]:
            self.store.keyring.erase(doomed)
        state.newly_lasting, state.newly_erased = [], []

    def _read_trust(self) -> Trust:
        return Trust(self._home.keys.engine_keys, self._home.paths.keys)

    def _open_store(self) -> MemoryStore:
        return MemoryStore(self._home.store.url, self._home.keys, self._home.paths)


def open_trail(home: Home) -> Trail:
    return Trail(home.store.url, home.keys, home.paths)


@contextmanager
def visible_state(context: Context) -> Iterator[State]:
    """The state as a caller may read it. Memory that is hidden looks like memory that is empty."""
    if context.caller.sees_memory and context.home.service(Memory).is_in_use:
        with context.home.service(Memory).held() as state:
            yield state
    else:
        yield State()


def _replay(store: MemoryStore, trust: Trust, is_quick: bool) -> State:
    state = State()
    # Nothing is believed until the chain of checkpoints has been followed to its end.
    state.apply(_admitted(store.checked(trust, is_quick), trust))
    return state


def _admitted(signed: Iterable[tuple[Action, bytes | None]], trust: Trust) -> list[tuple[Event, bool]]:
    """Each is admitted before the next is asked for, since it may name the key that signed the next."""
    return [(event, trust.admit(event)) for event in (read_event(*pair) for pair in signed)]


def _projection(state: State) -> object:
    facts = {seq: (fact.content, fact.is_in_conflict) for seq, fact in state.facts.items()}
    return [(record.event.hash, record.status) for record in state.records], facts, state.pending.keys()
