"""The constructors that are made from a class's fields: dataclasses, attrs, named tuples, msgspec and pydantic."""

from collections.abc import Iterator, Mapping

from tree_sitter import Node

from muniment.ingest.code.definitions import Parameter
from muniment.ingest.code.reading.nodes import field_text, first_part, parts, text_of
from muniment.ingest.code.reading.shapes import Fields, Gathering

_ATTRS_DECORATORS = frozenset({"define", "frozen", "mutable", "s", "attrs"})
_DECORATORS = _ATTRS_DECORATORS | {"dataclass"}
_BASES = {"NamedTuple": Gathering.OWN, "Struct": Gathering.HEIRS, "BaseModel": Gathering.KEYWORDS}
_FIELD_MAKERS = frozenset({"field", "Field", "ib", "attrib"})
_DEFAULTS = frozenset({"default", "default_factory", "factory"})


def read_fields(node: Node, decorators: Mapping[str, Node]) -> Fields:
    """`node` defines a class. Its `decorators` are given by their last names."""
    bases = node.child_by_field_name("superclasses")
    decorator = next((each for name, each in decorators.items() if name in _DECORATORS), None)
    options = _options(decorator.child_by_field_name("arguments") if decorator else bases)
    of_bases = (_BASES[name] for each in parts(bases) if (name := text_of(each).rpartition(".")[2]) in _BASES)
    gathering = next(of_bases, Gathering.OWN if decorator else Gathering.NONE)
    strips_underscores = not _ATTRS_DECORATORS.isdisjoint(decorators)
    parameters = _parameters(node.child_by_field_name("body"), options.get("kw_only") == "True", strips_underscores)
    return Fields(Gathering.REFUSED if options.get("init") == "False" else gathering, tuple(parameters))


def _parameters(body: Node | None, needs_label: bool, strips_underscores: bool) -> Iterator[Parameter]:
    for statement in parts(body):
        field = first_part(statement) if statement.type == "expression_statement" else statement
        if field is None or field.type != "assignment":
            continue
        name, annotation, value = (
            field_text(field, "left"),
            field_text(field, "type"),
            field.child_by_field_name("right"),
        )
        is_made = value is not None and field_text(value, "function").rpartition(".")[2] in _FIELD_MAKERS
        arguments = value.child_by_field_name("arguments") if value and is_made else None
        options = _options(arguments)
        if annotation.endswith("KW_ONLY"):
            needs_label = True
        elif (annotation or is_made) and "ClassVar" not in annotation and options.get("init") != "False":
            has_default = _gives_default(arguments) if is_made else value is not None
            yield Parameter(
                options.get("alias", name.lstrip("_") if strips_underscores else name).strip("\"'"),
                is_optional=has_default or "default" in annotation or f"@{name}.default" in text_of(body),
                needs_label=needs_label or options.get("kw_only") == "True",
            )


def _gives_default(arguments: Node | None) -> bool:
    first = first_part(arguments)
    is_first = first is not None and first.type not in ("keyword_argument", "ellipsis")
    return is_first or not _DEFAULTS.isdisjoint(_options(arguments))


def _options(arguments: Node | None) -> dict[str, str]:
    keywords = (each for each in parts(arguments) if each.type == "keyword_argument")
    return {field_text(each, "name"): field_text(each, "value") for each in keywords}
