"""Write a file of the user's."""

import os
from pathlib import Path

from muniment.shared.errors import Unavailable
from muniment.shared.private_files import flush_to_disk, replace_file


def write_in_vault(file: Path, content: bytes) -> None:
    try:
        has_other_names = file.is_file() and file.lstat().st_nlink > 1
        (_overwrite if has_other_names else replace_file)(file, content)
    except OSError as error:
        advice = "Check its permissions. The stack needs MUNIMENT_READ_ONLY=false."
        raise Unavailable(f"{file} cannot be written: {error.strerror}. {advice}") from None


def _overwrite(file: Path, content: bytes) -> None:
    """Replacing a file would part it from its hard links. It grows first, so that a full disk spoils no old byte."""
    size = file.stat().st_size
    try:
        with file.open("ab") as stream:
            stream.write(content[size:])
    except OSError:
        os.truncate(file, size)
        raise
    with file.open("r+b") as stream:
        stream.write(content)
        stream.truncate()
        flush_to_disk(stream.fileno())
