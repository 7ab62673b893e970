"""A commit's message as it is stored: masked, bounded, and without the lines that only name people."""

import re

import pygit2

from muniment.shared.credentials import mask

_MAX_CHARS = 4000
# Masking sees well past the cut, so that no credential is cut into something that it does not know.
_MASKED_CHARS = 5 * _MAX_CHARS
_SIGN_OFF = re.compile(r"\n(?:[\w-]+-by|cc|change-id):.*", re.IGNORECASE)


def message_of(commit: pygit2.Commit) -> str:
    text = "\n".join(commit.raw_message.decode(errors="replace").strip()[:_MASKED_CHARS].splitlines())
    return _SIGN_OFF.sub("", mask(text)[:_MAX_CHARS]).strip()
