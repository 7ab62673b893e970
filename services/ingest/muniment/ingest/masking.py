"""Mask the credentials in a file before any reader sees it, so that no outline, signature or passage can hold one."""

import re
from typing import get_args

from tree_sitter_language_pack import SupportedLanguage

from muniment.ingest.code.catalog import is_code_reader, is_manifest
from muniment.ingest.code.languages.templates import TEMPLATE_READER
from muniment.ingest.code.secret_literals import secret_literals
from muniment.shared.credentials import formats, mask
from muniment.shared.credentials.names import secret_names
from muniment.shared.credentials.spans import lowered_bytes, without

_CONFIG_READERS = {"text", "shell", "compose", "dockerfile", "properties", "yaml settings", "json settings"}
"""In these a value needs no quotes."""
_GRAMMARS: dict[str, str] = {name: name for name in get_args(SupportedLanguage) if name != "sql"} | {
    "astro": "tsx",
    "c-header": "cpp",
    "Package.swift": "swift",
    "svelte": "tsx",
    "vue": "tsx",
}
"""SQL binds by keywords, as in `WITH PASSWORD '…'`, so it is read as prose is."""
_TEMPLATE_TAG = re.compile(r"\{[{%]")


def mask_file(text: str, reader: str) -> str:
    if reader in _CONFIG_READERS or (is_manifest(reader) and reader not in _GRAMMARS):
        return mask(text, is_config=True)
    if reader == TEMPLATE_READER and "</" not in text:
        return _mask_template_of_settings(text)
    if not (is_code_reader(reader) and reader in _GRAMMARS):
        return mask(text)
    lowered = lowered_bytes(text)
    literals = secret_literals(text, secret_names(text, lowered), _GRAMMARS[reader])
    return without(text, [*formats.credentials(text, lowered, False), *literals])


def _mask_template_of_settings(text: str) -> str:
    """Such as `app.conf.j2`. A line with a tag is not taken for a setting, since `token=token` there is code."""
    as_prose = mask(text)
    lines = zip(as_prose.split("\n"), mask(as_prose, is_config=True).split("\n"), strict=True)
    return "\n".join(prose if _TEMPLATE_TAG.search(prose) else setting for prose, setting in lines)
