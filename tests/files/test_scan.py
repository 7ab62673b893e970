import json
import os
import random
import shutil
import subprocess
import unicodedata

import pygit2
import pytest
from pygit2.enums import ConfigLevel

from muniment.ingest.files.scan import Scanner
from muniment.ingest.files.sources import declared_roots
from muniment.shared.errors import Unavailable
from muniment.shared.links import Place
from tests.support.vaults import write_files

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is the reference")


@pytest.fixture(autouse=True)
def no_user_configuration(tmp_path_factory, monkeypatch):
    """libgit2 reads `HOME` only once, when it is loaded."""
    settings, home = pygit2.settings, str(tmp_path_factory.mktemp("user"))
    monkeypatch.setenv("HOME", home)
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    before = settings.homedir, settings.search_path[ConfigLevel.GLOBAL]
    settings.homedir = settings.search_path[ConfigLevel.GLOBAL] = home
    yield
    settings.homedir, settings.search_path[ConfigLevel.GLOBAL] = before


def scanner_for(folder, files, **rules):
    write_files(folder, dict.fromkeys(files, "") if isinstance(files, list) else files)
    if rules:
        (folder / "sources.json").write_text(json.dumps({"sources": [{"source_id": "main", "path": ".", **rules}]}))
    return Scanner(declared_roots(folder))


def paths(scanner):
    return sorted(place.path for place in scanner.scan_all().files)


def git(folder, *words):
    return subprocess.run(["git", *words], cwd=folder, check=True, capture_output=True, text=True).stdout


def random_pattern(chance):
    pieces = ["a", "b", "ab", "*", "**", "?", "*.md", "a*", "*b*", "[a-b]", "[!a]*", "[[:alpha:]]b", "\\a", "a b", "[a"]
    path = "/".join(chance.choice(pieces) for _ in range(chance.choice([1, 1, 2, 3])))
    return chance.choice(["", "", "!"]) + chance.choice(["", "", "/"]) + path + chance.choice(["", "", "/", "  ", "\r"])


@needs_git
def test_random_ignore_rules_leave_the_files_that_git_leaves(tmp_path):
    chance, names = random.Random(1), ["a", "b", "ab", "a b"]
    folders = ["", *(f"{x}/" for x in names), *(f"{x}/{y}/" for x in names for y in names), "a/b/a/", "a/b/a/b/"]
    scanner = scanner_for(tmp_path, [f"{folder}{name}.md" for folder in folders for name in ("a", "ba")])
    git(tmp_path, "init", "-q")
    for _ in range(150):
        places = [".gitignore", "a/.gitignore", "a/b/.gitignore", ".git/info/exclude"]
        rules = {place: "".join(random_pattern(chance) + "\n" for _ in range(chance.randrange(4))) for place in places}
        write_files(tmp_path, rules)
        listed = git(tmp_path, "ls-files", "-z", "--others", "--exclude-standard").split("\0")
        expected = sorted(path for path in listed if path.endswith(".md"))
        assert paths(scanner) == expected, rules
        if inside := [path.removeprefix("a/b/") for path in expected if path.startswith("a/b/")]:
            assert paths(scanner_for(tmp_path / "a/b", [])) == inside, rules


def test_a_pattern_full_of_stars_ends(tmp_path):
    deep = "a/" * 30 + "a" * 200 + ".md"
    assert paths(scanner_for(tmp_path, {".gitignore": "*a" * 40 + "b\n" + "**/a/" * 20 + "b", deep: ""})) == [deep]


def test_a_vault_in_an_ignored_folder_stands_on_its_own(tmp_path):
    write_files(tmp_path, {".git/HEAD": "", ".gitignore": "*\n"})
    assert paths(scanner_for(tmp_path / "deep/notes", ["a.md"])) == ["a.md"]


def test_the_users_own_ignore_file_counts_in_a_repository(tmp_path):
    write_files(type(tmp_path).home(), {".gitconfig": "[core]\n\texcludesFile = ~/all\n", "all": "private.md\n"})
    assert paths(scanner_for(tmp_path, [".git/HEAD", "private.md", "public.md"])) == ["public.md"]


@needs_git
@pytest.mark.parametrize("section", ["include", 'includeIf "gitdir:**/work/"', 'includeIf "gitdir:**/play/"'])
def test_an_included_configuration_counts_as_it_does_for_git(tmp_path, section):
    user = {".gitconfig": f"[{section}]\npath = ~/more\n", "more": "[core]\nexcludesFile = ~/all\n", "all": "pay.md"}
    write_files(type(tmp_path).home(), user)
    scanner = scanner_for(tmp_path / "work", ["pay.md", "plan.md"])
    git(tmp_path / "work", "init", "-q")
    expected = ["pay.md", "plan.md"] if "play" in section else ["plan.md"]
    assert paths(scanner) == git(tmp_path / "work", "ls-files", "--others", "--exclude-standard").split() == expected


@needs_git
def test_a_tracked_file_is_indexed_although_a_pattern_matches_it(tmp_path):
    files = dict.fromkeys(["src/lib/kept.py", "src/lib/new.py", "src/lib-x/a.gen.py", "lib/a.py", "b.gen.py"], "")
    scanner = scanner_for(tmp_path, files | {".gitignore": "lib/\n*.gen.py\n"})
    git(tmp_path, "init", "-q")
    git(tmp_path, "add", "--force", "src/lib/kept.py", "b.gen.py")
    assert paths(scanner) == ["b.gen.py", "src/lib/kept.py"]
    assert paths(scanner_for(tmp_path / "src", [])) == ["lib/kept.py"]

    git(tmp_path, "rm", "--cached", "-q", "b.gen.py")
    git(tmp_path, "add", "--force", "lib/a.py")
    scan = scanner.scan_paths([str(tmp_path / ".git/index")])
    assert scan.covers(Place("main", "b.gen.py"))
    assert sorted(place.path for place in scan.files) == ["lib/a.py", "src/lib/kept.py"]


def test_folders_are_skipped_on_evidence_and_not_for_their_name(tmp_path):
    kept = [".github/a.md", "build/a.py", "secrets/a.py", "venv/a.py"]
    skipped = ["env/pyvenv.cfg", "env/a.py", "node_modules/a.py", ".obsidian/a.md", "a.generated.py", "uv.lock"]
    assert paths(scanner_for(tmp_path, kept + skipped)) == kept


def test_a_vendored_library_is_known_by_its_own_licence(tmp_path):
    kept = ["app/vendor/models.py", "app/vendor/orders/views.py", "packages/ui/index.js"]
    skipped = ["vendor/host/lib/lib.go", "static/vendor/chart/src/chart.js"]
    licences = ["vendor/host/lib/LICENSE", "static/vendor/chart/COPYING", "packages/ui/LICENSE"]
    assert paths(scanner_for(tmp_path, kept + skipped + licences)) == kept
    assert skipped[0] in paths(scanner_for(tmp_path, [], include=["/vendor/**"]))


def test_no_rule_brings_in_what_is_private(tmp_path):
    private = [".env.py", "a/.env.local.md", "_inbox/a.md", ".trash/a.md", ".muniment/a.md", ".git/a.md", "id.pem"]
    assert paths(scanner_for(tmp_path, [*private, ".notes/a.md"], include=["*"])) == [".notes/a.md"]


def test_include_reaches_into_an_ignored_folder_and_exclude_wins(tmp_path):
    files = dict.fromkeys(["out/api/a.md", "out/api/old.md", "out/b.md", "drafts/a.md", "c.md"], "")
    scanner = scanner_for(tmp_path, files | {".gitignore": "out/"}, include=["out/api/"], exclude=["old.md", "drafts/"])
    assert paths(scanner) == ["c.md", "out/api/a.md"]


def test_a_submodule_keeps_its_own_rules_and_a_worktree_is_skipped(tmp_path):
    files = {".git/HEAD": "", ".gitignore": "*.py", "part/.git": "gitdir: ../.git/modules/part", "part/a.py": ""}
    files |= {"second/.git": "gitdir: ../.git/worktrees/second", "second/a.md": ""}
    assert paths(scanner_for(tmp_path, files)) == ["part/a.py"]
    assert paths(scanner_for(tmp_path / "second", [])) == ["a.md"]


def test_no_link_is_followed(tmp_path):
    write_files(tmp_path, {"outside/a.md": ""})
    scanner = scanner_for(tmp_path / "vault", ["docs/a.md"])
    for name, target in {"out": "../outside", "b.md": "../outside/a.md", "docs/loop": "..", "c.md": "gone"}.items():
        (tmp_path / "vault" / name).symlink_to(target)
    assert paths(scanner) == ["docs/a.md"]
    assert not scanner.scan_paths([str(tmp_path / "vault/out/a.md"), str(tmp_path / "vault/b.md")]).files


def test_names_are_compared_in_one_form_and_opened_as_spelled(tmp_path):
    decomposed = unicodedata.normalize("NFD", "Crème/brûlée.md")
    scanner = scanner_for(tmp_path, [decomposed])
    [(place, found)] = scanner.scan_paths([str(tmp_path / decomposed)]).files.items()
    assert (place.path, found.location) == ("Crème/brûlée.md", os.fsencode(tmp_path / decomposed))


@pytest.mark.skipif(os.uname().sysname != "Linux", reason="other systems refuse such names")
def test_odd_entries_are_indexed_or_listed(tmp_path):
    scanner = scanner_for(tmp_path, [os.fsdecode(b"caf\xe9.md"), "é.md", unicodedata.normalize("NFD", "é.md")])
    os.mkfifo(tmp_path / "pipe.md")
    assert paths(scanner) == ["caf\ufffd.md", "é.md"]
    assert sorted(place.path for place in scanner.scan_all().skipped) == ["pipe.md", "é.md"]


def test_a_missing_root_is_not_an_empty_one(tmp_path):
    scanner = scanner_for(tmp_path / "vault", ["a.md"])
    shutil.rmtree(tmp_path / "vault")
    for scan in scanner.scan_all, lambda: scanner.scan_paths([str(tmp_path / "vault/a.md")]):
        with pytest.raises(Unavailable, match="cannot be read"):
            scan()


def test_a_nested_root_takes_its_files_from_the_outer_one(tmp_path):
    sources = json.dumps({"sources": [{"source_id": "docs", "path": "docs"}]})
    scanner = scanner_for(tmp_path, {"sources.json": sources, "docs/a.md": "", "b.md": ""})
    assert sorted(scanner.scan_all().files) == [Place("docs", "a.md"), Place("main", "b.md")]


def test_scanning_the_named_paths_keeps_up_with_scanning_everything(tmp_path):
    chance = random.Random(2)
    scanner = scanner_for(tmp_path, [".git/HEAD"])
    known = scanner.scan_all().files
    for step in range(300):
        folder = tmp_path.joinpath(*chance.choices(["a", "b", "_inbox"], k=chance.randrange(3)))
        path = chance.choice([*(folder / name for name in ("x.md", "y.md", ".gitignore", "pyvenv.cfg")), folder])
        path = tmp_path / ".git/info/exclude" if path == tmp_path else path
        if path.is_dir():
            shutil.rmtree(path)
        elif path.exists() and chance.random() < 0.5:
            path.unlink()
        elif path != folder:
            write_files(tmp_path, {path: chance.choice(["x.md", "a/", "!x.md", "/y.md"]) + "\n" * step})
        scan = scanner.scan_paths([str(path)])
        known = {place: file for place, file in known.items() if not scan.covers(place)} | scan.files
        assert known == scanner.scan_all().files


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("out/deep/a.md", "`out`, and that is left out: git ignores it by `out/`"),
        ("photo.png", "no kind of file"),
        (".env", "environment files"),
        ("missing.md", "no such file"),
        ("../elsewhere.md", "outside every root"),
    ],
)
def test_each_absence_has_its_reason(tmp_path, path, reason):
    scanner = scanner_for(
        tmp_path, {".gitignore": "out/", "out/deep/a.md": "", "photo.png": "", ".env": "", "a.md": ""}
    )
    assert reason in scanner.why_not(os.path.normpath(tmp_path / path))
    assert scanner.why_not(str(tmp_path / "a.md")) is None
