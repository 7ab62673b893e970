"""Keep only the findings that a revision did not have yet."""

from muniment.engine.context import Context
from muniment.features.drift.findings import Judged
from muniment.features.history.compare import lost_definitions
from muniment.features.history.moments import Baseline, Moment
from muniment.features.history.revisions import compare_with


def new_since(context: Context, judged: list[Judged], revision: str) -> list[Judged]:
    """What others have added to that branch since this one left it is not this one's doing."""
    from muniment.shared.git.repository import leads_to, open_repository  # Loaded only where there is git.

    comparison = compare_with(context.vault, revision if "..." in revision else f"{revision}...")
    bases = {checkout.top: (open_repository(checkout.top), commit) for checkout, commit in comparison.commits.items()}

    def is_later(moment: Moment) -> bool:
        if moment.top not in bases:
            return False
        repository, base = bases[moment.top]
        return not (moment.commit and leads_to(repository, moment.commit.id, base))

    def has_new_cause(each: Judged) -> bool:
        return is_later(each.culprit.moment) if each.culprit else _has_lost(context, comparison.baseline, each)

    return [each for each in judged if is_later(each.written.moment) or has_new_cause(each)]


def _has_lost(context: Context, baseline: Baseline, judged: Judged) -> bool:
    """Fields made by assignment, and exports, are not symbols and have no history. So the interfaces are asked."""
    home = judged.reference.home
    old, file = home and baseline.old.get(home), home and context.snapshot.at(home)
    if not (old and file):
        return bool(old)
    interfaces = context.vault.store.contents.interfaces([old.outline, file.version.outline])
    lost = lost_definitions(interfaces[old.outline], interfaces[file.version.outline])
    return any(f".{judged.finding.name}".endswith(f".{each.name}") for each in lost)
