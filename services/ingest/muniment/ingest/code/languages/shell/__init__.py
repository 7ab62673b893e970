"""Shell scripts, and the tests of Bats."""

from muniment.ingest.code.catalog import Format

_TESTS = r"\.bats$|_(test|spec)\.(ba)?sh$|(^|/)test_[^/]*\.(ba)?sh$"
_SHELLS = "sh", "bash", "dash", "ash", "zsh", "ksh", "bats"

FORMATS = (
    Format(
        "shell",
        (".sh", ".bash", ".zsh", ".ksh", ".bats"),
        (".bashrc", ".zshrc", ".envrc"),
        _TESTS,
        interpreters=_SHELLS,
    ),
)
