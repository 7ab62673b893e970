"""What the engine asks of workers, which hold the linker and may parse, and what they answer."""

from typing import TYPE_CHECKING

from msgspec import Struct

from muniment.ingest.code.reading.shapes import CallShape
from muniment.ingest.jobs import Question
from muniment.ingest.notes.symbol_names import Target
from muniment.shared.links import Place
from muniment.shared.notes import Mention, MentionForm
from muniment.shared.sources import Root

if TYPE_CHECKING:
    from muniment.ingest.worker import Workspace

LINKS = (MentionForm.ROLE, MentionForm.DEFINITION)
"""The forms that a tool follows, so that they are broken whenever they lead nowhere."""


class Reference(Struct, array_like=True, gc=False):
    """A mention that leads to one symbol for certain, or nowhere."""

    mention: Mention
    name: str
    """A path, or a dotted name with the owner that its surroundings imply."""
    targets: list[Target] = []
    """The symbol with its overloads and constructors. Empty if it leads nowhere."""
    readings: list[Mention] = []
    """The ways in which it may once have led somewhere, likeliest first."""
    home: Place | None = None
    """The file that should hold it, or be it."""
    evidence: str = ""
    """Why it must mean this code, whatever history says. Only an explicit reference has any."""
    call: CallShape | None = None
    scope: tuple[int, int] = (0, 0)
    """The first and the last line that speak of the symbol."""
    digest: int = 0
    """Of its line or its sample."""
    is_quoted: bool = False
    """Some code has its last name as a whole string."""


class FindReferences(Question[dict[int, list[Reference]]]):
    """Answered with the references of each note that are explicit and broken, or use one of these names."""

    notes: list[int]
    departed: set[str]
    changed: set[str]
    roots: list[Root]

    def answer(self, workspace: "Workspace") -> dict[int, list[Reference]]:
        from muniment.features.drift.survey import Survey

        return Survey(workspace, self).references()


class Version(Struct, array_like=True, frozen=True, gc=False):
    """A symbol in a commit, or else in the indexed content that has this hash."""

    target: Target
    top: str = ""
    commit: str = ""
    path: str = ""
    """From the top of the work tree."""
    content_hash: bytes = b""


class Statement(Struct, array_like=True, gc=False):
    """Something that a note says of a symbol, and that a change made untrue."""

    line: int
    words: str
    change: str
    detail: str
    was: str
    now: str
    says: str = ""
    version: int = 0
    """The position of the first version of which it is untrue."""


class CheckStatements(Question[list[Statement | None]]):
    """A claim is a note, a reference in it, and its symbol's versions from the writer's to today's."""

    claims: list[tuple[int, Reference, list[Version]]]

    def answer(self, workspace: "Workspace") -> list[Statement | None]:
        from muniment.features.drift.statements import StatementCheck

        return StatementCheck(workspace).of_all(self.claims)
