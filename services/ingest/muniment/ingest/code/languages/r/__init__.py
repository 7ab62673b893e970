"""R."""

from muniment.ingest.code.catalog import Format

FORMATS = (
    Format("r", (".r",), test_paths=r"(^|/)(testthat|tinytest)/|(^|/)test[-_][^/]*\.[rR]$"),
    Format("DESCRIPTION", filenames=("DESCRIPTION",), is_manifest=True),
)
