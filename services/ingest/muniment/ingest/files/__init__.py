"""Which files a vault holds, when they change, and their text."""
