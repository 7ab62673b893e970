"""Kotlin's names resolve by package, and it shares its packages with Java."""

from pathlib import Path

from muniment.ingest.code.linking.rules import Rules


class KotlinRules(Rules):
    family = "jvm"
    prelude = Path(__file__).with_name("prelude.kt.txt")
    call_member = "invoke"
    index_member = "get"
    iteration_members = ("iterator", "next")
    has_overloads = True
    has_extensions = True


RULES = KotlinRules()
