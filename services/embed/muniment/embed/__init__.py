"""Embedding, reranking and reading models, and the service that batches calls to them."""

import os

# ONNX Runtime and the hub's client report to their makers by default. Each reads its switch once, as it is imported.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
