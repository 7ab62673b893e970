"""Tell a project's own code from what it copied in or keeps beside it, by the usual names of folders."""

import re

_VENDORED = re.compile(r"(?:^|/)_?(?:vendor(?:ed)?|third[-_]?party)/", re.IGNORECASE)
_EXAMPLES = re.compile(r"(?:^|/)_*(?:examples?|samples?|demos?|docs?_src|bench(?:es|marks?)?)_*/", re.IGNORECASE)
_SUPPORT = re.compile(r"(?:^|/)(?:docs?|scripts)/", re.IGNORECASE)


def is_vendored_path(path: str) -> bool:
    return bool(_VENDORED.search(path))


def is_example_path(path: str) -> bool:
    """Benchmarks count too: like examples, they only use the product."""
    return bool(_EXAMPLES.search(path))


def is_side_path(path: str) -> bool:
    """Whether code there is anything but the product itself, tests apart."""
    return is_vendored_path(path) or is_example_path(path) or bool(_SUPPORT.search(path))
