import numpy as np

from muniment.embed.formats import unit
from muniment.graph.sketching import BITS, Sketcher, space_around
from muniment.graph.vectors import Sketches
from muniment.shared.key_material import KeyMaterial
from muniment.shared.keys import Keys


def sketches(key, vectors):
    sketcher = Sketcher(Keys(KeyMaterial(key, key, {1: key})), "vault", 1, space_around("model", vectors))
    return np.array([list(bits) for bits in sketcher.sketch(vectors)])


def test_sketches_keep_neighbours_together_but_only_under_one_key():
    random = np.random.default_rng(1)
    # Real vectors share a large common part, which only centring removes.
    first = 5 + random.normal(size=(100, 384))
    vectors = unit(np.concatenate([first, first + 0.7 * random.normal(size=first.shape)]))
    ours, theirs = sketches(b"a" * 32, vectors), sketches(b"b" * 32, vectors)
    distances = (ours[:100, None] != ours[None, 100:]).sum(axis=2)
    assert distances.argmin(axis=1).tolist() == list(range(100))
    assert 0.48 < (ours != theirs).mean() < 0.52


def test_pgvector_is_found_in_any_schema(make_vault, own_home):
    with make_vault({}, home=own_home).store() as store:
        store.schema.run('CREATE SCHEMA "Extensions"')
        store.schema.run('ALTER EXTENSION vector SET SCHEMA "Extensions"')
        sketches = Sketches(store.schema, store.keys)
        sketches.build_hnsw(1)
        assert sketches.has_hnsw(1) == sketches.can_use_pgvector
        sketches.can_use_pgvector = True  # With no sketch to compare, that is safe on any processor.
        assert sketches.nearest(1, "0" * BITS, 10).passages == []
