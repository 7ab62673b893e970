"""The kinds of key, and what it means when a use of one meets what provides it."""

from typing import NamedTuple

from muniment.shared.links import Predicate
from muniment.shared.routes import ROUTE

ROUTE_NAME, COMMAND, MIDDLEWARE = "route name", "command", "middleware"
EVENT, TEMPLATE, TEMPLATE_VALUE, TOKEN = "event", "template", "template value", "injection token"
BASE_URL = "base url"
"""The prefix that a client puts in front of its requests."""

WHOLE = "."
"""The key of a template's value, where it is given one whole and not several by name."""


class Kind(NamedTuple):
    """The defaults are those of a kind that a project makes up."""

    edge: Predicate = Predicate.RUNS
    is_entry: bool = True
    """Whether the outside reaches what provides it."""
    has_many: bool = False
    """Whether a use reaches all that provide its key. If not it means one, and several are rivals."""
    takes_objects: bool = False
    """Whether a key may be an object, such as a signal, and not a text."""
    separator: str = ""
    """What stands between a prefix and the key, for a kind that has prefixes."""


_MADE_UP = Kind()
_READ = Kind(Predicate.REFERENCES, is_entry=False, has_many=True)
_KINDS = {
    ROUTE: Kind(separator="/"),
    ROUTE_NAME: Kind(Predicate.REFERENCES, is_entry=False, separator="."),
    COMMAND: Kind(separator=" "),
    EVENT: Kind(has_many=True, takes_objects=True),
    TEMPLATE: Kind(is_entry=False),
    TEMPLATE_VALUE: _READ,
    "template function": Kind(is_entry=False),
    TOKEN: _READ._replace(takes_objects=True),
    "setting": _READ,
    "config key": _READ,
    "environment variable": _READ,
    "column": _READ,
}


def kind_named(name: str) -> Kind:
    return _KINDS.get(name, _MADE_UP)
