"""How calls are written and how functions may be called, for review and for code samples in notes."""
