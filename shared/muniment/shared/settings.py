"""Settings: `settings.toml` in the home's config folder, overridden by `MUNIMENT_<NAME>` variables."""

import os
import tomllib
from pathlib import Path
from typing import Annotated

import msgspec

from muniment.shared.errors import BadInput

MIB = 1 << 20
Count = Annotated[int, msgspec.Meta(gt=0)]


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    port: Annotated[int, msgspec.Meta(gt=0, lt=65536)] = 19191
    bind_address: str = "127.0.0.1"
    workers: Count = min(os.cpu_count() or 1, 8)
    database_url: str = ""
    broker_url: str = ""
    notes_folder: str = ""
    poll: bool = False
    log_to_file: bool = True
    debug: bool = False

    embed_model: str = "ibm-granite/granite-embedding-small-english-r2"
    """A name on the Hugging Face hub, the full path of a folder, or a model of `embed_endpoint`."""
    rerank_model: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    """A name on the hub, the full path of a folder, or `none`."""
    reader_model: str = "deepset/tinyroberta-squad2"
    """The same, for the model that reads a passage for the fact that was asked."""
    embed_endpoint: str = ""
    """An OpenAI-compatible address, such as Ollama's `http://127.0.0.1:11434/v1`. It is sent the vault's text."""
    embed_key_file: str = ""
    """A file that holds the endpoint's API key."""
    embed_question_prefix: str = ""
    embed_passage_prefix: str = ""
    """What the endpoint's model wants before each question and each passage."""
    embed_url: str = ""
    """Muniment's own embedding service, which then runs the models. An endpoint goes before it for embedding."""
    embed_whole_up_to: Count = 2000
    """Notes, source or tests with more passages than this are embedded by summaries."""
    hnsw_from_passages: Count = 150_000
    """Fewer vectors than this are searched exactly."""
    history_depth: Count = 2000

    max_code_bytes: Count = 2 * MIB
    max_note_bytes: Count = 16 * MIB
    max_parse_seconds: Count = 10
    max_parse_bytes: Annotated[int, msgspec.Meta(ge=64 * MIB)] = 1024 * MIB
    max_link_bytes: Count = 512 * MIB
    """About what a worker may hold of a vault's definitions. Of a larger vault, it loads those that it needs."""
    max_request_bytes: Count = MIB
    max_question_chars: Count = 4000
    max_k: Count = 50
    max_depth: Count = 10
    max_loaded_symbols: Count = 1_000_000
    max_answer_bytes: Count = 24_000
    max_impact_bytes: Count = 10_000

    owner_name: Annotated[str, msgspec.Meta(min_length=1, max_length=60)] = "owner"
    proposals_per_hour: Count = 20
    max_proposal_bytes: Count = 8192
    max_payload_bytes: Count = 65_536

    key_passphrase_file: str = ""
    """The full path of a file that holds the passphrase of wrapped keys."""
    second_anchor_folder: str = ""
    """The full path of a folder, best on another disk, that gets a copy of each anchor of this home."""
    backup_days: Count = 30
    """After this long without a backup, `status` says so."""
    full_check_days: Count = 30
    """After this long without `verify`, `status` says so."""
    shred_grace_days: Annotated[int, msgspec.Meta(ge=0)] = 7
    """How long a subject stays recoverable after `shred`."""
    sync_skew_seconds: Count = 300
    """An event whose clock is further ahead than this is held back from an import."""

    building_seconds: Count = 3600
    sign_in_seconds: Count = 300
    session_seconds: Count = 7 * 24 * 3600


def load_settings(file: Path) -> Settings:
    try:
        saved = tomllib.loads(file.read_text(encoding="utf-8-sig")) if file.exists() else {}
    except (OSError, ValueError) as error:
        raise BadInput(f"{file} cannot be read as UTF-8 TOML: {error}. Fix or remove it.") from None
    variables = {name: os.environ.get(f"MUNIMENT_{name.upper()}") for name in Settings.__struct_fields__}
    try:
        return msgspec.convert(saved | {name: text for name, text in variables.items() if text}, Settings, strict=False)
    except msgspec.ValidationError as error:
        raise BadInput(f"A setting is wrong: {error}. Fix it in {file} or in its MUNIMENT_ variable.") from None
