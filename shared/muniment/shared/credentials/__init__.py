"""Recognise credentials in text, so that they can be masked or refused. Files and proposals share these rules.

A credential is known by its form (`formats`), or as a value that is bound to a secret's name. `names` and `values`
judge the two sides. `plain_text` finds such pairs in prose and configuration, and `ingest.masking` in parsed code.
"""

from collections.abc import Iterator

from muniment.shared.credentials import formats, plain_text
from muniment.shared.credentials.names import secret_names
from muniment.shared.credentials.spans import MASK, Credential, lowered_bytes, without

__all__ = ["MASK", "find", "mask"]


def find(text: str, is_config: bool = False) -> str | None:
    """The kind of the first credential in the text, such as `GitHub token`."""
    return min(_credentials(text, is_config), default=Credential(0, 0, "")).kind or None


def mask(text: str, is_config: bool = False) -> str:
    """The text without its credentials, and with the same lines.

    In configuration a value needs no quotes, and even `secret` is somebody's password. In prose it can be a variable
    or a sample, so it must look more like a secret.
    """
    return without(text, _credentials(text, is_config))


def _credentials(text: str, is_config: bool) -> Iterator[Credential]:
    lowered = lowered_bytes(text)
    yield from formats.credentials(text, lowered, is_config)
    yield from plain_text.bound_to_any(secret_names(text, lowered), text, is_config)
