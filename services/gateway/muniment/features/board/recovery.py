"""Where the map and the code disagree: the lists that let a fresh agent find its bearings."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from muniment.features.board.board import Finding
from muniment.features.board.code import Dependency
from muniment.features.board.items import Buildable, Connection, Scope
from muniment.features.board.survey import Ends, Survey
from muniment.shared.terminal import printable

_LISTED_PATHS = 10


class Recovery(Struct):
    drift: list[Finding]
    notes: list[Finding]
    pending: list[Finding]
    uninstructed: list[Finding]

    def counts(self) -> dict[str, int]:
        return {name: len(getattr(self, name)) for name in self.__struct_fields__}


def recovery_of(survey: Survey) -> Recovery:
    rules = _missing_sources, _missing_endpoints, _lost_evidence, _undeclared
    drift = [finding for rule in rules for finding in rule(survey)]
    uninstructed, notes = list(_uninstructed(survey)), list(_notes(survey))
    if survey.git_problem:
        detail = "Git cannot be read, so changes since the agreement are unknown."
        step = "Ask the owner to run `muniment board show`." if survey.is_partial else survey.git_problem
        notes.insert(0, Finding("git_unreadable", None, [], detail, step))
    if survey.left_out:
        detail = (
            "This is a sparse checkout, so code that it leaves out, and the evidence of connections, were not checked."
        )
        notes.insert(0, Finding("sparse_checkout", None, [], detail, "Check a full checkout too."))
    return Recovery(drift, notes, list(_pending(survey)), uninstructed)


def _missing_sources(survey: Survey) -> Iterator[Finding]:
    board = survey.board
    for id, path in board.paths.items():
        scope = board.scopes[id]
        if scope.status == "built" and not survey.has_code(path):
            step = "Restore the code, give the scope another path, or set it back to proposed."
            yield Finding("source_missing", id, [path], f"{scope.name} is built, but {path} has no files.", step)


def _missing_endpoints(survey: Survey) -> Iterator[Finding]:
    if not survey.is_current or survey.left_out:
        return  # A manifest is found once indexing reaches its folder, and only if that is checked out.
    board = survey.board
    for connection in board.connections.values():
        if connection.status == "built" and not board.has_both_ends(connection):
            detail = f"{board.title(connection)} has an end that is no longer on the board."
            step = "Restore the scope, move that end to another scope, or discard the connection."
            yield Finding("endpoint_missing", connection.id, [board.file_of(connection) or ""], detail, step)


def _lost_evidence(survey: Survey) -> Iterator[Finding]:
    if survey.is_partial or not survey.is_current or survey.left_out:
        return  # The evidence may only be out of sight.
    board = survey.board
    for connection in board.connections.values():
        was_proven = connection.status == "built" and connection.had_evidence and board.has_both_ends(connection)
        if was_proven and not survey.evidence_between(connection.origin, connection.target):
            paths = [board.paths[connection.origin]] if connection.origin in board.paths else []
            detail = f"The code proved {board.title(connection)} when it was built, and no longer does."
            step = "Restore the code, discard the connection, or mark it built again if it still holds."
            yield Finding("evidence_lost", connection.id, paths, detail, step)


def new_dependencies(survey: Survey) -> dict[Ends, list[Dependency]]:
    """The undeclared dependencies that no agreement has tolerated."""
    baselines = survey.board.baselines

    def is_new(origin: str, target: str, dependencies: list[Dependency]) -> bool:
        if origin in baselines and target in baselines:
            return target not in baselines[origin].tolerated
        # A scope drawn around old code brings old dependencies with it.
        changes = survey.changes
        return all(each.source in changes or changes.get(each.target) == "added" for each in dependencies)

    return {ends: found for ends, found in survey.undeclared.items() if is_new(*ends, found)}


def _undeclared(survey: Survey) -> Iterator[Finding]:
    scopes = survey.board.scopes
    for (origin, target), dependencies in sorted(new_dependencies(survey).items()):
        first = dependencies[0]
        yield Finding(
            "undeclared_dependency",
            origin,
            list(dict.fromkeys(dependency.source for dependency in dependencies))[:_LISTED_PATHS],
            f"{scopes[origin].name} now depends on {scopes[target].name} with no connection: "
            f"{first.source}:{first.line} uses {first.target}.",
            f"Remove the dependency, or connect {survey.name_of(scopes[origin])} to {survey.name_of(scopes[target])}.",
            target,
        )


def _notes(survey: Survey) -> Iterator[Finding]:
    board = survey.board
    for item in board.buildables:
        touch, title = survey.activity.get(item.id), board.title(item)
        flip = "If it is done, mark it built."
        if touch and touch.has_expired:
            detail = f"{touch.builder} began building {title} and never reported back."
            yield Finding("presence_expired", item.id, [], detail, f"{flip} If not, start building it again, or stop.")
        if item.status == "built" or survey.builder(item):
            continue
        if isinstance(item, Scope) and survey.file_count(item):
            path = board.paths[item.id]
            yield Finding("source_exists", item.id, [path], f"{title} is proposed, but {path} has files.", flip)
        if isinstance(item, Connection) and (evidence := survey.evidence(item)):
            detail = f"{title} is proposed, but the code already has it."
            yield Finding("evidence_exists", item.id, [evidence[0].source], detail, flip)


def is_pending(item: Buildable) -> bool:
    return item.status == "built" and item.built_as not in ("", item.specification)


def _pending(survey: Survey) -> Iterator[Finding]:
    board = survey.board
    for item in filter(is_pending, board.buildables):
        path = board.paths.get(claimed_scope(item))
        detail = f"{board.title(item)} was specified anew after it was built."
        step = "Make the code follow, then mark it built again."
        yield Finding("respecified", item.id, [path] if path else [], detail, step)


def claimed_scope(item: Buildable) -> str:
    """The scope whose own files a claim on this item covers."""
    return item.id if isinstance(item, Scope) else item.origin


def claims(survey: Survey) -> list[Buildable]:
    """The items that were proposed, respecified, marked as building or flipped since the agreement."""
    agreement = survey.agreement
    agreed = {item.id: item for item in agreement.board.buildables} if agreement else {}

    def is_claim(item: Buildable) -> bool:
        touch, then = survey.activity.get(item.id), agreed.get(item.id)
        if touch and (touch.is_building or (agreement and touch.agreement == agreement.commit)):
            return True
        return then is None or _state(then) != _state(item)

    return list(filter(is_claim, survey.board.buildables))


def _state(item: Buildable) -> tuple[str, str, str]:
    return item.status, item.specification, item.built_as


def unclaimed_changes(survey: Survey) -> list[str]:
    claimed = set(map(claimed_scope, claims(survey)))
    return sorted(path for path in survey.changes if survey.board.owner(path) not in claimed)


def _uninstructed(survey: Survey) -> Iterator[Finding]:
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    for path in unclaimed_changes(survey):
        groups[survey.board.owner(path) or "", survey.changes[path]].append(printable(path))
    for (owner, change), paths in sorted(groups.items()):
        files = "1 file was" if len(paths) == 1 else f"{len(paths)} files were"
        place = f"in {survey.board.scopes[owner].name}" if owner else "outside every scope"
        claim = "Mark the scope as building" if owner else "Propose a scope for it"
        detail = f"{files} {change} {place}, and nothing on the board says why."
        step = f"{claim}, revert the change, or take it into the next agreement."
        yield Finding(change, owner or None, paths[:_LISTED_PATHS], detail, step)
