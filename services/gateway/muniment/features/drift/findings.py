"""What a finding holds, and when the words that it is about were written."""

from typing import Literal, NamedTuple

from msgspec import Struct

from muniment.features.decisions.standing import NoteFacts
from muniment.features.drift.references import Reference
from muniment.features.history.moments import Event, Moment
from muniment.features.history.timeline import Timeline
from muniment.shared.history import State
from muniment.shared.links import Place

Kind = Literal["Missing", "Stale"]
CHANGES_BY_RANK = ("removed", "renamed", "moved", "absent", "signature", "body")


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
    says: str | None = None
    """The note's line. `was` and `now` are the code's."""
    was: str | None = None
    now: str | None = None
    accept: str = ""
    """The command that accepts it."""
    file: str | None = None
    """The path from the repository's top, where that is not `source`. For an approved decision, it is the code's."""


class Written(NamedTuple):
    moment: Moment
    timestamp: str
    basis: str
    """`git`, `uncommitted edit`, `frontmatter`, `file name`, `indexed edit`, `first indexed` or `approval`."""


class Source(NamedTuple):
    """A note or an approved decision."""

    place: Place
    anchor: str
    is_decision: bool


class Judged(NamedTuple):
    """A finding, with what is needed to accept it, to fix it, and to tell whether it is new."""

    finding: Finding
    source: Source
    reference: Reference
    written: Written
    culprit: Event | None
    current: State | None = None
    """For a stale section, the symbol as it is."""

    @property
    def rank(self) -> tuple[int, Place, int]:
        return CHANGES_BY_RANK.index(self.finding.change), self.source.place, self.reference.mention.line

    @property
    def is_unstated(self) -> bool:
        """The code changed, but nothing that the note says of it."""
        return self.finding.kind == "Stale" and not (self.finding.says or self.source.is_decision)


def judged(
    kind: Kind, change: str, detail: str, source: Source, reference: Reference, written: Written, culprit: Event | None
) -> Judged:
    mention, path = reference.mention, source.place.path
    lines, time = f"{mention.line}-{mention.line}", culprit and culprit.moment.timestamp
    finding = Finding(
        kind,
        path,
        lines,
        mention.text,
        None,
        written.timestamp,
        time,
        source.anchor,
        reference.name,
        change,
        detail,
        written.basis,
    )
    if commit := culprit and culprit.moment.commit:
        finding.commit = commit.id
    return Judged(finding, source, reference, written, culprit)


def when_written(timeline: Timeline, note: Place, facts: NoteFacts, digest: int) -> Written | None:
    """Of the section or the line with this digest. None while the commit that wrote it has not been read."""
    edited = timeline.section_written(note, digest)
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
