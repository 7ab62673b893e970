"""Symbols and the edges between them: find, impact and the map."""
