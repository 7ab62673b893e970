"""Every change to scopes, connections and templates, with the rules that each must keep."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import msgspec
from msgspec.structs import asdict, replace

from muniment.engine.context import Context
from muniment.features.board.activity import Touch, write_activity
from muniment.features.board.files import MANIFEST, clean_path
from muniment.features.board.generated import is_generated
from muniment.features.board.items import Buildable, Connection, Copy, Scope, Status, Template, kind_of, new_id
from muniment.features.board.store import BoardStore
from muniment.features.board.survey import Survey
from muniment.shared.errors import BadInput, Forbidden, Unavailable

Edited = TypeVar("Edited", Scope, Connection)
_WAIT_SECONDS = 20
_STILL_INDEXING = "The vault is still being indexed. Try again when `muniment status` says it is ready."
_FIELD_TYPES: dict[str, tuple[type, ...]] = {"string": (str,), "number": (int, float), "boolean": (bool,)}


@contextmanager
def editing(context: Context, *, needs_code: bool = False) -> Iterator["Editor"]:
    """Hold the board for one edit. Manifests are found through the index, so even a plain edit waits for a busy one."""
    if not context.catch_up(_WAIT_SECONDS, rescan=needs_code):
        raise context.vault.problem or Unavailable(_STILL_INDEXING)
    with context.vault.service(BoardStore).lock:
        yield Editor(Survey(context))


class Editor:
    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self.board = survey.board
        self._store = survey.store

    def propose_scope(self, name: str, values: dict[str, Any]) -> Scope:
        scope = self._respecify(Scope(id=new_id(name), name=name, status="proposed"), values)
        if "parent" not in values and scope.path:
            scope = replace(scope, parent=self.board.owner(scope.path) or "")
        self._check_scope(scope)
        self._store.save(scope)
        return scope

    def update_scope(self, scope: Scope, values: dict[str, Any]) -> None:
        edited = self._respecify(scope, values)
        is_moving = "path" in values and edited.path != self.board.paths.get(scope.id, "")
        if not is_moving:
            edited = replace(edited, path=scope.path)
        elif self.board.has_manifest(scope) and scope.status == "built":
            # A manifest's hash leaves its path out, so it alone would not show the folder being dropped.
            edited = replace(edited, built_as=replace(scope, path=self.board.paths[scope.id]).specification)
        self._check_scope(edited)
        if is_moving or not self.board.has_manifest(scope):
            self._save_record(edited)
        else:
            self._save_manifest(edited, self.board.paths[scope.id])
        if edited.parent != scope.parent and scope.id in self.board.positions:
            self._store.delete(self.board.positions[scope.id])  # A place means nothing on another level.

    def _save_record(self, scope: Scope) -> None:
        self._store.save(scope, folder="")
        if scope.id in self.board.copies:
            self._store.delete(self.board.copies[scope.id])

    def _save_manifest(self, scope: Scope, folder: str) -> None:
        has_vanished = scope.id in self.survey.vanished
        if not has_vanished:
            self._store.save(scope, folder=folder)
        was_agreed = scope.id in self.board.baselines and self.board.has_manifest(scope)
        if has_vanished or not was_agreed or scope.id in self.board.copies:
            self._store.save(Copy(**asdict(replace(scope, path=folder))))

    def connect(self, origin: str, target: str, status: Status, values: dict[str, Any]) -> Connection:
        start, end = self.board.scope(origin), self.board.scope(target)
        id = new_id(f"{start.name[:18]} to {end.name[:18]}")
        connection = self._respecify(Connection(id=id, origin=start.id, target=end.id, status="proposed"), values)
        self._check_connection(connection)
        self._store.save(self.built(connection) if status == "built" else connection)
        return connection

    def update_connection(self, connection: Connection, values: dict[str, Any]) -> None:
        edited = self._respecify(connection, values)
        self._check_connection(edited)
        self._store.save(edited)

    def add_template(self, template: Template) -> None:
        if template.id in self.board.templates:
            raise BadInput(f"A template with the id {template.id} exists. Pick another id, or edit its file.")
        if len({field.name for field in template.fields}) < len(template.fields):
            raise BadInput("Two of the fields have the same name. Rename one.")
        self._store.save(template)

    def flip_scope(self, scope: Scope, status: Status) -> list[str]:
        """Return warnings. A built scope moves into its folder, so that it travels with the code."""
        path = self.board.paths.get(scope.id, "")
        if status == "proposed":
            self._save_record(replace(scope, status=status, path=path, built_as=""))
            self._touch(scope)
            return []
        self.save_built(scope, path)
        self._touch(scope)
        warnings = []
        if path and not self.survey.has_code(path):
            warnings.append(f"{path} has no files, so this scope is now drift.")
        for connection in self.board.connections.values():
            if connection.status == "proposed" and scope.id in (connection.origin, connection.target):
                warnings.append(f"{self.survey.name_of(connection)} is still proposed: it needs its own flip.")
        return warnings

    def save_built(self, scope: Scope, path: str) -> None:
        has_room = self._store.files.has_room_for(f"{path}/{MANIFEST}") if path else False
        is_fit = path in self.survey.code.folders and has_room and not is_generated(self.survey, path)
        in_folder = self.board.has_manifest(scope) or is_fit
        built = replace(scope, status="built", path="" if in_folder else path)
        built = replace(built, built_as=built.specification)
        if in_folder:
            self._save_manifest(built, path)
        else:
            self._save_record(built)

    def flip_connection(self, connection: Connection, status: Status) -> list[str]:
        if status == "proposed":
            self._store.save(replace(connection, status=status, built_as="", had_evidence=False))
            self._touch(connection)
            return []
        ends = [self.board.scope(connection.origin), self.board.scope(connection.target)]
        built = self.built(connection)
        self._store.save(built)
        self._touch(connection)
        warnings = [f"Its end {end.name} is still proposed." for end in ends if end.status == "proposed"]
        if not built.had_evidence and all(end.id in self.board.paths for end in ends):
            warnings.append(
                f"No import or call leads from {ends[0].name} to {ends[1].name}, so code cannot confirm it."
            )
        return warnings

    def mark_building(self, item: Buildable, is_building: bool) -> None:
        until = int(time.time()) + self.survey.context.settings.building_seconds
        if is_building or item.id in self.survey.activity:
            self._touch(item, until if is_building else 0)

    def delete_scope(self, scope: Scope, *, even_built: bool = False) -> list[str]:
        whole = self.survey.whole_board
        ids = whole.subtree(scope.id)
        attached = [each for each in whole.connections.values() if each.origin in ids or each.target in ids]
        # Deleted from the outside in, so that a crash leaves nothing pointing at what is gone.
        return self.delete([*attached, *(whole.scopes[id] for id in reversed(ids))], even_built=even_built)

    def delete(self, items: list[Buildable], *, even_built: bool = False) -> list[str]:
        for item in reversed(items):
            if self.board.file_of(item) is None:
                raise Forbidden("Deleting this would reach beyond this token's folders. Ask the owner to do it.")
            if item.status == "built" and not even_built:
                raise BadInput(
                    f"The {kind_of(item)} {self.survey.name_of(item)} is built, so nothing was deleted. "
                    "Set it to proposed first."
                )
        for item in items:
            for records in self.board.positions, self.board.baselines, self.board.copies:
                if item.id in records:
                    self._store.delete(records[item.id])
            self._store.delete(item)
        return [item.id for item in reversed(items)]

    def built(self, connection: Connection) -> Connection:
        is_proven = bool(self.survey.evidence(connection))
        return replace(connection, status="built", built_as=connection.specification, had_evidence=is_proven)

    def _touch(self, item: Buildable, building_until: int = 0) -> None:
        agreement = self.survey.agreement
        builder = self.survey.context.caller.name if building_until else ""
        touch = Touch(agreement.commit if agreement else "", builder, building_until)
        write_activity(self._store.files, self.survey.activity | {item.id: touch})

    def _respecify(self, item: Edited, values: dict[str, Any]) -> Edited:
        """`values` has the keys of the item's file. A field whose value is None is removed."""
        values = dict(values)
        for key in "parent", "from", "to":
            if values.get(key):
                values[key] = self.board.scope(values[key]).id
        if values.get("path"):
            values["path"] = self._checked_path(values["path"])
        if values.get("name"):
            values["name"] = values["name"].strip() or values["name"]
        fields = {**self._fields_kept(item, values.get("template", item.template)), **values.get("fields", {})}
        values["fields"] = {name: value for name, value in fields.items() if value is not None}
        if item.status == "built" and not item.built_as:  # It was marked as built by hand.
            values["built_as"] = item.specification
        try:
            edited = msgspec.convert(msgspec.to_builtins(item) | values, type(item))
        except msgspec.ValidationError as error:
            raise BadInput(f"That {kind_of(item)} cannot be saved: {error}. Correct the value.") from None
        self._check_fields(edited)
        return edited

    def _fields_kept(self, item: Buildable, template: str) -> dict[str, Any]:
        """The old template's fields go with it, but for those that the new one has too."""
        old, new = (
            {(field.name, field.type) for field in self.board.templates[id].fields}
            if id in self.board.templates
            else set()
            for id in (item.template, template)
        )
        dropped = {name for name, _ in old - new}
        return {name: value for name, value in item.fields.items() if name not in dropped}

    def _checked_path(self, path: str) -> str:
        if path not in self.survey.code.file_counts:  # Spaces around it are a slip, unless a folder is so named.
            path = path.strip()
        if not path:
            return ""
        top = f"{self._store.files.folder}/"
        cleaned = clean_path(path.removeprefix(top))
        if not self.survey.sees(f"{cleaned}/"):
            raise Forbidden(f"{cleaned} is outside this token's folders. Pick another path.")
        if not self._store.files.is_direct(cleaned):
            raise BadInput(f"{cleaned} lies behind a link. Give the folder's real path inside the work tree.")
        return cleaned

    def _check_fields(self, item: Buildable) -> None:
        fitting = {id: each for id, each in self.board.templates.items() if each.applies_to == kind_of(item)}
        if item.template not in fitting:
            raise BadInput(
                f"No {kind_of(item)} template is {item.template[:80]!r}. "
                f"Use one of {', '.join(fitting)}, or add a template."
            )
        for field in fitting[item.template].fields:
            value = item.fields.get(field.name)
            if (value is not None or field.required) and type(value) not in _FIELD_TYPES[field.type]:
                raise BadInput(f"The template {item.template} needs a {field.type} in the field {field.name!r}.")

    def _check_scope(self, scope: Scope) -> None:
        board = self.board
        if not scope.name.strip():
            raise BadInput("A scope needs a name that is more than spaces.")
        if scope.id in board.lineage(scope.parent):
            raise BadInput(f"{scope.name} cannot be put inside itself. Pick another parent.")
        if (taken := board.scope_at.get(scope.path, scope.id)) != scope.id:
            raise BadInput(
                f"{scope.path} is already the scope {self.survey.name_of(board.scopes[taken])}. "
                "Use that one, or pick another path."
            )
        for sibling in board.children[scope.parent if scope.parent in board.scopes else ""]:
            is_twin = (board.scopes[sibling].name, board.paths.get(sibling, "")) == (scope.name, scope.path)
            if is_twin and scope.id not in board.scopes:
                raise BadInput(
                    f"{self.survey.name_of(board.scopes[sibling])} is already there. "
                    "Use that one, or pick another name."
                )

    def _check_connection(self, connection: Connection) -> None:
        if connection.origin == connection.target or not self.board.has_both_ends(connection):
            raise BadInput("A connection needs two different scopes as its ends. Pick two from the map.")
        for other in self.board.connections.values():
            if other.id != connection.id and _meaning(other) == _meaning(connection):
                raise BadInput(
                    f"The connection {self.survey.name_of(other)} exists. Use it, or give this one another label."
                )


def _meaning(connection: Connection) -> tuple[str, ...]:
    return connection.origin, connection.target, connection.template, connection.label
