import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import snapshot_download
from tokenizers import Tokenizer

from muniment.embed import encoder
from muniment.embed.architectures import build_network
from muniment.embed.formats import WEIGHTS, unit
from muniment.embed.local import LocalEmbedder, LocalReranker
from muniment.embed.preparing import DESCRIPTIONS
from muniment.shared.errors import Unavailable
from muniment.shared.settings import Settings
from tests.support.vaults import write_files

TEXTS = ["The boiler is serviced in October.", "def add(a, b):\n    return a + b", "word " * 2000]


def test_the_reranker_gives_the_scores_on_its_publishers_card():
    question = "How many people live in Berlin?"
    answer = "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers."
    pairs = [(question, answer), (question, "Berlin is well known for its museums.")]
    assert LocalReranker(Settings().rerank_model).rerank(pairs) == pytest.approx([8.61, -4.32], abs=0.3)


def test_weights_in_a_folder_give_the_vectors_of_an_onnx_export_of_the_same_model(tmp_path, monkeypatch):
    exported = LocalEmbedder("Xenova/all-MiniLM-L6-v2").embed(TEXTS[:2], is_question=False)
    published = snapshot_download("sentence-transformers/all-MiniLM-L6-v2", allow_patterns=[*DESCRIPTIONS, WEIGHTS])
    folder = shutil.copytree(published, tmp_path / "model")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    built = LocalEmbedder(str(folder)).embed(TEXTS[:2], is_question=False)
    assert (built * exported).sum(axis=1).min() > 0.98


@pytest.mark.parametrize("name", [Settings().embed_model, "ibm-granite/granite-embedding-30m-english"])
def test_a_question_lies_nearest_to_its_answer_whatever_else_is_in_the_batch(name):
    embedder = LocalEmbedder(name)
    passages = embedder.embed(TEXTS, is_question=False)
    questions = embedder.embed(["When is the heating checked?", "sum two numbers"], is_question=True)
    assert (questions @ passages.T).argmax(axis=1).tolist() == [0, 1]
    assert np.array_equal(embedder.embed(TEXTS[:1], is_question=False)[0], passages[0])


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({}, "neither an ONNX export nor safetensors"),
        ({"config.json": '{"model_type": "bert", "hidden_act": "relu"}', WEIGHTS: ""}, "plain BERT"),
        ({"1_Pooling/config.json": '{"pooling_mode_lasttoken": true}'}, "pools by lasttoken"),
        ({"1_Pooling/config.json": '{"pooling_mode": "max"}'}, "pools by max"),
        ({"modules.json": '[{"type": "sentence_transformers.models.Dense"}]'}, "dense layer"),
    ],
)
def test_a_model_that_would_not_run_as_published_is_refused_with_the_reason(tmp_path, files, reason):
    write_files(tmp_path, {"tokenizer.json": "{}"} | files)
    with pytest.raises(Unavailable, match=reason):
        LocalEmbedder(str(tmp_path))


def test_leaving_out_the_tokens_that_cannot_reach_the_first_does_not_change_its_vector():
    published = Path(snapshot_download(Settings().embed_model, allow_patterns=[*DESCRIPTIONS, WEIGHTS]))
    config = json.loads((published / "config.json").read_bytes())
    text = "Which of these matters? " + "word " * 150 + "The boiler is serviced in October. " * 10
    tokens = {"input_ids": [Tokenizer.from_file(str(published / "tokenizer.json")).encode(text).ids]}
    networks = (build_network(published / WEIGHTS, config, first_token_only) for first_token_only in (True, False))
    short, whole = (unit(encoder.onnxruntime.InferenceSession(each).run(None, tokens)[0][0, 0]) for each in networks)
    assert short @ whole > 0.998
