"""Dart."""

from muniment.ingest.code.catalog import Format

FORMATS = (
    Format("dart", (".dart",), test_paths=r"_test\.dart$|(^|/)(integration_test|test_driver)/"),
    Format("pubspec.yaml", filenames=("pubspec.yaml",), is_manifest=True),
)
