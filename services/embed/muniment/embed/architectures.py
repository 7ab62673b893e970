"""The encoders that Muniment can build from safetensors weights: the BERT family and ModernBERT."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from muniment.embed.network import MAX_TOKENS, RUNTIME, Network

Config = dict[str, Any]


def can_build(config: Config) -> bool:
    """A variant of a known family may have the same weights and other steps, and would silently give other vectors."""
    if config.get("model_type") == "modernbert":
        return config.get("hidden_activation", "gelu") == "gelu" and "global_rope_theta" in config
    steps = config.get("hidden_act", "gelu"), config.get("position_embedding_type", "absolute")
    return config.get("model_type") in ARCHITECTURES and steps == ("gelu", "absolute")


def build_network(weights_file: Path, config: Config, first_token_only: bool) -> bytes:
    """An encoder gives a row for each token, or for the first alone. A model with a head gives its scores."""
    stored = safetensors.numpy.load_file(weights_file)
    network = Network({_without_family(name): value for name, value in stored.items()})
    build, inputs = ARCHITECTURES[config["model_type"]]
    if "qa_outputs.weight" in network.weights:
        return network.finish(network.exact_linear(build(network, config, False), "qa_outputs"), inputs)
    for hidden, output in ("pooler.dense", "classifier"), ("classifier.dense", "classifier.out_proj"):
        if f"{hidden}.weight" in network.weights and f"{output}.weight" in network.weights:
            pooled = network.step("Tanh", network.exact_linear(build(network, config, True), hidden))
            return network.finish(network.exact_linear(pooled, output), inputs)
    return network.finish(build(network, config, first_token_only), inputs)


def _without_family(name: str) -> str:
    return name.removeprefix("bert.").removeprefix("roberta.").removeprefix("model.")


def _bert(network: Network, config: Config, first_token_only: bool) -> str:
    epsilon, depth = config["layer_norm_eps"], config["num_hidden_layers"]
    state = network.normalize(_bert_embeddings(network, config), "embeddings.LayerNorm", epsilon)
    for number in range(depth):
        layer = f"encoder.layer.{number}"
        keys, values = (network.linear(state, f"{layer}.attention.self.{part}") for part in ("key", "value"))
        if first_token_only and number == depth - 1:
            state = network.first_tokens(state, 1)
        queries = network.linear(state, f"{layer}.attention.self.query")
        mixed = _attend(network, config, queries, keys, values)
        state = network.step("Add", state, network.linear(mixed, f"{layer}.attention.output.dense"))
        state = network.normalize(state, f"{layer}.attention.output.LayerNorm", epsilon)
        inner = network.step("Gelu", network.linear(state, f"{layer}.intermediate.dense"), domain=RUNTIME)
        state = network.step("Add", state, network.linear(inner, f"{layer}.output.dense"))
        state = network.normalize(state, f"{layer}.output.LayerNorm", epsilon)
    return state


def _bert_embeddings(network: Network, config: Config) -> str:
    # RoBERTa counts positions from after its padding token, and does not mark the second text of a pair.
    is_roberta = config["model_type"] != "bert"
    positions = network.weight("embeddings.position_embeddings.weight")[is_roberta * (config["pad_token_id"] + 1) :]
    types = network.weight("embeddings.token_type_embeddings.weight")
    words = network.look_up(network.weight("embeddings.word_embeddings.weight"), "input_ids")
    placed = network.step("Add", words, network.look_up(positions, "position_ids"))
    return network.step("Add", placed, network.look_up(types[[0, 0]] if is_roberta else types, "token_type_ids"))


def _modernbert(network: Network, config: Config, first_token_only: bool) -> str:
    epsilon = config["norm_eps"]
    words = network.look_up(network.weight("embeddings.tok_embeddings.weight"), "input_ids")
    state = network.normalize(words, "embeddings.norm", epsilon)
    nearby = _window_bias(network, config["local_attention"] // 2)
    for number, kept in enumerate(_tokens_that_matter(config, 1 if first_token_only else MAX_TOKENS)):
        layer, is_global = f"layers.{number}", _is_global(config, number)
        normal = network.normalize(state, f"{layer}.attn_norm", epsilon) if number else state
        sources = network.first_tokens(normal, kept), normal, normal
        queries, keys, values = map(network.multiply, sources, np.split(network.weight(f"{layer}.attn.Wqkv.weight"), 3))
        base = config["global_rope_theta" if is_global else "local_rope_theta"]
        queries, keys = (_rotate(network, config, value, base) for value in (queries, keys))
        bias = "" if is_global else _fitted(network, nearby, queries, keys)
        mixed = network.linear(_attend(network, config, queries, keys, values, bias), f"{layer}.attn.Wo")
        state = network.step("Add", network.first_tokens(state, kept), mixed)
        normal = network.normalize(state, f"{layer}.mlp_norm", epsilon)
        inner, gate = (network.multiply(normal, part) for part in np.split(network.weight(f"{layer}.mlp.Wi.weight"), 2))
        gated = network.step("Mul", network.step("Gelu", inner, domain=RUNTIME), gate)
        state = network.step("Add", state, network.linear(gated, f"{layer}.mlp.Wo"))
    return network.normalize(state, "final_norm", epsilon)


def _is_global(config: Config, layer: int) -> bool:
    return not layer % config["global_attn_every_n_layers"]


def _tokens_that_matter(config: Config, in_the_end: int) -> list[int]:
    """For each layer, how many of its first tokens the result depends on. A local layer looks only so far ahead."""
    counts = [in_the_end]
    for layer in range(config["num_hidden_layers"] - 1, 0, -1):
        counts.append(MAX_TOKENS if _is_global(config, layer) else counts[-1] + config["local_attention"] // 2)
    return counts[::-1]


def _attend(network: Network, config: Config, queries: str, keys: str, values: str, bias: str = "") -> str:
    inputs = [queries, keys, values, *(["", "", bias] if bias else [])]
    return network.step("MultiHeadAttention", *inputs, domain=RUNTIME, num_heads=config["num_attention_heads"])


def _rotate(network: Network, config: Config, value: str, base: float) -> str:
    width = config["hidden_size"] // config["num_attention_heads"]
    angles = np.outer(np.arange(MAX_TOKENS), float(base) ** (-np.arange(0, width, 2) / width))
    tables = (network.constant(wave(angles).astype(np.float32)) for wave in (np.cos, np.sin))
    return network.step("RotaryEmbedding", value, network.constant(np.array([0])), *tables, domain=RUNTIME)


def _window_bias(network: Network, reach: int) -> str:
    """What is added to attention scores so that a token sees only those within reach."""
    distances = np.abs(np.subtract.outer(np.arange(MAX_TOKENS), np.arange(MAX_TOKENS)))
    return network.constant(np.where(distances <= reach, 0, -1e9).astype(np.float32)[None, None])


def _fitted(network: Network, bias: str, queries: str, keys: str) -> str:
    ends = network.step("Concat", *(network.step("Shape", value, start=1, end=2) for value in (queries, keys)), axis=0)
    return network.step("Slice", bias, network.constant(np.array([0, 0])), ends, network.constant(np.array([2, 3])))


BERT = _bert, ["input_ids", "position_ids", "token_type_ids"]
ARCHITECTURES: dict[str, tuple[Callable[[Network, Config, bool], str], list[str]]] = {
    "bert": BERT,
    "roberta": BERT,
    "xlm-roberta": BERT,
    "modernbert": (_modernbert, ["input_ids"]),
}
