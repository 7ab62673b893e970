"""Keyword search: how text becomes terms, and the index that ranks them."""
