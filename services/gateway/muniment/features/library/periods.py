"""Days, months and years as people write them in English, each as the span of days that it covers."""

import calendar
import re
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

_MONTH_NAMES = "january|february|march|april|may|june|july|august|september|october|november|december"
_MONTHS = _MONTH_NAMES.split("|")
_MONTH = "|".join([*_MONTHS, "sept", *(name[:3] for name in _MONTHS)])
_YEAR = r"(?:19|20)\d\d"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_UNIT = "day|week|month|quarter|year"
_COUNTS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
_COUNT = rf"\d{{1,3}}|a|{'|'.join(_COUNTS)}"
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}

WITH_YEAR = (
    rf"{_YEAR}[-/]\d\d?(?:[-/]\d\d?)?|{_YEAR}-W\d\d|Q[1-4] {_YEAR}|{_YEAR}-Q[1-4]"
    rf"|(?:{_DAY} (?:of )?)?(?:{_MONTH})\.?(?: {_DAY})?,? (?:of )?{_YEAR}"
)
RELATIVE = (
    rf"today|yesterday|(?:this|last|past) (?:{_UNIT})|(?:last|past) (?:{_COUNT}) (?:{_UNIT})s?"
    rf"|(?:{_COUNT}) (?:{_UNIT})s? ago"
)
# `2048` and `may` are dates only where the words before them say so.
AMBIGUOUS = rf"{_YEAR}|(?:{_DAY} (?:of )?)?(?:{_MONTH})(?: {_DAY})?"


class Span(NamedTuple):
    """Both days are included."""

    first: date = date.min
    last: date = date.max

    def holds(self, day: date | None) -> bool:
        return day is not None and self.first <= day <= self.last

    def __str__(self) -> str:
        if self.first == date.min:
            return f"{self.last} or earlier"
        if self.last == date.max:
            return f"{self.first} or later"
        return str(self.first) if self.first == self.last else f"{self.first} to {self.last}"


def period_of(text: str, today: date) -> Span | None:
    """None unless the whole text names one. A month with no year is the latest that has begun."""
    text = " ".join(text.lower().split())
    with suppress(ValueError, OverflowError):  # Such as the 30th of February.
        if re.fullmatch(RELATIVE, text):
            return _relative(text, today)
        if re.fullmatch(f"{WITH_YEAR}|{AMBIGUOUS}", text, re.IGNORECASE):
            return _named(text, today)
    return None


def _named(text: str, today: date) -> Span:
    written_year = re.search(_YEAR, text)
    year = int(written_year[0]) if written_year else today.year
    numbers = [int(each) for each in re.findall(r"\d+", re.sub(_YEAR, "", text, count=1))]
    if "-w" in text:
        return _unit_around(date.fromisocalendar(year, numbers[0], 1), "week")
    if "q" in text:
        return _unit_around(date(year, numbers[0] * 3, 1), "quarter")
    if month := re.search(_MONTH, text):
        numbers.insert(0, next(number for number, name in enumerate(_MONTHS, 1) if name.startswith(month[0])))
    month_and_day = [*numbers, 1, 1][:2]
    if not written_year and month_and_day > [today.month, today.day]:
        year -= 1
    return _unit_around(date(year, *month_and_day), ("year", "month", "day")[min(len(numbers), 2)])


def _relative(text: str, today: date) -> Span:
    match {"today": "this day", "yesterday": "last day"}.get(text, text).split():
        case ["this", unit]:
            return _unit_around(today, unit)
        case ["last", unit]:
            return _unit_around(_earlier(today, "one", unit), unit)
        case [count, unit, "ago"]:
            return _unit_around(_earlier(today, count, unit), unit.removesuffix("s"))
        case [_, count, unit]:
            return Span(_earlier(today, count, unit), today)
        case words:
            return Span(_earlier(today, "one", words[-1]), today)


def _earlier(day: date, count: str, unit: str) -> date:
    number = int(count) if count.isdigit() else 1 if count == "a" else _COUNTS.index(count) + 1
    if (unit := unit.removesuffix("s")) not in _MONTHS_IN:
        return day - timedelta(number * (7 if unit == "week" else 1))
    year, month = divmod(day.year * 12 + day.month - 1 - number * _MONTHS_IN[unit], 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def _unit_around(day: date, unit: str) -> Span:
    if unit == "day":
        return Span(day, day)
    if unit == "week":
        monday = day - timedelta(day.weekday())
        return Span(monday, monday + timedelta(6))
    first = day.month - (day.month - 1) % _MONTHS_IN[unit]
    last = first + _MONTHS_IN[unit] - 1
    return Span(date(day.year, first, 1), date(day.year, last, calendar.monthrange(day.year, last)[1]))
