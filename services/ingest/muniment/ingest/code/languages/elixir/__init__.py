"""Elixir, and the Elixir in EEx and HEEx templates."""

from muniment.ingest.code.catalog import Format

FORMATS = (
    Format("elixir", (".ex", ".exs"), test_paths=r"_test\.exs$", interpreters=("elixir",)),
    Format("eex", (".eex", ".leex")),
    Format("heex", (".heex",)),
)
