"""Tell the code that a project is from the code that only shows or tests it."""

import re

from muniment.ingest.code.catalog import is_test_path

_SAMPLE_FOLDER = re.compile(r"(?:^|/)_*(?:examples?|samples?|demos?|docs?_src|\w*fixtures|benchmarks?)_*/")


def is_sample_path(path: str) -> bool:
    """Tests and examples define the same made-up names that prose uses."""
    return is_test_path(path) or bool(_SAMPLE_FOLDER.search(path))
