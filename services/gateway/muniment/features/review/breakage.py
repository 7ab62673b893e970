"""Ask a worker which uses a change has broken, and put each into words."""

from collections import defaultdict
from itertools import count

from msgspec import Struct

from muniment.engine.answers import line_span
from muniment.engine.context import Context
from muniment.features.history.revisions import Comparison
from muniment.features.review.breaks.results import Break
from muniment.features.review.jobs import BreakageJob
from muniment.ingest.jobs import OldVersion
from muniment.shared.history import Change, State
from muniment.shared.links import Place, symbol_id
from muniment.shared.outline import qualified_name


class Broken(Struct, omit_defaults=True):
    source: str
    lines: str
    symbol: str
    reason: str
    uncertain: bool = False
    source_id: str = ""
    imports: bool = False
    """The line is an import."""


def broken_uses(context: Context, comparison: Comparison, changes: list[Change]) -> list[Broken]:
    """`changes` are those that the caller may see. Certain breaks come first, and the symbols take turns."""
    old = [
        (place, file and OldVersion(*file, comparison.baseline.tracked[place]))
        for place, file in comparison.baseline.old.items()
    ]
    pairs = [(change.old, change.new) for change in changes if change.old and change.new]
    callees = [pair for pair in pairs if _may_be_called_differently(*pair)]
    if not any(version for _, version in old):
        return []
    breaks = context.vault.jobs.ask(BreakageJob(old, callees))
    # An import of a file that is gone needs one mending, however many names it brings in.
    imports = {(each.place, each.line, each.target) for each in breaks if each.is_of_file}
    breaks = [each for each in breaks if each.is_of_file or (each.place, each.line, each.target) not in imports]
    by_old_identity = {change.old.identity: change for change in changes if change.old}
    broken = [
        Broken(
            each.place.path,
            line_span(each.line, each.line),
            symbol_id(each.target, each.target_key),
            _reason(each, by_old_identity.get((each.target, each.target_key))),
            not each.is_certain,
            context.snapshot.source_id(each.place),
            each.is_import,
        )
        for each in breaks
        if all(map(context.caller.sees, (each.place, each.target, *(each.instead or ())[:1])))
    ]
    turns: defaultdict[str, count[int]] = defaultdict(count)
    return sorted(broken, key=lambda each: (each.uncertain, next(turns[each.symbol])))


def _may_be_called_differently(old: State, new: State) -> bool:
    """A type's constructor may be made from its fields."""
    if new.key.startswith("fn:"):
        return old.signature_digest != new.signature_digest
    return new.key.startswith(("class:", "struct:")) and new.digest != old.digest


def _named(place: Place, key: str) -> str:
    return f"`{qualified_name(key)}` in {place.path}" if key else place.path


def _reason(broken: Break, change: Change | None) -> str:
    if broken.misfit:
        return f"The signature of `{broken.name}` changed: {broken.misfit}."
    if broken.is_wired:
        now = f"to {_named(*broken.instead)}" if broken.instead else "nowhere"
        return f"`{broken.name}` led to {_named(broken.target, broken.target_key)}, and now leads {now}."
    if change and change.old and change.new is None:
        return f"`{broken.name}` was removed from {broken.target.path}, and is still used here."
    if change and change.old and change.new and change.old.identity != change.new.identity:
        new = change.new
        fate = f"renamed to `{new.qualified_name}`" if change.detail == "renamed" else f"moved to {new.place.path}"
        return f"`{broken.name}` was {fate}, and is still used here as before."
    return f"`{broken.name}` is no longer defined, inherited, imported or exported where this looks for it."
