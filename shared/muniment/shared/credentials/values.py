"""Judge whether a value that is bound to a secret's name is a secret.

The surer the name and the binding, the less the value has to look like one.
"""

import re
from enum import Enum, IntEnum, auto
from functools import lru_cache

from muniment.shared.credentials.names import Holds, Name, is_noun, words_of


class Look(IntEnum):
    NO_SECRET = 0
    """A variable, a blank to fill in, a number, a path or a sentence."""
    SAMPLE = 1
    """`changeme`, or words that repeat the name."""
    LABEL = 2
    """`Kennwort`, as a form would show it."""
    WORDS = 3
    MIXED = 4
    """Words with digits or signs, as people make passwords up."""
    RANDOM = 5


class Binding(Enum):
    SETTING = auto()
    """The value of a key in configuration."""
    STATED = auto()
    """`Password: …` in prose."""
    LITERAL = auto()
    """A string that code assigns to the name."""
    PASSED = auto()
    """An argument, a side of a comparison, or the word that follows a flag."""
    NEARBY = auto()


_LEAST_LOOK = {  # For a password, a key, a token and any other name.
    Binding.SETTING: (Look.SAMPLE, Look.SAMPLE, Look.SAMPLE, Look.RANDOM),
    Binding.STATED: (Look.LABEL, Look.MIXED, Look.MIXED, Look.RANDOM),
    Binding.LITERAL: (Look.WORDS, Look.WORDS, Look.MIXED, Look.RANDOM),
    Binding.PASSED: (Look.MIXED, Look.MIXED, Look.RANDOM, Look.RANDOM),
    Binding.NEARBY: (Look.RANDOM,) * 4,
}
_SHORTEST = (3, 4, 8, 8)

_STAND_IN = re.compile(
    r"""
      (?i:true|false|null|none|nil|yes|no|on|off|undefined|inherit|read|write|required|optional|todo|redacted)
    | (?i:string|str|text|bytes|number|int|bool|boolean|any)[!?]?                       # A type.
    | (?:\$[A-Za-z_]\w*+\W?)++ | .*(?:\$[{(]|\{\{|\#\{|<%|\{\w*\}|\\\().* | %\(?\w*\)?[s%]?  # A variable.
    | (?:var|local|data|module)\..* | [!*&][A-Za-z_]+(?:\ .*)?                          # Of Terraform, or YAML.
    | [<\[{].*[>\]}] | \W*                                                              # A blank to fill in.
    | \d{1,3}[a-z]{0,2} | [\^~<>=v]*+\d++\.\d[\w.*+-]*                                  # A size or a version.
    | \w+://.* | (?:workspace|file):.* | .*\[[^\]]{0,20}(?:a-z|A-Z|0-9).*              # An address or a pattern.
    """,
    re.VERBOSE | re.DOTALL,
)
_PATH_OR_MARKUP = re.compile(r"""[.~]{0,2}/[\w*^./:{}<>-]*+|[a-z_-]++(?:[/|\\][A-Za-z_][\w.:-]*+)++/?|.*=["'].*""")
_SAMPLE = re.compile(
    r"""
      (?:(?:my|the|a|new|old|top|super|user|test|some|bad|wrong|db)[_ -]?){0,3}
      (?:pass(?:word|wd|phrase)?|pwd|secret|token|key|test|user(?:name)?|foo|bar|baz|change[_ -]?me) [_ -]?\d{0,3}
    | .*(?:example|placeholder|your[_ -]|xxxx|\*\*\*|\.\.\.).*
    | (?-i: [a-z_-]++(?:[.:\#][a-z_-]++)++ (?:[.:]\d{1,2}|!)? )                         # A dotted name.
    """,
    re.VERBOSE | re.IGNORECASE,
)
_DIGIT_OR_SIGN = re.compile(r"[0-9!@#$%^&*+]")
_TERM_OF_ART = re.compile(r"(?i)(?:sha|md|aes|[hre]s|base|utf|u?int|argon|pbkdf|oauth|x|v)[_-]?\d+")
_SPEAKABLE = re.compile(r"[A-Z]?[a-z]{3,}+|[A-Z]{3,}+(?![a-z])")
_UNSPEAKABLE = re.compile(r"(?i)[^aeiouy]{6}|^[^aeiouy]{4,}$|^[a-f]++$")
_CONSTANT = re.compile(r"[A-Z][A-Z\d*]*+(?:_[A-Z\d*]++)+")
_FUNCTION_WORDS = {"be", "cannot", "least", "must", "not", "or", "should", "too", "your"}
_SHORTEST_RANDOM = 12
_JUDGED_CHARS = 60


def is_secret(name: Name, value: str, binding: Binding) -> bool:
    if len(value) < _SHORTEST[name.holds]:
        return False
    if len(value) > 2 * _JUDGED_CHARS:  # Its two ends tell enough.
        value = value[:_JUDGED_CHARS] + value[-_JUDGED_CHARS:]
    if value.isalpha() and value.istitle() and value.lower() in words_of(name.text):
        return False  # The label of a field: `confirm_password: Confirm`.
    look = look_of(value)
    if Look.SAMPLE < look < Look.RANDOM and _is_another_name(name, value, look, binding):
        look = Look.SAMPLE
    return look >= _LEAST_LOOK[binding][name.holds] and not _names_a_resource(name, value)


@lru_cache(maxsize=256)
def look_of(value: str) -> Look:
    if _STAND_IN.fullmatch(value):
        return Look.NO_SECRET
    if _is_random(value):
        return Look.RANDOM
    if _PATH_OR_MARKUP.fullmatch(value) or _is_sentence(value):
        return Look.NO_SECRET
    if _SAMPLE.fullmatch(value):
        return Look.SAMPLE
    if len(value) >= 6 and _DIGIT_OR_SIGN.search(_TERM_OF_ART.sub("", value)):
        return Look.MIXED
    return Look.LABEL if value.istitle() or not (value.isascii() or value.islower()) else Look.WORDS


def _is_random(value: str) -> bool:
    """Whether it is one long run, of which less than half can be read out as words."""
    if len(value) < _SHORTEST_RANDOM or len(set(value)) < 8 or not value.isascii() or len(value.split()) > 1:
        return False
    rest = _TERM_OF_ART.sub("", value)
    spoken = sum(len(word) for word in _SPEAKABLE.findall(rest) if not _UNSPEAKABLE.search(word))
    letters = sum(map(str.isalpha, rest))
    return letters >= 4 and spoken < (letters + sum(map(str.isdigit, rest))) / 2


def _is_sentence(value: str) -> bool:
    """A passphrase is words too, but has no capital at its start and no stop at its end."""
    words = value.split()
    if len(words) > 2 and not _FUNCTION_WORDS.isdisjoint(words):
        return True
    return len(words) > 1 and (
        not (value[0].islower() or value[0].isdigit()) or value.endswith((".", "?", ":", " ")) or len(words) > 8
    )


def _is_another_name(name: Name, value: str, look: Look, binding: Binding) -> bool:
    """Such as `S3_SECRET_KEY`, or the `change-form` of `CHANGE_PASSWORD`."""
    words = words_of(value)
    if _CONSTANT.fullmatch(value):
        return binding is Binding.PASSED or any(map(is_noun, words))
    own = words_of(name.text) if binding is Binding.LITERAL else ()
    others = [word for word in words if word not in own and not is_noun(word)]
    return look is not Look.MIXED and len(others) <= 1 and len(others) < len(words)


def _names_a_resource(name: Name, value: str) -> bool:
    """In Kubernetes, a field such as `tlsSecret` gives the name under which a secret is kept."""
    is_field = name.holds is Holds.KEY and re.fullmatch(r"(?!client|jwt)[a-z]\w*Secret", name.text)
    return bool(is_field and re.fullmatch(r"[a-z]+(?:-[a-z]+)+", value))
