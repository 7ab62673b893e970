"""The answer of `muniment unused`."""

from msgspec import Struct

from muniment.engine.context import IndexState


class Finding(Struct, omit_defaults=True):
    id: str
    source: str
    lines: str
    reason: str
    source_id: str = ""


class Unused(Struct):
    findings: list[Finding]
    public: int
    """How many more nothing reaches, but are a library's public names."""
    limits: list[str]
    index: IndexState
