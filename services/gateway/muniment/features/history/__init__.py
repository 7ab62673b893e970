"""How each symbol came to be as it is, from git and from the log."""
