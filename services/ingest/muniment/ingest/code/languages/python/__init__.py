"""Python."""

from muniment.ingest.code.catalog import Format

FORMATS = (
    Format("python", (".py", ".pyi", ".pyw"), test_paths=r"(^|/)(test_[^/]*|[^/]*_test|tests|conftest)\.py$"),
    Format("pyproject.toml", filenames=("pyproject.toml",), is_manifest=True),
)
