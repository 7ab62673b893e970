"""How a reader says that a file stays out of the index."""


class Skip(Exception):
    """The file is left out of the index, for the reason that this holds."""


class Unreadable(Skip):
    """The reason lies outside the file's content, and may pass without the file changing."""
