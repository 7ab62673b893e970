"""Tool input schemas in the flat form that every client accepts: no references, no unions, one type a property."""

from typing import Any

import msgspec

from muniment.engine.registry import Arguments

_DROPPED = {"title", "additionalProperties", "$defs"}


def input_schema(arguments: type[Arguments]) -> dict[str, Any]:
    schema = msgspec.json.schema(arguments)
    flat = _flatten(schema, schema["$defs"])
    flat.pop("description", None)
    return flat


def _flatten(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    flat = {key: value for key, value in schema.items() if key not in _DROPPED and value not in (None, [], {}, "")}
    if reference := flat.pop("$ref", None):
        return _flatten(definitions[reference.rpartition("/")[2]], definitions) | flat
    if options := flat.pop("anyOf", None):
        [option] = [option for option in options if option.get("type") != "null"]
        return _flatten(option, definitions) | flat
    if "enum" in flat:
        flat["type"] = "string"
    if "items" in flat:
        flat["items"] = _flatten(flat["items"], definitions)
    if "properties" in schema:
        flat["properties"] = {name: _flatten(value, definitions) for name, value in schema["properties"].items()}
    return flat
