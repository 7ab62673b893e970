"""What reading one file yields: its outline and its passages.

Both depend only on the file's bytes and its reader, never on its path, so they are stored by content.
An outline is part of the log and is encoded by position: add fields at the end, with a default. Its `sites`, the
interface and the passages are cache, and may change freely with `READER_VERSION`.
Lines count from 1, and spans include both ends.
"""

from enum import IntEnum

from msgspec import Struct

from muniment.shared.notes import Note, Pointer


class TestMark(IntEnum):
    """How much a symbol looks like a test, whatever its file. The numbers are stored."""

    NONE = 0
    NAMED = 1
    """It is a test if it lies in a file of tests."""
    TEST = 2


class Symbol(Struct, array_like=True, gc=False):
    """A definition in a code file."""

    key: str
    """`kind:qualified.name`, with `@n` on the n-th repeat. It is unique in the file and survives unrelated edits."""
    name: str
    start: int
    end: int
    signature: str = ""
    doc: str = ""
    digest: int = 0
    """Changes with the definition's code, but not with its layout, its comments or Python's annotations."""
    signature_digest: int = 0
    is_test: bool = False
    """Whether the syntax marks it as a test. A file's path can make it one too."""
    annotations_digest: int = 0

    @property
    def kind(self) -> str:
        return self.key.partition(":")[0]

    @property
    def qualified_name(self) -> str:
        return qualified_name(self.key)

    @property
    def test_mark(self) -> TestMark:
        if self.is_test:
            return TestMark.TEST
        is_named = self.name.startswith(("test", "Test")) or self.name.endswith(("Test", "Tests", "TestCase", "Spec"))
        return TestMark.NAMED if is_named and self.kind in ("fn", "class") else TestMark.NONE


def qualified_name(key: str) -> str:
    """`fn:Client.send@2` is `Client.send`."""
    name = key.partition(":")[2]
    stem, _, repeat = name.rpartition("@")
    return stem if stem and repeat.isdigit() else name


class Interface(Struct, array_like=True, gc=False):
    """What other files may know of this one. It has no line numbers, so most edits leave it alone."""

    reader: str
    """A language's name, `markdown`, `rst`, `text` or the name of a kind of manifest."""
    symbol_keys: list[str] = []
    detail: bytes = b""
    """Encoded by the reader, for its linker alone."""


class Outline(Struct, array_like=True, gc=False):
    symbols: list[Symbol] = []
    sites: bytes = b""
    """The places where code uses a name. Encoded by the reader, for its linker alone."""
    note: Note | None = None
    problems: list[str] = []
    """Why the file is only partly read."""
    pointers: list[Pointer] = []


class Passage(Struct, array_like=True, gc=False):
    """A run of lines that search can return."""

    start: int
    end: int
    text: str
    context: str = ""
    """The headings above it, or the qualified name of its symbol."""
    symbol_key: str = ""
    part: str = ""
    """Where a person finds it in a document: its page, cell or card."""
    is_code_cell: bool = False
