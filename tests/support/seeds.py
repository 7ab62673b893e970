"""How much the seeded tests try. `THOROUGH=1` asks for the long run."""

import os

IS_THOROUGH = bool(os.environ.get("THOROUGH"))


def seeds(quick, thorough):
    return range(thorough if IS_THOROUGH else quick)
