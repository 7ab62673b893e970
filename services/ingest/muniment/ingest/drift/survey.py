"""Go through the mentions of some notes, and sort them into those that name a symbol and those that name nothing."""

import re
from collections.abc import Container, Iterator

from msgspec.structs import replace

from muniment.graph.catalog import Catalog, File
from muniment.graph.contents import Contents
from muniment.ingest.code.catalog import code_reader_for, is_manifest
from muniment.ingest.drift.code_text import CodeText
from muniment.ingest.drift.names import NameCheck
from muniment.ingest.drift.paths import PathCheck
from muniment.ingest.drift.results import Absent, Named, Surveyed
from muniment.ingest.drift.samples import is_of_its_day, is_sample_path
from muniment.ingest.drift.wording import Wording
from muniment.ingest.jobs import MentionsJob
from muniment.ingest.linkers import VaultLinker
from muniment.ingest.notes.code_names import Meaning
from muniment.ingest.notes.linker import names_file
from muniment.ingest.notes.mentions import is_distinctive
from muniment.shared.links import Place, place_in_id
from muniment.shared.notes import LinkForm, Mention, MentionForm, Note
from muniment.shared.outline import qualified_name

_SMALL_CLASS = 8
_MEMBER_MARKS = (".", "def .", "async def .", "self.", "this.", "#")


def survey(catalog: Catalog, contents: Contents, linker: VaultLinker, job: MentionsJob) -> list[Surveyed]:
    files = [catalog[id] for id in job.notes if id in catalog]
    outlines = contents.outlines({file.version.outline for file in files})
    notes = [outline.note for outline in outlines.values() if outline.note]
    labels = {each.name for note in notes for each in note.mentions if each.form is MentionForm.DEFINITION}
    departed = set(job.departed)
    if job.only_departed:
        files = [file for file in files if _speaks_of(outlines[file.version.outline].note or Note(), departed)]
    passages = contents.passages_of(files)
    text = CodeText(catalog, contents)
    names = NameCheck(linker, text, departed, labels)
    paths = PathCheck(catalog, text, job.roots, departed)
    surveyed, changed = [], set(job.changed)
    for file in files:
        if note := outlines[file.version.outline].note:
            wording = Wording(passages[file.id])
            result = _NoteSurvey(file, note, wording, linker, names, paths).result(changed)
            if job.only_departed:
                result.absent += _unmistakable(file.place, note, linker, departed)
            surveyed.append(result)
    return surveyed


def _speaks_of(note: Note, names: set[str]) -> bool:
    written = [mention.name for mention in note.mentions] + [link.target for link in note.links]
    return any(text.rpartition("/")[2] in names or not names.isdisjoint(re.split("[.#:]", text)) for text in written)


def _unmistakable(place: Place, note: Note, linker: VaultLinker, departed: Container[str]) -> list[Absent]:
    """In the middle of a change, the code is still full of a name that has just gone."""
    names = ((each, each.name.rpartition(".")[2]) for each in note.mentions)
    mentions = [each for each, name in names if name in departed and is_distinctive(name)]
    meanings = linker.notes.meanings(place, Note(sections=note.sections, mentions=mentions), set())
    return [Absent(each.line, each.text, each.name) for each, meaning in meanings if not meaning.targets]


class _NoteSurvey:
    def __init__(
        self, file: File, note: Note, wording: Wording, linker: VaultLinker, names: NameCheck, paths: PathCheck
    ) -> None:
        self._file = file
        self._note = note
        self._wording = wording
        self._linker = linker
        self._names = names
        self._paths = paths
        self._links = {(link.line, link.target) for link in note.links if link.form is LinkForm.PATH}
        self._files_by_section: dict[int, list[tuple[Mention, Place]]] = {}
        self._member_lists: dict[tuple[int, str], bool] = {}

    def result(self, changed: Container[str]) -> Surveyed:
        result = Surveyed(self._file.id, [], [])
        lacking: list[tuple[Mention, Absent]] = []
        for mention, meaning in self._meanings(self._paths_named()):
            if meaning.proven:
                result.named += self._named(mention, meaning)
            elif not meaning.targets and (absent := self._absence_of_path(mention)):
                lacking.append((mention, absent))
        # Nearly every name is there and unchanged, which is far cheaper to learn than what exactly it means.
        names = [each for each in self._note.mentions if each.form is not MentionForm.SAMPLE and not names_file(each)]
        absences = {id(each): absent for each in names if (absent := self._absence(each))}
        names = [each for each in names if id(each) in absences or each.name.rpartition(".")[2] in changed]
        files = [mention for in_section in self._files_by_section.values() for mention, _ in in_section]
        for mention, meaning in self._meanings(files + names):
            absent = absences.get(id(mention))
            if meaning.proven and not names_file(mention):
                result.named += self._named(mention, meaning)
                # It may have fallen back on a namesake. History can tell whether the one that was meant has gone.
                absent = absent and replace(absent, evidence="", is_doubtful=True)
            if absent and ("." in absent.name or not meaning.targets):
                lacking.append((mention, absent))
        result.absent = self._as_worded(lacking)
        return result

    def _paths_named(self) -> list[Mention]:
        """A link to a file of code counts as a mention of its path."""
        links = [link for link in self._note.links if link.form is LinkForm.PATH and code_reader_for(link.target)]
        linked = [
            Mention(link.target, link.line, _relative(link.target.replace("\\", "/")), kind="file") for link in links
        ]
        return linked + [
            each for each in self._note.mentions if names_file(each) and each.form is not MentionForm.SAMPLE
        ]

    def _meanings(self, mentions: list[Mention]) -> Iterator[tuple[Mention, Meaning]]:
        return self._linker.notes.meanings(
            self._file.place, Note(sections=self._note.sections, mentions=mentions), set()
        )

    def _as_worded(self, lacking: list[tuple[Mention, Absent]]) -> list[Absent]:
        """A note says only once that a name is gone or made up, and then goes on using it."""
        wording, is_of_a_day = self._wording, is_of_its_day(self._file.place.path)
        gone = {absent.name for mention, absent in lacking if wording.says_it_is_gone(mention)}
        unsure = {
            absent.name
            for mention, absent in lacking
            if is_of_a_day or wording.says_it_is_made_up(mention) or wording.links_it_away(mention)
        }
        return [
            replace(absent, evidence="", is_doubtful=True) if absent.name in unsure else absent
            for mention, absent in lacking
            if absent.name not in gone and (absent.is_file or not wording.calls_it_something_else(mention))
        ]

    def _named(self, mention: Mention, meaning: Meaning) -> list[Named]:
        place, key = meaning.targets[0]
        if key:
            keys = [target.key for target in meaning.targets]
            return [] if self._wording.is_generated(mention) else [self._with_constructors(mention, place, keys)]
        # Samples use the same file names that tests do.
        if mention.kind == "file" and _is_code(place) and ("/" in mention.name or not is_sample_path(place.path)):
            self._files_by_section.setdefault(self._section(mention), []).append((mention, place))
        return []

    def _with_constructors(self, mention: Mention, place: Place, keys: list[str]) -> Named:
        """A large class changes all the time. That matters only to a section which is about it, or calls it."""
        constructors, member_count = self._names.makeup(place, keys[0])
        name = qualified_name(keys[0]).rpartition(".")[2]
        headings = self._note.section_at(mention.line).headings
        is_subject = mention.form is MentionForm.DEFINITION or name in re.findall(r"\w+", " ".join(headings[-1:]))
        is_passing = member_count > _SMALL_CLASS and not is_subject
        made_by = constructors if not is_passing or mention.text.endswith(")") else []
        return Named(mention.line, mention.text, place, keys + made_by, made_by + (keys if is_passing else []))

    def _absence(self, mention: Mention) -> Absent | None:
        if mention.form is MentionForm.PROSE and not (mention.kind and "." in mention.name):
            return None
        owner = "" if "." in mention.name else self._implied_owner(mention)
        if owner or "." in mention.name:
            name = f"{owner}.{mention.name}" if owner else mention.name
            # What a tool copies from the code must really be there, while other directives only make labels.
            is_literal = self._wording.is_generated(mention)
            return self._names.qualified(replace(mention, form=MentionForm.CODE) if is_literal else mention, name)
        absent = self._names.bare(mention, self._file_beside(mention))
        if absent and absent.evidence:
            files = self._files_by_section[self._section(mention)]
            absent.is_circumstantial = not any(self._wording.places_it_in(mention, file) for file, _ in files)
        return absent

    def _absence_of_path(self, mention: Mention) -> Absent | None:
        path, _, symbol = mention.name.partition("#")
        is_id = path.startswith("sym://")
        if symbol and (files := self._files_at(path, mention.line)):
            name = qualified_name(symbol) if is_id else symbol
            return self._names.in_file(mention, name, files[0]) if len(files) == 1 and _is_code(files[0]) else None
        if is_id:
            place = place_in_id(path)
            return Absent(mention.line, mention.text, place.path, "No file has this id.", True, place)
        return self._paths.absence(self._file.place, mention, path, (mention.line, mention.text) in self._links)

    def _files_at(self, path: str, line: int) -> list[Place]:
        [(_, meaning)] = self._meanings([Mention(path, line, path, kind="file")])
        return [target.place for target in meaning.targets]

    def _implied_owner(self, mention: Mention) -> str:
        if mention.form is MentionForm.DEFINITION:
            return mention.owner or (mention.module if mention.kind != "module" else "")
        if mention.form is not MentionForm.LISTED or not mention.owner:
            return ""
        is_member = mention.text.startswith(_MEMBER_MARKS) or (mention.kind == "fn" and self._lists_members(mention))
        return mention.owner if is_member else ""

    def _lists_members(self, mention: Mention) -> bool:
        """Whether enough of a section's list are members of its class to take the rest for members too."""
        question = self._section(mention), mention.owner
        if question not in self._member_lists:
            listed = [each for each in self._note.mentions if each.form is MentionForm.LISTED and each.kind == "fn"]
            listed = [each for each in listed if (self._section(each), each.owner) == question]
            members = sum(self._names.is_member(mention.owner, each) for each in listed)
            self._member_lists[question] = 2 * members >= len(listed)
        return self._member_lists[question]

    def _file_beside(self, mention: Mention) -> Place | None:
        """The less a name looks like code, the more closely the words must tie it to the file."""
        files = self._files_by_section.get(self._section(mention), [])
        files = sorted(files, key=lambda each: abs(each[0].line - mention.line))
        wording = self._wording
        if not files:
            return None
        if mention.kind in ("fn", "class") or wording.calls_it_code(mention):
            return files[0][1]
        if not (is_distinctive(mention.name) or mention.name.istitle()):
            return None
        if mention.name.isupper() or mention.name.istitle():
            return next((place for file, place in files if wording.places_it_in(mention, file)), None)
        return next((place for file, place in files if file.text in wording.sentence(mention)), None)

    def _section(self, mention: Mention) -> int:
        return self._note.section_at(mention.line).start


def _relative(target: str) -> str:
    return target if target.startswith((".", "/")) else f"./{target}"


def _is_code(place: Place) -> bool:
    reader = code_reader_for(place.path)
    return reader is not None and not is_manifest(reader)
