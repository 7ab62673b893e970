"""Files that end in `.h`, which may be written in C, C++ or Objective-C."""

from muniment.ingest.code.catalog import Format
from muniment.ingest.code.languages.c import TEST_PATHS

FORMATS = (Format("c-header", (".h",), test_paths=TEST_PATHS),)
