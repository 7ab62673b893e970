"""One project changes once, under notes that each state one thing about it."""

import pytest

from tests.support.repositories import ScratchRepository

BEFORE = {
    "pyproject.toml": '[project]\nname = "shop"\n',
    "shop/__init__.py": "",
    "shop/lamps.py": """RETRY_LIMIT = 3


def to_kelvin(mired):
    return 1_000_000 / mired


def dim(lamp, level=50, fade=False):
    lamp.send("dim", level, timeout=30)


def tidy(lamp):
    lamp.wait(45)


class Lamp:
    colour = "white"

    def switch_on(self, room):
        return room

    def blink(self):
        return 2


class Siren:
    def blink(self):
        return 3
""",
    "shop/web.py": """from fastapi import APIRouter, FastAPI

app = FastAPI()
lamps = APIRouter()


@lamps.get("/lamps/{id}")
def show(id): ...


@lamps.delete("/lamps/{id}")
def drop(id): ...


app.include_router(lamps, prefix="/v1")
""",
    "compose.yaml": "services:\n  web:\n    environment:\n      LAMP_PORT: 8044\n      LAMP_HUB: hub\n",
    "go.mod": "module example.invalid/acme/light\n",
    "bulb.go": "package light\n\ntype Bulb struct{}\n\nfunc Make() *Bulb { return nil }\n\nfunc (b *Bulb) Glow() {}\n",
}
EDITS = {
    "RETRY_LIMIT = 3": "RETRY_LIMIT = 5\nPAUSE = 45",
    "to_kelvin": "mired_to_k",
    "level=50, fade=False": "level=60",
    "timeout=30": "timeout=10",
    "wait(45)": "wait(PAUSE)",
    "self, room):": "self, room, by):",
    "    def blink(self):\n        return 2\n": "",
    '@lamps.delete("/lamps/{id}")\ndef drop(id): ...\n': "",
    "8044\n      LAMP_HUB: hub": "9044",
    "Glow() {}": "Shine() {}",
}


def python(*lines):
    return "\n".join(["```python", *lines, "```"])


FOUND = {
    "`RETRY_LIMIT` is 3.": "Stale RETRY_LIMIT: The value `3` has changed.",
    "`dim` in `shop/lamps.py`, or `dim()`, takes `fade`.": "Stale dim: It no longer has the parameter `fade`.",
    "`dim()` takes:\n\n- `level`, by default 50": "Stale dim: The default `50` has changed.",
    "# `dim()`\n\nIt dims.\n\nNach 30 Sekunden gibt es auf.": "Stale dim: The value `30` has changed.",
    "A `Lamp` can `blink`.": "Stale Lamp: It no longer has the member `blink`.",
    python("from shop.lamps import Lamp", "lamp = Lamp()") + "\n\n" + python("lamp.switch_on('hall')"): (
        "Stale switch_on: The call no longer fits: `by` gets no argument."
    ),
    python(">>> from shop import lamps", ">>> lamps.Lamp().blink()", "2"): "Missing Lamp.blink: It was removed.",
    python("from shop.lamps import to_kelvin as k", "k(250)"): "Missing shop.lamps.to_kelvin: It was renamed.",
    python("print(to_kelvin(250))"): "Missing to_kelvin: It was renamed.",
    "Try `round(to_kelvin(250)) + 1`.": "Missing to_kelvin: It was renamed.",
    '```go\nimport "example.invalid/acme/light"\n\nlight.Make().Glow()\n```': "Missing Bulb.Glow: It was renamed.",
    "```sh\nLAMP_HUB=attic docker compose up\n```": "Missing LAMP_HUB: It was removed.",
    "Send `DELETE /v1/lamps/:id`.": "Missing DELETE /v1/lamps/{id}: No route serves it any more.",
}
QUIET = [
    "`RETRY_LIMIT` caps the tries, and `dim()` dims.",
    "`tidy()` waits 45 seconds.",
    "`dim()` dims.\n\nA blind can `fade` too, in 30 seconds.",
    python("from shop.lamps import dim", "dim(lamp, level=50)"),
    python("from shop.lamps import Siren", "Siren(volume=3).volume"),
    python("from stationlib.units import to_kelvin", "to_kelvin(1)"),
    python("def to_kelvin(celsius): ...", "to_kelvin(1)"),
    "The station has `stationlib.units.to_kelvin`.",
    "`GET /v1/lamps/3` still works, and `DELETE /repos/lamps` is another service's.",
]
DECISION = "# ADR 1: Tidying\n\n`tidy()` waits."


@pytest.fixture(scope="module")
def vault(make_module_vault):
    notes = {f"docs/{number}.md": text for number, text in enumerate([*FOUND, *QUIET])}
    vault = make_module_vault({**BEFORE, **notes, "adr/1.md": DECISION})
    repository, after = ScratchRepository(vault.folder), dict(BEFORE)
    repository.commit({})
    for old, new in EDITS.items():
        after = {path: text.replace(old, new) for path, text in after.items()}
    vault.culprit = repository.commit(after, "Rework the lamps")
    repository.commit({"shop/lamps.py": after["shop/lamps.py"].replace('"dim"', '"darken"')})
    vault.catch_up()
    vault.report = vault.call("drift_report")
    vault.about = {text: [e for e in vault.report["findings"] if e["source"] == path] for path, text in notes.items()}
    return vault


@pytest.mark.parametrize("text", FOUND)
def test_what_a_note_states_or_calls_has_changed(vault, text):
    found = [(f"{each['kind']} {each['name']}: {each['detail']}", each["commit"]) for each in vault.about[text]]
    assert found == [(FOUND[text], vault.culprit)]


@pytest.mark.parametrize("text", QUIET)
def test_this_still_holds(vault, text):
    assert vault.about[text] == []


def test_other_changes_are_counted_unless_a_decision_governs_them(vault):
    assert [each["name"] for each in vault.report["findings"] if each["source"] == "adr/1.md"] == ["tidy"]
    listed = vault.call("drift_report", unstated=True)["findings"]
    assert len(listed) - len(vault.report["findings"]) == vault.report["totals"]["unstated"] > 0


def test_the_words_and_the_change_stand_under_their_commit(vault):
    assert vault.run("drift", "--path", "docs/0.md", check=False).stdout.splitlines() == [
        f"{vault.culprit[:8]} 2024-01-02 Rework the lamps",
        "  docs/0.md:1  Stale  RETRY_LIMIT  The value `3` has changed.",
        "    says    `RETRY_LIMIT` is 3.",
        "    was     RETRY_LIMIT = 3",
        "    now     RETRY_LIMIT = 5",
        "    accept  muniment drift accept docs/0.md RETRY_LIMIT",
        "",
        "0 missing, 1 stale. Checked 1 note and skipped 0.",
    ]
