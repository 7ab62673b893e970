"""The tables of one vault. `store.py` gathers them."""
