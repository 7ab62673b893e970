"""Time a save beside another vault's cold index, against the same save alone.

    python -m benchmarks.neighbours LARGE_FOLDER

A small vault is served. A save adds a caller, and counts until `code_impact` lists it. The large folder is only read,
and is indexed in the same home, from a copy.
"""

import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count
from pathlib import Path

from benchmarks.speed.inputs import assemble
from muniment.gateway.daemon.protocol import CatchUp
from tests.support.vaults import ScratchHome, ScratchVault

SAVES_ALONE = 30
SECONDS_BETWEEN_SAVES = 0.1
_numbers = count()


def timed_save(vault):
    time.sleep(SECONDS_BETWEEN_SAVES)
    name, start = f"caller_{next(_numbers)}", time.perf_counter()
    vault.write({"use.py": f"from lib import target\ndef {name}():\n    return target()\n"})
    while f"#fn:{name}" not in vault.text("code_impact", target="target"):
        time.sleep(0.005)
    return time.perf_counter() - start


def main(source):
    with tempfile.TemporaryDirectory() as scratch:
        home, large = ScratchHome(Path(scratch, "home")), Path(scratch, "large")
        assemble(large, [Path(source).resolve()])
        with closing(
            ScratchVault(home, Path(scratch, "small"), {"lib.py": "def target(): ...\n"}, serve=True)
        ) as small:
            small.catch_up()
            timed_save(small)  # The first one loads the tools.
            alone, beside = [timed_save(small) for _ in range(SAVES_ALONE)], []
            with closing(ScratchVault(home, large, {})) as cold, ThreadPoolExecutor(1) as thread:
                indexing = thread.submit(cold.client.request, CatchUp())
                while not indexing.done():
                    beside.append(timed_save(small))
                indexing.result()
    print("| A save | Saves | Median | Slowest |\n|---|---|---|---|")
    for label, times in ("Alone", alone), ("Beside a cold index", beside):
        print(f"| {label} | {len(times)} | {statistics.median(times) * 1000:.0f} ms | {max(times) * 1000:.0f} ms |")
    print(f"\nThe median is {statistics.median(beside) / statistics.median(alone):.2f} times as long.")


if __name__ == "__main__":
    main(*sys.argv[1:])
