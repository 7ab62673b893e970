"""Scopes, connections and templates, exactly as their files hold them."""

import re
import secrets
import unicodedata
from typing import Annotated, Literal

import msgspec
from blake3 import blake3
from msgspec import Meta, Struct

Id = Annotated[str, Meta(pattern=r"^[a-z0-9][a-z0-9_-]{0,79}$(?<!\n)")]
"""It names a file, so it must be safe on every file system."""
Name = Annotated[str, Meta(min_length=1, max_length=120)]
Label = Annotated[str, Meta(max_length=120)]
Description = Annotated[str, Meta(max_length=4000)]
Coordinate = Annotated[int, Meta(ge=-1_000_000, le=1_000_000)]
Status = Literal["proposed", "built"]
Kind = Literal["scope", "connection"]
Value = Annotated[str, Meta(max_length=500)] | int | float | bool
Fields = Annotated[dict[Name, Value], Meta(max_length=20)]

DEFAULT_SCOPE_TEMPLATE = "module"
DEFAULT_CONNECTION_TEMPLATE = "uses"


class Item(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    id: Id


class Scope(Item, frozen=True, kw_only=True):
    name: Name
    status: Status
    template: str = DEFAULT_SCOPE_TEMPLATE
    parent: str = ""
    path: str = ""
    """Empty in a manifest, whose own place says it. Moving the folder therefore changes no specification."""
    description: Description = ""
    built_as: str = ""
    """The specification's hash at the last flip."""
    fields: Fields = {}

    @property
    def specification(self) -> str:
        return _hash(self.description, self.template, self.fields, self.path)


class Copy(Scope, frozen=True, kw_only=True):
    """A manifest that no agreement holds, with its path. If its folder is deleted, this keeps the scope known."""


class Connection(Item, frozen=True, kw_only=True):
    origin: str = msgspec.field(name="from")
    target: str = msgspec.field(name="to")
    status: Status
    template: str = DEFAULT_CONNECTION_TEMPLATE
    label: Label = ""
    description: Description = ""
    built_as: str = ""
    had_evidence: bool = False
    """Whether the code proved it at the last flip."""
    fields: Fields = {}

    @property
    def specification(self) -> str:
        return _hash(self.description, self.template, self.fields, self.origin, self.target)


class TemplateField(Struct, frozen=True, forbid_unknown_fields=True):
    name: Name
    type: Literal["string", "number", "boolean"] = "string"
    required: bool = False


class Template(Item, frozen=True):
    applies_to: Kind
    label: Name
    description: Description
    fields: list[TemplateField]


class Baseline(Item, frozen=True):
    """What a built scope already depended on, with no connection to say so, when it was first agreed."""

    tolerated: list[str]


class Position(Item, frozen=True):
    """Where someone put a scope's card by hand."""

    x: Coordinate
    y: Coordinate


Buildable = Scope | Connection

BUILT_IN_TEMPLATES = [
    Template("module", "scope", "Module", "Code with one job.", []),
    Template("service", "scope", "Service", "A program that runs by itself.", []),
    Template("interface", "scope", "Interface", "What people see or type at.", []),
    Template("store", "scope", "Store", "A database, queue or cache.", []),
    Template("external", "scope", "External", "A system that others own.", []),
    Template("uses", "connection", "Uses", "Imports or calls in one process.", []),
    Template("requests", "connection", "Requests", "Calls over a network.", []),
    Template("notifies", "connection", "Notifies", "Sends events or messages.", []),
    Template("stores", "connection", "Stores", "Reads or writes data.", []),
]


def kind_of(item: Buildable) -> Kind:
    return "scope" if isinstance(item, Scope) else "connection"


def new_id(name: str) -> str:
    """Readable, and with a random end, so that two branches never add the same file."""
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    words = "-".join(re.findall(r"[a-z0-9]+", letters))[:40].rstrip("-")
    return f"{words or 'item'}-{secrets.token_hex(3)}"


def _hash(*parts: object) -> str:
    return blake3(msgspec.json.encode(parts, order="sorted")).hexdigest(6)
