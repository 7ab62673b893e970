"""Every tool reads a path, a folder and a source alike."""

import unicodedata

import pytest

from muniment.shared.errors import NotFound

CODE, NOTE = "café/menu.py", "café/guide.md"


@pytest.fixture(scope="module")
def vault(make_module_vault):
    return make_module_vault({CODE: "class Menu:\n    def price(self): ...\n", NOTE: "`Menu.discount` lowers it.\n"})


@pytest.mark.parametrize(("start", "form"), [("", "NFC"), ("./", "NFC"), ("", "NFD"), ("{top}/", "NFC")])
def test_a_path_means_the_same_however_it_is_spelled(vault, start, form):
    def spelled(path):
        return start.format(top=vault.folder.resolve()) + unicodedata.normalize(form, path)

    assert vault.call("code_impact", target=spelled(CODE))["target"] == f"sym://main/{CODE}"
    assert vault.call("code_history", target=spelled(CODE))["exists"]
    assert vault.call("aingle_backlinks", note=spelled(NOTE))["note"] == NOTE
    assert len(vault.call("aingle_dag_history", subject=spelled(NOTE))) == 1
    assert len(vault.call("aingle_sources", folder=spelled("café/"))) == 2
    assert vault.call("drift_check", source=spelled("café/"))["totals"]["missing"] == 1
    assert vault.call("code_ask", question="Menu price", folder=spelled("café"))["answer_context"]


def test_a_command_takes_a_path_from_the_folder_that_it_runs_in(vault):
    def run(*words):
        return vault.home.run(*words, cwd=vault.folder / "café", check=False).stdout

    assert run("impact", "menu.py").startswith(f"sym://main/{CODE}\n")
    assert run("history", "menu.py").startswith(f"sym://main/{CODE}\n")
    assert "1 missing" in run("drift", "--path", "guide.md")
    assert CODE in run("ask", "Menu price", "--code", "--folder", "../café")


@pytest.mark.parametrize(
    ("tool", "argument"), [("aingle_sources", "source_id"), ("code_map", "source_id"), ("drift_check", "source")]
)
def test_a_misspelt_source_does_not_pass_for_an_empty_one(vault, tool, argument):
    with pytest.raises(NotFound, match="source"):
        vault.call(tool, **{argument: "mian"})
