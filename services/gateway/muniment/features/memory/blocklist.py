"""Recognise content that was erased, so that a proposal, an import or another device cannot bring it back.

An erasure carries the fingerprints of what it erased. They must be the same on every device, so they have no key, and
whoever can read the memory can confirm an exact guess.
"""

from blake3 import blake3

from muniment.features.memory.events import Body, Content
from muniment.features.memory.payloads import ORIGIN_FIELDS, walk

_BOOKKEEPING = frozenset({*ORIGIN_FIELDS, "date", "time"})
# A short value, such as a language's name, means something else on another subject.
_SHORT_CHARACTERS = 24


def fingerprint(stated: Body | Content) -> str:
    """Case, spacing, the names of the fields and the type of event make no difference."""
    said = {name: value for name, value in stated.payload.items() if name not in _BOOKKEEPING}
    values = (value for _, value in walk(said) if not isinstance(value, dict | list | None))
    text = "\n".join(sorted(" ".join(str(value).casefold().split()) for value in values))
    if len(text) < _SHORT_CHARACTERS:
        text = f"{stated.subject}\n{stated.key}\n{text}"
    return blake3(text.encode(), derive_key_context="muniment erased content 1").hexdigest(16)
