"""Whether today's code still uses a name, judged by its text.

The linker finds only what it can prove, so its failure does not show that a name is gone. The name may now be a
parameter, an option or a dependency's, or be made as the program runs. In each case the code still has the word.
"""

import re
from collections.abc import Callable, Iterator

from msgspec import msgpack

from muniment.engine.context import Context
from muniment.engine.snapshot import Snapshot
from muniment.engine.views import kept, memo
from muniment.features.mentions.ranking import Setting, setting_of
from muniment.features.mentions.spellings import Spellings
from muniment.features.mentions.texts import Texts
from muniment.graph.catalog import File
from muniment.ingest.code.catalog import is_code_reader, is_test_path
from muniment.ingest.code.definitions import Declarations, Definition, Form
from muniment.ingest.code.expressions import Attribute, Import, last_name
from muniment.shared.folder_roles import is_example_path
from muniment.shared.links import Place

_STRING = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`[^`]*+`""")


@kept
@memo
def _witnesses(_: Snapshot) -> dict[object, File | None]:
    """For each question, the file that last answered it. While that file stays as it is, no other need be read."""
    return {}


class Usage:
    """Notes, tests, comments and sentences do not count."""

    def __init__(self, context: Context) -> None:
        self._context, self._texts = context, Texts(context, name_count=1)
        self._answers: dict[object, bool] = {}

    def has_file(self, place: Place) -> bool:
        return bool(self._context.snapshot.at(place))

    def has(self, word: str) -> bool:
        return self._any(word, word, lambda *_: True)

    def quotes(self, word: str) -> bool:
        """As a whole string, or as a symbol of Ruby's."""
        quoted = re.compile(rf"""["']{re.escape(word)}["']|[ (\[]:{re.escape(word)}\b""")
        return self._any(quoted, word, lambda _, lines: any(map(quoted.search, lines)))

    def uses(self, name: str, former_home: Place, trusts_any_use: bool, only_there: bool = False) -> bool:
        """Whether a file has every part of a dotted name in a line of code, and defines it or is trusted to work.

        A file that imports the name from its former home is only broken.
        """
        parts = name.split(".")

        def is_use(file: File, lines: list[str]) -> bool:
            is_admitted = file.place == former_home if only_there else not is_example_path(file.place.path)
            words = (set(re.findall(r"[\w$]+", _STRING.sub("", line))) for line in lines)
            if not (
                is_admitted and is_code_reader(file.version.reader) and any(each.issuperset(parts) for each in words)
            ):
                return False
            definitions = self._definitions(file, parts[-1])
            return bool(definitions or trusts_any_use) and not any(
                _is_imported_from(e, former_home) for e in definitions
            )

        return self._any((name, former_home, trusts_any_use, only_there), parts[-1], is_use)

    def _any(self, question: object, word: str, test: Callable[[File, list[str]], bool]) -> bool:
        if question not in self._answers:
            witnesses = _witnesses(self._context.snapshot)
            if not ((witness := witnesses.get(question)) and self._context.file(witness.id) == witness):
                witness = witnesses[question] = next((e for e, lines in self._lines_with(word) if test(e, lines)), None)
            self._answers[question] = bool(witness)
        return self._answers[question]

    def _lines_with(self, word: str) -> Iterator[tuple[File, list[str]]]:
        spellings = Spellings(word)
        for _, passages, file, _ in self._texts.that_may_hold(spellings, ()):
            if file and not (file.version.is_note or is_test_path(file.place.path)):
                found = (each for passage in passages for each in spellings.occurrences(passage.text, 0, False))
                is_code = is_code_reader(file.version.reader)
                if lines := [e.text for e in found if e.spelling.is_exact and setting_of(e, is_code) != Setting.PROSE]:
                    yield file, lines

    def _definitions(self, file: File, name: str) -> list[Definition]:
        """Those that have this name, take a parameter of it, or import it under another."""
        detail = self._context.store.contents.interfaces([file.version.outline])[file.version.outline].detail
        definitions = msgpack.decode(detail, type=Declarations).definitions if detail else []
        return [
            each
            for each in definitions
            if name in (each.name, *(parameter.name for parameter in each.parameters or ()))
            or (each.form is Form.ALIAS and last_name(each.value) == name)
        ]


def _is_imported_from(definition: Definition, home: Place) -> bool:
    """By a relative path, or by one that is made of the folders and the name of that file."""
    source = definition.value.receiver if isinstance(definition.value, Attribute) else definition.value
    if not (definition.form is Form.ALIAS and isinstance(source, Import)):
        return False
    folder, _, filename = home.path.lower().rpartition("/")
    written, folders, rest = (
        set(re.findall(r"\w+", each))
        for each in (source.path.lower(), folder, f"{filename} {last_name(definition.value).lower()}")
    )
    return source.path.startswith(".") or (written <= folders | rest and bool(written & folders or not folders))
