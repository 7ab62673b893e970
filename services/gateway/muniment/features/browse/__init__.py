"""The vault as a person reads it: finding by name, files' text, and lists that need not fit an agent's answer."""
