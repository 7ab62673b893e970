"""Symbols and the edges between them: finding, walking, the map, and measured coverage."""
