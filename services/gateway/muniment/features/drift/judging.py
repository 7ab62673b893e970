"""Turn a worker's survey of the notes into findings, by holding it against the timeline."""

from collections.abc import Iterator
from functools import cache
from itertools import chain
from typing import NamedTuple

from muniment.engine.answers import line_span
from muniment.engine.context import Context
from muniment.engine.vault import Vault
from muniment.features.decisions.approved import meant_by, namings
from muniment.features.decisions.standing import NoteFacts
from muniment.features.drift.findings import WHAT_HAPPENED, Finding, Judged, Kind, Written, dated, when_written
from muniment.features.drift.jobs import MentionsQuestion
from muniment.features.drift.missing import departure_of, is_missing, successor_of
from muniment.features.drift.notes import Notes
from muniment.features.drift.stale import staleness
from muniment.features.history.moments import Moment
from muniment.features.history.past import place_filter
from muniment.features.history.timeline import Timeline
from muniment.graph.catalog import File
from muniment.ingest.drift.results import Absent, Named, Surveyed
from muniment.ingest.jobs import MentionsJob
from muniment.shared.clock import seconds_of, timestamp
from muniment.shared.links import Place
from muniment.shared.outline import qualified_name


class Source(NamedTuple):
    """A note or an approved decision."""

    place: Place
    anchor: str


def judge_notes(context: Context, timeline: Timeline, current: Notes) -> list[Judged]:
    judge = Judge(context, timeline)
    surveys = survey_notes(context.vault, sorted(current), timeline.departed_names(), timeline.changed_names())
    return [judged for survey in surveys for judged in _judge_note(judge, timeline, *current[survey.note], survey)]


def judge_approved_decisions(context: Context, timeline: Timeline) -> list[Judged]:
    """Memory spans vaults, so a name is missing only if this vault once had it."""
    judge, found = Judge(context, timeline), []
    for naming in chain.from_iterable(namings(context).values()):
        fact, (line, text) = naming.fact, (naming.mention.line, naming.mention.text)
        nodes, is_sure = meant_by(context, naming)
        if (nodes and not is_sure) or naming.is_from_elsewhere(context.vault):
            continue
        keys = [node.symbol.key for node in nodes if node.symbol]
        mention = Named(line, text, nodes[0].file.place, keys) if nodes else Absent(line, text, naming.name)
        approval = Written(Moment(seconds_of(fact.clock), None), timestamp(fact.clock), "approval")
        if judged := judge.mention(Source(Place("", fact.uri), fact.anchor), mention, approval):
            found.append(judged)
    return found


def survey_notes(
    vault: Vault, notes: list[int], departed: list[str], changed: list[str] | None = None
) -> list[Surveyed]:
    """Without `changed`, only the notes that speak of something departed are looked at."""
    if not notes:
        return []
    job = MentionsJob(notes, departed, changed or [], vault.snapshot.roots, changed is None)
    return vault.jobs.ask(MentionsQuestion(job))


def _judge_note(judge: "Judge", timeline: Timeline, file: File, facts: NoteFacts, survey: Surveyed) -> Iterator[Judged]:
    """A name is reported once in each section."""
    source = Source(file.place, file.action.hex())
    written = cache(lambda section: when_written(timeline, file.place, facts, section))
    reported: set[object] = set()
    mentions: list[Absent | Named] = [*survey.absent, *survey.named]
    for mention in (each for each in mentions if facts.tells_of_today(each.line)):
        section = facts.section_at(mention.line).start
        key = section, mention.name if isinstance(mention, Absent) else (mention.place, *mention.keys)
        if key not in reported and (judged := judge.mention(source, mention, written(section))):
            # A link's text and its target may spell one thing in two ways.
            on_line = mention.line, judged.finding.symbol or key
            if on_line not in reported:
                yield judged
            reported |= {key, on_line}


class Judge:
    def __init__(self, context: Context, timeline: Timeline) -> None:
        self._context = context
        self._timeline = timeline
        self._is_visible = place_filter(context)
        self._digests = cache(self._read_digests)

    def mention(self, source: Source, mention: Absent | Named, written: Written | None) -> Judged | None:
        if isinstance(mention, Absent):
            return self._missing(source, mention, written)
        return self._stale(source, mention, written) if written and self._is_visible(mention.place) else None

    def _missing(self, source: Source, absent: Absent, written: Written | None) -> Judged | None:
        if absent.owner and not self._context.caller.sees(absent.owner):
            return None
        departure = departure_of(self._timeline, absent, self._is_visible)
        if not is_missing(self._timeline, absent, departure, source.place, written):
            return None
        finding = self._finding(source, absent, "Missing", None, "absent", absent.evidence)
        if departure and (old := departure.change.old):
            finding.symbol, finding.suggestion = old.uri, successor_of(self._timeline, departure, self._is_visible)
            is_renamed = departure.change.detail == "renamed"
            finding.change = "removed" if finding.suggestion is None else "renamed" if is_renamed else "moved"
            finding.detail = WHAT_HAPPENED[finding.change]
        return Judged(dated(finding, written, departure), source.place, owner=absent.owner)

    def _stale(self, source: Source, named: Named, written: Written) -> Judged | None:
        then = None if written.moment.top else self._timeline.recorded.indexed_at(named.place, written.moment.time)
        indexed = self._digests(then.outline) if then else {}
        judged_keys = (staleness(self._timeline, (named.place, key), written, indexed.get(key)) for key in named.keys)
        found = [each for each in judged_keys if each]
        found = [each for each in found if each.change == "signature" or each.current.key not in named.signatures_only]
        stale = max(found, key=lambda each: each.change == "signature", default=None)
        if stale is None:
            return None
        finding = self._finding(source, named, "Stale", stale.current.uri, stale.change, WHAT_HAPPENED[stale.change])
        judged = dated(finding, written, stale.culprit)
        return Judged(judged, source.place, stale.seen, stale.current)

    def _read_digests(self, outline: bytes) -> dict[str, int]:
        symbols = self._context.vault.store.contents.outline(outline).symbols
        return {symbol.key: symbol.digest for symbol in symbols}

    def _finding(
        self, source: Source, mention: Absent | Named, kind: Kind, symbol: str | None, change: str, detail: str
    ) -> Finding:
        lines = line_span(mention.line, mention.line)
        name = mention.name if isinstance(mention, Absent) else qualified_name(mention.keys[0])
        finding = Finding(
            kind, source.place.path, lines, mention.text, symbol, None, None, source.anchor, name, change, detail
        )
        finding.source_id = (len(self._context.snapshot.roots) > 1 and source.place.source) or None
        return finding
