"""What is left out by its name: for good, or unless `include` asks for it."""

import re
from collections.abc import Set
from functools import lru_cache

ACCEPTED_FILE = ".muniment-accepted"
_NAMES_REMEMBERED = 1024
"""A walk meets the same few names, such as `__init__.py`, over and over."""
_PRIVATE_FOLDERS = {
    ".git": "it is git's own store",
    ".muniment": "it is the board's folder",
    ".trash": "trash is never indexed",
    "_inbox": "an inbox is never indexed",
    **dict.fromkeys((".aws", ".gnupg", ".kube", ".ssh"), "it is a folder for credentials"),
}
_VISIBLE_HIDDEN_FOLDERS = {".circleci", ".github", ".gitlab", ".idea", ".vscode"}
_INSTALLED_FOLDERS = {"__pycache__", "bower_components", "node_modules"}

_CREDENTIAL_NAMES = {
    *(".git-credentials", ".htpasswd", ".netrc", ".npmrc", ".pgpass", ".pypirc", "_netrc", "credentials.json"),
    *("id_dsa", "id_ecdsa", "id_ed25519", "id_rsa", "kubeconfig"),
    *("secrets.json", "secrets.toml", "secrets.yaml", "secrets.yml"),
    *(".boto", ".dev.vars", ".dockercfg", ".flaskenv", ".my.cnf", ".renviron", ".s3cfg", ".secrets", ".vault-token"),
}
_CREDENTIAL_ENDINGS = (
    ".env",
    ".jks",
    ".kdbx",
    ".key",
    ".keystore",
    ".ovpn",
    ".p12",
    ".p8",
    ".pem",
    ".pfx",
    ".ppk",
    ".tfstate",
    ".tfvars",
    ".tfvars.json",
)
_MARK_OF_A_COPY = re.compile(r"^#|(?:[~#]|[._ -](?:bak|backup|copy|old|orig|save|sw[op]|tmp|\d++))++$")
"""What editors, tools and people add to a file's name when they keep a copy of it."""
_LOCK_NAMES = {"go.sum", "npm-shrinkwrap.json", "package.resolved", "packages.lock.json", "pylock.toml"}
_LOCK_ENDINGS = (".lock", ".lockb", ".lockfile", ".lock.hcl", "-lock.json", "-lock.yaml")
_BUILT_FILE = re.compile(r"\.generated\.|[.-]min\.(?:[cm]?js|css)$|\.map$")

FOLDER_MARKS = {
    "pyvenv.cfg": "it is a Python virtual environment",
    "conda-meta": "it is a conda environment",
    "CACHEDIR.TAG": "it is marked as a cache",
    "CMakeCache.txt": "it is a CMake build folder",
    "PG_VERSION": "it is a database's folder",
}
"""A folder's name proves little, as `build` can hold source. These entries show what the folder around them is."""
LICENCES = frozenset(
    name + suffix for name in ("LICENSE", "LICENCE", "LICENSE-MIT", "COPYING") for suffix in ("", ".md", ".txt")
)


def is_vendored(path: str, names: Set[str]) -> bool:
    return "/vendor/" in f"/{path}" and not names.isdisjoint(LICENCES)


def why_marked(names: Set[str]) -> str | None:
    """What a folder's entries show it to be."""
    if names.isdisjoint(FOLDER_MARKS.keys()):
        return None
    return next(reason for mark, reason in FOLDER_MARKS.items() if mark in names)


@lru_cache(_NAMES_REMEMBERED)
def why_private(name: str, is_folder: bool) -> str | None:
    """No rule overrides this."""
    name = name.lower()
    if name.startswith((".env", "#.env")):
        return "environment files are never indexed"
    if is_folder:
        return _PRIVATE_FOLDERS.get(name)
    name = _MARK_OF_A_COPY.sub("", name)
    if name.startswith(".") and name.endswith("_history"):
        return "a shell's history is never read"
    if name in _CREDENTIAL_NAMES or name.endswith(_CREDENTIAL_ENDINGS):
        return "files of keys and credentials are never indexed"
    return None


@lru_cache(_NAMES_REMEMBERED)
def why_skipped_by_default(name: str, is_folder: bool) -> str | None:
    if is_folder:
        if name.startswith(".") and name not in _VISIBLE_HIDDEN_FOLDERS:
            return "it is a hidden folder"
        is_installed = name in _INSTALLED_FOLDERS or name.endswith((".egg-info", ".dist-info"))
        return "it holds installed or compiled files" if is_installed else None
    name = name.lower()
    if name in _LOCK_NAMES or name.endswith(_LOCK_ENDINGS):
        return "it is a lock file"
    if name == ACCEPTED_FILE:  # It names notes, and those may be hidden from a token.
        return "it is the list of accepted drift"
    if name.startswith(("._", ".#", "~$")):
        return "it is a side file of an editor or a file system"
    return "it is generated or minified" if _BUILT_FILE.search(name) else None
