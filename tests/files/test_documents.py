import base64
import io
import json
import random
import zipfile

import pytest

from muniment.ingest.reading import read
from muniment.ingest.skips import Skip
from tests.support.repositories import ScratchRepository

PICTURE = base64.b64encode(random.Random(0).randbytes(600)).decode()


def reading(content, reader):
    return read(content if isinstance(content, bytes) else content.encode(), reader, 60)


def cited(content, reader):
    return [(each.start, each.part, each.text) for each in reading(content, reader).passages]


def links(content, reader):
    return [(link.line, link.target) for link in reading(content, reader).outline.note.links]


def pdf(*pages, trailer=""):
    """Each page is a list of lines, or None for a scanned one."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for lines in pages:
        text = " ".join(f"({line}) '" for line in lines or ())
        stream = f"BT /F 12 Tf 14 TL 50 700 Td {text} ET" if lines else "BI /W 1 /H 1 /BPC 8 /CS /G ID x EI"
        page = f"/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<</F 3 0 R>>>>/Contents {len(objects) + 2} 0 R"
        objects += [f"<</Type/Page{page}>>", f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream"]
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF\n".encode()


def word(body):
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
        archive.writestr("word/document.xml", f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>')
    return saved.getvalue()


def paragraph(text, style="Normal"):
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>'


def notebook(*cells, indent=1):
    outputs = [{"data": {"text/plain": ["an output"], "application/json": {"source": ["decoy"]}}}]
    listed = [{"cell_type": kind, "outputs": outputs, "source": text.splitlines(True)} for kind, text in cells]
    return json.dumps({"cells": listed, "metadata": {}, "nbformat": 4}, indent=indent)


def test_a_pdf_is_cited_by_page_and_names_its_scanned_pages():
    content = pdf(["The roof needs main-", "tenance."], None, ["Password: sunshine", "Gutters too."])
    assert cited(content, "pdf") == [
        (1, "page 1", "The roof needs maintenance."),
        (3, "page 3", "Password: [masked] Gutters too."),
    ]
    assert reading(content, "pdf").outline.problems == ["these pages are pictures without text: 2"]


LOCK = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>"


@pytest.mark.parametrize(
    ("content", "reader", "reason"),
    [
        (pdf(None), "pdf", "a scan"),
        (pdf(["Text"], trailer=LOCK), "pdf", "locked"),
        (b"%PDF-1.4", "pdf", "damaged"),
        (b"PK\x03\x04", "word", "damaged"),
        (b'{\n"cells": [\n<<<<<<< HEAD', "notebook", "near line 3"),
        (b'{"worksheets": []}', "notebook", "format 4"),
        (b'{"nodes": 3}', "canvas", "no valid canvas"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_document_that_cannot_be_read_is_skipped_with_its_cause(content, reader, reason):
    with pytest.raises(Skip, match=reason):
        reading(content, reader)


def test_a_word_document_is_cited_by_heading():
    row = f"<w:tbl><w:tr><w:tc>{paragraph('Slate')}</w:tc><w:tc>{paragraph('40')}</w:tc></w:tr></w:tbl>"
    changed = "<w:p><w:del><w:r><w:delText>Old</w:delText></w:r></w:del><w:ins><w:r><w:t>New</w:t></w:r></w:ins></w:p>"
    content = word(paragraph("Draft") + paragraph("Budget", "Heading1") + row + changed)
    assert cited(content, "word") == [
        (1, "before any heading", "Draft"),
        (2, "under “Budget”", "Budget\nSlate | 40\nNew"),
    ]


def test_the_text_of_a_page_keeps_its_lines():
    page = """<html><head><title>Roof &amp; walls</title><style>p { color: red }</style>
        </head><body><nav><a href="index.html">Home</a></nav>
        <h1>Roof</h1>
        <p>See <a href="walls.html#east">the <b>east</b>ern wall</a> and <code>fix_roof()</code>.
        <script>let a = "<p>no text</p>";</script>\n<pre>  {{ quoted }}</pre>"""
    assert cited(page, "html") == [(3, "", "Roof\nSee the eastern wall and fix_roof().\n\n  {{ quoted }}")]
    assert links(page, "html") == [(4, "walls.html")]
    note = reading(page, "html").outline.note
    assert (note.title, [each.name for each in note.mentions]) == ("Roof & walls", ["fix_roof"])


@pytest.mark.parametrize(
    "syntax", ["{% url 'a' %}", "{{ name }}", "<%= name %>", '<p th:text="a">', '<p *ngIf="a">', '<a (click)="go()">']
)
def test_a_template_is_no_note(syntax):
    assert reading(f"<h1>Hello</h1>{syntax}", "html").outline.note is None


CELLS = [
    ("markdown", "# Tides\n\nSee [[Harbour]].\n```"),
    ("code", "%matplotlib inline\n!pip install a\nfrom tides import offset\ndef level():\n    return offset(1)\n"),
    ("code", "%%bash\nls -l ("),
    ("markdown", "And [[Moon]]."),
]


def test_a_notebook_is_cited_by_cell_and_by_the_lines_of_its_file():
    text = notebook(*CELLS)
    found, lines = reading(text, "notebook"), text.split("\n")
    assert [each.part for each in found.passages] == ["cell 1", "cell 2", "cell 2", "cell 3", "cell 4"]
    assert all(each.text.split("\n")[0] in lines[each.start - 1] for each in found.passages)
    assert [(each.name, "def level" in lines[each.start - 1]) for each in found.outline.symbols][-1] == ("level", True)
    assert [link.target for link in found.outline.note.links] == ["Harbour", "Moon"]
    assert not found.outline.problems
    packed = cited(notebook(*CELLS, indent=None), "notebook")
    assert [each[1:] for each in packed] == [each[1:] for each in cited(text, "notebook")]


def test_a_canvas_is_cited_by_card_and_links_to_what_it_shows():
    nodes = [
        {"type": "file", "file": "House/Roof.md", "subpath": "#Slate"},
        {"type": "text", "text": "# Thatch\nIt comes after [[Walls]].\n```\n[[No link]]\n```"},
        {"type": "group", "label": "Spring"},
    ]
    text = '{"nodes":[\n' + ",\n".join(map(json.dumps, nodes)) + '\n],"edges":[\n{"label":"needs"}]}'
    parts = [(2, "card “House/Roof.md”"), (3, "card “Thatch”"), (4, "group “Spring”"), (6, "arrow “needs”")]
    assert [each[:2] for each in cited(text, "canvas")] == parts
    assert links(text, "canvas") == [(2, "House/Roof.md"), (3, "Walls")]


@pytest.mark.parametrize(
    "data",
    [
        f"```compressed-json\n{PICTURE[:50]}\n\n{PICTURE[50:90]}\n```",
        '```json\n{\n"type": "excalidraw",\n"elements": [{"strokeColor": "red"}]\n}\n```',
        "\n".join(PICTURE[at : at + 76] for at in range(0, 760, 76)),
        f"![](data:image/png;base64,{PICTURE})",
        f'<svg><path d="{"M1 2 L3 4 " * 50}"/></svg>',
    ],
    ids=range(5),
)
def test_drawings_and_pictures_are_in_no_passage(data):
    last = 5 + data.count("\n")
    assert cited(f"The pump\n\n{data}\n\nfeeds the tank.", "markdown") == [
        (1, "", "The pump"),
        (last, "", "feeds the tank."),
    ]


@pytest.mark.parametrize(
    ("reader", "text", "targets"),
    [
        ("markdown", '+++\ntitle = "Plums"\n[taxonomies]\ntags = ["fruit"]\n[[menu]]\nweight = 1\n+++\n[[a]]', ["a"]),
        ("markdown", '+++\ntitle = "Plums"\ntags = ["fruit"]\nbroken\n+++\n[[a]]', ["a"]),
        (
            "org",
            "#+title: Plums\n* TODO Thin :fruit:\n[[file:a.org::*B][b]] [[id:X-1][c]] [[https://d.e][f]] [[*Thin]]\n"
            "#+begin_src sh\n[[ -f a ]]\n#+end_src",
            ["a.org", "x-1"],
        ),
        (
            "asciidoc",
            "= Plums\n:tags: fruit\n\n[[thin]]\n== Thin\nxref:garden:a.adoc[A] <<b.adoc#c,B>> <<pears>>\n"
            "----\n<<no>>\n----\n// link:no.adoc[]\ninclude::{parts}/d.adoc[]",
            ["a.adoc", "b.adoc", "pears", "d.adoc"],
        ),
    ],
)
def test_other_markups_give_titles_tags_and_links(reader, text, targets):
    note = reading(text, reader).outline.note
    assert (note.title, note.tags, [link.target for link in note.links]) == ("Plums", ["fruit"], targets)


def test_documents_take_part_in_answers(make_vault):
    vault = make_vault(
        {
            "tides.py": "def offset(day):\n    return day\n",
            "tides.ipynb": notebook(*CELLS),
            "Harbour.md": "[[tides.ipynb]]\n\nהַסֵּפֶר المَدْرَسَةِ",
            "survey.pdf": pdf(["Contents"], ["The theodolite was lost in the marsh."]),
        }
    )
    [passage, *_] = vault.call("aingle_ground", question="Where was the theodolite lost?")["answer_context"]
    assert (passage["source"], passage["lines"][0], passage["part"]) == ("survey.pdf", "2", "page 2")
    for question in "הספר", "المدرسة":
        assert vault.call("aingle_ground", question=question)["answer_context"][0]["source"] == "Harbour.md"
    for note, other in ("Harbour", "tides.ipynb"), ("tides.ipynb", "Harbour.md"):
        assert [each["path"] for each in vault.call("aingle_backlinks", note=note)["backlinks"]] == [other]
    callers = vault.call("code_impact", target="offset")["callers"]
    assert "sym://main/tides.ipynb#fn:level" in [each["id"] for each in callers]

    ScratchRepository(vault.folder).commit({})
    vault.write({"tides.py": "def offset(day, port):\n    return day\n"})
    vault.catch_up()
    assert [each["source"] for each in vault.call("code_review")["broken"]] == ["tides.ipynb"]
