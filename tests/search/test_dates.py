"""Asking by time and by property."""

from datetime import date, timedelta

import pytest

from muniment.features.library.stated_dates import stated_date
from muniment.features.search.spans import dated_question, span_between
from muniment.shared.errors import BadInput
from tests.support.agents import Agent
from tests.support.repositories import ScratchRepository

TODAY = date(2026, 4, 15)
YESTERDAY = date.today() - timedelta(1)
ROTA = "# Rota\n\nThe pager for the payment queue is carried at night by {}.\n"
FILES = {
    "journal/2023-03-09.md": "My notes from March say little. In March I planted tulips.\n",
    "journal/2025-03-02.md": "Pruned the apple tree.\n",
    "journal/2025/03/30.md": "Sowed the beans.\n",
    f"journal/{YESTERDAY}.md": "Oiled the gate.\n",
    "fence.md": "---\ncreated: 2025-03-14T09:30:00\n---\nPainted the fence green.\n",
    "rota/a.md": "---\ndate: 2021-01-05\n---\n" + ROTA.format("Ana"),
    "rota/b.md": "---\ndate: June 7, 2022\n---\n" + ROTA.format("Benedict Okafor"),
    "bridge.md": "# Bridge\n\nThe stone bridge over the river was rebuilt by the council in March 2025.\n",
    "books/dune.md": '---\ncategories: ["[[Books]]"]\nrating: 9\n---\n# Dune\n',
    "books/emma.md": '---\ncategories:\n  - "[[lists/Books|Reading]]"\nrating: 7\n---\n# Emma\n',
    "private/alien.md": '---\ncategories: "[[Films]]"\n---\n# Alien\n',
    "clock.py": "def start_of_day(now):\n    '''Compute the midnight of yesterday.'''\n",
}
MARCH = ["journal/2025/03/30.md", "fence.md", "journal/2025-03-02.md"]


@pytest.fixture(scope="module")
def vault(make_module_vault):
    vault = make_module_vault({}, history=True)
    repository = ScratchRepository(vault.folder)
    repository.commit(FILES)  # On the first of January 2024.
    repository.commit({"shed.md": "Tidied the shed.\n"})
    repository.commit({"shed.md": "Tidied the shed well.\n"}, "Tidy the cobwebs")
    vault.write({"loose.md": "Not committed.\n"})
    vault.catch_up()
    return vault


def sources(answer):
    return [passage["source"] for passage in answer["answer_context"]]


@pytest.mark.parametrize(
    ("question", "span", "subject"),
    [
        ("What do my notes from March 2026 say?", "2026-03-01 to 2026-03-31", ""),
        ("Who called on 3rd Feb 2024?", "2024-02-03", "Who called?"),
        ("What broke in May?", "2025-05-01 to 2025-05-31", "What broke?"),
        ("costs from March to May 2024", "2024-03-01 to 2024-05-31", "costs"),
        ("last week's outage", "2026-04-06 to 2026-04-12", "outage"),
        ("outages in the last 3 months", "2026-01-15 to 2026-04-15", "outages"),
        ("hires since Q3 2025", "2025-07-01 or later", "hires"),
        ("hires before 2020", "2019-12-31 or earlier", "hires"),
        ("What happened on 2026-03-04?", "2026-03-04", ""),
    ],
)
def test_a_span_is_read_from_a_question(question, span, subject):
    dated = dated_question(question, TODAY)
    assert (str(dated.span), dated.subject) == (span, subject)


@pytest.mark.parametrize(
    "question",
    ["May I use 2048 bits?", "Who calls date.today()?", "open 2026-03-04.md", "on 2026-02-30", "in 2020 or in 2024"],
)
def test_what_only_looks_like_one_span_is_none(question):
    assert dated_question(question, TODAY) is None


@pytest.mark.parametrize(
    ("path", "day"),
    [
        ("202603041230 Idea.md", "2026-03-04"),
        ("2026-W10.md", "2026-03-02"),
        ("2026-13-45.md", "None"),
        ("2024.md", "None"),
    ],
)
def test_a_name_may_state_a_date(path, day):
    assert str(stated_date({"date": ["{{date}}"]}, path)) == day


@pytest.mark.parametrize(("since", "until"), [("soon", ""), ("2026-02-30", ""), ("2026", "2025")])
def test_a_wrong_span_is_refused(since, until):
    with pytest.raises(BadInput):
        span_between(since, until, TODAY)


@pytest.mark.parametrize("tool", ["aingle_ground", "code_ask", "ask"])
@pytest.mark.parametrize(
    "arguments", [{"question": "What do my notes from March 2025 say?"}, {"since": "2025-03", "until": "March 2025"}]
)
def test_the_notes_of_a_month_are_listed_newest_first(vault, tool, arguments):
    answer = vault.call(tool, **arguments)
    assert sources(answer) == MARCH and answer["answer_context"][1]["date"] == "2025-03-14"
    assert answer["gaps"][0] == (
        "Only notes dated 2025-03-01 to 2025-03-31 were searched. Notes with no date were left out: 1."
    )


def test_a_note_that_states_no_date_has_that_of_its_first_commit(vault):
    assert sources(vault.call("aingle_ground", since="2024-01-02", until="2024-01-02")) == ["shed.md"]
    answer = vault.call("aingle_ground", question="Who tidied the shed well in 2024?")
    assert (sources(answer)[0], answer["groundedness"]) == ("shed.md", "weak")


def test_the_newer_of_two_like_notes_leads_unless_the_question_dates_it(vault):
    question = "Who carries the pager for the payment queue at night"
    assert sources(vault.call("aingle_ground", question=question))[:2] == ["rota/b.md", "rota/a.md"]
    dated = vault.call("aingle_ground", question=f"{question} in 2021?")
    assert (sources(dated), dated["groundedness"]) == (["rota/a.md"], "grounded")
    recent = vault.call("aingle_ground", question=f"{question} yesterday?")
    assert recent["groundedness"] == "weak" and any("all dates were searched" in gap for gap in recent["gaps"])


def test_a_date_may_be_what_a_note_or_code_is_about(vault):
    answer = vault.call("aingle_ground", question="Who rebuilt the stone bridge in March 2025?")
    assert (sources(answer)[0], answer["groundedness"]) == ("bridge.md", "grounded")
    assert sources(vault.call("code_ask", question="What computes the midnight of yesterday?"))[0] == "clock.py"


def test_filters_alone_list_notes_with_the_properties_asked_about(vault):
    answer = vault.call("aingle_ground", properties={"Categories": "books", "rating": ""})
    assert [each["properties"]["rating"] for each in answer["answer_context"]] == [["9"], ["7"]]
    shown = vault.run("ask", "--property", "rating=9", "--until", "2024").stdout
    assert "books/dune.md:1-5  2024-01-01, rating: 9" in shown
    assert "Only the newest 1 are listed" in " ".join(vault.call("aingle_ground", folder="books", k=1)["gaps"])


@pytest.mark.parametrize(
    ("filters", "gap"),
    [
        ({"properties": {"categories": "Film"}}, 'Nothing has categories set to "Film". Nearest: "[[Films]]"'),
        ({"properties": {"category": "Books"}}, 'Nothing has the property "category". Nearest: "categories"'),
        ({"folder": "book", "question": "Dune"}, 'Nothing has the folder "book". Nearest: "books"'),
        ({"until": "1999"}, "Without the span, the notes are dated 2021-01-05 to"),
    ],
)
def test_a_filter_that_matches_nothing_names_what_is_near(vault, filters, gap):
    answer = vault.call("aingle_ground", **filters)
    assert not answer["answerable"] and any(each.startswith(gap) for each in answer["gaps"])


def test_near_values_leave_out_hidden_folders(vault):
    agent = Agent(vault.listen(), vault.token(excluded_folders=["private"]), "/mcp")
    gaps = " ".join(agent.call("aingle_ground", properties={"categories": "Film"})["gaps"])
    assert "[[Books]]" in gaps and "Films" not in gaps


def test_a_span_finds_commits_though_no_note_lies_in_it(vault):
    answer = vault.call("code_ask", question="Why did we tidy the cobwebs on 2024-01-03?")
    assert sources(answer)[0].startswith("commit:") and answer["gaps"][0].startswith("Only notes dated 2024-01-03")
