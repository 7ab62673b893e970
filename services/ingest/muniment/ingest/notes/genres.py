"""Tell a note's genre by its path, and a section that tells of the past by its heading.

Drift, decisions and ranking all ask here. The globs are those of `.gitignore`, in any case. A vault adds its own in
`GENRES_FILE`, and takes one back with `!`.
"""

import tomllib
from enum import StrEnum
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from muniment.ingest.files.patterns import Patterns
from muniment.ingest.files.text import read_vault_file

GENRES_FILE = ".muniment-notes.toml"
HEADINGS = "headings"


class Genre(StrEnum):
    """The first whose globs match a note is its genre."""

    FOREIGN = "foreign"
    """Licences, vendored notes and test data."""
    DECISIONS = "decisions"
    HISTORY = "history"
    PLANS = "plans"


_DEFAULT_GLOBS = {
    Genre.FOREIGN: """licen[cs]e.* licen[cs]es/ license-apache* license-mit* copying.* notice.* vendor/ vendored/
        third*party/ testdata/ *fixtures*/ **/test/*/** **/tests/*/**""",
    Genre.DECISIONS: "*adr/ *adrs/ *decisions/ decision?records/ decision?log/ rfcs/ adr[-_0-9]* decisions.*",
    Genre.HISTORY: """*changelog* change?log* changes changes.* /history.* version*history* news news.* release*notes*
        releases releases.* what*s*new* deprecation.* deprecations.* deprecated.* breaking?changes* upgrade.* upgrading*
        *upgrade?guide* migration.* migrating* *migration?guide* blog/ _posts/ archive/ archived/ old/
        *announcement* migration/ versions/ versioned_docs/""",
    Genre.PLANS: """plans/ plan.* *implementation?plan* planning/ proposals/ todo todo.* roadmap* backlog/
        **/specs/[0-9]*/ **/docs/**/20??-??-??*""",
}
_DEFAULT_HEADINGS = [
    *("change*log", "release notes", "version history", "what's new*", "breaking changes*", "migrating *"),
    *("*migration guide*", "upgrading *", "v[0-9]*.[0-9]*", "removed in *", "* considered"),
]


class Match(NamedTuple):
    genre: Genre
    glob: str


class Genres:
    def __init__(self, added: dict[str, list[str]], problem: str = "") -> None:
        self.problem = problem
        """Why the vault's own globs are left out. Search can do without them, and a gate cannot."""
        defaults = {genre.value: globs.split() for genre, globs in _DEFAULT_GLOBS.items()}
        defaults[HEADINGS] = _DEFAULT_HEADINGS
        if unknown := added.keys() - defaults.keys():
            raise ValueError(f"it has `{min(unknown)}`, and takes only {', '.join(defaults)}")
        self.globs = {key: [*globs, *map(str.lower, added.get(key, ()))] for key, globs in defaults.items()}
        self._patterns = {genre: Patterns(self.globs[genre]) for genre in Genre}
        self.match = lru_cache(1 << 16)(self._match)
        self.is_past_heading = lru_cache(1 << 16)(self._is_past_heading)

    def of(self, path: str) -> Genre | None:
        """None for an ordinary note."""
        return found.genre if (found := self.match(path)) else None

    def _match(self, path: str) -> Match | None:
        """A glob for the file goes before one for its folder, so that `!` can take one note out of a folder."""
        rules = ((genre, patterns.innermost_match(path.lower())) for genre, patterns in self._patterns.items())
        return next((Match(genre, rule.text) for genre, rule in rules if rule and not rule.negated), None)

    def _is_past_heading(self, heading: str) -> bool:
        globs = [glob for glob in self.globs[HEADINGS] if fnmatchcase(heading.lower(), glob.removeprefix("!"))]
        return bool(globs) and not globs[-1].startswith("!")


def genres_of(folder: Path) -> Genres:
    """Of the vault in this folder. It is the same object for as long as the file says the same."""
    file = folder / GENRES_FILE
    try:
        return _parse(read_vault_file(file))
    except (OSError, ValueError) as error:
        return Genres({}, f"{GENRES_FILE} cannot be read: {error}. It holds lists of globs, in TOML.")


@lru_cache(16)
def _parse(text: str) -> Genres:
    return Genres(msgspec.convert(tomllib.loads(text), dict[str, list[str]]))
