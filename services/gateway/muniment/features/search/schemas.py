"""The arguments and results of the two asking tools."""

from typing import Annotated

from msgspec import Meta, Struct

from muniment.engine.context import IndexState
from muniment.engine.registry import Arguments
from muniment.features.decisions.governing import Decision


class Ask(Arguments):
    question: Annotated[str, Meta(description="Leave out to list the notes that pass the filters.")] = ""
    k: Annotated[int, Meta(description="How many passages to return.")] = 6
    folder: Annotated[str, Meta(description="Only files under this folder.")] = ""
    tag: Annotated[str, Meta(description="Only notes with this tag, or one nested in it.")] = ""
    properties: Annotated[
        dict[str, str | int | float | bool], Meta(description="Only notes with this frontmatter.")
    ] = {}
    source_id: Annotated[str, Meta(description="Only this root.")] = ""
    since: Annotated[str, Meta(description="Only notes dated then or later: 2026-03-01, March 2026, last week.")] = ""
    until: Annotated[str, Meta(description="Only notes dated then or earlier.")] = ""


class Cited(Struct, omit_defaults=True, kw_only=True):
    text: str
    source: str
    lines: str
    relevance: float
    provenance_anchor: str | None
    ingested_at: str | None
    source_id: str | None = None
    """Its root, in a vault with several."""
    part: str | None = None
    """In a document, its page, cell or card."""
    date: str | None = None
    """Of a note, if it has one."""
    properties: dict[str, list[str]] | None = None
    """Those that were filtered by."""


class CitedCode(Cited, kw_only=True):
    kind: str
    symbol: str | None
    span: str | None
    """The lines of the whole symbol, of which the passage may be a part."""
    decisions: list[Decision]


class Found(Struct, omit_defaults=True):
    """The words of a passage that most likely answer the question."""

    text: str
    source: str
    line: int
    source_id: str = ""
    """Its root, in a vault with several."""


class Grounding(Struct, omit_defaults=True):
    groundedness: str
    """`grounded`, `weak` or `ungrounded`."""
    answerable: bool
    answer_context: list[Cited]
    gaps: list[str]
    index_stale: bool
    instruction: str
    index: IndexState
    answer: Found | None = None
    """Only for a short fact that is `grounded` in notes."""


class CodeGrounding(Grounding):
    answer_context: list[CitedCode]  # type: ignore[assignment]


class JointGrounding(Grounding, kw_only=True):
    """The better of the notes' answer and the code's."""

    also: Grounding | None
    """The other one with its own verdict, unless that is `ungrounded`."""
