"""Each page renders as it was meant to, and its links lead somewhere."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

TOP = Path(__file__).parents[2]
MANUAL = sorted([*TOP.glob("*.md"), *TOP.glob("docs/*.md"), TOP / "examples/README.md"])
PAGES = [*MANUAL, *TOP.glob("services/**/SKILL.md")]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(TOP)))


def parsed(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def anchors_of(page):
    """The ids that GitHub gives the page's headings."""
    tokens = parsed(page)
    titles = [tokens[at + 1] for at, token in enumerate(tokens) if token.type == "heading_open"]
    texts = ["".join(part.content for part in title.children) for title in titles]
    return {re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-") for text in texts}


def links_of(page):
    """Each link or picture that stays in the repository, as its file and its anchor."""
    parts = [part for token in parsed(page) for part in token.children or []]
    addresses = [urlsplit(address) for part in parts if (address := part.attrGet("href") or part.attrGet("src"))]
    return [
        ((page.parent / unquote(address.path)).resolve() if address.path else page, unquote(address.fragment))
        for address in addresses
        if not address.scheme
    ]


def broken_links(page):
    return [
        (file, anchor)
        for file, anchor in links_of(page)
        if not file.exists() or (anchor and anchor not in anchors_of(file))
    ]


def rendering_faults(page):
    """Markup that would be shown as text, and text that would not be shown."""
    lines = page.read_text().splitlines()
    faults = []
    for token in parsed(page):
        if token.type == "fence" and lines[token.map[1] - 1].strip() != token.markup:
            faults.append(f"a block of code is not closed: line {token.map[0] + 1}")
        if token.type == "thead_open":
            columns = cell_count(lines[token.map[0]])
        if token.type == "tr_open" and cell_count(lines[token.map[0]]) != columns:
            faults.append(f"a row does not fit its table: {lines[token.map[0]]}")
        faults += [
            f"markup is left over, or text is taken for HTML: {part.content}"
            for part in token.children or []
            if part.type == "html_inline" or (part.type == "text" and re.search(r"`|\]\(|^\|.*\|", part.content))
        ]
    return faults


def cell_count(row):
    return len(re.findall(r"(?<!\\)\|", row)) - 1


@each_page
def test_every_link_leads_to_a_file_and_a_heading(page):
    assert broken_links(page) == []


@each_page
def test_a_page_renders_cleanly(page):
    assert rendering_faults(page) == []


def test_the_readme_leads_to_every_page():
    assert set(MANUAL) - {file for file, _ in links_of(TOP / "README.md")} <= {TOP / "README.md"}


@pytest.mark.parametrize(
    "text",
    [
        "[a](gone.md)",
        "![a](gone.png)",
        "# Here\n[a](#there)",
        "# Here\n[a](page.md#there)",
        "```sh\nls\n",
        "| a | b |\n|---|---|\n| `x|y` | z |\n",
        "| a | b |\n| c | d |\n",
        "Run `ls now.",
        "Pass <name> to it.",
    ],
)
def test_a_faulty_page_would_be_noticed(tmp_path, text):
    page = tmp_path / "page.md"
    page.write_text(text)
    assert broken_links(page) or rendering_faults(page)
