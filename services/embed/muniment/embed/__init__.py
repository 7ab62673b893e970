"""Embedding and reranking models, and the service that batches calls to them."""
