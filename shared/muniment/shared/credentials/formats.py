"""Credentials that their form gives away: an issuer's tokens, private keys, and parts of a request or command."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from muniment.shared.credentials import commands
from muniment.shared.credentials.spans import Credential, ends_of
from muniment.shared.credentials.values import Look, look_of

_TOKEN_FORMATS = {
    "AWS access key": r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "GitHub token": r"gh[pousr]_[A-Za-z0-9]{30,}+|github_pat_\w{30,}+",
    "GitLab token": r"gl(?:pat|dt|rt|ptt)-[\w.-]{20,}+",
    "Slack token": r"(?:xox[abeprs]|xapp)-[A-Za-z0-9-]{16,}+",
    "Stripe key": r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}+",
    "OpenAI or Anthropic key": r"(?<![a-z])sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{20,}+|[A-Za-z0-9]{32,}+)",
    "Google key": r"AIza[\w-]{35}|GOCSPX-[\w-]{20,}+|ya29\.[\w.-]{30,}+",
    "package registry token": r"npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{40,}+|rubygems_[0-9a-f]{48}|dckr_pat_[\w-]{20,}+",
    "Hugging Face token": r"hf_[A-Za-z0-9]{34,}+",
    "SendGrid key": r"SG\.[\w-]{20,24}+\.[\w-]{30,}+",
    "cloud service token": r"do[opr]_v1_[0-9a-f]{64}|shp(?:at|ss|ca)_[0-9a-f]{32}|hv[sb]\.[\w-]{24,}+",
    "Muniment token": r"(?<![A-Za-z])(?:mun|vt)_(?=[\w-]*[A-Z0-9])[\w-]{30,}+",
    "age key": r"AGE-SECRET-KEY-1[A-Z0-9]{50,}+",
    "JSON web token": r"eyJ[\w-]{10,1000}+\.eyJ[\w-]{10,}+\.[\w-]{16,}+",
}
_TOKEN = re.compile(f"(?:{'|'.join(_TOKEN_FORMATS.values())})", re.ASCII)
_TOKEN_CHARACTERS = bytes(ord("a" if chr(byte).isalnum() or chr(byte) in "_-." else " ") for byte in range(256))
"""Translates each character that a token can hold to `a`, so that a plain search finds long runs of them."""
_SHORTEST_TOKEN = b"a" * 20
_FEWEST_DISTINCT_CHARACTERS = 6

# A key may lie in a string literal, a quote or a comment.
_GAP = r"""(?:[\s"'`,+>#]|\\+[rn]?)"""
_KEY_BODY = re.compile(
    rf"""
    (?:\ BLOCK)?----- (?:\s++[A-Z][\w-]++:\ .*+)*+                # The rest of the opening, and any headers.
    ( (?:{_GAP}*+[A-Za-z0-9+/=]{{16,}}+)++                        # Full lines.
      (?:(?:{_GAP}++[\w+/=]++){{1,2}}?(?={_GAP}*+-----END))? )    # A short last line, and a checksum.
    """,
    re.VERBOSE,
)
_KEY_LINE = re.compile(r"(?:\\+[rn])*+([A-Za-z0-9/=][A-Za-z0-9+/=]*+)")
_IN_ADDRESS = re.compile(
    r"""[^\s/:@"'<>]{0,200}+:([^\s/"'<>]{1,200})@[\w\[]
    | (?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{30,}+)""",
    re.VERBOSE,
)
_AUTHORIZATION = re.compile(r"""["']?\]?\s?[:=,]\s?["']?(?:Bearer|Basic|[Tt]oken) ([\w.~+/=-]{20,}+)""")


def credentials(text: str, lowered: bytes, is_config: bool) -> Iterator[Credential]:
    yield from _tokens(text, lowered)
    yield from _private_keys(text, lowered)
    least = Look.SAMPLE if is_config else Look.LABEL
    yield from _in_requests(text, lowered, least)
    yield from commands.passwords(text, lowered, least)


def _in_requests(text: str, lowered: bytes, least: Look) -> Iterator[Credential]:
    for end in ends_of(b"://", lowered):
        if (match := _IN_ADDRESS.match(text, end)) and look_of(unquote(match[1] or match[2])) >= least:
            yield Credential(*match.span(1 if match[1] else 2), "password in an address")
    for end in ends_of(b"authorization", lowered):
        if (match := _AUTHORIZATION.match(text, end)) and look_of(match[1]) >= Look.MIXED:
            yield Credential(*match.span(1), "authorization header")


def _tokens(text: str, lowered: bytes) -> Iterator[Credential]:
    runs, end = lowered.translate(_TOKEN_CHARACTERS) + b" ", 0
    while (start := runs.find(_SHORTEST_TOKEN, end)) >= 0:
        end = runs.find(b" ", start)
        for match in _TOKEN.finditer(text, start, end):
            # Manuals show a token's form by a row of one letter.
            if len(set(match[0][-16:])) >= _FEWEST_DISTINCT_CHARACTERS:
                kind = next(kind for kind, form in _TOKEN_FORMATS.items() if re.fullmatch(form, match[0]))
                yield Credential(*match.span(), kind)


def _private_keys(text: str, lowered: bytes) -> Iterator[Credential]:
    """Each line of a key is a span of its own, so that the lines and the quotes around them stay."""
    for end in ends_of(b"private key", lowered):
        if body := _KEY_BODY.match(text, end):
            for line in _KEY_LINE.finditer(text, *body.span(1)):
                yield Credential(*line.span(1), "private key")
