"""Record what each reader makes of its samples: `python -m tests.support.reader_digests [--unreleased]`."""

import json
import re
import sys
from pathlib import Path

from blake3 import blake3
from msgspec import msgpack

from muniment.ingest.readers import READER_VERSION, reader_for
from muniment.ingest.reading import read

SAMPLES = Path(__file__).parents[1] / "code" / "reader_samples.txt"
RECORD = SAMPLES.with_name("reader_digests.json")
COMMAND = "python -m tests.support.reader_digests"


def samples():
    """Texts by their paths. Each starts at a line `=== path`."""
    _, *pieces = re.split(r"^=== (.*)\n", SAMPLES.read_text(encoding="utf-8"), flags=re.MULTILINE)
    return dict(zip(pieces[::2], pieces[1::2], strict=True))


def digests():
    return {
        path: blake3(msgpack.encode(read(text.encode(), reader_for(path), seconds=60))).hexdigest(8)
        for path, text in samples().items()
    }


def recorded():
    return json.loads(RECORD.read_text(encoding="utf-8"))


def changed_since(record, current):
    return [path for path, digest in record["digests"].items() if current.get(path, digest) != digest]


def main():
    current, record = digests(), recorded()
    changed = changed_since(record, current)
    if changed and record["version"] == READER_VERSION and "--unreleased" not in sys.argv:
        sys.exit(f"These are read differently now: {', '.join(changed)}. Raise READER_VERSION first.")
    RECORD.write_text(json.dumps({"version": READER_VERSION, "digests": current}, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
