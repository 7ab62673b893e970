"""Random proposals and decisions, against a model that works everything out from scratch at each step."""

import random
from collections import Counter
from dataclasses import dataclass, field

import pytest

from muniment.features.memory.memory import Memory
from muniment.features.memory.payloads import Refused
from muniment.features.memory.state import State
from tests.support.memory import AGENT

KEYS = ["editor", "shell"]


@dataclass
class Entry:
    key: str
    value: str
    status: str
    parents: list[str] = field(default_factory=list)
    restates: str | None = None


class Model(dict):
    def is_replaced(self, id):
        return any(id in e.parents and (e.status == "active" or self.is_replaced(at)) for at, e in self.items())

    def heads(self, key=None):
        live = [id for id, entry in self.items() if entry.status == "active" and not self.is_replaced(id)]
        return [id for id in live if key in (None, self[id].key)]

    def can_supersede(self, id):
        return self[id].status in ("active", "proposed") and not self.is_replaced(id)

    def can_approve(self, id):
        entry = self[id]
        is_overtaken = self.is_replaced(id) or any(map(self.is_replaced, entry.parents))
        return entry.status == "proposed" and not is_overtaken

    def withdraw(self, id, status):
        self[id].status = status
        for other, entry in self.items():
            if entry.restates == id:
                self.withdraw(other, status)


def attempt(is_allowed, act):
    if is_allowed:
        return act()
    with pytest.raises(Refused):
        act()
    return None


def step(memory, model, chance, value):
    owner, key = memory.owner, chance.choice(KEYS)
    id = chance.choice([*list(model)[-4:], *model.heads()] or [None])
    move = chance.choice(["propose", "propose", "add"] + ["approve"] * 4 * bool(id) + [*MOVES_ON_AN_EVENT] * bool(id))
    new = entry = None
    if move == "propose":
        new = memory.propose("preference.set", "user:ada", {"value": value}, key=key)
        entry = Entry(key, value, "proposed")
    elif move == "add":
        entry = Entry(key, value, "active", model.heads(key))
        new = owner.add("preference.set", "user:ada", key=key, value=value)
    elif move == "approve":
        if attempt(model.can_approve(id), lambda: owner.approve(id)):
            model[id].status = "active"
    else:
        new, entry = MOVES_ON_AN_EVENT[move](memory, model, id, value)
    if new:
        model[new] = entry
    return move


def supersede(memory, model, id, value):
    key = model[id].key
    act = lambda: memory.propose("preference.set", "user:ada", {"value": value}, key=key, supersedes=id)  # noqa: E731
    return attempt(model.can_supersede(id), act), Entry(key, value, "proposed", [id])


def suggest_correction(memory, model, id, value):
    payload = {"field": "value", "new_value": value}
    new = attempt(id in model.heads(), lambda: memory.propose("event.corrected", "user:ada", payload, supersedes=id))
    return new, Entry(model[id].key, value, "proposed", [id], id)


def correct(memory, model, id, value):
    new = attempt(id in model.heads(), lambda: memory.owner.correct(id, "value", value))
    return new, Entry(model[id].key, value, "active", [id], id)


def resolve(memory, model, id, _):
    heads = model.heads(model[id].key)
    parents = [id, *(head for head in heads if head != id)]
    new = attempt(id in heads and len(heads) > 1, lambda: memory.owner.decide("conflict.resolved", *parents))
    return new, Entry(model[id].key, model[id].value, "active", parents, id)


def reject(memory, model, id, _):
    if attempt(model[id].status == "proposed", lambda: memory.owner.reject(id)):
        model.withdraw(id, "rejected")
    return None, None


def revert(memory, model, id, _):
    if attempt(model[id].status in ("active", "proposed"), lambda: memory.owner.revert(id)):
        model.withdraw(id, "reverted")
    return None, None


MOVES_ON_AN_EVENT = {m.__name__: m for m in (supersede, suggest_correction, correct, resolve, reject, revert)}


def check(memory, model):
    heads = {id: model[id] for id in model.heads()}
    rivals = Counter(entry.key for entry in heads.values())
    items = memory.call("get_summary", AGENT)["items"]
    assert {item["source"][-36:]: (item["text"], "conflict" in item) for item in items} == {
        id: (f"{entry.key}: {entry.value}", rivals[entry.key] > 1) for id, entry in heads.items()
    }
    pending = {id for id, entry in model.items() if entry.status == "proposed" and not model.is_replaced(id)}
    assert {item["event"]["id"] for item in memory.call("memory_pending")["pending"]} == pending
    for id, entry in model.items():
        event = memory.call("get_event", AGENT, id=id)
        assert (event["status"], event["payload"]) == (entry.status, {"value": entry.value} if id in heads else None)
    return heads


def shuffled_with_parents_first(records, chance):
    waiting, placed = list(records), {}
    while waiting:
        record = chance.choice([record for record in waiting if all(parent in placed for parent in record.parents)])
        waiting.remove(record)
        placed[record] = record.event, record.is_by_owner
    return placed.values()


def outcome(state):
    facts = {fact.uri: (fact.text, fact.is_in_conflict) for fact in state.facts.values()}
    return facts, {record.id: record.status for record in state.records}, {r.id for r in state.pending.values()}


@pytest.mark.parametrize("seed", range(4))
def test_memory_agrees_with_the_model_a_replay_and_any_other_order(memory, seed):
    chance, model, moves = random.Random(seed), Model(), set()
    for number in range(90):
        moves.add(step(memory, model, chance, f"v{number}x"))
        heads = check(memory, model)
        if number % 15 == 0:
            found = memory.call("search", AGENT, query="ada", limit=25)
            assert {hit["source"][-36:] for hit in found} == set(heads)
    assert moves == {"propose", "add", "approve", *MOVES_ON_AN_EVENT}
    memory.call("memory_verify")
    memory.restart()
    check(memory, model)
    with memory.home.service(Memory).held() as state:
        for _ in range(5):
            elsewhere = State()
            elsewhere.apply(shuffled_with_parents_first(state.records, chance))
            assert outcome(elsewhere) == outcome(state)
