"""Recognise credentials in text, so that they can be masked or refused.

A credential is known by its issuer's format, or as the literal value of a key such as `password`. Talk about
passwords is neither.
"""

from collections.abc import Iterator

from muniment.shared.credentials import formats, values
from muniment.shared.credentials.spans import Credential

MASK = "[masked]"


def find(text: str, is_config: bool = False) -> str | None:
    """The kind of the first credential in the text, such as `GitHub token`."""
    return min(_credentials(text, is_config), default=Credential(0, 0, "")).kind or None


def mask(text: str, is_config: bool = False) -> str:
    """The text without its credentials, and with the same lines.

    In a configuration file every literal value of a password key counts. In code and prose a value can be a
    variable or a word, so it must look like a secret too.
    """
    pieces, copied = [], 0
    for start, end, _ in sorted(_credentials(text, is_config)):
        if start >= copied:
            pieces += [text[copied:start], MASK]
        copied = max(copied, end)
    return "".join([*pieces, text[copied:]]) if pieces else text


def _credentials(text: str, is_config: bool) -> Iterator[Credential]:
    lowered = text.encode("ascii", "replace").lower()  # One byte for each character keeps the offsets.
    yield from formats.tokens(text, lowered)
    yield from formats.private_keys(text, lowered)
    yield from values.in_requests(text, lowered, is_config)
    yield from values.assigned(text, lowered, is_config)
