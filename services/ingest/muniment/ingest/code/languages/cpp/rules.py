"""The rules are C's, so that C, C++ and Objective-C link as one program."""

from muniment.ingest.code.languages.c.rules import RULES

__all__ = ["RULES"]
