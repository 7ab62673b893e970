"""The answer of `muniment unused`."""

from msgspec import Struct

from muniment.engine.context import IndexState


class Finding(Struct):
    id: str
    source: str
    lines: str
    reason: str


class Unused(Struct):
    findings: list[Finding]
    public: int
    """How many more nothing reaches, but are a library's public names."""
    limits: list[str]
    index: IndexState
