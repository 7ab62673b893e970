"""Tell the notes that a piece of work leaves behind from those that describe the code.

A plan, a task, a review or a report was right on its day, and nobody keeps it up. No one word gives them all away, as
manuals have pages on tasks and reports too. So one sure sign decides, or else two hints. The words are English.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Mapping

from muniment.shared.links import Place
from muniment.shared.notes import Note

_HINTS_NEEDED = 2
_MANY_TICKS = 3


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.VERBOSE | re.IGNORECASE)


_KINDS = r"""plans?|planning|roadmaps?|to-?dos?|backlog|proposals?|prds?|prps?|audits?|investigations?|post-?mortems?
    |retros?|retrospectives?|hand-?offs?|handovers?|brainstorms?|ideas|(?:work|dev)-?logs?|spikes?"""
_AMBIGUOUS_KINDS = r"""tasks?|reviews?|reports?|analys[ie]s|research|summary|summaries|progress|status|findings|results
    |assessments?|specs?|specification|designs?|implementation|requirements|fix(?:es)?|bugs?|issues?|notes|evidence
    |refactor(?:ing)?|improvements?|migration|complete|completion|stor(?:y|ies)|work|sessions?|features?"""

_FOLDER = _pattern(
    rf"""(?:^|/) (?: [._]?(?:[\w-]*[-_])?(?:{_KINDS})
                   | [._]?(?:epics|sprints?|initiatives|work[-_]?items|tickets|completed|done|drafts|scratch|thoughts)
                   | transcripts | chats | \.specstory
                   | \.kiro/specs | specs/\d+[-_][^/]* | (?:phase|milestone|issue|pr)[-_]?\d[^/]* )/"""
)
_AMBIGUOUS_FOLDER = _pattern(rf"(?:^|/)[._]?(?:[\w-]*[-_])?(?:{_AMBIGUOUS_KINDS})/")
# These are held against a title, and against a file's name with spaces between its words.
_NAME = _pattern(
    rf"""\b(?:{_KINDS}) (?:\ v?[\d\ .]+)? (?:$|:|\ [-(\u2013\u2014]) | ^(?:plan|audit|todo|prd|proposal)\b
       | \b(?:pr|issue|task|ticket|story|epic|phase|sprint|milestone)[\ \#-]*\d"""
)
_AMBIGUOUS_NAME = _pattern(rf"\b(?:{_AMBIGUOUS_KINDS})\b|\bv\d")
_DRAFT = _pattern(r"[(\[](?:draft|wip|proposed|outdated|obsolete|archived|historical)[)\]]")
_KEPT_UP = _pattern(r"readme|contributing|agents|claude|gemini|skill|architecture|copilot\ instructions")

_STATUS = _pattern(
    r"""\W*(?:\w+\ ){0,2}(?: draft|proposed|proposal|planned|planning|to\ ?do|backlog|open|pending|blocked|review|wip
        |in[-_\ ]progress|ready\ (?:for|to)|approved|done|completed?|implemented|shipped|merged|fixed|resolved|closed
        |cancell?ed|abandoned|superseded|archived|historical|obsolete|outdated )\b"""
)
_DAY_LABELS = _pattern(r"(?:\w+\ )?date|created|generated|completed|started|reviewed")
_OFFICE_LABELS = {"assignee", "branch", "commit", "effort", "epic", "issue", "pr", "priority", "reviewer", "ticket"}

_NUMBERING = r"[\W\d_]*"
_HEADING = _pattern(
    rf"""{_NUMBERING}(?: acceptance\ criteria | (?:implementation|action|execution|rollout)\ (?:plan|phases|roadmap)
        | files?\ (?:to\ (?:be\ )?(?:create|modif|change|add|delete|touch)|changed|modified|created|added|touched)
        | (?:modified|changed|new)\ files | changes\ made | what\ (?:was|we)\ (?:done|did|built|implemented|changed)
        | proposed\ \w+ )"""
)
_AMBIGUOUS_HEADING = _pattern(
    rf"""{_NUMBERING}(phase(?=\ \d)|task(?=\ \d)|root\ cause|executive\ summary|success\ (?:criteria|metrics)|non-?goals
        |open\ questions|problem(?:\ statement)?$|findings|risks?\b|timeline|out\ of\ scope|test\ plan|current\ state
        |verdict|lessons\ learned|user\ stor|definition\ of\ done|deliverables|action\ items)"""
)
_SECTION = _pattern(
    rf"""{_NUMBERING}(?: to-?do|roadmap|backlog|planned|future|upcoming|wish\ ?list|ideas
        | recent(?:ly)?\ (?:\w+\ )?(?:changes|updates|completed|added|work|fixes|improvements)
        | .*\b(?: removed|deleted|to\ (?:remove|delete)|migration\ (?:guide|path|steps|notes)|version\ history )\b )"""
)


def is_work_note(path: str, note: Note) -> bool:
    name = re.sub(r"[-_]+", " ", posixpath.splitext(posixpath.basename(path))[0])
    if _FOLDER.search(path) or _DRAFT.search(note.title):
        return True
    if _KEPT_UP.fullmatch(name) and not _AMBIGUOUS_FOLDER.search(path):
        return False
    headings = {section.headings[-1] for section in note.sections if section.headings}
    if _NAME.search(name) or _NAME.search(note.title) or _has_work_byline(note) or any(map(_HEADING.match, headings)):
        return True
    hints = [
        _AMBIGUOUS_FOLDER.search(path),
        _AMBIGUOUS_NAME.search(f"{name} {note.title}"),
        note.ticked_tasks >= _MANY_TICKS,
        *_OFFICE_LABELS.intersection([*note.byline, *note.properties]),
        *{found[1].lower() for found in map(_AMBIGUOUS_HEADING.match, headings) if found},
    ]
    return sum(map(bool, hints)) >= _HINTS_NEEDED


def is_work_heading(heading: str) -> bool:
    """A page that describes the code may have a section on what is to be done, or was."""
    return bool(_SECTION.match(heading) or _HEADING.match(heading))


def with_companions(is_work: Mapping[Place, bool]) -> set[Place]:
    """The work notes, and the others in each folder that they make up half of, unless that is the manual's own."""
    folders = {place: (place.source, posixpath.dirname(place.path)) for place in is_work}
    notes, work = Counter(folders.values()), Counter(folders[place] for place in is_work if is_work[place])
    taken = {folder for folder, count in work.items() if 2 * count >= notes[folder] and "/" in folder[1]}
    return {place for place in is_work if is_work[place] or folders[place] in taken}


def _has_work_byline(note: Note) -> bool:
    """A date in the frontmatter does not count, as site generators want one on every page."""
    statuses = [note.byline.get("status", ""), *note.properties.get("status", ())]
    is_dated = any(_DAY_LABELS.fullmatch(label) and re.search(r"20\d\d", text) for label, text in note.byline.items())
    return is_dated or any(map(_STATUS.match, statuses))
