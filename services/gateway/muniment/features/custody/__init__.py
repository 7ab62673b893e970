"""Keeping a home trustworthy: receipts, checks, keys and backups."""
