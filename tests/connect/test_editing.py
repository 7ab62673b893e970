import json
import tomllib

import json5
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from muniment.gateway.clients import toml
from muniment.shared import jsonc

ENTRY = {"url": "http://127.0.0.1:1/mcp", "headers": {"Authorization": "Bearer x"}}
gaps = st.lists(st.sampled_from([" ", "\n", "\t", '// "a": {,\n', '/* }, " */', "/* two\nlines */"]), max_size=2)
names = st.sampled_from(["servers", "ours", "other", 'a"//b', "/*"])


@st.composite
def objects(draw, depth=0):
    def gap():
        return "".join(draw(gaps))

    members = []
    for name in draw(st.lists(names, max_size=3, unique=True)):
        is_object = depth < 2 and (name == "servers" or draw(st.booleans()))
        value = draw(objects(depth + 1) if is_object else st.sampled_from(["1", '"},"', "[1,]", "null"]))
        members.append(f"{gap()}{json.dumps(name)}{gap()}:{gap()}{value}{gap()}")
    return "{" + ",".join(members) + ("," if members and draw(st.booleans()) else "") + gap() + "}"


@settings(derandomize=True, deadline=None, max_examples=150)
@given(objects())
def test_an_edit_changes_one_member_and_keeps_every_other_comment(text):
    before = json5.loads(text)
    others = {name: value for name, value in before.get("servers", {}).items() if name != "ours"}
    added = jsonc.put(text, ("servers", "ours"), ENTRY)
    assert json5.loads(added) == before | {"servers": others | {"ours": ENTRY}}
    for edited in jsonc.remove(added, ("servers", "ours")), jsonc.remove(text, ("servers", "ours")):
        assert {"servers": {}} | json5.loads(edited) == before | {"servers": others}
        if "ours" not in before.get("servers", {}):
            assert [edited.count(mark) for mark in ("// ", "*/")] == [text.count(mark) for mark in ("// ", "*/")]


@pytest.mark.parametrize("text", ["", "  \n", "// nothing yet"])
def test_a_file_with_no_value_gets_one(text):
    assert json5.loads(jsonc.put(text, ("servers", "ours"), ENTRY)) == {"servers": {"ours": ENTRY}}


@pytest.mark.parametrize("text", ["{,}", '{"a": 1,,}', '{"a": "open}', "{} /* open", '{"a": 1} x', "{'a': 1}"])
def test_what_no_client_reads_is_refused(text):
    with pytest.raises(ValueError):
        jsonc.parse(text)


@pytest.mark.parametrize(
    "text",
    [
        'mcp_servers = { docs = { command = "d" } }  # kept\n',
        '[mcp_servers]\ndocs = { command = "d" }  # kept\nours = { url = "old" }\n',
        'mcp_servers.docs.command = "d"  # kept\nmodel = "m"\n',
        '[mcp_servers.docs]\ncommand = "d"\n[tui]\n# kept\n[mcp_servers."ours"]\nurl = "old"\n',
        '[mcp_servers.ours]\nurl = "old"\n[mcp_servers.ours.env]\nA = "1"\n# kept\n[mcp_servers.docs]\ncommand = "d"',
    ],
)
def test_every_layout_of_toml_keeps_its_other_servers_and_comments(text):
    added = toml.put(text, ("mcp_servers", "ours"), ENTRY)
    removed = toml.remove(added, ("mcp_servers", "ours"))
    assert tomllib.loads(added) == tomllib.loads(text) | {"mcp_servers": {"docs": {"command": "d"}, "ours": ENTRY}}
    assert tomllib.loads(removed)["mcp_servers"] == {"docs": {"command": "d"}}
    assert "# kept" in added and "# kept" in removed
