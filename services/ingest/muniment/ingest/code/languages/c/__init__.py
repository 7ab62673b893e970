"""C. C++ and Objective-C build on its reader, and share its rules."""

from muniment.ingest.code.catalog import Format

TEST_PATHS = r"(^|/)(test[_-][^/]*|[^/]*[_.-](unit)?tests?|[^/]*[a-z](Tests?|Spec))\.\w+$|(^|/)\w*Tests/"

FORMATS = (Format("c", (".c",), test_paths=TEST_PATHS),)
