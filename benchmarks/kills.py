"""Kill a part of Muniment at seeded moments, and check after each that nothing was lost and nothing is left running.

python -m benchmarks.kills [--moments 200] [--first 0] [--only ACTIVITY]
"""

import argparse
import shutil
import tempfile
import time
from collections import Counter
from contextlib import closing
from itertools import count, islice
from pathlib import Path

from tests.support.activities import ACTIVITIES
from tests.support.crashes import Trial, plan_of


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moments", type=int, default=200)
    parser.add_argument("--first", type=int, default=0, help="The first moment's number, which is its seed.")
    parser.add_argument("--only", choices=ACTIVITIES, help="Pass over the moments of other activities.")
    arguments = parser.parse_args()
    numbers = (number for number in count(arguments.first) if arguments.only in (None, plan_of(number)[0]))
    tally = Counter[str]()
    started = time.monotonic()
    folder = Path(tempfile.mkdtemp(prefix="kills-")).resolve()
    print(f"After a failure, the homes and their logs stay in {folder}.")
    with closing(Trial(folder)) as trial:
        for number in islice(numbers, arguments.moments):
            activity, victim = plan_of(number)
            print(f"{number:4} {activity:12} {victim:17}", end="", flush=True)
            outcome = "cut short" if trial.survive(number, activity, victim) else "went on"
            print(outcome, flush=True)
            tally.update([activity, victim, outcome])
    shutil.rmtree(folder)
    print(f"Survived {arguments.moments} kills in {time.monotonic() - started:.0f} s: {dict(tally)}")


if __name__ == "__main__":
    main()
