import json
import os
import sqlite3
from contextlib import closing

import pytest

from muniment.shared.errors import BadInput

CODE = "def total(items):\n    return sum(items)\n"
TESTS = """import importlib
from shop import total


def test_by_call():
    if False:
        total([])


class TestPlugins:
    def test_by_name(self):
        getattr(importlib.import_module("shop"), "tot" + "al")([])
"""
PYTEST_NAME = "tests/test_shop.py::TestPlugins::test_by_name[a|b]|run"


def lcov(file):
    file.write_text(
        "TN:test_by_name\nSF:/ci/project/shop.py\nDA:2,1\nend_of_record\nTN:test_by_call\nSF:shop.py\nDA:2,0\n"
    )


def json_report(file):
    contexts = {"1": [""], "2": ["test_shop.TestPlugins.test_by_name"]}
    file.write_text(json.dumps({"files": {"shop.py": {"contexts": contexts}}}), encoding="utf-16")


def database(file):
    with closing(sqlite3.connect(file)) as data, data:
        data.executescript(
            f"""CREATE TABLE file (id, path); CREATE TABLE context (id, context);
            CREATE TABLE line_bits (file_id, context_id, numbits); CREATE TABLE arc (file_id, context_id, fromno, tono);
            INSERT INTO file VALUES (1, 'C:\\ci\\shop.py'); INSERT INTO context VALUES (1, '{PYTEST_NAME}');
            INSERT INTO line_bits VALUES (1, 1, x'04');"""
        )


@pytest.mark.parametrize("write_report", [lcov, json_report, database])
def test_measured_tests_outrank_guesses_until_the_symbol_changes(make_vault, tmp_path, write_report):
    vault = make_vault({"shop.py": CODE, "tests/test_shop.py": TESTS})

    def listed():
        tests = vault.call("code_impact", target="total")["tests"]
        return [(test["id"].rpartition(":")[2], test["predicate"]) for test in tests]

    write_report(tmp_path / "report")
    assert vault.call("coverage_import", file=str(tmp_path / "report"))["symbols"] == 1
    assert listed() == [("TestPlugins.test_by_name", "code/covers"), ("test_by_call", "code/calls")]
    vault.write({"shop.py": CODE.replace("sum", "max")})
    vault.catch_up()
    assert listed() == [("test_by_call", "code/calls")]


def test_review_lists_the_tests_that_ran_the_old_version(repository, open_folder, tmp_path):
    repository.commit({"shop.py": CODE, "tests/test_shop.py": TESTS})
    vault = open_folder(repository.folder)
    lcov(tmp_path / "lcov.info")
    assert "Imported 1 test" in vault.run("coverage", "import", tmp_path / "lcov.info").stdout
    vault.write({"shop.py": CODE.replace("sum", "max")})
    assert [test.get("measured") for test in vault.call("code_review")["tests"]] == [True, None]


def test_a_report_without_test_names_still_says_what_ran(make_vault, tmp_path):
    vault = make_vault({"shop.py": CODE + "def unused():\n    return 0\n"})
    (tmp_path / "lcov.info").write_text("TN:\nSF:shop.py\nDA:1,1\nDA:2,1\nDA:3,1\nDA:4,0\n")
    vault.call("coverage_import", file=str(tmp_path / "lcov.info"))
    assert [vault.call("code_impact", target=name)["covered"] for name in ("total", "unused")] == [True, False]


def test_a_useless_report_is_refused_with_the_reason(make_vault, tmp_path):
    vault = make_vault({"shop.py": CODE, "tests/test_shop.py": TESTS})
    reasons = {
        b"hello": "cannot be read",
        b"SQLite format 3\0broken": "cannot be read",
        b"SF:shop.py\nDA:2,0\n": "no line that was run",
        b"TN:test_by_name\nSF:other.py\nDA:2,1\n": "None of the files",
    }
    for content, reason in reasons.items():
        (tmp_path / "report").write_bytes(content)
        with pytest.raises(BadInput, match=reason):
            vault.call("coverage_import", file=str(tmp_path / "report"))


def test_a_file_that_was_saved_after_the_report_is_left_out(make_vault, tmp_path):
    vault = make_vault({"shop.py": CODE, "till.py": "def ring():\n    return 1\n"})
    (report := tmp_path / "lcov.info").write_text("SF:shop.py\nDA:2,1\nSF:till.py\nDA:2,1\n")
    later = (report.stat().st_mtime + 1,) * 2
    os.utime(vault.folder / "shop.py", later)
    assert "Left out, as saved after the report was written: 1 file" in vault.run("coverage", "import", report).stderr
    assert [vault.call("code_impact", target=name).get("covered") for name in ("total", "ring")] == [None, True]
    os.utime(vault.folder / "till.py", later)
    with pytest.raises(BadInput, match="Run the tests again"):
        vault.call("coverage_import", file=str(report))
