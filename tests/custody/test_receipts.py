import json
import re
from pathlib import Path

import pytest

from muniment.features.custody.offline import check_document
from muniment.shared.errors import BadInput, VerificationError
from tests.support.vaults import ScratchHome

MANUAL = Path(__file__).parents[2] / "docs" / "custody.md"


@pytest.fixture(scope="module")
def vault(make_module_vault):
    return make_module_vault({"a.py": "def one(): ...\ndef two(): one()\n"})


@pytest.fixture(scope="module")
def receipt(vault):
    return vault.run("receipt", vault.call("aingle_dag_history", subject="a.py")[0]["hash"]).stdout


def test_the_published_recipe_checks_a_receipt_and_a_map(vault, receipt):
    [source] = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    assert set(re.findall(r"^(?:from|import) (\w+)", source, re.MULTILINE)) == {"blake3", "cryptography"}
    exec(source, recipe := {})
    key, page = vault.call("keys_show")["keys"][0]["public_key"], vault.call("code_map")
    recipe["check_receipt"](json.loads(receipt), key)
    recipe["check_map"]([page], key)
    with pytest.raises(AssertionError):
        recipe["check_map"]([page | {"edges": []}], key)


def test_a_receipt_checks_with_no_home_however_it_was_saved(vault, receipt, tmp_path):
    (tmp_path / "receipt.json").write_text(receipt, encoding="utf-16", newline="\r\n")
    nowhere, key = ScratchHome(tmp_path / "home"), json.loads(receipt)["author"]
    assert "Indexed a.py" in nowhere.run("receipt", "check", tmp_path / "receipt.json", "--key", key).stdout
    assert nowhere.run("receipt", "check", tmp_path / "receipt.json", "--key", "00", check=False).returncode == 2
    assert not nowhere.folder.exists()


def test_no_changed_field_of_a_receipt_passes(receipt):
    original = json.loads(receipt)

    def changed(text):
        return text[:-1] + ("1" if text[-1] == "0" else "0")

    fields = "hash", "author", "timestamp", "payload_type", "payload_summary", "content_hash"
    forgeries = [original | {name: changed(original[name])} for name in fields]
    proof = original["verification"]
    for name in "signature", "public_key", "canonical", "body":
        forgeries.append(original | {"verification": proof | {name: changed(proof[name])}})
    for forgery in forgeries:
        with pytest.raises(VerificationError):
            check_document(json.dumps(forgery))


def test_a_map_checks_only_whole_and_unchanged(vault):
    page = vault.call("code_map")
    assert "2 symbols and 1 edges" in check_document(json.dumps(page)).statement
    with pytest.raises(VerificationError):
        check_document(json.dumps(page | {"symbols": page["symbols"][1:]}))
    for text in "", "[]", "{}", "7", "not json", json.dumps(page | {"cursor": "2"}):
        with pytest.raises(BadInput):
            check_document(text)
