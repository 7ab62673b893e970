"""Names that are only partly known, and what `code_ask` leads with."""

import pytest

STEPS = "".join(f"    total = total * {n} + rate_of_the_day_{n}\n" for n in range(36))
FILES = {
    "desk/fees.py": "def late_fee(): ...\ndef lateFeeWaiver(): ...\ndef template(): ...\ndef lateral(): ...\n",
    "desk/client.py": "class Client:\n    def send(self): ...\n\nclass Server:\n    def send(self): ...\n",
    "tests/test_fees.py": "def test_late(): ...\n",
    "desk/zip.py": "from zlib import (\n    crc32,\n)\n\n\ndef pack(data):\n    return crc32(data)\n",
    "desk/long.py": f"def interest(total):\n{STEPS}\n    return compound(total)\n",
}


@pytest.fixture(scope="module")
def vault(make_module_vault):
    return make_module_vault(FILES)


def found(vault, name):
    return [
        (each["id"].rpartition("/")[2], each.get("partial", False))
        for each in vault.call("code_find_symbol", name=name)
    ]


def test_a_word_finds_the_names_that_have_or_begin_it_closest_first(vault):
    names = ["fees.py#fn:late_fee", "fees.py#fn:lateFeeWaiver", "fees.py#fn:lateral", "test_fees.py#fn:test_late"]
    assert found(vault, "late") == [(name, True) for name in names]


@pytest.mark.parametrize("name", ["fee late", "LateFee", "latefee", "fee_late"])
def test_words_match_in_any_order_and_spelling(vault, name):
    assert found(vault, name)[0] == ("fees.py#fn:late_fee", True)


def test_a_word_may_be_the_owner_s(vault):
    assert found(vault, "send client") == [("client.py#fn:Client.send", True)]


def test_an_exact_match_comes_alone_and_unmarked(vault):
    assert found(vault, "late_fee") == [("fees.py#fn:late_fee", False)]
    [file] = vault.call("code_find_symbol", name="fees.py")
    assert (file["id"], file["kind"], file["lines"]) == ("sym://main/desk/fees.py", "file", "1-4")


def test_the_command_lists_partial_matches_and_still_fails(vault):
    done = vault.run("find", "late", check=False)
    assert (done.returncode > 0, "late_fee" in done.stdout, "only have its words" in done.stderr) == (True, True, True)


def test_an_import_does_not_lead(vault):
    assert vault.call("code_ask", question="zlib crc32")["answer_context"][0]["lines"] == "6-7"


def test_the_end_of_a_function_is_quoted_with_the_rest(vault):
    [passage] = vault.call("code_ask", question="compound")["answer_context"]
    assert (passage["lines"], passage["text"]) == ("1-39", FILES["desk/long.py"].rstrip())
