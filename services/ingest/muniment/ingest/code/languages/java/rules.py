"""Java's names resolve by package, whatever the file is called and wherever it lies."""

from pathlib import Path

from muniment.ingest.code.linking.rules import Rules


class JavaRules(Rules):
    family = "jvm"
    prelude = Path(__file__).with_name("prelude.java.txt")
    root_type = "Object"
    array_type = "Array"
    call_member = "<call>"
    iteration_members = ("iterator", "next")
    has_overloads = True
    separates_methods = True


RULES = JavaRules()
