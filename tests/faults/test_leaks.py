"""Marker words are planted everywhere that text goes in, and sought wherever it must not come out."""

import re
import subprocess
import sys
import urllib.request
from contextlib import closing, suppress

import msgspec

from muniment.gateway.operations import operations
from muniment.shared.errors import MunimentError
from tests.support.boards import build, with_git
from tests.support.memory import Owner
from tests.support.vaults import ScratchHome, ScratchVault, write_files

INDEXED = {
    "zqfolder/zqfile.py": "def zqsymbol(zqparameter):\n    'Zqdocstring.'\n    zqunresolved()\n",
    "zqnote.md": "---\ntags: [zqtag]\n---\n# Zqheading\n\nZqsentence about `zqsymbol`, `zqgone()` and [[zqlink]].\n",
    "zqbinary.py": b"zqbytes\0\1\2" * 50,
    "settings.yaml": "password: zxpassword1234\n",
    ".gitignore": "ignored/\n",
    "sources.json": '{"sources": [{"source_id": "main", "path": ".", "exclude": ["barred.md"]}]}',
}
# What is in these may reach no answer either, by any route.
EXCLUDED = {
    "ignored/a.py": "def zxignored(): zqsymbol()\n",
    "barred.md": "# Zxbarred\n\n`zqsymbol` and [[zqnote]].\n",
    ".env": "KEY=zxenvironment\n",
    "_inbox/a.md": "Zxinbox `zqsymbol`\n",
}
OUTSIDE = {"a.md": "# Zxoutside\n\n`zqsymbol` and [[zqnote]].\n", "b.py": "def zxbeyond(): zqsymbol()\n"}
ASKED = [
    "zqsymbol",
    "zqnote.md",
    "password key",
    "barred.md",
    "ignored/a.py",
    "linked.md",
    "door/a.md",
    "../outside/a.md",
]
MARKER = re.compile(
    rb"(?i)z[qx](?:folder|file|symbol|param|docstr|unres|tag\b|head|senten|gone|link|bin|bytes|note|"
    rb"passw|ignored|barred|envir|inbox|outside|beyond|commit|fact|token|scope|vault|quest)"
)


def answers_of_every_tool(vault):
    """Each required argument is given each of the words. Refusals count as answers."""
    for name, declared in operations().items():
        if declared.endpoint and declared.grant == "read":
            required = [field.encode_name for field in msgspec.structs.fields(declared.arguments) if field.required]
            for word in ASKED if required else [""]:
                try:
                    yield vault.text(name, **dict.fromkeys(required, word))
                except MunimentError as error:
                    yield str(error)


def use_everything(vault, backup):
    with_git(vault).git("commit", "--amend", "-m", "Zqcommit")
    vault.catch_up()
    build(vault, "Zqscope", path="zqfolder")
    vault.call("commit_agreement", message="Zqcommit again")
    Owner(vault.call).add("note.added", "project:zqfact", text="Zqfact.")
    with suppress(MunimentError):
        vault.call("aingle_ground", question="Zqquestion", k="zqquestion")
    vault.run("backup", backup / "data", "--keys", backup / "keys", "--kek", backup / "kek")
    token = vault.call("token_create", name="zqtoken")["token"]
    request = urllib.request.Request(f"http://127.0.0.1:{vault.listen()}/metrics")
    request.add_header("Authorization", f"Bearer {token}")
    with urllib.request.urlopen(request) as reply:
        (backup / "metrics").write_bytes(reply.read())
    return token


def test_no_marker_is_stored_or_logged_and_no_excluded_one_is_served(tmp_path):
    home, folder, kept = ScratchHome(tmp_path / "home"), tmp_path / "zqvault", tmp_path / "kept"
    write_files(tmp_path / "outside", OUTSIDE)
    write_files(folder, EXCLUDED)
    (folder / "linked.md").symlink_to(tmp_path / "outside/a.md")
    (folder / "door").symlink_to(tmp_path / "outside")
    (kept / "tmp").mkdir(parents=True)
    home.environment |= {"TMPDIR": str(kept / "tmp"), "PGHOSTADDR": "127.0.0.1", "PGSERVICE": "nowhere"}
    with closing(ScratchVault(home, folder, INDEXED, serve=True, history=True)) as vault:
        token = use_everything(vault, kept)
        answers = "\n".join(answers_of_every_tool(vault)).lower()
        assert "zqdocstring" in answers and "zqsentence" in answers
        assert re.findall("zx[a-z]{4,}", answers) == []
        # Before the engine stops, while the write-ahead log still holds everything.
        files = [path for path in (*home.folder.rglob("*"), *kept.rglob("*")) if path.is_file()]
        stored = {path: path.read_bytes() for path in files}
    assert any("pg_wal" in path.parts for path in stored)
    assert [path for path, content in stored.items() if MARKER.search(content) or token.encode() in content] == []


def test_an_exception_that_nobody_catches_is_logged_without_its_text():
    script = """if True:
        import threading
        from muniment.shared.logs import start_logging
        start_logging(debug=False)
        threading.Thread(target=int, args=["zq" + "thread"]).start()
        int("zq" + "main")
    """
    logged = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert logged.count('"error": "ValueError"') == 2 and "zq" not in logged
