"""Tool lists keep to what the pickiest client accepts."""

import json

import pytest

from muniment.engine.registry import Endpoint
from tests.support.agents import Agent


@pytest.fixture(scope="module")
def listed(make_module_vault):
    vault = make_module_vault({"a.py": ""})
    port = vault.listen()
    return lambda endpoint, *grants: Agent(port, vault.token(*grants), endpoint).tools()


def check_flat(schema):
    assert isinstance(schema["type"], str)
    assert not schema.keys() & {"$ref", "anyOf", "oneOf", "allOf", "const", "additionalProperties"}
    for inner in [schema["items"]] if schema["type"] == "array" else schema.get("properties", {}).values():
        check_flat(inner)


@pytest.mark.parametrize("endpoint", Endpoint)
def test_a_reader_gets_a_short_list_of_tools_that_only_read(listed, endpoint):
    tools = [tool.model_dump(by_alias=True, exclude_none=True) for tool in listed(endpoint).values()]
    assert len(json.dumps(tools)) < 10_000
    assert all(tool["annotations"]["readOnlyHint"] and not tool["annotations"]["destructiveHint"] for tool in tools)


@pytest.mark.parametrize("endpoint", Endpoint)
def test_names_schemas_and_hints_suit_every_client(listed, endpoint):
    tools, readable = listed(endpoint, "propose", "board"), listed(endpoint)
    assert len(readable) < len(tools) <= 40
    for name, tool in tools.items():
        check_flat(tool.input_schema)
        assert len(f"muniment-code{name}") <= 50 and 20 < len(tool.description) < 300
        assert tool.annotations.read_only_hint == (name in readable)
        assert tool.annotations.destructive_hint == name.startswith(("delete_", "update_"))
