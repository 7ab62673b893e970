import pytest

from muniment.ingest.notes.catalog import note_reader_for
from muniment.ingest.notes.outliner import outline_note
from muniment.shared.notes import MentionForm


def read(text, reader="markdown"):
    return outline_note(text, reader)[1].note


def targets(text, reader="markdown"):
    return [link.target for link in read(text, reader).links]


@pytest.mark.parametrize(
    "text",
    [
        "[[A b]]",
        "[[A b|shown [1]]]",
        "![[A b#Heading|300]]",
        "[[A b#^block]]",
        "| x | [[A b\\|shown]] |",
        "[[A b]](2031)",
        "[[A b]](v1.2)",
        "[[A b]](e.g. this)",
        "[shown `code`](A%20b#part)",
        '[shown](<A b> "title")',
        "[shown][id]\n\n[id]: A%20b",
        '<a href="A%20b">shown</a>',
        "---\nup: '[[A b]]'\n---\n",
        "## About [[A b]]",
        "> [!note]\n> [[A b]]",
        "- item\n\n    [[A b]]",
        "!!! note\n\n    [[A b]]",
        "- a stray ` here\n- [[A b]] and ` there",
        "> ```\n> never closed\n\n[[A b]]",
        "````\n```\n````\n[[A b]]",
        "<!-- never closed\n[[A b]]",
        "%% [[A b]] %%",
        "{doc}`shown <A b>`",
    ],
)
def test_this_is_a_link(text):
    assert targets(text) == ["A b"]


@pytest.mark.parametrize(
    "text",
    [
        "`[[A]]` ``a ` [[A]]``",
        "```\n[[A]]\n```",
        "- item\n  ~~~\n  [[A]]\n  ~~~",
        "text\n\n    [[A]]",
        "\\[\\[A\\]\\] \\[shown](A.md)",
        "[shown](https://example.com/A.md) <mailto:a@example.com>",
        "[[#Heading]] [shown](#heading)",
        "<!--\n[[A]]\n-->",
        "text <!-- [[A]] --> text",
        "$$\n[[A]]\n$$",
        "[^1]: Footnote",
    ],
)
def test_this_is_no_link(text):
    assert targets(text) == []


def test_sections_follow_headings_outside_code_and_count_the_frontmatter():
    note = read("---\na: b\n---\n# Top #\n```\n# no\n```\nTwo `x`\n---\n### [[a|Three]]\n## C#\n")
    assert [(s.headings, s.start, s.end) for s in note.sections] == [
        ([], 1, 3),
        (["Top"], 4, 7),
        (["Top", "Two x"], 8, 9),
        (["Top", "Two x", "Three"], 10, 10),
        (["Top", "C#"], 11, 11),
    ]
    assert (note.title, note.body_start) == ("Top", 4)


def test_tags_come_from_properties_and_prose():
    text = "---\ntags:\n  - One\n  - '#a/b'\n  - null\n---\n#two, #größe #日本語。 #1984 a#b `#c` [e](#f)"
    assert read(text).tags == ["one", "a/b", "two", "größe", "日本語"]


def test_properties_are_text_whatever_their_type():
    note = read("---\nTitle: 2031-04-05\naliases: [A, 'B, C']\nmeta: {owner: {name: no}}\nx: &a [1]\ny: *a\n---\n")
    assert note.properties == {"title": ["2031-04-05"], "aliases": ["A", "B, C"], "meta.owner.name": ["no"], "x": ["1"]}
    assert (note.title, note.aliases) == ("2031-04-05", ["A", "B, C"])


def test_broken_frontmatter_is_read_as_far_as_it_goes():
    note = read("---\ntitle: Crane: rules\ntags: [lifting, yard\n---\n[[Harbour]]\n")
    assert (note.title, note.tags, note.links[0].line) == ("Crane: rules", ["lifting", "yard"], 5)


@pytest.mark.parametrize("opening", ["---\n\nA rule, never closed.", "---\nJust words\n---"])
def test_what_only_looks_like_frontmatter_is_body(opening):
    note = read(opening + "\n[[Harbour]]")
    assert (note.properties, note.body_start, note.links[0].line) == ({}, 1, 4)


def test_mentions_are_names_and_paths_but_not_commands_or_values():
    text = (
        "`a.b(x, y=1)` `A::b` `src/a.py:12` `a.py::B::c` `git status` `--flag` `None` `1.2` and retry_once, e.g. API."
    )
    assert [mention.name for mention in read(text).mentions] == ["a.b", "A.b", "src/a.py", "a.py#B.c", "retry_once"]


def test_a_mention_knows_its_heading_and_whether_it_is_in_a_sample():
    text = "## `Response`\n\n### Methods\n\n* `def .read()` - `bytes`\n\n```py\nfrom lib import get\nlib.post(1)\n```\n"
    assert [(m.name, m.form, m.owner, m.line) for m in read(text).mentions[1:]] == [
        ("read", MentionForm.LISTED, "Response", 5),
        ("bytes", MentionForm.CODE, "Response", 5),
        ("lib.get", MentionForm.SAMPLE, "", 8),
        ("lib.post", MentionForm.SAMPLE, "", 9),
    ]


def test_mdx_has_no_indented_code_and_its_imports_mention_nothing():
    note = read("import my_tabs from './a_b.js'\n\nText\n\n    [[A]]\n\n{/* [[B]] */}\n", "mdx")
    assert ([link.target for link in note.links], note.mentions) == (["A"], [])


SPHINX = """=====
Title
=====

.. currentmodule:: shop.cart

See :doc:`the guide </guide>`, :ref:`Paying`, :setting:`DEBUG` and
:meth:`~shop.Till.open`.

.. class:: Cart(items)

Methods
-------

.. method:: add(item)

    Like ``append``::

        ``not_mentioned``

.. A comment with :class:`Hidden`.

.. toctree::
   :maxdepth: 1

   details
"""


@pytest.mark.parametrize("reader", ["rst", "plain"])
def test_sphinx_roles_and_directives_are_read_by_content(reader):
    note = read(SPHINX, reader)
    assert [(section.headings, section.start) for section in note.sections] == [
        (["Title"], 1),
        (["Title", "Methods"], 12),
    ]
    assert targets(SPHINX, reader) == ["/guide", "paying", "details"]
    assert [(m.name, m.kind, m.owner, m.line) for m in note.mentions] == [
        ("shop.Till.open", "fn", "", 8),
        ("Cart", "class", "", 10),
        ("add", "fn", "Cart", 15),
        ("append", "", "Cart", 17),
    ]
    assert {mention.module for mention in note.mentions} == {"shop.cart"}


@pytest.mark.parametrize(
    ("reader", "paths"),
    [
        ("plain", "README docs/constraints.txt"),
        ("text", "Dockerfile.dev .github/workflows/ci.yml a.proto main.tf requirements-dev.txt CMakeLists.txt a.zig"),
        (None, "a.png a.csv data.json django.po locales/fr.yml LICENSE"),
    ],
)
def test_the_reader_follows_from_the_path(reader, paths):
    assert {note_reader_for(path) for path in paths.split()} == {reader}


@pytest.mark.parametrize("reader", ["markdown", "rst"])
@pytest.mark.parametrize(
    "piece",
    ["[", "[[a|", "[a](", "`` `", "> ", "a_", "<a b=", "<!--\n", "a <!--", "$$\n", ":a:`", ".. a::\n ", "{a", " #"],
)
def test_repetition_does_not_stall_a_reader(reader, piece):
    text = piece * 30_000
    assert read(text, reader).sections[-1].end == text.removesuffix("\n").count("\n") + 1


@pytest.mark.parametrize("value", ["[" * 50_000, "{a: " * 10_000, "\0"])
def test_hostile_frontmatter_hides_nothing(value):
    assert targets(f"---\na: {value}\n---\n[[A]]") == ["A"]
