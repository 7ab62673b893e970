"""Link a note to other notes, and to the code that it documents."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from muniment.ingest.notes import symbol_names
from muniment.ingest.notes.catalog import NOTE_READERS, note_reader_for
from muniment.ingest.notes.code_names import NOTHING, CodeNames, Meaning, MembersOf, meaning_of
from muniment.ingest.notes.note_names import NoteNames
from muniment.ingest.notes.symbol_names import SymbolNames, Target
from muniment.ingest.stored_files import StoredFiles
from muniment.ingest.symlinks import Symlinks
from muniment.shared.links import Edge, Linker, Links, Place, Predicate, place_in_id
from muniment.shared.notes import Mention, MentionForm, Note, Pointer
from muniment.shared.outline import Interface, Outline, qualified_name

_MAX_GUESSES = 3
"""A mention that fits more symbols than this tells nothing about any of them."""


class NoteLinker(Linker):
    """It is told of every file, and indexes their names only when a note first needs them."""

    def __init__(self, members_of: MembersOf, symlinks: Symlinks, stored: StoredFiles) -> None:
        """`members_of` is the code linker's, which knows what types inherit."""
        self._files = NoteNames(symlinks, stored.copy())
        self._symbols = SymbolNames(stored.copy())
        self._code = CodeNames(self._symbols, members_of)

    def put(self, place: Place, interface: Interface | None) -> None:
        self._files.put(place, interface)
        self._symbols.put(place, interface)

    def expect(self, notes: Iterable[Note]) -> None:
        """These are about to be linked."""
        self._symbols.expect(mention.name.rpartition(".")[2] for note in notes for mention in note.mentions)

    def changed_lookups(self, place: Place, old: Interface | None, new: Interface | None) -> set[str]:
        return self._files.changed_lookups(place, old, new) | symbol_names.lookups_changed(place, old, new)

    def link(self, place: Place, outline: Outline) -> Links:
        """For a code file, the edges to the notes that its comments point at."""
        links = Links()
        if outline.note or outline.pointers:
            edges = set(self._pointer_edges(place, outline.pointers, links.lookups))
            if outline.note:
                edges.update(self._link_edges(place, outline.note, links.lookups))
                edges.update(self._mention_edges(place, outline.note, links.lookups))
            links.edges = sorted(edges)
        return links

    def meanings(self, place: Place, note: Note, asked: set[str]) -> Iterator[tuple[Mention, Meaning]]:
        """Every mention with all that it can mean, paths first. What the answers depend on is added to `asked`."""
        files_by_section: dict[int, set[Place]] = defaultdict(set)
        for mention in note.mentions:
            if names_file(mention):
                meaning = self._file_meaning(mention, place, asked)
                if meaning.proven:
                    files_by_section[note.section_at(mention.line).start].add(meaning.targets[0].place)
                yield mention, meaning
        known: dict[tuple[object, ...], Meaning] = {}
        for mention in note.mentions:
            if not names_file(mention):
                section = note.section_at(mention.line).start if files_by_section else 0
                question = (mention.text, mention.form, mention.kind, mention.owner, mention.module, section)
                if question not in known:
                    known[question] = self._symbol_meaning(mention, files_by_section.get(section, ()), asked)
                yield mention, known[question]

    def meaning_of_name(self, mention: Mention, asked: set[str]) -> Meaning:
        """What a name can mean, whatever note it is in."""
        return self._code.resolve(mention, (), asked)

    def meaning_of_path(self, mention: Mention, origin: Place, asked: set[str]) -> Meaning:
        return self._file_meaning(mention, origin, asked)

    def _link_edges(self, place: Place, note: Note, asked: set[str]) -> Iterator[Edge]:
        for link in note.links:
            if (target := self._files.follow(link, place, asked)) and target != place:
                predicate = Predicate.LINKS_TO if self._is_note(target) else Predicate.DOCUMENTS
                yield Edge("", predicate, target, "", link.line)

    def _mention_edges(self, place: Place, note: Note, asked: set[str]) -> Iterator[Edge]:
        for mention, meaning in self.meanings(place, note, asked):
            if len(meaning.targets) <= _MAX_GUESSES or meaning.breadth <= _MAX_GUESSES:
                predicate = Predicate.DOCUMENTS if meaning.proven else Predicate.DOCUMENTS_UNCERTAIN
                yield from (
                    Edge("", predicate, *to, mention.line)
                    for to in meaning.targets
                    if to.key or not self._is_note(to.place)
                )

    def _pointer_edges(self, place: Place, pointers: list[Pointer], asked: set[str]) -> Iterator[Edge]:
        for pointer in pointers:
            if (target := self._files.follow(pointer.link, place, asked)) and self._is_note(target):
                yield Edge(pointer.symbol_key, Predicate.DOCUMENTED_BY, target, "", pointer.link.line)

    def _is_note(self, place: Place) -> bool:
        reader = self._files.reader_of(place)
        # A notebook's interface is that of its code.
        return reader is not None and (reader in NOTE_READERS or note_reader_for(place.path) == "notebook")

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
            return self._id_meaning(Target(place_in_id(path), symbol), asked)
        files = self._files.files_at(path, origin, asked)
        if symbol:
            return meaning_of(self._code.in_files(symbol, files, asked), True)
        if not files and "/" not in path:
            # What looks like a file's name, such as `page.html`, can be an attribute.
            return self._code.resolve(Mention(mention.text, mention.line, path, mention.form), (), asked)
        return meaning_of((Target(file, "") for file in files), True)

    def _id_meaning(self, target: Target, asked: set[str]) -> Meaning:
        if target.key:
            exists = target in self._code.in_files(qualified_name(target.key), [target.place], asked)
        else:
            exists = self._files.has(target.place, asked)
        return Meaning([target], True) if exists else NOTHING


def names_file(mention: Mention) -> bool:
    return mention.kind == "file" or mention.name.startswith("sym://")
