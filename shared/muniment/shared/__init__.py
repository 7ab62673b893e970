"""Value types, settings, keys, sealing, git access and errors."""
