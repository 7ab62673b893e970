"""Tell a file that a sparse checkout leaves out from one that was deleted."""

from collections.abc import Callable
from pathlib import Path

from muniment.ingest.files.patterns import comparable, parse_patterns
from muniment.shared.git.heads import read_sparse_patterns


def sparse_filter(top: Path) -> Callable[[str], bool] | None:
    """Whether a file is left out, by its path from the top. None for a full checkout.

    The patterns are read, and not git's index, since libgit2 cannot open a sparse index. Cones are patterns too.
    """
    if (text := read_sparse_patterns(top)) is None:
        return None
    patterns = parse_patterns(comparable(text).replace("\r\n", "\n"))

    def is_left_out(path: str) -> bool:
        rule = patterns.innermost_match(comparable(path))
        return rule is None or rule.negated

    return is_left_out
