from tests.support.vaults import eventually, write_files


def callers(vault, target):
    found = vault.call("code_impact", target=target)["callers"]
    return {each["id"].rpartition(":")[2] for each in found if each["predicate"] == "code/calls"}


def backlinks(vault, note):
    return [each["path"] for each in vault.call("aingle_backlinks", note=note)["backlinks"]]


def test_what_is_not_read_is_counted_with_its_next_step(make_vault, tmp_path):
    files = ["a.md", "a.png", "b.PNG", "c.csv", "run.log", ".env", "node_modules/a.js", "vendor/lib/LICENSE"]
    vault = make_vault(dict.fromkeys(files, "") | {".gitignore": "*.log"})
    write_files(tmp_path, {"shared/b.md": ""})
    (vault.folder / "shared").symlink_to(tmp_path / "shared")
    (vault.folder / "gone.md").symlink_to("nowhere.md")
    said = vault.run("index", "--skip-vectors").stdout
    for expected in (
        f"shared  muniment source add {tmp_path / 'shared'}",
        "1 file: symbolic links that lead nowhere",
        "1 folder: taken to be vendored",
        "vendor/lib",
        "4 files (2 .png, 1 no suffix, 1 .csv): of a kind that has no reader",
        "1 file (1 .log): ignored by git. To read one, track it",
        "1 folder: hidden, installed or generated",
    ):
        assert expected in said

    vault.write({"c.csv": None, "d.xlsx": ""})
    vault.catch_up()
    groups = {group["rule"]: group for group in vault.call("status")["summary"]["not_read"]}
    assert groups["unknown_kind"]["suffixes"] == {".png": 2, "no suffix": 1, ".xlsx": 1}


def test_a_link_within_the_vault_is_a_second_name(make_vault):
    vault = make_vault(
        {
            "core/__init__.py": "",
            "core/tides.py": "def offset(): ...",
            "app/__init__.py": "",
            "by_folder.py": "from old.tides import offset\ndef by_folder(): offset()",
            "by_file.py": "from app import sea\ndef by_file(): sea.offset()",
            "web/lib/level.ts": "export function level() {}",
            "web/page.ts": "import { level } from './shared/level'\nfunction page() { level() }",
            "docs/Harbour.md": "",
            "Index.md": "[[Port]]",
            "Guide.md": "[moon](again/Moon.md)",
        },
        serve=True,
    )
    assert not callers(vault, "offset")
    links = {"old": "core", "app/sea.py": "../core/tides.py", "web/shared": "lib", "Port.md": "docs/Harbour.md"}
    for name, target in (links | {"again": "docs", "docs/up": ".."}).items():
        (vault.folder / name).symlink_to(target)
    eventually(lambda: callers(vault, "offset") == {"by_folder", "by_file"})
    assert (callers(vault, "level"), backlinks(vault, "Harbour")) == ({"page"}, ["Index.md"])
    assert "old/tides.py" not in vault.indexed_paths()

    vault.write({"docs/Moon.md": "", "core/tides.py": "def shift(): ...\ndef offset(): ..."})
    vault.catch_up()
    assert backlinks(vault, "Moon") == ["Guide.md"]
    vault.run("verify")

    (vault.folder / "app/sea.py").unlink()
    eventually(lambda: callers(vault, "offset") == {"by_folder"})
