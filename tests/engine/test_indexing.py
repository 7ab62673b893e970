import os
import random
import shutil

import pytest

from tests.support.vaults import eventually


def sources(vault):
    return sorted(source["path"] for source in vault.call("aingle_sources"))


def callers(vault, name):
    found = vault.call("code_impact", target=name)["callers"]
    return sorted(caller["id"].rpartition(":")[2] for caller in found if caller["predicate"] == "code/calls")


def graph(vault):
    found = vault.call("code_map")
    assert found["cursor"] is None
    return found["symbols"], found["edges"], found["verification"]["digest"], vault.text("export_calls")


def test_unchanged_content_is_not_signed_again(make_vault):
    vault = make_vault({"a.py": "def a(): ...\n"})
    tip = vault.call("code_map")["verification"]["dag_tip"]
    vault.write({"a.py": "def a(): ...\n"})
    vault.sync()
    assert vault.call("code_map")["verification"]["dag_tip"] == tip


def test_an_edit_that_keeps_size_and_time_is_seen(make_vault):
    vault = make_vault({"a.py": "def one(): ...\n"})
    before = (vault.folder / "a.py").stat()
    vault.write({"a.py": "def two(): ...\n"})
    os.utime(vault.folder / "a.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    vault.sync()
    assert [symbol["name"] for symbol in vault.call("code_map")["symbols"]] == ["two"]


def test_a_removal_is_a_signed_retraction(make_vault):
    vault = make_vault({"a.py": "def a(): ...\n"})
    vault.write({"a.py": None})
    vault.sync()
    removal, version = vault.call("aingle_dag_history", subject="a.py")
    assert (removal["payload_type"], removal["parents"]) == ("file.retraction", [version["hash"]])
    assert vault.call("code_find_symbol", name="a") == []


def test_bad_files_are_listed_and_stop_nothing_else(make_vault):
    crashing = "".join(" " * depth + "if x:\n" for depth in range(600)) + " " * 600 + "'text'\n"
    files = {"good.py": "def good(): ...\n", "binary.py": bytes(range(256)) * 20, "large.py": "x = 1\n" * 400_000}
    vault = make_vault(files | {"deep.py": crashing})
    summary = vault.sync()
    reasons = {file["path"]: file["reason"] for file in summary["skipped"]}
    assert (reasons["binary.py"], reasons["large.py"]) == ("binary", "larger than 2,097,152 bytes")
    assert "deep.py" in reasons | {file["path"]: file for file in summary["partly_read"]}
    assert len(vault.call("code_find_symbol", name="good")) == 1

    vault.write({"binary.py": "def mended(): ...\n", "large.py": None, "deep.py": None})
    assert vault.sync()["skipped"] == []
    assert sources(vault) == ["binary.py", "good.py"]


def test_a_served_vault_follows_its_files(make_vault):
    vault = make_vault({"lib.py": "def target(): ...\n"}, serve=True)
    vault.write({"jobs/nightly/run.py": "from lib import target\ndef sweep(): target()\n"})
    eventually(lambda: callers(vault, "target") == ["sweep"])
    shutil.rmtree(vault.folder / "jobs")
    eventually(lambda: callers(vault, "target") == [])


NAMES = ["alpha", "beta", "gamma"]
MODULES = ["one", "two", "pkg/three", "pkg/__init__"]


def random_python(rng):
    def piece():
        name, other, module = rng.choice(NAMES), rng.choice(NAMES), rng.choice(["one", "two", "pkg", "pkg.three"])
        return rng.choice(
            [
                f"from {module} import {name}",
                f"from {module} import *",
                f"from {module} import {name.title()}",
                f"def {name}():\n    return {other}()",
                f"def {name}():\n    return {other.title()}()",
                f"def use_{name}(thing):\n    {name}().{other}()\n    thing.{name}()",
                f"class {name.title()}({other.title()}):\n    def {other}(self):\n        self.{name}()",
            ]
        )

    return "\n".join(piece() for _ in range(rng.randint(1, 6))) + "\n"


def random_typescript(rng):
    name, other = rng.sample(NAMES, 2)
    lines = [f"export * from './{other}';", f"import {{ {other} }} from './{name}';"]
    return "\n".join([*rng.sample(lines, rng.randint(0, 2)), f"export function {name}() {{ {other}(); }}\n"])


def random_change(rng, folder):
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    match rng.choice(["python"] * 4 + ["typescript", "note", "ignore"] + ["rename", "delete"] * bool(files)):
        case "python":
            return {f"{rng.choice(MODULES)}.py": random_python(rng)}
        case "typescript":
            return {f"web/{rng.choice(NAMES)}.ts": random_typescript(rng)}
        case "note":
            return {f"{rng.choice(NAMES)}.md": f"# Why\n\n`use_{rng.choice(NAMES)}` and [[{rng.choice(NAMES)}]].\n"}
        case "ignore":
            return {".gitignore": rng.choice(["", "two.py\n", "pkg/\n"])}
        case "rename":
            old = rng.choice(files)
            return {old.relative_to(folder): None, f"{rng.choice(MODULES)}{old.suffix}": old.read_bytes()}
    return {rng.choice(files).relative_to(folder): None}


@pytest.mark.parametrize("seed", range(4))
def test_any_series_of_edits_leaves_the_graph_of_a_clean_build(make_vault, seed):
    rng = random.Random(seed)
    vault = make_vault({f"{module}.py": random_python(rng) for module in MODULES})
    for _ in range(2):
        for _ in range(12):
            for _ in range(rng.randint(1, 3)):
                vault.write(random_change(rng, vault.folder))
            vault.sync()
            vault.call("verify")  # It compares the tables with a replay of the log.
        files = {
            path.relative_to(vault.folder): path.read_bytes() for path in vault.folder.rglob("*") if path.is_file()
        }
        assert graph(vault) == graph(make_vault(files))
