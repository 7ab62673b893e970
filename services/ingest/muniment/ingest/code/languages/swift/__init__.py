"""Swift."""

from muniment.ingest.code.catalog import Format

FORMATS = (
    Format("swift", (".swift",), test_paths=r"[a-zI]Tests/|[a-z0-9](Tests?|Spec)\.swift$"),
    Format("Package.swift", filenames=("Package.swift",), is_manifest=True),
)
