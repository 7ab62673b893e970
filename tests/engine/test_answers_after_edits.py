"""What a served vault keeps in memory must give the answers of a vault that was just indexed."""

import random
import re

import pytest

from muniment.shared.errors import BadInput, NotFound

MODULES = ["a", "b", "tests/test_c", "lib/d"]
NOTES = ["one", "two", "deep/three"]
FUNCTIONS = ["load", "save", "merge"]
QUESTIONS = [
    *((tool, {}) for tool in ("code_map", "aingle_vault_map", "aingle_sources", "suggest_map", "get_map")),
    *(("code_impact", {"target": f"{module}.py"}) for module in MODULES),
    *(("code_impact", {"target": name}) for name in (*FUNCTIONS, "Store.run", "mergee")),
    *(("aingle_backlinks", {"note": note}) for note in NOTES),
    ("aingle_path", {"from": "one", "to": "three"}),
]
_OF_THE_MOMENT = re.compile(
    r'"(?:\w*anchor|dag_tip|signature|timestamp)":(?:"[^"]*"|null)|,"(?:history|pending)":\[[^\]]*\]'
)


def some_code(chance):
    other, (own, used) = chance.choice(MODULES).replace("/", "."), chance.sample(FUNCTIONS, 2)
    base = chance.choice(["", "(Base)"])
    return (
        f"from {other} import {used}, Store as Base\n\ndef {own}():\n    {used}()\n\n"
        f"class Store{base}:\n    def run(self):\n        {own}()\n\ndef test_it():\n    Store().run()\n"
    )


def some_note(chance):
    links = " ".join(f"[[{note}]]" for note in chance.sample(NOTES, chance.randrange(3)))
    return f"# Note\n\nSee {links} and `{chance.choice(FUNCTIONS)}()`, but not {chance.choice(['one', 'three'])}.\n"


def some_edits(chance, files):
    edits = {f"{module}.py": some_code(chance) for module in chance.sample(MODULES, 2)}
    edits |= {f"{note}.md": some_note(chance) for note in chance.sample(NOTES, 2)}
    return edits | dict.fromkeys(chance.sample(sorted(files), min(len(files), 2)))


def answers(vault):
    def answer(tool, arguments):
        try:
            return _OF_THE_MOMENT.sub("", vault.text(tool, **arguments)).replace(vault.folder.name, "")
        except (BadInput, NotFound) as refusal:
            return str(refusal)

    return {f"{tool} {arguments}": answer(tool, arguments) for tool, arguments in QUESTIONS}


@pytest.mark.parametrize("seed", range(2))
def test_edits_a_rebuild_and_an_emptying_leave_no_stale_answer(make_vault, seed):
    chance, files, served = random.Random(seed), {}, make_vault({}, serve=True)
    when_empty = answers(served)
    for step in range(6):
        edits = some_edits(chance, files)
        files = {path: text for path, text in (files | edits).items() if text}
        served.write(edits)
        if step == 3:
            served.call("vault_rebuild")
        served.catch_up()
        assert answers(served) == answers(make_vault(files))
    served.write(dict.fromkeys(files))
    served.catch_up()
    assert answers(served) == when_empty
