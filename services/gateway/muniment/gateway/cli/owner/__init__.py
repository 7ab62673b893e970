"""The owner at a terminal: the key that only the command line loads, and what is shown before it signs."""
