"""Turn a model's name or folder into files that ONNX Runtime loads. It is done once for each user."""

import json
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

import msgspec
import platformdirs

from muniment.embed.formats import EXPORTS, WEIGHTS, model_identity
from muniment.shared.errors import Unavailable

DESCRIPTIONS = [
    "config.json",
    "tokenizer.json",
    "1_Pooling/config.json",
    "config_sentence_transformers.json",
    "modules.json",
]


class Usage(msgspec.Struct):
    """How a model's publisher says that it is used."""

    first_token_only: bool = False
    question_prefix: str = ""
    passage_prefix: str = ""


def folder_for(name: str) -> Path:
    return platformdirs.user_cache_path("muniment") / "models" / f"{Path(name).name}-{model_identity(name)}"


def prepared_folder(name: str) -> Path:
    """A folder with `model.onnx`, `tokenizer.json` and `usage.json`. A name is on the Hugging Face hub."""
    folder = folder_for(name)
    if folder.exists():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Path(scratch, "model")
            draft.mkdir()
            _convert(_published_folder(name), draft)
            os.rename(draft, folder)
    except Exception as error:  # The hub's client and the weights' reader each have errors of their own.
        if not folder.exists():  # Otherwise another process got there first.
            cause = str(error).partition("\n")[0][:200].rstrip(".")
            advice = "Check its name and the network, or name a folder by its full path"
            raise Unavailable(f"The model {name} cannot be had: {cause}. {advice}.") from error
    return folder


def _published_folder(name: str) -> Path:
    if (folder := Path(name).expanduser()).is_absolute():
        if not (folder / "tokenizer.json").exists():
            raise ValueError("there is no tokenizer.json in such a folder")
        return folder
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    disable_progress_bars()
    folder = Path(snapshot_download(name, allow_patterns=DESCRIPTIONS))
    for weights in (WEIGHTS, *EXPORTS) if _can_build(folder) else EXPORTS:
        snapshot_download(name, allow_patterns=[weights])
        if (folder / weights).exists():
            break
    return folder


def _can_build(published: Path) -> bool:
    from muniment.embed.architectures import can_build

    return can_build(_read_json(published / "config.json"))


def _convert(published: Path, prepared: Path) -> None:
    from muniment.embed.architectures import build_network

    prompts = _read_json(published / "config_sentence_transformers.json").get("prompts", {})
    usage = Usage(
        first_token_only=_pooling_of(published) == "cls",
        question_prefix=prompts.get("query", ""),
        passage_prefix=prompts.get("document") or prompts.get("passage", ""),
    )
    exports = [published / export for export in EXPORTS if (published / export).exists()]
    if _can_build(published) and (published / WEIGHTS).exists():
        network = build_network(published / WEIGHTS, _read_json(published / "config.json"), usage.first_token_only)
        (prepared / "model.onnx").write_bytes(network)
    elif exports:
        shutil.copyfile(exports[0], prepared / "model.onnx")
    else:
        raise ValueError("it has neither an ONNX export nor safetensors weights of a plain BERT, RoBERTa or ModernBERT")
    shutil.copyfile(published / "tokenizer.json", prepared / "tokenizer.json")
    (prepared / "usage.json").write_bytes(msgspec.json.encode(usage))


def _pooling_of(published: Path) -> str:
    """How the rows of a text's tokens become one vector."""
    modules = published / "modules.json"
    if modules.exists() and any(module["type"].endswith(".Dense") for module in json.loads(modules.read_bytes())):
        raise ValueError("it has a dense layer after pooling, which Muniment does not run")
    config = _read_json(published / "1_Pooling/config.json")
    flagged = "+".join(name.split("_")[2] for name, is_on in config.items() if is_on and "pooling_mode_" in name)
    pooling = str(config.get("pooling_mode") or flagged or "mean")
    if pooling not in ("cls", "mean"):
        raise ValueError(f"it pools by {pooling}, and Muniment only by the first token or the mean")
    return pooling


def _read_json(file: Path) -> dict[str, Any]:
    return dict(json.loads(file.read_bytes())) if file.exists() else {}
