"""Make an agreement: one git commit of the board and the code, and a signed action that names it."""

import os
import posixpath
from collections.abc import Collection
from functools import partial
from itertools import filterfalse

from msgspec.structs import asdict, replace

from muniment.engine.answers import fitting
from muniment.engine.context import Context
from muniment.features.board.activity import Touch, write_activity
from muniment.features.board.files import (
    LOCAL_FOLDER,
    MANIFEST,
    clean_path,
    is_board_file,
    lineage_of_path,
    record_file,
)
from muniment.features.board.history import TRAILER
from muniment.features.board.items import Baseline, Copy, Item
from muniment.features.board.receipts import receipt_of, sign_agreement
from muniment.features.board.recovery import claimed_scope, claims, new_dependencies, recovery_of, unclaimed_changes
from muniment.features.board.survey import Survey
from muniment.features.board.views import Committed, LeftOut
from muniment.ingest.files.policy import why_private
from muniment.ingest.files.text import decode
from muniment.ingest.readers import reader_for
from muniment.shared import credentials
from muniment.shared.errors import BadInput, Forbidden, Unavailable
from muniment.shared.git.committing import commit_files, require_committable, skipped_steps
from muniment.shared.git.worktree import WorkTree
from muniment.shared.private_files import DRAFT_ENDING
from muniment.shared.terminal import printable


def agree(survey: Survey, message: str, paths: list[str] | None, is_dry_run: bool) -> Committed:
    """The caller holds the board's lock. The whole board always goes in; `paths` limits the code."""
    context = survey.context
    tree = _committable_tree(survey)
    to_write, to_remove = _record_changes(survey)
    uncommitted = set(filterfalse(_is_local, tree.changes_since(tree.head)))
    chosen = _chosen(survey, uncommitted, paths) | set(map(record_file, to_write + to_remove))
    never_committed = {file for file in map(record_file, to_remove) if tree.committed_content(file) is None}
    chosen, uncommitted = chosen - never_committed, uncommitted - never_committed
    reasons = {path: reason for path in sorted(chosen) if (reason := _why_left_out(context, tree, path))}
    if stuck := next(filter(is_board_file, reasons), None):
        raise BadInput(f"The board's file {stuck} cannot be committed, as {reasons[stuck]}. Edit it first.")
    files = sorted(chosen - reasons.keys())
    remaining = uncommitted - set(files)
    # Code that was committed by hand still needs an agreement, although the tree is clean.
    is_needed = bool(files or survey.changes.keys() - remaining or survey.agreement is None)
    absorbed = [path for path in unclaimed_changes(survey) if path not in remaining]
    warnings = _warnings(survey, tree, reasons) if is_needed or reasons else []

    commit = anchor = None
    if not is_needed:
        warnings.append("There is nothing to commit since the last agreement.")
    elif not is_dry_run:
        for record in to_write:
            survey.store.save(record)
        for record in to_remove:
            survey.store.delete(record)
        # Signed first: after a crash, a receipt for a commit on no branch is litter, but a commit without one is loss.
        sign = partial(sign_agreement, context.vault, context.caller.name)
        commit = commit_files(tree, files, f"{message.strip()}\n\n{TRAILER}: {tree.folder_name}\n", sign)
        anchor = receipt_of(context.vault, commit)
        _carry_over_claims(survey, commit, remaining)
    budget = context.settings.max_answer_bytes // 4
    return Committed(
        commit=commit,
        provenance_anchor=anchor,
        files=fitting(map(printable, files), budget),
        absorbed=fitting(map(printable, absorbed), budget),
        left_out=fitting((LeftOut(printable(path), reason) for path, reason in reasons.items()), budget),
        totals={"files": len(files), "absorbed": len(absorbed), "left_out": len(reasons)},
        recovery=recovery_of(Survey(context, survey) if commit else survey).counts(),
        warnings=warnings,
    )


def _is_local(path: str) -> bool:
    return path.startswith(f"{LOCAL_FOLDER}/") or path.endswith(DRAFT_ENDING)


def _committable_tree(survey: Survey) -> WorkTree:
    if survey.is_partial:
        raise Forbidden("An agreement holds the whole board, and this token sees only a part. Ask the owner to commit.")
    if survey.board.errors:
        error = survey.board.errors[0]
        raise BadInput(f"The board has errors, so nothing was committed. {error.next_step} {error.detail}")
    if not survey.board.scopes and survey.agreement is None:
        raise BadInput("The board is empty, so there is nothing to agree on. Draft a map first.")
    tree = survey.tree
    if tree is None:
        raise BadInput("This vault is not in a git repository. Run `git init` in it first.")
    require_committable(tree)
    if survey.agreement is None and survey.git_problem:
        raise Unavailable(survey.git_problem)
    if ignored := next(filter(tree.ignores, sorted(survey.board.files)), None):
        raise BadInput(f"Git ignores {ignored}, so the board would not be in the commit. Change the ignore rule.")
    return tree


def _record_changes(survey: Survey) -> tuple[list[Item], list[Item]]:
    """What to write and to remove. The agreement now remembers each manifest, so only a vanished one needs a copy."""
    new_baselines, old_baselines = _baseline_changes(survey)
    copies = survey.board.copies
    new_copies = [Copy(**asdict(scope)) for id, scope in survey.vanished.items() if id not in copies]
    old_copies = [copy for id, copy in copies.items() if id not in survey.vanished]
    return [*new_baselines, *new_copies], [*old_baselines, *old_copies]


def _baseline_changes(survey: Survey) -> tuple[list[Baseline], list[Baseline]]:
    """The baselines to write and to remove. Drift is never tolerated: an agreement must not wash it away."""
    board = survey.board
    tolerated: dict[str, list[str]] = {id: [] for id in board.paths if board.scopes[id].status == "built"}
    for origin, target in sorted(survey.undeclared.keys() - new_dependencies(survey).keys()):
        tolerated[origin].append(target)
    wanted = [Baseline(id, targets) for id, targets in tolerated.items()]
    changed = [baseline for baseline in wanted if board.baselines.get(baseline.id) != baseline]
    return changed, [baseline for id, baseline in board.baselines.items() if id not in tolerated]


def _chosen(survey: Survey, uncommitted: set[str], paths: list[str] | None) -> set[str]:
    if paths is None or any(posixpath.normpath(path) == "." for path in paths if path):
        return set(uncommitted)
    top = survey.store.files.folder
    touched = {around for path in uncommitted for around in lineage_of_path(path)}
    given = (path.removeprefix(f"{top}/") for path in paths if not is_board_file(f"{path}/"))
    wanted = {path if path in touched else clean_path(path) for path in given}
    for path in sorted(wanted - touched):
        if not os.path.lexists(top / path):
            raise BadInput(f"{path} is not in the work tree, so nothing was committed. Check `paths`.")
    chosen = {path for path in uncommitted if is_board_file(path) or wanted.intersection(lineage_of_path(path))}
    # A deleted folder whose code stays in the commit keeps its manifest there.
    kept = {around for path in uncommitted - chosen for around in lineage_of_path(path)}
    return chosen - {f"{scope.path}/{MANIFEST}" for scope in survey.vanished.values() if scope.path in kept}


def _why_left_out(context: Context, tree: WorkTree, path: str) -> str | None:
    file = context.vault.folder / path
    if os.fsencode(path).decode(errors="replace") != path:
        return "its name is not valid UTF-8"
    if tree.is_repository(path):
        return "it is a repository of its own"
    if not tree.is_file(path) or file.is_symlink():
        return None  # Only a removal or a link's own text is committed.
    if tree.needs_filter(path):
        return "git would pass it through a filter program, and none is run here"
    earlier = tree.committed_content(path)
    *folders, name = path.split("/")
    has_secret_name = why_private(name, is_folder=False) or any(why_private(each, is_folder=True) for each in folders)
    if earlier is None and has_secret_name and not is_board_file(path):
        return "files of this name hold secrets"
    if file.stat().st_size > context.settings.max_note_bytes:
        return "it is too large to check for secrets"
    known = set((decode(earlier or b"") or "").split("\n"))
    added = "\n".join(line for line in (decode(file.read_bytes()) or "").split("\n") if line not in known)
    kind = credentials.find(added, is_config=reader_for(path) in ("text", None))
    return f"it holds what looks like a secret ({kind})" if kind else None


def _warnings(survey: Survey, tree: WorkTree, left_out: Collection[str]) -> list[str]:
    warnings = ["No git hook is run, and nothing is pushed.", *skipped_steps(tree)]
    if left_out:
        warnings.append(
            f"Left unstaged: {printable(', '.join(list(left_out)[:5]))}. Commit one with git if it is safe."
        )
    if new_dependencies(survey):
        warnings.append("Undeclared dependencies stay drift after this agreement. Connect the scopes, or fix the code.")
    return warnings


def _carry_over_claims(survey: Survey, commit: str, remaining: set[str]) -> None:
    """Presence outlives an agreement, and so does a claim on files that it left for later."""
    unfinished = set(map(survey.board.owner, remaining))
    ids = {item.id for item in survey.board.buildables}
    activity = {id: touch for id, touch in survey.activity.items() if touch.building_until and id in ids}
    for item in claims(survey):
        if claimed_scope(item) in unfinished or survey.builder(item):
            activity[item.id] = replace(activity.get(item.id, Touch(commit)), agreement=commit)
    write_activity(survey.store.files, activity)
