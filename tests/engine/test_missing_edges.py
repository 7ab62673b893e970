import json

from tests.support.vaults import write_files

FILES = {
    "lib.py": "def target(): ...\n",
    "use_a.py": "from lib import target\ndef a(): target()\n",
    "use_b.py": "from lib import target\ndef b(): target()\n",
}
BREAK_THE_LINKER = """
import sys
if "muniment.ingest.runners.pool_child" in sys.orig_argv:
    from muniment.ingest.linkers import VaultLinker
    link = VaultLinker.link
    VaultLinker.link = lambda self, place, outline: 1 / 0 if "use" in place.path else link(self, place, outline)
"""


def test_files_that_could_not_be_linked_show_in_answers_and_fail_the_index_until_they_are(own_home, tmp_path):
    write_files(tmp_path / "vault", FILES)
    write_files(tmp_path, {"sitecustomize.py": BREAK_THE_LINKER})
    own_home.environment["PYTHONPATH"] = str(tmp_path)
    with own_home.connect():
        done = own_home.run("index", tmp_path / "vault", "--skip-vectors", check=False)
        assert done.returncode == 1 and "Linking failed for most files" in done.stderr
        assert "Could not link 2 files" in done.stdout and "Partly read" not in done.stdout
        answer = json.loads(own_home.run("call", "code_impact", '{"target": "target"}', cwd=tmp_path / "vault").stdout)
        assert "use_a.py, use_b.py" in answer["index"]["missing_edges"]

    del own_home.environment["PYTHONPATH"]
    answer = json.loads(own_home.run("call", "code_impact", '{"target": "target"}', cwd=tmp_path / "vault").stdout)
    assert "missing_edges" not in answer["index"] and "use_b.py#fn:b" in json.dumps(answer["callers"])
