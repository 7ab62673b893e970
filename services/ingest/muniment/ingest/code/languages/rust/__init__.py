"""Rust."""

from muniment.ingest.code.catalog import Format

FORMATS = (
    Format("rust", (".rs",), test_paths=r"(^|/)benches/|(^|/|_)tests?\.rs$"),
    Format("Cargo.toml", filenames=("Cargo.toml",), is_manifest=True),
)
