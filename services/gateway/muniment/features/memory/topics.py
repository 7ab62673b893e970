"""Fold the live events about one thing into its facts: a goal with its progress, a decision unless it was reversed."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from muniment.features.memory.events import Content, Event
from muniment.features.memory.payloads import family_of
from muniment.features.memory.records import Record
from muniment.features.memory.wording import sentence, title

_NAME_FIELDS = {"preference": "key", "decision": "decision_id", "project": "project_id", "goal": "goal_id"}
_CONTESTED_TYPES = ("preference.set", "decision.made")
_REVERSED = "decision.reversed"
# The events that update their topic, and what each implies.
_UPDATES = {
    "project.status_changed": {},
    "goal.progressed": {"status": "in progress"},
    "goal.completed": {"status": "completed"},
    "goal.abandoned": {"status": "abandoned"},
}


class Topic(NamedTuple):
    family: str
    subject: str
    name: str
    """Empty where the events do not say which decision, goal or project they mean."""


@dataclass(frozen=True, slots=True)
class Fact:
    record: Record
    """The newest event in it, which is the one to cite."""
    content: Content
    earlier: tuple[Record, ...] = ()
    """The event that opened the topic, if `record` updates it."""
    is_in_conflict: bool = False
    is_of_unknown_project: bool = False
    """A decision from another device, or from a vault that is gone. It may or may not be about this project."""

    def __hash__(self) -> int:
        return self.record.seq

    @property
    def event(self) -> Event:
        return self.record.event

    @property
    def uri(self) -> str:
        return self.event.uri

    @property
    def anchor(self) -> str:
        return self.event.hash.hex()

    @property
    def clock(self) -> int:
        """When the owner made it true."""
        return self.record.approved_at or self.event.clock

    @property
    def vault(self) -> str:
        """The id of the vault that it was first written in, if any."""
        body = self.record.lineage()[0].event.body
        return body.vault if body else ""

    @property
    def types(self) -> set[str]:
        """What a filter by type finds it under."""
        return {self.content.type, family_of(self.content.type), self.event.type}

    @property
    def subject(self) -> str:
        return self.content.subject

    @property
    def title(self) -> str:
        return title(self.content)

    @property
    def text(self) -> str:
        return sentence(self.content)


def topic_of(content: Content) -> Topic:
    family = family_of(content.type)
    if family not in _NAME_FIELDS:
        return Topic(family, content.subject, content.order[1])
    name = content.key or content.payload.get(_NAME_FIELDS[family])
    if not name and content.subject.startswith(f"{family}:"):
        name = content.subject.removeprefix(f"{family}:")
    if not name and family == "preference":
        # A bare value is the value of its subject. A sentence is one of many that a subject may have.
        name = content.subject if "value" in content.payload else content.order[1]
    return Topic(family, content.subject, str(name or ""))


def fold(topic: Topic, heads: Iterable[Record]) -> list[Fact]:
    facts: list[Fact] = []
    stated = (Fact(record, record.content) for record in heads if record.content)
    for fact in sorted(stated, key=lambda fact: (fact.content.order, fact.event.id)):
        if fact.content.type in _UPDATES:
            facts[-1:] = [_updated(facts[-1] if facts else None, fact)]
        elif _closes(topic, facts, fact):
            facts = [fact]
        else:
            facts.append(fact)
    if topic.name and len(facts) > 1 and all(fact.content.type in _CONTESTED_TYPES for fact in facts):
        return [replace(fact, is_in_conflict=True) for fact in facts]
    return facts


def _closes(topic: Topic, facts: list[Fact], new: Fact) -> bool:
    """Whether the new fact ends all earlier ones. A rival preference or decision does not: that is a conflict."""
    if new.content.type == _REVERSED:
        return bool(topic.name) or not new.record.lineage()[0].parents
    is_after_reversal = bool(facts) and facts[-1].content.type == _REVERSED
    return bool(topic.name) and (new.content.type not in _CONTESTED_TYPES or is_after_reversal)


def _updated(fact: Fact | None, update: Fact) -> Fact:
    content = update.content
    changes = content.payload | _UPDATES[content.type]
    if fact is None:
        return Fact(update.record, content._replace(payload=changes))
    # An update's text is news, and must not displace the description.
    changes = {"update" if name == "text" else name: value for name, value in changes.items()}
    kept = {name: value for name, value in fact.content.payload.items() if name not in ("update", "reason")}
    sensitive = fact.content.sensitive | {"update" if name == "text" else name for name in content.sensitive}
    merged = fact.content._replace(payload=kept | changes, sensitive=sensitive)
    return Fact(update.record, merged, fact.earlier or (fact.record,))
