"""Signed logs: appending to one, anchoring it, and checking it."""
