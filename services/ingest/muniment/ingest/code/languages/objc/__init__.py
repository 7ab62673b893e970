"""Objective-C."""

from muniment.ingest.code.catalog import Format
from muniment.ingest.code.languages.c import TEST_PATHS

FORMATS = (Format("objc", (".m", ".mm"), test_paths=TEST_PATHS),)
