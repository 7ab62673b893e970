"""A line of `muniment doctor`. The command line makes some of these itself, so this imports nothing heavy."""

from typing import Literal

from msgspec import Struct


class Check(Struct):
    name: str
    state: Literal["ok", "warning", "fault"]
    detail: str
    remedy: str = ""


def advised(name: str, state: Literal["warning", "fault"], message: object) -> Check:
    """From one of the usual messages, whose last sentence is the next step."""
    cause, _, remedy = str(message).rpartition(". ")
    return Check(name, state, f"{cause}.", remedy) if cause else Check(name, state, remedy)
