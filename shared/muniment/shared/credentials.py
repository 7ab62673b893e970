"""Recognise credentials in text, so that they can be masked or refused.

A credential is known by its issuer's format, or as the literal value of a key such as `password`. Talk about
passwords is neither. Plain searches find the few places worth a regular expression.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

MASK = "[masked]"

_TOKEN_FORMATS = {
    "AWS access key": r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "GitHub token": r"gh[pousr]_[A-Za-z0-9]{30,}+|github_pat_\w{30,}+",
    "GitLab token": r"gl(?:pat|dt|rt|ptt)-[\w.-]{20,}+",
    "Slack token": r"(?:xox[abeprs]|xapp)-[A-Za-z0-9-]{16,}+",
    "Stripe key": r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}+",
    "OpenAI or Anthropic key": r"sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{20,}+|[A-Za-z0-9]{32,}+)",
    "Google key": r"AIza[\w-]{35}|GOCSPX-[\w-]{20,}+|ya29\.[\w.-]{30,}+",
    "package registry token": r"npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{40,}+|rubygems_[0-9a-f]{48}|dckr_pat_[\w-]{20,}+",
    "Hugging Face token": r"hf_[A-Za-z0-9]{34,}+",
    "SendGrid key": r"SG\.[\w-]{20,24}+\.[\w-]{30,}+",
    "cloud service token": r"do[opr]_v1_[0-9a-f]{64}|shp(?:at|ss|ca)_[0-9a-f]{32}|hv[sb]\.[\w-]{24,}+",
    "Muniment token": r"mun_[\w-]{43}(?![\w-])",
    "age key": r"AGE-SECRET-KEY-1[A-Z0-9]{50,}+",
    "JSON web token": r"eyJ[\w-]{10,1000}+\.eyJ[\w-]{10,}+\.[\w-]{16,}+",
}
_TOKEN = re.compile(f"(?:{'|'.join(_TOKEN_FORMATS.values())})", re.ASCII)
_TOKEN_CHARACTERS = bytes(ord("a" if chr(byte).isalnum() or chr(byte) in "_-." else " ") for byte in range(256))
_SHORTEST_TOKEN = b"a" * 20

_BETWEEN_KEY_LINES = r"""(?:[\s"'`,+>#]|\\+[rn]?)"""
_KEY_BODY = re.compile(
    rf"""(?:\ BLOCK)?-----(?:\s++[A-Z][\w-]++:\ .*+)*+
    ((?:{_BETWEEN_KEY_LINES}*+[A-Za-z0-9+/=]{{16,}}+)++ (?:{_BETWEEN_KEY_LINES}++[\w+/=]++){{0,2}}?
    (?={_BETWEEN_KEY_LINES}*+-----END) | (?:{_BETWEEN_KEY_LINES}*+[A-Za-z0-9+/=]{{16,}}+)++)""",
    re.VERBOSE,
)
_KEY_LINE = re.compile(r"(?:\\+[rn])*+([A-Za-z0-9/=][A-Za-z0-9+/=]*+)")
_IN_ADDRESS = re.compile(
    r"""[^\s/:@"'<>]{0,200}+:([^\s/"'<>]{1,200})@[\w\[]
    |(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{30,}+)""",
    re.VERBOSE,
)
_AUTHORIZATION = re.compile(r"""["']?\]?\s?[:=,]\s?["']?(?:Bearer|Basic|[Tt]oken) ([\w.~+/=-]{20,}+)""")
_ASSIGNMENT = re.compile(
    r"""(?:[_-]?(?i:key|base|hash|value))*+ (?:["']?\]?|\*\*)(?:\:\ ?(?:str|string|String)(?=\ ?=))?
    (?P<operator>[ \t]{0,40}+(?::=|=>|:\*\*|[:=](?![:=]))[ \t]{0,40}+|>(?=[^\s<]{1,200}+</)|"?\n\s{1,40}+value:\ )
    (?: b?"(?P<double>(?:[^"\\\n]|\\.){1,1000}+)" | b?'(?P<single>[^'\n]{1,1000}+)'
      | `(?P<marked>[^`\n]{1,1000}+)` | [|>]-?\n[ ]++(?P<block>\S.*+) | (?P<bare>[^\s"'`<]{1,1000}+) )""",
    re.VERBOSE,
)
_REST_OF_VALUE = re.compile(r"""(?:[ \t]*+(?![#;"'`])\S|(?<=\S)[#;])*+""")
_SECRET_KEY = re.compile(
    rb"""pass(?:word|wd|phrase) | pass(?<=[_.-]pass) | pwd | secret | token
    | key(?:(?<=apikey)|(?<=api[_-]key)|(?<=access[_-]key)|(?<=accesskey)|(?<=accountkey)|(?<=private[_-]key)
          |(?<=privatekey)|(?<=signing[_-]key)|(?<=master[_-]key)|(?<=encryption[_-]key))""",
    re.VERBOSE,
)
_PLACEHOLDER = re.compile(
    r"""(?i:[_ -]*+(?:(?:my|the|a|new|old|top|super|user|test|some|bad|wrong|db)[_ -]?){0,3}
        (?:pass(?:word|wd|phrase)?|pwd|secret|token|key|test|user(?:name)?|foo|bar|baz)[_ -]?\d{0,3}
      | true|false|null|none|nil|yes|no|inherit|read|write|required|optional|string!?|str|change[_ -]?me|todo|redacted
      | .*(?:example|placeholder|your[_ -]|xxxx|\*\*\*|\.\.\.).*)
    | \$\w+ | \$[{(].* | .*\{\{.* | [<\[{].*[>\]}] | %\(?\w*\)?[s%]? | \W* | [!*&][A-Za-z_]+(?:\ .*)?
    | (?:var|local|data|module)\..*""",
    re.VERBOSE,
)
_EXPRESSION = re.compile(r"[\[{].*|[\w.]++(?:[;,]|[(\[].*+)(?<=[;,()\[\]])|[a-z_]++(?:\.[a-z_]++){2,}+")
_REFERENCE = re.compile(r"[\^~<>=]*+\d++\.\d.*|(?:\.{0,2}/|workspace:|file:)[\w*^./-]*+")
"""A version or a path, which is what a key such as `js-token` or `secret` has in a manifest."""
_CODE_NAME = re.compile(r"[A-Za-z_.]*+(?:(?:8|16|32|64|128|256|512|\d$)[A-Za-z_.]*+)?|.*[(\[{}\]),;].*")


class Credential(NamedTuple):
    start: int
    end: int
    kind: str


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
    # One byte for each character keeps the offsets.
    lowered = text.encode("ascii", "replace").lower()
    yield from _tokens(text, lowered.translate(_TOKEN_CHARACTERS) + b" ")
    for end in _ends_of(b"://", lowered):
        if (match := _IN_ADDRESS.match(text, end)) and not _PLACEHOLDER.fullmatch(unquote(match[1] or match[2])):
            yield Credential(*match.span(1 if match[1] else 2), "password in an address")
    for end in _ends_of(b"authorization", lowered):
        if (match := _AUTHORIZATION.match(text, end)) and _looks_random(match[1]):
            yield Credential(*match.span(1), "authorization header")
    for word in (b"pass", b"pwd", b"secret", b"token", b"key"):
        for end in _ends_of(word, lowered):
            if lowered.endswith(b"private key", 0, end):
                yield from _private_key(text, end)
            elif key := _SECRET_KEY.match(lowered, end - len(word)):
                yield from _assigned(text, key.end(), word not in (b"token", b"key"), is_config)


def _ends_of(word: bytes, haystack: bytes) -> Iterator[int]:
    end = 0
    while (start := haystack.find(word, end)) >= 0:
        yield (end := start + len(word))


def _tokens(text: str, classes: bytes) -> Iterator[Credential]:
    end = 0
    while (start := classes.find(_SHORTEST_TOKEN, end)) >= 0:
        end = classes.find(b" ", start)
        for match in _TOKEN.finditer(text, start, end):
            if len(set(match[0])) > 8 or match[0].startswith("A"):
                kind = next(kind for kind, form in _TOKEN_FORMATS.items() if re.fullmatch(form, match[0]))
                yield Credential(*match.span(), kind)


def _private_key(text: str, after_header: int) -> Iterator[Credential]:
    if body := _KEY_BODY.match(text, after_header):
        for line in _KEY_LINE.finditer(text, *body.span(1)):
            yield Credential(*line.span(1), "private key")


def _assigned(text: str, after_key: int, is_password: bool, is_config: bool) -> Iterator[Credential]:
    match = _ASSIGNMENT.match(text, after_key)
    if match is None or match.lastgroup is None:
        return
    start, end = match.span(match.lastgroup)
    is_bare = match.lastgroup == "bare"
    if is_config and is_bare and (rest := _REST_OF_VALUE.match(text, end, end + 1000)):
        end = rest.end()
    value = text[start:end]
    if _PLACEHOLDER.fullmatch(value):
        return
    is_constant = text[after_key - 3 : after_key].isupper() and not value.isupper()
    if is_config:
        is_literal = not (_REFERENCE.fullmatch(value) or (is_bare and _EXPRESSION.fullmatch(value)))
        is_secret = _looks_random(value) or (is_literal and (is_password or (len(value) >= 8 and " " not in value)))
    elif is_bare and (match["operator"].startswith(" ") or _CODE_NAME.fullmatch(value)):
        # A variable or a call, unless it is spelled as the environment is: `DB_PASSWORD=hunter2`.
        is_secret = is_password and is_constant and match["operator"] == "=" and value.isalnum()
    else:
        is_secret = _looks_random(value) or (is_password and _looks_like_password(value, is_constant))
    if is_secret:
        yield Credential(start, end, "password" if is_password else "access token")


def _looks_random(value: str) -> bool:
    return len(value) >= 16 and " " not in value and sum(map(str.isdigit, value)) >= 2 and len(set(value)) >= 10


def _looks_like_password(value: str, is_constant: bool) -> bool:
    return len(value) >= 6 and " " not in value and (is_constant or bool(re.search(r"[0-9!@#$%^&*+]", value)))
