"""What `pubspec.yaml` says about imports."""

import re
from typing import Any

_NAME = re.compile(r"""^name[ \t]*:[ \t]*["']?(\w+)""", re.MULTILINE)


def read_pubspec(text: str) -> dict[str, Any]:
    """Only the name matters, and it is found even while the rest of the file is half written."""
    return {"name": match[1]} if (match := _NAME.search(text)) else {}
