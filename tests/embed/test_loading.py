import gc
import weakref
from contextlib import suppress

import pytest

from muniment.features.library.models import Loader
from muniment.shared.errors import Unavailable
from tests.support.vaults import eventually


class Large:
    """Stands for a model's weights, or a question's view of the library."""


@pytest.mark.parametrize(("error", "message"), [(Unavailable, "No such model"), (KeyError, "failed with KeyError")])
def test_a_failed_load_keeps_neither_its_own_variables_nor_its_callers(error, message, monkeypatch):
    monkeypatch.setattr("muniment.features.library.models.log.disabled", True)  # pytest would keep the record.
    alive = weakref.WeakSet()

    def load():
        alive.add(weights := Large())
        raise error("No such model" if weights else "")

    def ask(view):
        alive.add(view)
        with suppress(Unavailable):
            loader.within(60)

    loader = Loader(load)
    for _ in range(5):
        ask(Large())
    with pytest.raises(Unavailable, match=message):
        loader.within(60)
    eventually(lambda: gc.collect() >= 0 and not alive, seconds=5)
