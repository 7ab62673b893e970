"""Go."""

from muniment.ingest.code.catalog import Format

FORMATS = (
    Format("go", (".go",), test_paths=r"_test\.go$"),
    Format("go.mod", filenames=("go.mod",), is_manifest=True),
)
