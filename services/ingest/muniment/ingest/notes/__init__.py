"""Outline notes, and link them to each other and to code."""
