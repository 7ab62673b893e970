"""Approved memory: agents propose, the owner decides, and every reader sees only what was decided."""
