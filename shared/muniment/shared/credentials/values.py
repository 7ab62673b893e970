"""Credentials that their place gives away: the value of a key such as `password`, or a part of an address."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from muniment.shared.credentials.spans import Credential, ends_of

_PASSWORD_WORDS = (b"pass", b"pwd", b"secret")
_TOKEN_WORDS = (b"token", b"key")
_SECRET_KEY = re.compile(
    rb"""pass(?:word|wd|phrase) | pass(?<=[_.-]pass) | pwd | secret | token
    | (?: (?<=api)|(?<=api[_-])|(?<=access)|(?<=access[_-])|(?<=account)|(?<=private)|(?<=private[_-])
        | (?<=signing[_-])|(?<=master[_-])|(?<=encryption[_-]) ) key""",
    re.VERBOSE,
)
_LONGEST_VALUE = 1000
_ASSIGNMENT = re.compile(
    r"""
    (?:[_-]?(?i:key|base|hash|value)){0,3}+     # The rest of the key: SECRET_KEY_BASE.
    (?:["']?\]?|\*\*)                           # Its closing quote, or bold type.
    (?:\:\ ?(?:str|string|String)(?=\ ?=))?     # Its type.
    (?P<operator>
        [ \t]{0,40}+ (?::=|=>|:\*\*|[:=](?![:=])) [ \t]{0,40}+
      | >(?=[^\s<]{1,200}+</)                   # An XML element.
      | "?\n\s{1,40}+value:\x20                 # A variable in Kubernetes.
    )
    (?: b?"(?P<double>(?:[^"\\\n]|\\.){1,1000}+)"
      | b?'(?P<single>[^'\n]{1,1000}+)'
      | `(?P<marked>[^`\n]{1,1000}+)`
      | [|>]-?\n[ ]++(?P<block>\S.*+)           # A block in YAML.
      | (?P<bare>[^\s"'`<]{1,1000}+)
    )
    """,
    re.VERBOSE,
)
_UP_TO_COMMENT = re.compile(r"""(?:[ \t]*+(?![#;"'`])\S|(?<=\S)[#;])*+""")
_IN_ADDRESS = re.compile(
    r"""[^\s/:@"'<>]{0,200}+:([^\s/"'<>]{1,200})@[\w\[]
    | (?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{30,}+)""",
    re.VERBOSE,
)
_AUTHORIZATION = re.compile(r"""["']?\]?\s?[:=,]\s?["']?(?:Bearer|Basic|[Tt]oken) ([\w.~+/=-]{20,}+)""")

_STAND_IN = re.compile(
    r"""
      (?i:true|false|null|none|nil|yes|no|inherit|read|write|required|optional|string!?|str|todo|redacted)
    | \$\w+ | \$[{(].* | .*\{\{.* | %\(?\w*\)?[s%]? | (?:var|local|data|module)\..*     # A variable.
    | [<\[{].*[>\]}] | \W*                                                              # A blank to fill in.
    | [!*&][A-Za-z_]+(?:\ .*)?                                                          # A tag or an alias in YAML.
    """,
    re.VERBOSE,
)
_SAMPLE_VALUE = re.compile(
    r"""
      (?:(?:my|the|a|new|old|top|super|user|test|some|bad|wrong|db)[_ -]?){0,3}
      (?:pass(?:word|wd|phrase)?|pwd|secret|token|key|test|user(?:name)?|foo|bar|baz|change[_ -]?me) [_ -]?\d{0,3}
    | .*(?:example|placeholder|your[_ -]|xxxx|\*\*\*|\.\.\.).*
    """,
    re.VERBOSE | re.IGNORECASE,
)
_VERSION_OR_PATH = re.compile(r"[\^~<>=]*+\d++\.\d.*|(?:\.{0,2}/|workspace:|file:)[\w*^./-]*+")
_STRUCTURE = re.compile(r"[\[{].*|[\w.]++(?:[;,]|[(\[].*+)(?<=[;,()\[\]])|[a-z_]++(?:\.[a-z_]++){2,}+")
_NAME_OR_CALL = re.compile(r"[A-Za-z_.]*+(?:(?:8|16|32|64|128|256|512|\d$)[A-Za-z_.]*+)?|.*[(\[{}\]),;].*")


def in_requests(text: str, lowered: bytes, is_config: bool) -> Iterator[Credential]:
    for end in ends_of(b"://", lowered):
        if (match := _IN_ADDRESS.match(text, end)) and not _is_made_up(unquote(match[1] or match[2]), is_config):
            yield Credential(*match.span(1 if match[1] else 2), "password in an address")
    for end in ends_of(b"authorization", lowered):
        if (match := _AUTHORIZATION.match(text, end)) and _looks_random(match[1]):
            yield Credential(*match.span(1), "authorization header")


def assigned(text: str, lowered: bytes, is_config: bool) -> Iterator[Credential]:
    for word in _PASSWORD_WORDS + _TOKEN_WORDS:
        is_password = word in _PASSWORD_WORDS
        for end in ends_of(word, lowered):
            key = _SECRET_KEY.match(lowered, end - len(word))
            if key and (match := _ASSIGNMENT.match(text, key.end())):
                span = _secret_in_config(match, is_password) if is_config else _secret_in_code(match, is_password)
                if span and not _is_made_up(text[slice(*span)], is_config):
                    yield Credential(*span, "password" if is_password else "access token")


def _secret_in_config(match: re.Match[str], is_password: bool) -> tuple[int, int] | None:
    start, end = match.span(match.lastgroup or 0)
    if match["bare"] and (rest := _UP_TO_COMMENT.match(match.string, end, end + _LONGEST_VALUE)):
        end = rest.end()
    value = match.string[start:end]
    # In a manifest, a key such as `js-token` names a dependency.
    is_literal = not (_VERSION_OR_PATH.fullmatch(value) or (match["bare"] and _STRUCTURE.fullmatch(value)))
    is_plausible = is_password or (len(value) >= 8 and " " not in value)
    return (start, end) if _looks_random(value) or (is_literal and is_plausible) else None


def _secret_in_code(match: re.Match[str], is_password: bool) -> tuple[int, int] | None:
    value, operator = match[match.lastgroup or 0], match["operator"]
    is_constant = match.string[match.start() - 3 : match.start()].isupper() and not value.isupper()
    if match["bare"] and (operator.startswith(" ") or _NAME_OR_CALL.fullmatch(value)):
        # This is code, unless it is spelled as a variable of the environment is.
        is_secret = is_password and is_constant and operator == "=" and value.isalnum()
    else:
        is_unlike_a_word = is_constant or bool(re.search(r"[0-9!@#$%^&*+]", value))
        is_secret = _looks_random(value) or (is_password and is_unlike_a_word and len(value) >= 6 and " " not in value)
    return match.span(match.lastgroup or 0) if is_secret else None


def _is_made_up(value: str, is_config: bool) -> bool:
    """In configuration, even `secret` is somebody's password."""
    is_sample = not is_config and _SAMPLE_VALUE.fullmatch(value) and not _looks_random(value)
    return bool(is_sample or _STAND_IN.fullmatch(value))


def _looks_random(value: str) -> bool:
    fewest_digits = 1 if len(value) >= 32 and not value.islower() else 2
    is_varied = len(set(value)) >= 10 and sum(map(str.isdigit, value)) >= fewest_digits
    return len(value) >= 16 and " " not in value and is_varied
