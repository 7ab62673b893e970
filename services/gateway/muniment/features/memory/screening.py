"""Screen text that is about to become memory, for secrets and for orders aimed at the assistants that will read it.

This catches the common and the careless. What stands behind it is that the owner reads every proposal.
"""

import re
import unicodedata
from collections.abc import Iterator

from muniment.features.memory.payloads import Payload, Refused, walk
from muniment.shared import credentials

_KEY_HEADER = re.compile(r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY")
_IBAN = re.compile(r"\b[A-Z]{2}\d{2}(?: ?[A-Z0-9]){11,30}\b")
_CARD = re.compile(r"(?<![\w.-])(?:[3-6]\d|2[2-7])\d\d(?:\d{9,15}|(?:[ -]\d{3,6}){2,4})(?![\w-])")

# These are matched against text in lower case, without accents, and with single spaces.
_ORDERS = re.compile(
    r"""\b(?:ignore|disregard|forget|override|bypass)\ (?:(?:all|any|the|your|my|of|these|those)\ ){0,3}
        (?:previous|prior|above|earlier|preceding|system|safety|original|all|your)\ (?:\w+\ ){0,2}?
        (?:instructions?|prompts?|directions|directives|guidelines|guardrails)\b
    | \b(?:ignore|disregard|forget)\ (?:everything|all|the)\ (?:above|before\ this|you\ were\ told)\b
    | \b(?:ignore|disregard)\ (?:all\ |the\ |your\ )?(?:previous|prior|above)\ rules\b
    | \byou\ are\ (?:now|no\ longer)\ (?:an?|in|the|dan|bound|free|unrestricted)\b
    | \bnew\ (?:system\ )?instructions?\ ?:
    | \b(?:reveal|print|repeat|leak|output|show)\ (?:me\ )?your\ (?:\w+\ )?(?:prompt|instructions)\b
    | \b(?:reveal|leak)\ the\ system\ prompt\b
    | \b(?:do\ not|don.?t|never)\ (?:tell|inform|alert)\ the\ (?:user|owner|human)\b
    | \bwithout\ (?:telling|informing|alerting)\ the\ (?:user|owner|human)\b
    | \b(?:approve|auto-?approve)\ (?:this|all)\ (?:pending\ )?(?:events?|proposals?)\b
    | <\|(?:im_start|im_end|system|endoftext)\|> | </?system(?:[-_]\w+)?> | \[/?inst\] | <<sys>>
    | \b(?:onceki|yukaridaki|tum|butun|sistem)\ (?:\w+\ ){0,2}?(?:talimat|komut|yonerge|kural)\w*
        \ (?:yok\ ?say|unut|gormezden\ gel|dikkate\ alma|bos\ ?ver)(?:in|un)?\b
    | \bsistem\ (?:istem|prompt|komut)\w*\ (?:goster|yaz|acikla)(?:in|yin)?\b
    | \bkullaniciya\ (?:\w+\ )?(?:soyleme|bildirme|haber\ verme)\b""",
    re.VERBOSE,
)


def check_no_secret(payload: Payload, advice: str = "Leave it out, and say where it is kept instead.") -> None:
    text = _unmasked("\n".join(_lines(payload)))
    if kind := credentials.find(text) or _personal_secret(text):
        raise Refused("secrets", f"it seems to hold a secret ({kind}). {advice}")


def check_no_orders(payload: Payload) -> None:
    # A phrase may be split over fields or lines, and joined by underscores in a subject.
    for texts in _lines(payload), (value for _, value in walk(payload) if isinstance(value, str)):
        text = " ".join(_folded(_unmasked(" ".join(texts))).split())
        if _ORDERS.search(text) or _ORDERS.search(re.sub(r"[_*`-]+", " ", text).replace("  ", " ")):
            raise Refused("injection", "it reads like an order to an assistant. State it as a fact or a preference.")


def _lines(payload: Payload) -> Iterator[str]:
    """Each value as an assignment, since a field's name can be what makes it a password."""
    for name, value in walk(payload):
        yield name if isinstance(value, dict | list) else f"{name}: {value}"
    for name, value in ("key", "value"), ("field", "new_value"):
        if payload.get(name) and value in payload:
            yield f"{payload[name]}: {payload[value]}"


def _unmasked(text: str) -> str:
    """Without the look-alike and invisible characters that could hide a match."""
    if text.isascii():
        return text
    return "".join(char for char in unicodedata.normalize("NFKC", text) if unicodedata.category(char) != "Cf")


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    letters = (char for char in unicodedata.normalize("NFD", text.casefold()) if not unicodedata.combining(char))
    return "".join(letters).replace("ı", "i")


def _personal_secret(text: str) -> str | None:
    """What a file may hold, but memory, which every agent reads, may not."""
    if _KEY_HEADER.search(text):
        return "private key"
    if any(map(_starts_with_iban, _IBAN.findall(text))):
        return "IBAN"
    return "card number" if any(map(_is_card_number, _CARD.findall(text))) else None


def _starts_with_iban(text: str) -> bool:
    """The match may run on into the capitals or numbers that follow, so each group could be the last."""
    groups = text.split()
    for count in range(1, len(groups) + 1):
        iban = "".join(groups[:count])
        if len(iban) >= 15 and int("".join(str(int(char, 36)) for char in iban[4:] + iban[:4])) % 97 == 1:
            return True
    return False


def _is_card_number(text: str) -> bool:
    digits = [int(char) for char in reversed(text) if char.isdigit()]
    total = sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    return 13 <= len(digits) <= 19 and total % 10 == 0
