"""Link a note to other notes, and to the code that it documents."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from muniment.ingest.notes import code_names, note_names
from muniment.ingest.notes.catalog import is_note
from muniment.ingest.notes.code_names import NOTHING, CodeNames, Meaning, Target, meaning_of
from muniment.ingest.notes.note_names import NoteNames
from muniment.shared.links import Edge, Links, Place, Predicate
from muniment.shared.notes import Mention, MentionForm, Note
from muniment.shared.outline import Interface, Outline, qualified_name

_MAX_GUESSES = 3
"""A mention that fits more symbols than this tells nothing about any of them."""


class NoteLinker:
    """A `Linker`. It is told of every file, and indexes their names only when a note first needs them."""

    def __init__(self) -> None:
        self._indexed: dict[Place, Interface] = {}
        self._waiting: dict[Place, Interface | None] = {}
        self._files = NoteNames()
        self._code = CodeNames()

    def put(self, place: Place, interface: Interface | None) -> None:
        self._waiting[place] = interface

    def changed_lookups(self, place: Place, old: Interface | None, new: Interface | None) -> set[str]:
        names = note_names.lookups_of(place, old) ^ note_names.lookups_of(place, new)
        return names | code_names.lookups_changed(place, old, new)

    def link(self, place: Place, outline: Outline) -> Links:
        links = Links()
        if outline.note is None:
            return links
        self._index_waiting()
        edges = set(self._link_edges(place, outline.note, links.lookups))
        for mention, meaning in self.meanings(place, outline.note, links.lookups):
            if meaning.proven or len({(at, qualified_name(key)) for at, key in meaning.targets}) <= _MAX_GUESSES:
                predicate = Predicate.DOCUMENTS if meaning.proven else Predicate.DOCUMENTS_UNCERTAIN
                edges.update(
                    Edge("", predicate, *to, mention.line) for to in meaning.targets if not is_note(to.place.path)
                )
        links.edges = sorted(edges)
        return links

    def meanings(self, place: Place, note: Note, asked: set[str]) -> Iterator[tuple[Mention, Meaning]]:
        """Every mention with all that it can mean, paths first. What the answers depend on is added to `asked`."""
        self._index_waiting()
        files_by_section: dict[int, set[Place]] = defaultdict(set)
        for mention in note.mentions:
            if _names_file(mention):
                meaning = self._file_meaning(mention, place, asked)
                if meaning.proven:
                    files_by_section[note.section_at(mention.line).start].add(meaning.targets[0].place)
                yield mention, meaning
        known: dict[tuple[object, ...], Meaning] = {}
        for mention in note.mentions:
            if not _names_file(mention):
                section = note.section_at(mention.line).start if files_by_section else 0
                question = (mention.text, mention.form, mention.kind, mention.owner, mention.module, section)
                if question not in known:
                    known[question] = self._symbol_meaning(mention, files_by_section.get(section, ()), asked)
                yield mention, known[question]

    def _link_edges(self, place: Place, note: Note, asked: set[str]) -> Iterator[Edge]:
        for link in note.links:
            if (target := self._files.follow(link, place, asked)) and target != place:
                predicate = Predicate.LINKS_TO if is_note(target.path) else Predicate.DOCUMENTS
                yield Edge("", predicate, target, "", link.line)

    def _symbol_meaning(self, mention: Mention, beside: Collection[Place], asked: set[str]) -> Meaning:
        meaning = self._code.resolve(mention, beside, asked)
        if mention.form is MentionForm.SAMPLE:
            return meaning._replace(proven=False) if meaning.proven else NOTHING
        if mention.form is MentionForm.PROSE and mention.name.isalnum() and not mention.kind:
            return meaning._replace(proven=False)  # Products and people are spelled like classes.
        return meaning

    def _file_meaning(self, mention: Mention, origin: Place, asked: set[str]) -> Meaning:
        path, _, symbol = mention.name.partition("#")
        if path.startswith("sym://"):
            source, _, path = path.removeprefix("sym://").partition("/")
            place = Place(source, path)
            files = [place] if self._files.has(place, asked) else []
            name = qualified_name(symbol)
        else:
            files = self._files.files_at(path, origin, asked)
            name = symbol
        if not name:
            if not files and "/" not in path:
                # What looks like a file's name, such as `page.html`, can be an attribute.
                return self._code.resolve(Mention(mention.text, mention.line, path, mention.form), (), asked)
            return meaning_of((Target(file, "") for file in files), True)
        in_files = [target for target in self._code.ending_with(name, asked) if target.place in files]
        exact = [target for target in in_files if target.key == symbol]
        return meaning_of(exact or (t for t in in_files if f".{qualified_name(t.key)}".endswith("." + name)), True)

    def _index_waiting(self) -> None:
        while self._waiting:
            place, new = self._waiting.popitem()
            old = self._indexed.pop(place, None)
            self._files.replace(place, old, new)
            self._code.replace(place, old, new)
            if new is not None:
                self._indexed[place] = new


def _names_file(mention: Mention) -> bool:
    return mention.kind == "file" or mention.name.startswith("sym://")
