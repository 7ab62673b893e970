import json
import os
import shutil
from contextlib import closing

import pytest
from blake3 import blake3

from muniment.features.sources.editing import append_entry, remove_entry
from muniment.ingest.files.sources import Entry, declared_roots
from muniment.shared.errors import BadInput, Unavailable
from tests.support.vaults import ScratchHome, ScratchVault, eventually, write_files

CODE = {"app/net.py": "def retry_once(): ...\n", "README.md": "# App\n"}
NOTES = {"Retries.md": "# Retries\n\n`retry_once` in [[net.py]] waits.\n", "snippet.py": "def stray(): ...\n"}


def sources_json(*entries):
    return {"sources.json": json.dumps({"sources": entries})}


def listed(vault):
    return [f"{source.get('source_id', '')}:{source['path']}" for source in vault.call("aingle_sources")]


def decisions(vault):
    return [decision["source"] for decision in vault.call("code_impact", target="retry_once")["decisions"]]


@pytest.fixture
def outside(tmp_path):
    write_files(tmp_path / "Team Notes", NOTES)
    return tmp_path / "Team Notes"


def test_sources_are_listed_with_the_hash_of_their_bytes(make_vault):
    vault = make_vault(CODE)
    hashed = blake3(CODE["app/net.py"].encode()).hexdigest()
    assert vault.call("aingle_sources", folder="app/") == [{"path": "app/net.py", "content_hash": hashed}]


def test_a_notes_folder_inside_the_vault_governs_its_code(make_vault):
    roots = {"source_id": "app", "path": ".", "role": "code"}, {"source_id": "wiki", "path": "wiki", "role": "docs"}
    vault = make_vault(CODE | {f"wiki/{path}": text for path, text in NOTES.items()} | sources_json(*roots))
    assert listed(vault) == ["app:app/net.py", "wiki:Retries.md"]
    assert decisions(vault) == ["Retries.md"]
    assert "role `docs`" in vault.call("why", path="wiki/snippet.py")["reason"]


def test_a_notes_folder_outside_governs_from_when_it_is_added_until_it_is_removed(make_vault, outside):
    vault = make_vault(CODE, serve=True)
    vault.run("source", "add", outside, "--role", "docs")
    assert decisions(vault) == ["Retries.md"]
    write_files(outside, {"Later.md": "`retry_once` again."})
    eventually(lambda: "Later.md" in decisions(vault))
    vault.run("source", "remove", "team-notes")
    assert listed(vault) == [":README.md", ":app/net.py"]

    vault.write(sources_json({"source_id": "again", "path": str(outside)}))
    vault.catch_up()
    assert decisions(vault) == []


@pytest.mark.parametrize("through_link", [False, True])
def test_sources_json_cannot_consent_for_the_owner(make_vault, outside, through_link):
    vault = make_vault(CODE)
    (vault.folder / "link").symlink_to(outside)
    vault.write(sources_json({"source_id": "team", "path": "link" if through_link else str(outside), "role": "docs"}))
    [skipped] = vault.catch_up()["skipped"]
    assert "muniment source add" in skipped["reason"]
    assert decisions(vault) == []
    written = (vault.folder / "sources.json").read_bytes()
    vault.call("source_add", folder=str(outside))
    assert (vault.catch_up()["skipped"], decisions(vault)) == ([], ["Retries.md"])
    assert (vault.folder / "sources.json").read_bytes() == written


def test_a_faulty_file_or_a_lost_root_leaves_the_index_as_it_was(make_vault, outside):
    vault = make_vault(CODE)
    vault.call("source_add", folder=str(outside))
    vault.catch_up()
    before, good = listed(vault), (vault.folder / "sources.json").read_bytes()
    vault.write(sources_json({"source_id": "team", "path": "x", "role": "notes"}))
    with pytest.raises(BadInput, match=r"Entry 1 \('team'\).*role"):
        vault.catch_up()
    vault.write({"sources.json": good})
    shutil.rmtree(outside)
    with pytest.raises(Unavailable, match="team-notes"):
        vault.catch_up()
    assert listed(vault) == before


def test_while_the_file_is_faulty_files_leave_and_change_but_none_comes_in(make_vault):
    first = make_vault({f"{name}.py": f"def {name}(): ..." for name in ("deleted", "ignored", "edited")})
    first.close()
    edits = {"deleted.py": None, ".gitignore": "ignored.py", "edited.py": "", "new.py": "", "sources.json": "{"}
    with closing(ScratchVault(first.home, first.folder, edits)) as vault:
        with pytest.raises(BadInput, match="no new file"):
            vault.catch_up()
        assert (vault.indexed_paths(), vault.call("code_find_symbol", name="edited")) == (["edited.py"], [])
        vault.write({"sources.json": None})
        assert vault.catch_up()["files"] == 2


def test_consent_is_taken_back_while_the_file_is_faulty(make_vault, outside):
    vault = make_vault(CODE)
    vault.call("source_add", folder=str(outside))
    vault.catch_up()
    vault.write(sources_json({"source_id": "team-notes", "path": str(outside)}, {"source_id": "no path"}))
    vault.call("source_remove", source_id="team-notes")
    with pytest.raises(BadInput):
        vault.catch_up()
    assert vault.indexed_paths() == sorted(CODE)


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        ({"source_id": "a", "path": "other"}, "same `source_id`"),
        ({"source_id": "b", "path": "./docs/"}, "same folder"),
        ({"source_id": "b/c", "path": "other"}, "letters, digits"),
        ({"source_id": "b", "path": "docs/../.trash"}, "cannot be a root"),
        ({"source_id": "b", "path": "other", "exlude": []}, "exlude"),
        ({"source_id": "b", "path": "a\0b"}, "null"),
        ({"path": "other"}, "source_id"),
        ("other", "object"),
    ],
)
def test_a_faulty_entry_is_named(tmp_path, entry, complaint):
    write_files(tmp_path, sources_json({"source_id": "a", "path": "docs"}, entry))
    with pytest.raises(BadInput, match=f"Entry 2.*{complaint}"):
        declared_roots(tmp_path)


@pytest.mark.parametrize("entries", ["", '{"source_id":"é",   "path":"a"}'])
def test_adding_and_removing_an_entry_keeps_every_other_byte(tmp_path, entries):
    original = f'\ufeff{{\r\n\t"about": "[sources]",\r\n\t"sources": [{entries} ]\r\n}}'.encode()
    write_files(tmp_path, {"sources.json": original})
    append_entry(tmp_path, Entry("new", "b", "docs"))
    assert declared_roots(tmp_path)[-1].role == "docs"
    remove_entry(tmp_path, 1 if entries else 0)
    assert (tmp_path / "sources.json").read_bytes() == original


@pytest.mark.parametrize("names", [("caf\xe9", "cafe\u0301"), ("cafe\u0301", "caf\xe9")])
def test_a_root_is_found_however_its_accents_are_spelled(tmp_path, names):
    on_disk, written = names
    write_files(tmp_path, {f"{on_disk}/a.md": "A"} | sources_json({"source_id": "wiki", "path": written}))
    assert os.listdir(declared_roots(tmp_path)[-1].folder) == ["a.md"]


def test_why_explains_what_was_read_and_what_was_not(make_vault):
    vault = make_vault(CODE | {".gitignore": "*.log.md\n", "a.log.md": "", "blob.md": bytes(range(256))})
    assert vault.run("why", "app/net.py").stdout.startswith("app/net.py is indexed: it is read as python")
    assert "`*.log.md`" in vault.call("why", path="a.log.md")["reason"]
    assert vault.call("why", path="blob.md")["reason"].startswith("binary")


def test_the_notes_folder_is_a_root_like_any_other(make_vault, outside, tmp_path):
    vault = make_vault(CODE, home=ScratchHome(tmp_path / "home", notes_folder=outside))
    roots = [(root["source_id"], root["allowed"], root["files"]) for root in vault.call("source_list")]
    assert roots == [("main", True, 2), ("notes", True, 1)]
    write_files(tmp_path, {"notes/a.md": "A"})
    assert vault.call("source_add", folder=str(tmp_path / "notes"))["source_id"] == "notes-2"


def test_a_root_gives_a_suffix_or_a_pattern_a_language(make_vault):
    files = {"a.tpl": "<?php function water() {}", "bin/sow.x": "def sow(): ...", "qt.ts": "function dig() {}"}
    vault = make_vault(files)

    def found():
        return [name for name in ("water", "sow", "dig") if vault.call("code_find_symbol", name=name)]

    assert found() == ["dig"]
    languages = {".tpl": "PHP", "*.x": "lua", "bin/**": "python", "*.ts": "text"}
    vault.write(sources_json({"source_id": "main", "path": ".", "languages": languages}))
    vault.catch_up()
    assert found() == ["water", "sow"]
    vault.write({"a.tpl": "<?php function dig() {}"})
    vault.catch_up()
    assert found() == ["sow", "dig"]


@pytest.mark.parametrize(("languages", "advice"), [({".x": "c++"}, "use one of .*cpp"), ({"old/": "c"}, "no file")])
def test_a_wrong_language_or_pattern_is_refused(tmp_path, languages, advice):
    write_files(tmp_path, sources_json({"source_id": "main", "path": ".", "languages": languages}))
    with pytest.raises(BadInput, match=advice):
        declared_roots(tmp_path)
