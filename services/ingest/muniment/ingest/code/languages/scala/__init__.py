"""Scala."""

from muniment.ingest.code.catalog import Format

FORMATS = (Format("scala", (".scala", ".sc"), test_paths=r"(^|/)src/it/|[a-z0-9](Tests?|Spec|Suite)\.scala$"),)
