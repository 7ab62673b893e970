"""Score the call graph on each labelled corpus, fetching into FOLDER those that are not there yet.

python -m benchmarks.call_accuracy FOLDER [NAME...] [--errors]
"""

import argparse
import subprocess
from pathlib import Path

from benchmarks.call_accuracy.truth import Truth
from benchmarks.calls import Corpus

HERE = Path(__file__).parent
NAMES = sorted(labels.name.removesuffix(".jsonl.gz") for labels in (HERE / "labels").iterdir())


def report(name: str, folder: Path, lists_errors: bool) -> None:
    if not folder.exists():
        subprocess.run([HERE / "get_corpus.sh", name, folder], check=True)
    truth, calls = Truth(HERE / "labels" / f"{name}.jsonl.gz"), list(Corpus(folder).calls())
    if lists_errors:
        verdict = truth.judge(calls)
        for label, edges in ("wrong", verdict.wrong), ("missed", truth.edges - verdict.right):
            for (file, line), target in sorted(edges, key=str):
                print(f"{label} {file}:{line} -> {target[0]}:{target[1]} {target[-1]}")
    proven = truth.score(call for call in calls if call["certain"])
    print(
        f"{name}: F1 {truth.score(calls)['f1']:.3f} over {len(truth.edges)} pairs;",
        f"proven precision {proven['precision']:.3f}, recall {proven['recall']:.3f}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", metavar="name", help=f"any of {', '.join(NAMES)}")
    parser.add_argument("--errors", action="store_true", help="first list the wrong and the missed edges")
    arguments = parser.parse_args()
    for name in arguments.names or NAMES:
        report(name, arguments.folder / name, arguments.errors)


main()
