"""The arguments of the board's tools."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta

from muniment.engine.answers import Cursor
from muniment.engine.registry import Arguments
from muniment.features.board.items import Description, Kind, Label, Name, Status, TemplateField

ScopeReference = Annotated[str, Meta(min_length=1, description="A scope's id, or its name or path if unique.")]
ScopePath = Annotated[str, Meta(description="Its folder or file, from the top of the work tree.")]
FieldValues = Annotated[dict[str, Any], Meta(description="Values for the template's fields.")]


class PartOfMap(Arguments):
    scope: Annotated[str, Meta(description="Only this scope and what is inside it.")] = ""
    depth: Annotated[int, Meta(ge=1, description="How many levels.")] | None = None


class MapOf(PartOfMap):
    cursor: Cursor = ""


class OneScope(Arguments):
    id: ScopeReference


class OneConnection(Arguments):
    id: str


class Specification(Arguments, kw_only=True):
    """What is left out stays as it was."""

    template: str | None = None
    description: Description | None = None
    fields: FieldValues | None = None

    def given(self, *except_for: str) -> dict[str, Any]:
        """By the names that the item's file uses."""
        values: dict[str, Any] = msgspec.to_builtins(self)
        return {name: value for name, value in values.items() if value is not None and name not in except_for}


class NewScope(Specification):
    name: Name
    path: ScopePath | None = None
    parent: Annotated[str, Meta(description="By default, the scope whose path contains this one's.")] | None = None


class ScopeChange(Specification):
    id: ScopeReference
    name: Name | None = None
    path: ScopePath | None = None
    parent: Annotated[str, Meta(description="Empty for the top level.")] | None = None


class NewConnection(Specification):
    origin: ScopeReference = msgspec.field(name="from")
    target: ScopeReference = msgspec.field(name="to")
    status: Status = "proposed"
    label: Label | None = None


class ConnectionChange(Specification):
    id: str
    origin: ScopeReference | None = msgspec.field(name="from", default=None)
    target: ScopeReference | None = msgspec.field(name="to", default=None)
    label: Label | None = None


class Presence(Arguments):
    id: str
    building: bool = True


class Flip(Arguments):
    id: str
    status: Status


class NewTemplate(Arguments):
    id: Annotated[str, Meta(description="Lowercase letters, digits and dashes.")]
    applies_to: Kind
    label: Name | None = None
    description: Description = ""
    fields: Annotated[list[TemplateField], Meta(max_length=20)] = []


class NewAgreement(Arguments):
    message: Annotated[str, Meta(min_length=1, max_length=10_000)]
    paths: Annotated[list[str], Meta(description="Only the code under these. The board always goes in.")] | None = None
    dry_run: bool = False
