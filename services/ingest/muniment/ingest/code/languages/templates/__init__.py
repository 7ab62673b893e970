"""Templates whose language is their own: Jinja and Django, Go's, Thymeleaf and Angular."""

from muniment.ingest.code.catalog import Format

TEMPLATE_READER = "template"
"""It also gets an HTML file whose content shows it to be a template."""
ANGULAR_READER = "angular template"

FORMATS = (
    Format(
        TEMPLATE_READER,
        (".jinja", ".jinja2", ".j2", ".djhtml", ".njk", ".twig", ".tmpl", ".gohtml", ".gotmpl"),
        # A manual may have a chapter of that name, in files that end in `.txt`.
        paths=r"(^|/)(templates|views)/.*\.html?$|^(?!(.*/)?docs?/)(.*/)?templates/.*\.(txt|xml|json)$",
        is_template=True,
    ),
    Format(ANGULAR_READER, filenames=("*.component.html",), is_template=True),
)
