"""What a finding holds, and when the section of a note that it lies in was written."""

from typing import Literal, NamedTuple

from msgspec import Struct

from muniment.features.decisions.standing import NoteFacts
from muniment.features.history.moments import Event, Moment
from muniment.features.history.timeline import Timeline
from muniment.shared.history import State
from muniment.shared.links import Place

Kind = Literal["Missing", "Stale"]
CHANGES_BY_RANK = ("removed", "renamed", "moved", "absent", "signature", "body")
WHAT_HAPPENED = {
    "removed": "It was removed.",
    "renamed": "It was renamed.",
    "moved": "It was moved.",
    "signature": "Its signature changed after this section was written.",
    "body": "Its code changed after this section was written.",
}


class Finding(Struct, omit_defaults=True):
    kind: Kind
    source: str
    lines: str
    reference: str
    symbol: str | None
    note_time: str | None
    culprit_time: str | None
    provenance_anchor: str
    """The receipt of the note as it was judged."""
    name: str
    """What the reference stands for, with the owner that its surroundings imply."""
    change: str
    """One of `CHANGES_BY_RANK`. `absent` is for what history never saw."""
    detail: str
    note_dated_by: str | None = None
    commit: str | None = None
    subject: str | None = None
    suggestion: str | None = None
    """The likely new name or path."""
    source_id: str | None = None


class Judged(NamedTuple):
    """A finding, with what is needed to accept it and to tell whether it is new."""

    finding: Finding
    note: Place
    seen: State | None = None
    """For a stale section, the symbol as its writer knew it."""
    current: State | None = None
    owner: Place | None = None

    @property
    def rank(self) -> tuple[int, Place, int]:
        return CHANGES_BY_RANK.index(self.finding.change), self.note, int(self.finding.lines.partition("-")[0])


class Written(NamedTuple):
    moment: Moment
    timestamp: str
    basis: str
    """`git`, `uncommitted edit`, `frontmatter`, `file name`, `indexed edit`, `first indexed` or `approval`."""


def when_written(timeline: Timeline, note: Place, facts: NoteFacts, line: int) -> Written | None:
    """None while the commit that wrote it has not been read."""
    edited = timeline.section_written(note, facts.section_at(line).digest)
    moment = edited or timeline.first_seen(note)
    if moment is None:
        return None
    if edited and edited.is_first_sight and not edited.top:
        edited = None
    if moment.top:
        return Written(moment, moment.timestamp, "git" if moment.commit else "uncommitted edit")
    if facts.dated and not (edited and edited.time > facts.dated.end):
        return Written(Moment(facts.dated.end, None), f"{facts.dated.day}T00:00:00Z", facts.dated.basis)
    return Written(moment, moment.timestamp, "indexed edit" if edited else "first indexed")


def dated(finding: Finding, written: Written | None, culprit: Event | None) -> Finding:
    if written:
        finding.note_time, finding.note_dated_by = written.timestamp, written.basis
    if culprit:
        finding.culprit_time = culprit.moment.timestamp
        if commit := culprit.moment.commit:
            finding.commit, finding.subject = commit.id, commit.subject
    return finding
