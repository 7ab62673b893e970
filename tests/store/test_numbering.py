import numpy as np

from muniment.graph.numbering import Numbering


def test_ids_that_differ_only_in_their_lowest_bits_are_told_apart_and_keep_their_numbers():
    chance, numbering, known = np.random.default_rng(1), Numbering(), {}
    for _ in range(5):
        ids = (chance.integers(-4, 4, 100) << 60) + chance.integers(0, 30, 100)
        numbering, numbers = numbering.including(ids)
        assert (numbering.ids[numbers] == ids).all()
        known = dict(zip(ids.tolist(), numbers.tolist(), strict=True)) | known
        assert numbering.numbers(np.array([*known, 99])).tolist() == list(known.values())
        assert len(numbering.ids) == len(known)
