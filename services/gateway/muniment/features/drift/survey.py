"""Go through the prose, the links and the samples of notes, in a worker, and find their references to code."""

import posixpath
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator

from msgspec import msgpack
from msgspec.structs import replace

from muniment.features.drift.lookup import Lookup
from muniment.features.drift.references import LINKS, Project, Reference
from muniment.features.drift.routes import requests_in
from muniment.features.drift.samples import LinkedSamples, code_of, reader_of
from muniment.features.drift.sources import CODE_SPAN, Sources
from muniment.ingest.code.catalog import code_reader_for
from muniment.ingest.code.definitions import Declarations
from muniment.ingest.code.linking.files import rules_for
from muniment.ingest.notes.code_names import Meaning
from muniment.ingest.notes.linker import names_file
from muniment.ingest.notes.mentions import is_distinctive
from muniment.ingest.worker import Workspace
from muniment.shared.links import Place
from muniment.shared.notes import LinkForm, Mention, MentionForm, Note
from muniment.shared.outline import qualified_name
from muniment.shared.routes import ROUTE

_MEMBER_MARKS = (".", "def .", "async def .", "self.", "this.", "#")
_USED_AS_CODE = re.compile(r"(?<=\.)\w+|\b\w+(?=\()|\b[A-Z]\w+")
_OPENS_BLOCK = re.compile(r"\s*(?:$|[-*+|#]|\d+\.\s|\.\. )")
_OPEN_TASK = re.compile(r"\s*[-*+] \[ \] ")
_NAME_WITH_FILE = re.compile(r"`(\w+)(?:\(\))?`+ \(?\w{2,4} `+([\w./-]+)`")
_PLACEHOLDER = re.compile(r"(?<![A-Za-z])[A-Z][A-Z_]+(?![A-Za-z])")
_PLACEHOLDER_IN_NAME = re.compile(r"[a-z]_[A-Z]{2,}(?![A-Za-z])")
# Without history, only the words can tell that a path which looks like ours is not.
_OTHER_REPOSITORY = re.compile(r"\b(?:separate|(?:an)?other|different|upstream)(?: \S+)? repo", re.IGNORECASE)


def references_of(
    workspace: Workspace, notes: list[int], departed: set[str], project: Project
) -> dict[int, tuple[list[Reference], bytes]]:
    sources, found = Sources(workspace), {}
    manifests = sources.contents.interfaces(project.manifests).values()
    names = (msgpack.decode(each.detail, type=Declarations).settings.get("name") for each in manifests if each.detail)
    packages = {re.sub(r".*/(?!v\d+$)|/v\d+$", "", str(name)).replace("-", "_") for name in names if name}
    packages |= project.package_names
    for file, note, lines in sources.notes(notes):
        survey = _Survey(file.place, note, lines, sources, Lookup(sources, departed, packages))
        found[file.id] = list(survey.references(project)), sources.take_lookups()
    return found


class _Survey:
    def __init__(self, place: Place, note: Note, lines: dict[int, str], sources: Sources, lookup: Lookup) -> None:
        self._place, self._note, self._lines, self._sources, self._lookup = place, note, lines, sources, lookup
        self._foreign: set[str] = set()
        """What the samples import from another library is that library's in the prose too."""

    def references(self, project: Project) -> Iterator[Reference]:
        note, lines = self._note, self._lines
        in_prose = list(self._in_prose())
        found = list(self._in_samples(project))
        in_prose = [e for e in in_prose if not (e.evidence and _is_still_to_do(lines, e.mention.line))]
        found += [e for e in in_prose if not (e.evidence and e.name.partition(".")[0] in self._foreign)]
        found += [
            Reference(Mention(text, n, name, kind=ROUTE), name) for n in lines for text, name in requests_in(lines[n])
        ]
        starts = {line: each.start for each in note.samples for line in range(each.start, each.end + 1)}
        named = sorted((e.mention.line, e.targets[0]) for e in found if e.targets and e.mention.line not in starts)
        for reference in found:
            line, targets = reference.mention.line, reference.targets
            reference.digest = note.line_digests.get(starts.get(line, line), 0)
            if targets:
                reference.targets = self._lookup.with_constructors(targets)
                others = (named[at] for at in range(bisect_right(named, (line + 1,)), len(named)))
                next_named = next((at for at, other in others if other != targets[0]), 0)
                reference.scope = (0, 0) if line in starts else _scope(note, lines, line, next_named)
            yield reference

    def _in_prose(self) -> Iterator[Reference]:
        links = [link for link in self._note.links if link.form is LinkForm.PATH and not link.target.startswith("/")]
        mentions = [
            Mention(e.target, e.line, "./" + e.target.replace("\\", "/"), MentionForm.ROLE, "file") for e in links
        ]
        mentions += [_with_its_file(e, self._lines) for e in self._note.mentions if e.form is not MentionForm.SAMPLE]
        note = Note(sections=self._note.sections, mentions=mentions)
        for mention, meaning in list(self._sources.linker.notes.meanings(self._place, note, self._sources.asked)):
            if meaning.proven and meaning.targets[0].key:
                yield Reference(mention, qualified_name(meaning.targets[0].key), meaning.targets)
            if not names_file(mention):
                yield from self._of_name(mention, meaning)
            elif not meaning.targets:
                yield from self._of_path(mention)

    def _of_name(self, mention: Mention, meaning: Meaning) -> Iterator[Reference]:
        if mention.form is MentionForm.PROSE and mention.name.isalnum() and not mention.kind:
            return  # Products and people are spelled like classes.
        if _PLACEHOLDER_IN_NAME.search(mention.name):
            return
        is_defined_here = mention.form is MentionForm.DEFINITION and mention.kind != "module"
        owner = mention.owner or mention.module if is_defined_here or mention.form is MentionForm.LISTED else ""
        if "." not in mention.name and (owners := self._lookup.owners(owner, mention.module)):
            dead_ends = self._lookup.member_of(owners, mention, f"{owner}.{mention.name}")
            if mention.text.startswith(_MEMBER_MARKS) or is_defined_here:
                yield from dead_ends
                return
            yield from (replace(each, evidence="") for each in dead_ends)
        if not meaning.targets:
            for dead_end in self._lookup.dead_ends(mention, mention.name):
                yield replace(dead_end, evidence="") if mention.form is MentionForm.PROSE else dead_end

    def _of_path(self, mention: Mention) -> Iterator[Reference]:
        path, _, symbol = mention.name.partition("#")
        is_id, line = path.startswith("sym://"), self._lines.get(mention.line, "")
        files = self._sources.linker.notes.meaning_of_path(
            replace(mention, name=path), self._place, self._sources.asked
        )
        if symbol and files.targets:
            name, home = qualified_name(symbol) if is_id else symbol, files.targets[0].place
            if files.proven and not self._sources.has_word(home, name.rpartition(".")[2]):
                evidence = f"{home.path} does not define it."
                yield Reference(mention, name, readings=[mention], home=home, evidence=evidence)
            return
        is_literal = "/" in path.lstrip("./") and not (_PLACEHOLDER.search(path) or _OTHER_REPOSITORY.search(line))
        is_explicit = is_id or (code_reader_for(path) and (mention.form in LINKS or is_literal))
        if is_explicit or self._lookup.has_departed(posixpath.basename(path)):
            yield Reference(mention, path, evidence="There is no such file." if is_explicit else "")

    def _in_samples(self, project: Project) -> Iterator[Reference]:
        note, lines, families = self._note, self._lines, {rules_for(reader).family for reader in project.readers}
        by_reader: dict[str | None, dict[int, str]] = defaultdict(dict)
        for sample in note.samples:
            by_reader[reader_of(sample, project.usual_reader)] |= code_of(sample, lines)
        known = {(each.line, each.text) for each in note.mentions}
        spans = [(number, span[1]) for number, line in lines.items() for span in CODE_SPAN.finditer(line)]
        unread: list[tuple[int, str, set[str]]] = [(*each, set()) for each in spans if each not in known]
        for reader, code in by_reader.items():
            names: set[str] = set()
            text = "\n".join(code.get(number, "") for number in range(1, max(code) + 2))
            if reader and rules_for(reader).family in families and (parsed := self._sources.parse(text, reader)):
                samples = LinkedSamples(code, reader, parsed, self._sources, self._lookup)
                yield from samples.references(self._place)
                names = samples.names
                self._foreign |= samples.foreign
            unread += [(number, text, names) for number, text in code.items()]
        # What no reader makes out, such as a command or half an expression, is still code.
        for number, text, names in unread:
            for word in sorted(set(_USED_AS_CODE.findall(text)) - names):
                if is_distinctive(word) and self._lookup.has_departed(word):
                    yield from self._lookup.dead_ends(Mention(word, number, word), word)


def _is_still_to_do(lines: dict[int, str], number: int) -> bool:
    """An unticked task, with all that is indented below it, may name what does not exist yet."""
    while lines.get(number, "")[:1].isspace() and not _OPEN_TASK.match(lines[number]):
        number -= 1
    return bool(_OPEN_TASK.match(lines.get(number, "")))


def _with_its_file(mention: Mention, lines: dict[int, str]) -> Mention:
    """`renew_all` in `desk.py` is `desk.py#renew_all`, whichever short word stands between them."""
    is_code = mention.kind == "fn" or is_distinctive(mention.name)
    pairs = dict(_NAME_WITH_FILE.findall(lines.get(mention.line, ""))) if is_code else {}
    path = pairs.get(mention.name, "")
    is_in_file = "/" in path and code_reader_for(path)
    return replace(mention, name=f"{path}#{mention.name}", kind="file") if is_in_file else mention


def _scope(note: Note, lines: dict[int, str], line: int, next_named: int) -> tuple[int, int]:
    """A heading's is its section. Any other's is its paragraph or item, with the list below until it names another."""
    section = note.section_at(line)
    if line == section.start and section.headings:
        return line, section.end
    start = next((n for n in range(line, section.start, -1) if _OPENS_BLOCK.match(lines.get(n, ""))), section.start)
    is_item, has_ended = bool(lines.get(start, "").strip()) and start != section.start, False
    for number in range(line + 1, section.end + 1):
        text = lines.get(number, "")
        has_ended = has_ended or bool(_OPENS_BLOCK.match(text))
        is_below = not text or text[0].isspace() or (_OPENS_BLOCK.match(text) and not is_item)
        if has_ended and (not is_below or line < next_named <= number):
            return start, number - 1
    return start, section.end
