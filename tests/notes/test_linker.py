import random
from functools import cache

import pytest

from muniment.ingest.linkers import VaultLinker
from muniment.ingest.readers import reader_for
from muniment.ingest.reading import read
from muniment.shared.links import Place, Predicate
from tests.support.calls import stored

MARKS = {
    Predicate.LINKS_TO: "",
    Predicate.DOCUMENTS: "",
    Predicate.DOCUMENTS_UNCERTAIN: "?",
    Predicate.DOCUMENTED_BY: "",
}


def place_of(name):
    """`root:path`, or a path in the main root."""
    source, _, path = name.rpartition(":")
    return Place(source or "main", path)


@cache
def reading(name, text):
    return read(text.encode(), reader_for(place_of(name).path), 60)


def stored_files(files):
    return stored({place_of(name): reading(name, text).interface for name, text in files.items()})


def linked(files, name):
    linker = VaultLinker()
    for each, text in files.items():
        linker.put(place_of(each), reading(each, text).interface)
    large = VaultLinker(stored=stored_files(files))
    links, of_large = (each.link(place_of(name), reading(name, files[name]).outline) for each in (linker, large))
    assert of_large.edges == links.edges
    return links


def targets(files, name="docs/note.md"):
    edges = [edge for edge in linked(files, name).edges if edge.predicate in MARKS]
    return " ".join(sorted({(e.target_key or e.target.path) + MARKS[e.predicate] for e in edges}))


NOTES = {
    "Plan.md": "",
    "docs/Plan.md": "",
    "docs/guide/index.md": "",
    "far/away/Beds.md": "---\naliases: [Plots]\n---\n",
    "near/Beds.md": "",
    "Plan v2.1.md": "",
    "team:adr/Queue.md": "",
    "team:Beds.md": "",
}


@pytest.mark.parametrize(
    ("link", "target"),
    [
        ("[[plan]]", "Plan.md"),
        ("[x](Plan.md)", "docs/Plan.md"),
        ("[x](../Plan.md)", "Plan.md"),
        ("[[./Plan]]", "docs/Plan.md"),
        ("[[Beds]]", "near/Beds.md"),
        ("[[away/Beds.md]]", "far/away/Beds.md"),
        ("[[way/Beds]]", ""),
        ("[x](./Beds.md)", ""),
        ("[[plots]]", "far/away/Beds.md"),
        ("[[Plan v2.1]]", "Plan v2.1.md"),
        ("[[Plan\xa0v2.1]]", "Plan v2.1.md"),
        ("[x](guide/) [y](guide/index.html)", "docs/guide/index.md"),
        ("[[Queue]]", "adr/Queue.md"),
        ("[x](../../team-vault/adr/Queue.md)", "adr/Queue.md"),
        ("[[note]] `near/Beds.md`", ""),
    ],
)
def test_where_a_link_leads(link, target):
    assert targets(NOTES | {"docs/note.md": link}) == target


CODE = {
    "shop/__init__.py": "",
    "shop/base.py": "class Base:\n    def close(self): ...\n",
    "shop/cart.py": (
        "from shop.base import Base\nclass Cart(Base):\n    def total(self): ...\n    def add_item(self): ...\n"
        "def retry_once(): ...\ndef load_all(): ...\ndef checkout(): ...\ndef dumps(): ...\n"
    ),
    "shop/till.py": "class Till:\n    def total(self): ...\ndef load_all(): ...\n",
    "tests/test_cart.py": "class Article: ...\ndef test_total(): ...\n",
    "other:lib/queue.py": "def drain_queue(): ...\n",
}


@pytest.mark.parametrize(
    ("text", "documented"),
    [
        ("`retry_once`", "fn:retry_once"),
        ("It calls retry_once.", "fn:retry_once"),
        ("`Cart`", "class:Cart"),
        ("`Cart.total()`", "fn:Cart.total"),
        ("`shop.Cart.total`", "fn:Cart.total"),
        ("`Cart.close`", "fn:Base.close"),
        ("`shop.till`", "shop/till.py"),
        ("`till.py` and [x](../shop/base.py#L1)", "shop/base.py shop/till.py"),
        ("`shop/till.py::Till::total`", "fn:Till.total"),
        ("See sym://main/shop/till.py#fn:Till.total.", "fn:Till.total"),
        ("`drain_queue`", "fn:drain_queue"),
        ("`test_total`", "fn:test_total"),
        ("## Till\n\n- `total`", "fn:Till.total"),
        ("`checkout`", "fn:checkout?"),
        ("`total()`", "fn:Cart.total? fn:Till.total?"),
        ("`load_all`", "fn:load_all?"),
        ("`load_all` in `shop/till.py`", "fn:load_all shop/till.py"),
        ("`till.total()`", "fn:Till.total?"),
        ("```\nfrom shop.cart import Cart\n```", "class:Cart?"),
        ("`total` `json.dumps` `Till.add_item` `Article` `self.checkout` `sym://main/shop/till.py#fn:total`", ""),
        ("## Till\n\n- `.add_item()`", ""),
    ],
)
def test_what_a_mention_documents(text, documented):
    assert targets(CODE | {"docs/note.md": text}) == documented


def test_sphinx_context_settles_a_shared_name():
    text = ".. currentmodule:: shop.till\n\n.. class:: Till\n\n   .. method:: total()\n\n:func:`load_all`\n"
    edges = linked(CODE | {"api.rst": text}, "api.rst").edges
    assert {(edge.predicate, edge.target.path) for edge in edges} == {(Predicate.DOCUMENTS, "shop/till.py")}
    assert len(edges) == 3


def test_a_comment_points_from_its_symbol_to_a_note():
    code = (
        '"""See docs/why.md."""\nopen("docs/data.md")\n\n# As ADR-7 says.\n@cache\ndef first(): ...\n'
        "def second():\n    pass  # [[why]], https://example.com/docs/data.md\n"
    )
    files = {"a.py": code, "docs/why.md": "", "docs/data.md": "", "docs/adr/0007-cache.md": ""}
    assert [(edge.source_key, edge.target.path) for edge in linked(files, "a.py").edges] == [
        ("", "docs/why.md"),
        ("fn:first", "docs/adr/0007-cache.md"),
        ("fn:second", "docs/why.md"),
    ]


def random_text(name, chance):
    if name.endswith(".py"):
        base = chance.choice(["", "(Till)"])
        pieces = [f"class Cart{base}:\n    def add_item(self): ...", "class Till:\n    def total(self): ..."]
        pieces += [
            "def load_all(): ...",
            "from shop.a import Till",
            "from shop.b import Cart",
            "# See [[Plots]], ADR-1",
        ]
    else:
        pieces = ["---\naliases: [Plots]\n---", "[[a]]", "[[Plots]]", "[x](../a.md)", "[x](docs/)", "[[docs/a]]"]
        pieces += ["## Cart", "- `total`", "`Cart.total`", "`Till.add_item`", "`load_all`", "`a.py`", "`shop.b`"]
        pieces += ["(here)=", "{ref}`here`", "`shop/b.py::Till`", "sym://main/shop/a.py#fn:load_all", "[x](..)"]
    return "\n".join(piece for piece in pieces if chance.random() < 0.5) + "\n"


@pytest.mark.parametrize("seed", range(4))
def test_relinking_only_what_the_lookups_name_equals_a_clean_build(seed):
    chance = random.Random(seed)
    names = ["a.md", "docs/a.md", "docs/index.md", "index.md", "team:adr/1-a.md", "shop/a.py", "shop/b.py", "team:a.py"]
    linker, files, links = VaultLinker(), {}, {}
    for step in range(80):
        if seed % 2 and step % 7 == 0:
            linker = VaultLinker(stored=stored_files(files))
        name = chance.choice(names)
        old = reading(name, files.pop(name)).interface if name in files else None
        if chance.random() < 0.8:
            files[name] = random_text(name, chance)
        new = reading(name, files[name]).interface if name in files else None
        linker.put(place_of(name), new)
        changed = linker.changed_lookups(place_of(name), old, new)
        for each, text in files.items():
            if each == name or links[each].lookups & changed:
                links[each] = linker.link(place_of(each), reading(each, text).outline)
        shuffled = dict(chance.sample(sorted(files.items()), len(files)))
        assert {each: links[each].edges for each in files} == {each: linked(shuffled, each).edges for each in files}
