"""An OpenAI-compatible endpoint that does not take every text."""

import numpy as np
import pytest

from muniment.embed.choice import embedder_identity, open_embedder
from muniment.shared.errors import Unavailable
from muniment.shared.settings import Settings
from tests.support.endpoints import embedding_endpoint, settings_for


@pytest.fixture
def endpoint():
    with embedding_endpoint() as server:
        yield server


def embed(endpoint, texts, is_question=False, **settings):
    return open_embedder(Settings(**settings_for(endpoint), **settings)).embed(texts, is_question)


def test_a_text_that_is_too_long_gets_the_mean_of_all_its_pieces(endpoint):
    texts = ["red couch", " ".join(f"word{n}" for n in range(200)), "blue lamp"]
    whole = embed(endpoint, texts)
    endpoint.refuses = lambda text: len(text) > 400
    assert np.einsum("nd,nd->n", whole, embed(endpoint, texts)) == pytest.approx(1, abs=0.05)


def test_a_text_that_is_refused_at_any_length_holds_up_no_other(endpoint):
    endpoint.refuses = lambda text: "<|end|>" in text
    assert np.linalg.norm(embed(endpoint, ["red couch", "<|end|>"]), axis=1) == pytest.approx([1, 0])


def test_a_server_that_refuses_everything_is_quoted_after_a_few_requests(endpoint):
    endpoint.refuses = lambda text: True
    with pytest.raises(Unavailable, match=r"HTTP 400.*It said: .*no room"):
        embed(endpoint, ["word " * 280] * 32)
    assert len(endpoint.texts) < 50


def test_prefixes_are_sent_also_where_the_stack_has_a_service(endpoint):
    prefixes = {"embed_question_prefix": "query: ", "embed_passage_prefix": "passage: "}
    for is_question in True, False:
        embed(
            endpoint, ["couch"], is_question, embed_url=f"http://127.0.0.1:{endpoint.server_port}/service", **prefixes
        )
    assert endpoint.texts == ["query: couch", "passage: couch"]
    plain = settings_for(endpoint)
    assert embedder_identity(Settings(**plain)) != embedder_identity(Settings(**plain, **prefixes))
