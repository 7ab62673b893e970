"""Which arm of a test for the version or the platform is taken by the newest Python on Linux."""

import re

_VERSION = re.compile(r"(?:sys\.)?version_info(?:\[:\d\])?\s*([<>])=?\s*\([\d,\s]+\)")
_PLATFORM = re.compile(r"""(?:sys\.platform|os\.name)\s*([=!])=\s*["'](\w+)["']""")


def outcome_of(condition: str) -> bool | None:
    """None if it is some other condition."""
    if version := _VERSION.fullmatch(condition):
        return version[1] == ">"
    if platform := _PLATFORM.fullmatch(condition):
        return (platform[1] == "=") == (platform[2] in ("linux", "posix"))
    return None
