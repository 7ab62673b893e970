"""Tell by a path, a title or a heading that a note speaks of the past, or that it records a decision."""

import re
from functools import lru_cache

_HISTORICAL = r"""change[-_ ]?(?:logs?|sets?)|changes|(?:(?:version|release)[-_ ]?)?history
    |news(?:fragments)?|releases?|rel(?:ease)?[-_ ]?notes
    |updates|what'?s[-_ ]?new|deprecat(?:ions?|ed)(?:[-_ ](?:apis?|features?))?
    |breaking[-_ ]changes|upgrading|migrating|(?:upgrade|migration)[-_ ]guides?"""
_HISTORICAL_PATH = re.compile(
    rf"""(?:^|/) (?: (?:{_HISTORICAL}|blog|_?posts|versioned_docs|proposals|[jkps]eps?)(?:\.d)?/
                   | (?:archived?s?|old|legacy|obsolete)/ | [^/]*(?:upgrade|migration)[-_ ]guide
                   | (?:\d+[-_])?(?:{_HISTORICAL}|migration|upgrade)(?:[-_. ](?:to|from|in|v?\d)[^/]*)?(?:\.\w+)?$
                   | [^/]*[-_.](?:old|backup|archived?)\.\w+$ )""",
    re.VERBOSE | re.IGNORECASE,
)
_HISTORICAL_TITLE = re.compile(
    rf"(?:\S*\ ?v?\d[\d.x]*\ )?(?:{_HISTORICAL})|(?:migrating|upgrading|migration|upgrade)\ (?:from|to)\ .*",
    re.VERBOSE | re.IGNORECASE,
)
_BACKGROUND_HEADING = re.compile(r"(?:context|background|problem|motivation)\b", re.IGNORECASE)
_HISTORICAL_HEADING = re.compile(
    rf"{_HISTORICAL}|(?:deprecated|removed|migrating|upgrading|(?:migration|upgrade)\ (?:from|to|guide|notes)"
    r"|(?:alternatives|options)\ considered)\b.*",
    re.VERBOSE | re.IGNORECASE,
)
_RECORD_PATH = re.compile(
    r"(?:^|/)(?:(?:[\w-]*[-_])?(?:adrs?|decisions?|decision[-_](?:records|log)|rfcs?)/"
    r"|(?:adr|rfc)[-_ ]?\d|decisions\.\w+$)",
    re.IGNORECASE,
)


@lru_cache(1 << 16)
def is_historical_path(path: str) -> bool:
    return bool(_HISTORICAL_PATH.search(path)) and not is_record_path(path)


def is_historical_title(title: str) -> bool:
    return bool(_HISTORICAL_TITLE.fullmatch(title))


def is_historical_heading(heading: str) -> bool:
    return bool(_HISTORICAL_HEADING.fullmatch(heading))


def is_background_heading(heading: str) -> bool:
    """Under it, a decision record tells how things stood before the decision."""
    return bool(_BACKGROUND_HEADING.match(heading))


def is_record_path(path: str) -> bool:
    return bool(_RECORD_PATH.search(path))
