"""Damaged text never makes a parser of ours fail: it is read as far as it goes, or refused with a reason."""

import random
from contextlib import suppress
from functools import partial

import pytest

from muniment.features.board import files as board_files
from muniment.features.code.coverage_reports import read_report
from muniment.features.custody import manifests, packages
from muniment.features.memory.markdown_blocks import statements_in
from muniment.features.memory.updates import parse_block
from muniment.ingest.code.catalog import is_code_reader
from muniment.ingest.code.outliner import outline_code
from muniment.ingest.files.patterns import parse_patterns
from muniment.ingest.files.sources import declared_roots
from muniment.ingest.linkers import VaultLinker
from muniment.ingest.notes.outliner import outline_note
from muniment.ingest.notes.pointers import find_pointers
from muniment.ingest.passages import cut_passages
from muniment.ingest.readers import reader_for
from muniment.ingest.reading import text_of
from muniment.ingest.skips import Skip
from muniment.shared.errors import BadInput, VerificationError
from muniment.shared.keys import Keys
from muniment.shared.links import Place
from tests.support.fuzzing import damaged, damaged_bytes
from tests.support.projects import RULES, random_files
from tests.support.seeds import seeds

NOTES = {
    "notes/guide.md": (
        "---\ntitle: Guide\ntags: [a, b/c]\naliases:\n  - The guide\nsee: '[[alpha]]'\ndate: 2024-01-02\n---\n"
        "# Guide\n\nSee [[alpha#Alpha|it]], ![[beta#^id]], [x](../py/alpha.py#L3) and `Alpha.beta()`. #tag ^id\n\n"
        "| a | [[gamma\\|g]] |\n|---|---|\n\n> [!note]\n> - [ ] [ref][1]\n\n```py\nalpha()\n```\n\n[1]: <old/beta.md>\n"
    ),
    "notes/api.rst": (
        "===\nAPI\n===\n\n.. module:: pkg.alpha\n\n.. class:: Alpha(x)\n\n   .. method:: beta()\n\n"
        "See :func:`~pkg.beta`, :doc:`guide <guide>`, ``gamma`` and `a <b>`_::\n\n   alpha()\n\n.. _label:\n"
    ),
    "notes/plain.txt": "Title\n\nalpha_beta() is in py/alpha.py.\n",
    "config.yaml": "password: hunter2hunter2\nurl: https://user:pass@example.invalid/\nlist:\n  - key: value\n",
}


def read_and_link(files):
    linker, outlines = VaultLinker(), {}
    for path, written in files.items():
        reader = reader_for(path)
        with suppress(Skip):
            text = text_of(written.encode(), reader)
            interface, outline = (outline_code if is_code_reader(reader) else outline_note)(text, reader)
            outline.pointers = find_pointers(text, outline.symbols) if is_code_reader(reader) else []
            lines = text.count("\n") + 1
            assert all(1 <= passage.start <= passage.end <= lines for passage in cut_passages(text, outline))
            linker.put(Place("main", path), interface)
            outlines[path] = outline
    for path, outline in outlines.items():
        linker.link(Place("main", path), outline)


def test_damaged_notes_manifests_and_code_are_read_and_linked_without_a_crash():
    for seed in seeds(30, 1500):
        rng = random.Random(seed)
        rules = {path: rng.choice(texts) for path, texts in RULES.items() if reader_for(path)}
        files = NOTES | rules | random_files(rng, 8)
        read_and_link({path: damaged(rng, text) for path, text in files.items()})


def ignore_rules(text, _):
    parse_patterns(text).last_match("docs/a/b.md", "b.md", False)


def board_file(text, _):
    item = board_files.parse(".muniment/scopes/web.toml", text.encode())
    if not isinstance(item, board_files.Unreadable):
        assert board_files.parse(".muniment/scopes/web.toml", board_files.render(item, text.encode())) == item


def sources_file(text, folder):
    (folder / "sources.json").write_bytes(text.encode())
    declared_roots(folder)


def coverage_report(text, folder):
    (folder / "report").write_bytes(text.encode())
    read_report(folder / "report")


UPDATE = (
    '```vault_update\n{"events": [{"type": "note.added", "subject": "a:b", "payload": {"text": "A", "n": 1.5}}]}\n```'
)
PARSERS = {
    "ignore rules": (ignore_rules, "*.md\n!/docs/**/b.m[a-d]\n\\#x\n[[:alpha:]]?/\n[!a]\\ \n"),
    "board file": (board_file, 'id = "web"\nname = "Web" # Ours\nstatus = "built"\npath = "a/b"\n[fields]\nk = "v"\n'),
    "sources.json": (sources_file, '{"sources": [{"source_id": "a", "path": "docs", "exclude": ["*.md"]}]}'),
    "LCOV": (coverage_report, "TN:test_a\nSF:a.py\nDA:1,1\nDA:2,0\nend_of_record\n"),
    "coverage JSON": (coverage_report, '{"files": {"a.py": {"contexts": {"1": ["t.py::test_a|run"]}}}}'),
    "update block": (lambda text, _: parse_block(text), UPDATE),
    "imported Markdown": (lambda text, _: list(statements_in("a.md", text)), NOTES["notes/guide.md"]),
}


@pytest.mark.parametrize("name", PARSERS)
def test_a_damaged_file_of_another_format_is_read_or_refused(name, tmp_path):
    parse, good = PARSERS[name]
    parse(good, tmp_path)
    for seed in seeds(100, 5000):
        with suppress(BadInput):
            parse(damaged(random.Random(seed), good), tmp_path)


def test_a_damaged_sync_package_or_backup_is_refused_or_read_as_it_was(tmp_path):
    keys, file = Keys.create(tmp_path), tmp_path / "backup" / manifests.MANIFEST_FILE
    card = packages.read_card(packages.write_card(keys, bytes(32)))
    package = packages.seal_package(keys, card.device, card.exchange_key, [])
    manifests.write_folder(file.parent, keys.signer, manifests.Manifest("data"), {"a.copy": [b"rows"]})

    def read_backup(content):
        file.write_bytes(content)
        return manifests.read_manifest(file.parent, "data")

    for read, good in (partial(packages.open_package, keys), package), (read_backup, file.read_bytes()):
        whole = read(good)
        for seed in seeds(100, 5000):
            with suppress(BadInput, VerificationError):
                assert read(damaged_bytes(random.Random(seed), good)) == whole
