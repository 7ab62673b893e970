"""What `go.mod`, a file's name and its build constraint say. The default build is for Linux on amd64."""

import re
from typing import Any

from muniment.ingest.code.reading.conditions import value_of_condition

_DEFAULT_TAGS = frozenset({"linux", "unix", "amd64", "cgo", "gc"})
_OTHER_PLATFORM = re.compile(
    r"_(aix|android|darwin|dragonfly|freebsd|hurd|illumos|ios|js|netbsd|openbsd|plan9|solaris|wasip1|windows|zos"
    r"|386|arm|arm64|loong64|mips|mipsle|mips64|mips64le|ppc64|ppc64le|riscv64|s390x|sparc64|wasm)"
    r"(_amd64)?(_test)?\.go$"
)
_CONSTRAINT = re.compile(r"^//go:build (.*)", re.MULTILINE)
_OLD_CONSTRAINT = re.compile(r"^// ?\+build (.*)", re.MULTILINE)
_MODULE = re.compile(r'^[ \t]*module[ \t]+"?([^\s"]+)', re.MULTILINE)
_REPLACEMENT = re.compile(r"^[ \t]*(?:replace[ \t]+)?([\w.~/-]+)(?:[ \t]+v\S+)?[ \t]*=>[ \t]*(\.\S*)", re.MULTILINE)


def read_go_mod(text: str) -> dict[str, Any]:
    module = _MODULE.search(text)
    if module is None:
        raise ValueError("no module line")
    return {"name": module[1], "replacements": dict(_REPLACEMENT.findall(text))}


def is_for_other_platform(path: str) -> bool:
    return _OTHER_PLATFORM.search(path) is not None


def is_built_by_default(header: str) -> bool:
    """`header` is the text above the package clause."""
    conditions = _CONSTRAINT.findall(header) or [
        "||".join(line.replace(",", "&&").split()) for line in _OLD_CONSTRAINT.findall(header)
    ]
    # The tag `386` must not be taken for a number.
    return all(value_of_condition(condition.replace("386", "x86"), _is_set) for condition in conditions)


def _is_set(tag: str) -> bool:
    return tag in _DEFAULT_TAGS or tag.startswith("go1.")
