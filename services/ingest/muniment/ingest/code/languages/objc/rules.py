"""Objective-C links as C does, and also sees the members of Swift's types under their selectors."""

from muniment.ingest.code.languages.c.rules import CRules


class ObjectiveCRules(CRules):
    audience = "objc"


RULES = ObjectiveCRules()
