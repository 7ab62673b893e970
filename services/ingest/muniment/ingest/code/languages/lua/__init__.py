"""Lua."""

from muniment.ingest.code.catalog import Format

FORMATS = (
    Format(
        "lua",
        (".lua",),
        test_paths=r"(^|/)spec/|_(spec|test)\.lua$|(^|/)test_[^/]*\.lua$",
        interpreters=("lua", "luajit"),
    ),
)
