"""Passwords that a command takes by an option of one letter, which means something else to most programs."""

import re
from collections.abc import Iterator

from muniment.shared.credentials.spans import Credential
from muniment.shared.credentials.values import Look, look_of

_OPTION = re.compile(rb"-(?<=\s-)[apu]")
"""It starts with a plain character, for which the search is quick."""
_LONGEST_COMMAND = 300
_VALUE = (
    r"""(?:\\?(?P<quote>["'])(?P<quoted>[^\n]{1,200}?)\\?(?P=quote)|(?P<bare>[^\s"'`\\;|)-][^\s"'`\\;|)]{0,200}+))"""
)
_TAKERS = [
    (re.compile(rf"(?<![\w-])(?:{programs})\s(?:\\\n|[^\n;|&`])*+\Z"), re.compile(option + _VALUE))
    for programs, option in {
        # With a space after it, these ask for the password. `mysql -p3306:3306` names a container and its port.
        r"mysql(?:admin|check|dump|import|show)?|mariadb(?:-[a-z]++)?": r"-p(?![\d.]++:\d)",
        r"(?:docker|podman|az|oc|registry)\ login|mongo(?:sh|dump|restore|export|import)?": "-p ?",
        r"sshpass(?=\s\Z)": "-p ?",  # Any later `-p` belongs to the command that it runs.
        r"sqlcmd|bcp": "-P ?",
        r"redis-cli|valkey-cli": "-a ",
        r"curl": r"""-u ?["']?[\w.@-]{0,100}+:""",
    }.items()
]


def passwords(text: str, lowered: bytes, least: Look) -> Iterator[Credential]:
    for start in map(re.Match.start, _OPTION.finditer(lowered)):
        for program, option in _TAKERS:
            if (match := option.match(text, start)) and program.search(text, max(start - _LONGEST_COMMAND, 0), start):
                group = "quoted" if match["quote"] else "bare"
                if look_of(match[group]) >= least:
                    yield Credential(*match.span(group), "password")
