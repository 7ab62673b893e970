import shutil

import numpy as np
import pytest
from huggingface_hub import snapshot_download

from muniment.embed.formats import WEIGHTS
from muniment.embed.local import LocalEmbedder, LocalReranker
from muniment.embed.preparing import DESCRIPTIONS
from muniment.shared.errors import Unavailable
from muniment.shared.settings import Settings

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


def test_a_folder_without_weights_is_refused_with_the_reason(tmp_path):
    (tmp_path / "tokenizer.json").write_text("{}")
    with pytest.raises(Unavailable, match="neither an ONNX export nor safetensors"):
        LocalEmbedder(str(tmp_path))
