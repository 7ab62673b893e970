"""Write an answer out. A line of the vault's text follows its number and a tab, so it passes for nothing else."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import islice

from muniment.features.explore.draft import Draft
from muniment.features.explore.excerpts import QuotedFile
from muniment.features.explore.wording import code, listed
from muniment.shared.outline import Symbol

_LEFT_OUT_SHOWN = 3
_OUTLINED_KINDS_LEFT_OUT = ("var", "field", "property")
_RECEIPTS = "- Receipts of the files above, in order: "
_CUT = "- More of this did not fit."
_HOW_TO_GET_MORE = "- To read more, ask `code_explore` for a name or for `path:10-80`, or raise `max_bytes`."


def write(draft: Draft, around: list[str], calls: Iterable[str], max_bytes: int) -> str:
    """The source has kept to its room. What follows it is cut to the rest, least needed first."""
    files = draft.excerpts.files
    source = [line for file in files for line in ("", file.heading, "```", *file.rows(), "```")]
    if not files:
        return "\n".join([*draft.opening, *filter(_Room(max_bytes - _size(draft.opening)).takes, _left_out(draft))])
    receipts = _RECEIPTS + " ".join(file.document.anchor or "none" for file in files)
    is_partial = draft.excerpts.left_out or any(len(file.shown) < len(file.lines) for file in files)
    ending = ["", "# Left out", _HOW_TO_GET_MORE] if is_partial else []
    room = _Room(max_bytes - _size([*draft.opening, *source, "", "# Around this code", receipts, _CUT, *ending]))
    fitting = [f"- {line}" for line in around if room.takes(f"- {line}")]
    around = fitting if len(fitting) == len(around) else [*fitting, _CUT]
    left_out = [line for line in _left_out(draft) if room.takes(line)]
    calls_line = room.line_of("- Calls among these: ", list(calls), "; ", room.left * 2 // 5)
    outline = room.line_of(*_outline(files[0]), ", ", room.left) if ending else []
    tail = ["", "# Around this code", *calls_line, *around, receipts, *ending[:2], *left_out, *outline, *ending[2:]]
    return "\n".join([*draft.opening, *source, *tail])


class _Room:
    def __init__(self, left: int) -> None:
        self.left = left

    def takes(self, line: str) -> bool:
        fits = _size([line]) <= self.left
        self.left -= _size([line]) * fits
        return fits

    def line_of(self, lead: str, items: list[str], separator: str, at_most: int) -> list[str]:
        """A line with as many of the items as fit, and the number of the others. None, if no item does."""
        used, count = _size([lead, f" and {len(items):,} more"]), 0
        while count < len(items) and (used := used + len((items[count] + separator).encode())) <= at_most:
            count += 1
        line = lead + listed([separator.join(items[:count])], len(items) - count + 1)
        return [line] if count and self.takes(line) else []


def _left_out(draft: Draft) -> Iterator[str]:
    excerpts = draft.excerpts
    missing = (rest for span in excerpts.left_out if (rest := excerpts.rest_of(span)))
    for lead, spans in ("Next", missing), ("Matches in notes and configuration", iter(draft.elsewhere)):
        named = (code(str(span)) + (f" {code(span.symbol.name)}" if span.symbol else "") for span in spans)
        if shown := list(dict.fromkeys(islice(named, _LEFT_OUT_SHOWN))):
            yield f"- {lead}: {listed(shown)}"


def _outline(file: QuotedFile) -> tuple[str, list[str]]:
    """The definitions of a file that are not shown, nearest to what is shown first, and constants last."""
    shown = sorted(file.shown)

    def distance(symbol: Symbol) -> int:
        at = bisect_left(shown, symbol.start)
        return min((abs(line - symbol.start) for line in shown[max(at - 1, 0) : at + 1]), default=0)

    symbols = (each for each in file.document.symbols.values() if each.kind not in _OUTLINED_KINDS_LEFT_OUT)
    unseen = [symbol for symbol in symbols if file.opening_line(symbol) not in file.shown]
    unseen.sort(key=lambda symbol: (symbol.kind == "const", distance(symbol)))
    return f"- Also in {code(file.document.place.path)}: ", [f"{code(each.name)} {each.start}" for each in unseen]


def _size(lines: Iterable[str]) -> int:
    return sum(len(line.encode()) + 1 for line in lines)
