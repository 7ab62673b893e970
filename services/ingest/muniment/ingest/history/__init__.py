"""The past of a vault: which commits to read, and what changed between two versions of its files."""
