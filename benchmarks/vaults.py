"""Hold many vaults open and ask them all at once, then back up a home of many more and restore it.

python -m benchmarks.vaults [--open 100] [--stored 1000]
"""

import argparse
import shutil
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from muniment.graph.custody.tables import connection_counts
from muniment.graph.signed.anchor import Anchor
from tests.support.vaults import ScratchHome, ScratchVault


@contextmanager
def timed(what: str) -> Iterator[None]:
    started = time.monotonic()
    yield
    print(f"{what}: {time.monotonic() - started:.1f} s", flush=True)


def serve(home: ScratchHome, folder: Path, count: int) -> None:
    with ExitStack() as held, ThreadPoolExecutor(count) as threads, timed(f"Served {count} vaults"):
        vaults = []
        for number in range(count):
            vault = ScratchVault(home, folder / str(number), {"a.py": f"def f{number}(): ..."}, serve=True)
            vaults.append(held.enter_context(closing(vault)))
        list(threads.map(ScratchVault.catch_up, vaults))
        found = threads.map(lambda number: vaults[number].call("code_find_symbol", name=f"f{number}"), range(count))
        assert [len(each) for each in found] == [1] * count
        with home.store() as store:
            print("Connections: {} of {}".format(*connection_counts(store.schema)))


def add_vaults(home: ScratchHome, total: int) -> None:
    """Each has a log of one action, and no folder."""
    with home.store() as store:
        for number in range(len(store.vaults()), total):
            with closing(store.open_vault(store.add_vault(f"/gone/{number}").id)) as vault:
                vault.log.commit([vault.log.draft("test", b"", None, bytes(16))])
                Anchor(home.paths, vault.log).renew()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--open", type=int, default=100)
    parser.add_argument("--stored", type=int, default=1000)
    arguments = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="vaults-")).resolve()
    print(f"After a failure, the home and its logs stay in {folder}.")
    home, words = (
        ScratchHome(folder / "home"),
        [folder / "data", "--keys", folder / "keys", "--kek", folder / "kek"],
    )
    with home.connect():
        serve(home, folder / "open", arguments.open)
        add_vaults(home, arguments.stored)
        with timed(f"Backed up {arguments.stored:,} vaults"):
            home.run("backup", *words)
    with timed("Restored them over themselves"):
        print(home.run("restore", *words, "--force").stdout.partition("\n")[0])
    with timed("Collected garbage"):
        home.run("store", "gc")
    with timed("Pruned"):
        print(home.run("vault", "prune", "--yes").stderr.splitlines()[-1])
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
