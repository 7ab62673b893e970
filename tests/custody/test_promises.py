import json
import re
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from muniment.shared.errors import NotFound
from tests.support.vaults import ScratchHome, ScratchVault, write_files

TOP = Path(__file__).parents[2]
# Python loads this into the engine and every worker.
WITNESS = """
import os, socket, sys

INTERNET = socket.AF_INET, socket.AF_INET6

def note(event, arguments):
    if event == "socket.getaddrinfo" or (event == "socket.__new__" and arguments[1] in INTERNET):
        print(event, file=record, flush=True)

record = open(os.environ["WITNESS"], "a")
print("started", file=record, flush=True)
sys.addaudithook(note)
"""


def test_every_test_that_the_security_page_names_exists():
    named = re.findall(r"`([\w/]+\.py)::(\w+)`", (TOP / "SECURITY.md").read_text())
    assert len(named) > 9
    assert [name for file, name in named if f"def {name}(" not in (TOP / "tests" / file).read_text()] == []


@pytest.fixture(scope="module")
def watched(tmp_path_factory):
    """A home that has indexed a file, answered a question, made a token and refused a call."""
    folder = tmp_path_factory.mktemp("watched")
    write_files(folder, {"site/sitecustomize.py": WITNESS})
    home = ScratchHome(folder / "home", workers=1)
    home.environment |= {"PYTHONPATH": str(folder / "site"), "WITNESS": str(folder / "record")}
    with closing(ScratchVault(home, folder / "code", {"quillwort.py": "def marmalade(): ..."})) as vault:
        vault.catch_up()
        assert vault.call("code_find_symbol", name="marmalade")
        token = vault.token()
        with pytest.raises(NotFound):
            vault.call("erasure_plan", subject="person:marmalade")
    return folder, home, token


def test_indexing_and_asking_open_no_network_connection(watched):
    lines = (watched[0] / "record").read_text().split()
    assert len(lines) >= 2
    assert set(lines) == {"started"}


def test_the_libraries_that_run_and_fetch_models_do_not_report_to_their_makers(tmp_path):
    """With its telemetry on, ONNX Runtime stores a device id and a queue of events as soon as it is imported."""
    script = "import muniment.embed.local, huggingface_hub.constants as hub; assert hub.HF_HUB_DISABLE_TELEMETRY"
    subprocess.run([sys.executable, "-c", script], env={"HOME": str(tmp_path)}, check=True)
    assert list(tmp_path.iterdir()) == []


def test_the_operations_log_names_operations_and_nothing_that_they_were_given(watched):
    _, home, token = watched
    text = (home.paths.logs / "engine.log").read_text()
    logged = {(line.get("operation"), line.get("outcome")) for line in map(json.loads, text.splitlines())}
    assert logged >= {("token_create", "ok"), ("erasure_plan", "NotFound")}
    assert not [word for word in ("marmalade", "quillwort", token) if word in text]
