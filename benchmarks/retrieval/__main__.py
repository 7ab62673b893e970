"""Measure ranking and verdicts with the product's own code, and fit the verdicts.

DATA has a folder for each set of questions, which holds `questions.jsonl` and `vault/`. A question's row is
{"question", "answerable", "kind", "relevant": [{"source", "lines": [first, last]}]}, where `lines` may be left out.
MUNIMENT_ variables choose other models. "Left out" figures judge each set by a fit to the other sets alone.
"""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec
import platformdirs

from benchmarks.retrieval.fitting import fit, score
from benchmarks.retrieval.models import NoModels, RememberedModels
from benchmarks.retrieval.question_sets import QuestionSet
from benchmarks.retrieval.trials import Trial, run_trials
from muniment.features.library.summaries import Detail
from muniment.features.search.verdict import CALIBRATION_FILE, Calibration, Verdict, judge
from muniment.shared.paths import HomePaths
from muniment.shared.settings import load_settings

_CODE_FEATURES = ["coverage", "unheld_word", "closeness", "defined", "undefined"]
FEATURES = {
    "notes": {
        "with models": ["reranker_best", "reranker_mean", "matched", "missing_name", "keyword_lead", "concentration"],
        "by keyword": ["coverage", "matched", "closeness", "missing_name", "keyword_lead", "concentration"],
    },
    "code": {
        "with models": ["cosine", *_CODE_FEATURES],
        "by keyword": ["length", "symbol_name", "file_name", "missing_word", *_CODE_FEATURES],
    },
}


def show(title: str, trials: Sequence[Trial], verdict: Callable[[Trial], Verdict], each_set: bool = False) -> None:
    for name, figures in score(trials, verdict).items():
        if each_set or name == "mean":
            print(f"  {title:24}{name:12}", *(f"{key} {value:.3f}" for key, value in figures.items()), sep="  ")


def show_shipped(kind: str, trials: list[Trial]) -> None:
    whole = [trial for trial in trials if not trial.is_small]
    show("as shipped", whole, lambda trial: judge(kind, trial.evidence), each_set=True)


def calibrate(trials: list[Trial], features: list[str]) -> Calibration:
    calibration = fit(trials, features)
    whole, small = ([trial for trial in trials if trial.is_small == is_small] for is_small in (False, True))
    show("fitted", whole, lambda trial: calibration.judge(trial.evidence))
    if len(names := {trial.set for trial in trials}) > 1:
        blind = {name: fit([trial for trial in trials if trial.set != name], features) for name in names}
        show("left out", whole, lambda trial: blind[trial.set].judge(trial.evidence), each_set=True)
        show("left out, three files", small, lambda trial: blind[trial.set].judge(trial.evidence))
    return calibration


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--corpora", type=Path, default=Path(), help="holds the vaults that DATA lacks, by set")
    parser.add_argument("--only", choices=FEATURES, help="one kind of set")
    parser.add_argument(
        "--calibrate", action="store_true", help="fit the verdicts anew, and save the fit as the product's"
    )
    parser.add_argument(
        "--detail",
        choices=[each.name.lower() for each in Detail],
        default="passage",
        help="what a vector stands for. A large vault has one for each run, and a very large one for each file",
    )
    options = parser.parse_args()
    sets = [QuestionSet(file.parent, options.corpora) for file in sorted(options.data.glob("*/questions.jsonl"))]
    remembered = platformdirs.user_cache_path("muniment", ensure_exists=True) / "retrieval-benchmark.sqlite"
    models = RememberedModels(load_settings(HomePaths.find().settings), remembered, Detail[options.detail.upper()])
    saved = msgspec.json.decode(CALIBRATION_FILE.read_bytes())
    for kind in sorted({each.kind for each in sets if options.only in (None, each.kind)}):
        saved[kind] = []
        for mode, features in FEATURES[kind].items():
            helpers = models if mode == "with models" else NoModels()
            print(f"{kind}, {mode}", flush=True)
            trials = [trial for each in sets if each.kind == kind for trial in run_trials(each, helpers)]
            if options.calibrate:
                saved[kind].append(calibrate(trials, features))
            else:
                show_shipped(kind, trials)
    if options.calibrate:
        CALIBRATION_FILE.write_bytes(msgspec.json.format(msgspec.json.encode(saved), indent=2) + b"\n")


if __name__ == "__main__":
    main()
