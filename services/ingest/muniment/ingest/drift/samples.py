"""Tell the code that a project is from what only shows, tests or plans it."""

import re

from muniment.ingest.code.catalog import is_test_path
from muniment.shared.folder_roles import is_example_path

_TEST_DATA = re.compile(r"(?:^|/)\w*fixtures_*/|\.Tests?[./]")
_OF_ITS_DAY = re.compile(r"(?:^|[/_-])(?:20\d\d-\d\d-\d\d|v\d+)[/._-]", re.IGNORECASE)


def is_of_its_day(path: str) -> bool:
    """A note with a date or a version in its path may name things that were never built."""
    return bool(_OF_ITS_DAY.search(path))


def is_sample_path(path: str) -> bool:
    """Tests and examples define the same made-up names that prose uses."""
    return is_test_path(path) or is_example_path(path) or bool(_TEST_DATA.search(path))
