"""Python."""

from muniment.ingest.code.catalog import Format

FORMATS = (
    Format(
        "python",
        (".py", ".pyi", ".pyw"),
        test_paths=r"(^|/)(test_[^/]*|[^/]*_test|tests|conftest)\.py$",
        # Deeper down, a package named `test` mostly holds what a library offers for its users' tests.
        test_folders=r"(^|/)(tests|testdata)/|^test/",
        interpreters=("python", "pypy", "uv"),
    ),
    Format("pyproject.toml", filenames=("pyproject.toml",), is_manifest=True),
)
