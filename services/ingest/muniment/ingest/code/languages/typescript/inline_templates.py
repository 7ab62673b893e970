"""The template that an Angular component holds in its decorator."""

from msgspec.structs import replace
from tree_sitter import Node

from muniment.ingest.code.languages.templates.angular import read_angular
from muniment.ingest.code.reading.listing import Listing
from muniment.ingest.code.reading.nodes import field_text, parts, text_of
from muniment.ingest.code.reading.noting.notes import Notes


def note_inline_template(notes: Notes, decorator: Node, component: str) -> None:
    """What it reads and applies is noted in the component, as `angular_reads` and `angular_applies`."""
    calls = (each for each in parts(decorator) if field_text(each, "function") == "Component")
    options = (each for call in calls for each in parts(call.child_by_field_name("arguments")))
    fields = (each for record in options for each in parts(record) if field_text(each, "key") == "template")
    for template in filter(None, (field.child_by_field_name("value") for field in fields)):
        listing = Listing(text := text_of(template), "template")
        read_angular(text, listing)
        for noted, line in listing.noted:
            invocation = replace(noted, name=f"angular_{noted.name}", source=component)
            notes.add(invocation, template, is_declared=False, lines_down=line - 1)
