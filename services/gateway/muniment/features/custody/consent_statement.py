"""What the owner signs to give consent. The command line puts it together itself, so the engine cannot reword it."""

from collections.abc import Sequence

import msgspec


def consent_statement(challenge: str, operation: str, targets: Sequence[str]) -> bytes:
    return b"muniment-consent/2\n" + msgspec.json.encode([challenge, operation, targets])
