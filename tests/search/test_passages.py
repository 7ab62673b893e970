from hypothesis import given, settings
from hypothesis import strategies as st

from muniment.ingest.passages import CODE_CHARS, NOTE_CHARS, cut_passages
from muniment.shared.notes import Note, Section
from muniment.shared.outline import Outline, Symbol


def spans(text, outline):
    return [(passage.start, passage.end, passage.context) for passage in cut_passages(text, outline)]


def test_a_note_is_cut_at_its_headings_and_a_bare_heading_joins_the_next():
    text = "# Keys\n\n## Rotation\nEvery month.\n\n## Storage\nIn a file.\n"
    sections = [Section(["Keys"], 1, 2), Section(["Keys", "Rotation"], 3, 5), Section(["Keys", "Storage"], 6, 7)]
    assert spans(text, Outline(note=Note(sections=sections))) == [(1, 4, "Keys > Rotation"), (6, 7, "Keys > Storage")]


def test_code_is_cut_at_definitions_and_a_comment_goes_with_what_follows():
    text = "import os\n\nclass Ring:\n    size = 3\n\n    # Turns it.\n    def turn(self):\n        def step(): ...\n"
    symbols = [
        Symbol("class:Ring", "Ring", 3, 8),
        Symbol("field:Ring.size", "size", 4, 4),
        Symbol("fn:Ring.turn", "turn", 7, 8),
        Symbol("fn:Ring.turn.step", "step", 8, 8),
    ]
    assert spans(text, Outline(symbols)) == [(1, 1, ""), (3, 4, "Ring"), (6, 8, "Ring.turn")]


def test_a_huge_line_is_cut_between_sentences():
    line = "The pump needs oil. " * 500
    passages = cut_passages(f"Intro\n\n{line}", Outline())[1:]
    assert "".join(passage.text for passage in passages) == line
    assert all(passage.start == passage.end == 3 and passage.text.endswith("oil. ") for passage in passages)
    assert max(len(passage.text) for passage in passages) <= NOTE_CHARS


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.sampled_from(["", " ", "# note", "word " * 9, "long " * 90, "x" * 3000]), max_size=30),
    st.lists(st.tuples(st.sampled_from(["fn", "class", "var"]), st.integers(1, 30), st.integers(0, 9)), max_size=6),
)
def test_every_word_is_in_one_passage_that_cites_its_lines(lines, places):
    symbols = [Symbol(f"{kind}:s{start}", "s", start, start + length) for kind, start, length in places]
    passages = cut_passages("\n".join(lines), Outline(symbols))
    assert "".join("".join(passage.text for passage in passages).split()) == "".join("".join(lines).split())
    for passage in passages:
        assert passage.text in "\n".join(lines[passage.start - 1 : passage.end])
        assert len(passage.text) <= CODE_CHARS
