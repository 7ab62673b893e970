import pytest

from muniment.ingest.notes.genres import Genre, Genres

CODE = "class Queue:\n    def retry_delay(self):\n        return {}\n"


def record(title, status="Accepted", body="`Queue.retry_delay` waits."):
    return f"# {title}\n\n## Status\n\n{status}\n\n## Decision\n\n{body}\n"


def test_records_rank_first_superseded_ones_last_and_changelogs_never(make_vault):
    vault = make_vault(
        {
            "jobs.py": CODE.format(1),
            "CHANGELOG.md": "`Queue.retry_delay` was added.\n",
            "a-guide.md": "# Guide\n\nCall `Queue.retry_delay`.\n",
            "b-passing.md": "A `Queue` in `jobs.py` holds jobs.\n",
            "docs/adr/0001-none.md": record("None", "Superseded by [ADR 2](0002-fixed.md)"),
            "docs/adr/0002-fixed.md": record("Fixed"),
            "docs/adr/0003-backoff.md": record("Backoff", "Accepted\n\nSupersedes [Fixed](0002-fixed.md)"),
            "z.md": "---\ntype: decision\n---\n# Small\n\nEvery `Queue` stays small.\n",
        }
    )
    decisions = vault.call("code_impact", target="retry_delay")["decisions"]
    assert [(each["title"], each.get("superseded_by"), each.get("via")) for each in decisions] == [
        ("Backoff", None, None),
        ("Small", None, "Queue"),
        ("Guide", None, None),
        ("None", "ADR 2", None),
        ("Fixed", "Backoff", None),
    ]
    [passage, *_] = [
        each for each in vault.call("code_ask", question="retry_delay")["answer_context"] if each["symbol"]
    ]
    assert passage["decisions"][0]["title"] == "Backoff"


def test_a_comment_that_cites_a_note_ties_them(make_vault):
    vault = make_vault(
        {"a.py": "# See docs/why.md\ndef wait():\n    return 1\n", "docs/why.md": "# Why\n\nIt stalls.\n"}
    )
    assert [each["source"] for each in vault.call("code_impact", target="wait")["decisions"]] == ["docs/why.md"]


def test_the_decision_behind_a_change_comes_with_its_evidence(repository, open_folder):
    repository.commit({"jobs.py": CODE.format(1), "adr/0001-a.md": record("A"), "adr/0002-b.md": record("B")})
    vault = open_folder(repository.folder)

    def behind(files, subject):
        repository.commit(files, subject)
        vault.catch_up()
        return vault.call("code_history", target="retry_delay")["governing_decision"]

    cited = behind({"jobs.py": CODE.format(2)}, "Wait longer (ADR-2)")
    assert (cited["title"], "subject cites it" in cited["evidence"]) == ("B", True)
    together = behind({"jobs.py": CODE.format(3), "adr/0003-c.md": record("C", body="`retry_delay` is 3.")}, "Three")
    assert (together["title"], "same commit" in together["evidence"]) == ("C", True)
    assert "Nothing ties it" in behind({"jobs.py": CODE.format(4)}, "Four")["evidence"]


def test_a_note_that_is_near_in_meaning_relates_where_none_names_the_symbol(make_vault):
    code = 'def f(password):\n    """Hash a password with a salt before storing it."""\n    return kdf(password)\n'
    notes = {
        "storage.md": "# Passwords\n\nEvery password is hashed with a random salt before it is stored.\n",
        "garden.md": "# Garden\n\nThe tomatoes are watered every morning in July.\n",
    }
    decisions = make_vault({"a.py": code, **notes}, vectors=True).call("code_impact", target="f")["decisions"]
    assert [(each["source"], each["predicate"]) for each in decisions] == [("storage.md", "code/relates")]


@pytest.mark.parametrize("path", ["CHANGES.rst", "docs/releases/5.2.txt", "docs/whatsnew-4.0.rst", "UPGRADING.md"])
def test_these_tell_of_the_past(path):
    assert Genres({}).of(path) is Genre.HISTORY


@pytest.mark.parametrize("path", ["docs/topics/migrations.txt", "adr/0004-history.md", "docs/release-process.md"])
def test_these_tell_of_the_present(path):
    assert Genres({}).of(path) is not Genre.HISTORY
