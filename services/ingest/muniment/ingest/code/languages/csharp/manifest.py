"""What a project file says about names."""

from typing import Any
from xml.etree import ElementTree


def read_project(text: str) -> dict[str, Any]:
    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise ValueError(str(error)) from error
    plain = (using for using in root.iterfind(".//{*}Using") if not using.get("Alias") and not using.get("Static"))
    return {"usings": [name for using in plain for name in using.get("Include", "").split(";") if name]}
