"""Compare the indexed files with a revision that a user names."""

from pathlib import Path
from typing import NamedTuple

from muniment.engine.vault import Vault
from muniment.features.history.baseline import baseline_at
from muniment.features.history.checkouts import Checkout, find_checkouts, unread_repositories
from muniment.features.history.compare import Version, compare
from muniment.features.history.moments import Baseline
from muniment.features.history.recorded import stored_of, versions_of
from muniment.shared.errors import BadInput, NotFound, Unavailable
from muniment.shared.git.heads import find_top, unfinished_operation
from muniment.shared.history import Change
from muniment.shared.links import Place

_PLACES_SHOWN = 3


class Comparison(NamedTuple):
    commits: dict[Checkout, str]
    baseline: Baseline
    old: dict[Place, Version]
    new: dict[Place, Version]
    """Both hold only the files that differ."""
    changes: list[Change]

    def limits(self, shown_places: list[Place]) -> list[str]:
        """`shown_places` are those of the unreadable files that may be named."""
        unfinished = {name for checkout in self.commits if (name := unfinished_operation(Path(checkout.top)))}
        limits = [f"A {name} is in progress, so files with conflicts may be misread." for name in sorted(unfinished)]
        if shown_places:
            paths = ", ".join(place.path for place in shown_places[:_PLACES_SHOWN])
            limits.append(f"The old version of {len(shown_places):,} of the files could not be read, such as {paths}.")
        return limits


def compare_with(vault: Vault, revision: str) -> Comparison:
    commits = resolve_revision(vault, revision)
    baseline, contents = baseline_at(vault, commits), vault.store.contents
    old = versions_of(contents, baseline.old)
    files = filter(None, map(vault.snapshot.at, baseline.old))
    new = versions_of(contents, {file.place: stored_of(file.version) for file in files})
    return Comparison(commits, baseline, old, new, compare(old, new).changes)


def resolve_revision(vault: Vault, revision: str) -> dict[Checkout, str]:
    """Of several repositories, one that does not know the revision is compared with its own HEAD."""
    checkouts = find_checkouts(vault)
    if not checkouts and (reasons := unread_repositories(vault)):
        raise Unavailable(f"There is no revision to compare with. {reasons[0]}")
    if not checkouts and find_top(vault.folder):
        raise BadInput("This repository has no commit yet, so there is nothing to compare with. Commit first.")
    if not checkouts:
        raise BadInput("This vault is not in a git repository, so there is no revision to compare with.")
    from muniment.shared.git.repository import open_repository, resolve_commit  # Loaded only where there is git.

    commits, refusal = {}, None
    for checkout in checkouts:
        try:
            commits[checkout] = str(resolve_commit(open_repository(checkout.top), revision).id)
        except NotFound as error:
            refusal = error
    if refusal and not commits:
        raise refusal
    return {checkout: commits.get(checkout, checkout.head) for checkout in checkouts}
