"""After any edit, relinking only the files whose lookups changed gives what linking afresh does."""

import random
from textwrap import dedent

import pytest

from muniment.ingest.code.linker import CodeLinker
from muniment.shared.links import Place
from tests.frameworks.test_configuration import BUS, COMPOSE
from tests.frameworks.test_javascript import EXPRESS
from tests.frameworks.test_prefixes import CLIENTS, SPRING
from tests.frameworks.test_python import DJANGO, FASTAPI, MODELS
from tests.frameworks.test_templates import PAGE, SHOP
from tests.support.calls import link, read

USERS = {
    "tests/test_all.py": """
        import os
        from config import settings
        from models import Lamp
        def test_a(client): client.post(f"{settings.API}/lamps/")
        def test_b(client): client.post(reverse("fans:dim"))
        def test_c(client): client.get("/lamps/3/dim/")
        def test_d(bus): bus.publish("sold", os.getenv("PORT"))
        def test_e(): Lamp.objects.get(room__name=1).dim()
    """,
    "listen.py": "def count(): ...\nbus.subscribe('sold', count)",
    "web.js": "export const dim = () => fetch('/v1/lamps/3', { method: 'POST' })",
    "bus.muniment.toml": BUS,
    "compose.yaml": COMPOSE,
    PAGE: "{% load lamps %}\n{% include 'row.html' %}\n{{ item.label|watts }}\n{% url 'page' %}",
    "templates/row.html": "{{ room.lamps }}\n{{ lamp.glow }}",
}
FILES = {path: dedent(text) for path, text in (SHOP | FASTAPI | DJANGO | MODELS | EXPRESS | USERS).items()}
FILES["site/views.py"] = dedent(SHOP["shop/views.py"])
FILES |= {path: dedent(text) for path, text in (CLIENTS | SPRING).items()}


def edited(text, chance):
    lines = text.split("\n")
    line = chance.randrange(len(lines))
    lines[line] = chance.choice(["", lines[line].replace("/", "/x", 1), lines[line].replace("a", "e", 1)])
    return chance.choice([None, text, text, "\n".join(lines), "\n".join(lines)])


def summary(links):
    return sorted(links.edges), set(links.entry_points)


@pytest.mark.parametrize("seed", range(6))
def test_relinking_what_asked_gives_the_links_of_a_clean_build(seed):
    chance, linker = random.Random(seed), CodeLinker(most_files=10 if seed % 2 else 1000)
    texts, readings, links = {}, {}, {}
    for step, path in enumerate([*FILES, *chance.choices(list(FILES), k=40)]):
        place, old = Place("main", path), readings.pop(path, (None,))[0]
        texts[path] = FILES[path] if step < len(FILES) else edited(FILES[path], chance)
        links.pop(path, None)
        if texts[path] is None:
            del texts[path]
        else:
            readings[path] = read(path, texts[path])
        new = readings.get(path, (None,))[0]
        linker.put(place, new)
        changed = linker.changed_lookups(place, old, new)
        for stale in [each for each in readings if each not in links or links[each].lookups & changed]:
            links[stale] = linker.link(Place("main", stale), readings[stale][1])
        if step >= len(FILES) and step % 4 == 0:
            assert {path: summary(each) for path, each in links.items()} == {
                path: summary(each) for path, each in link(texts).items()
            }
