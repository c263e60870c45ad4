"""Plants faults in dbt-synthea and the demo, and judges the incidents in the JSON of `dq score`.

DQ_SEEDS=2,3 draws other faults. If DQ_KEEP names a folder, the artifacts are kept there, and a later run
judges them again without dbt.
"""

import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import msgspec

from benchmarks.incidents.cases import UNDAMAGED, AssetLineage, Case, Scorer
from benchmarks.incidents.drawing import LIKENESSES, PLANS, Plan, run_pairs, run_singles
from benchmarks.incidents.judging import PairVerdict, SingleVerdict, judge_pair, judge_single
from benchmarks.incidents.keeping import kept_folder
from benchmarks.outside_projects import needs_clones
from benchmarks.verdicts import TargetVerdict, at_least, at_most, not_measured

MIN_SINGLE_COUNT = 40
MIN_PAIR_COUNT = 30


@needs_clones
def measure(folder: Path) -> Iterator[TargetVerdict]:
    singles: list[SingleVerdict] = []
    pairs: list[PairVerdict] = []
    for seed in map(int, os.environ.get("DQ_SEEDS", "1").split(",")):
        for project_name, plan in PLANS.items():
            cases_folder = kept_folder(folder) / f"seed-{seed}" / project_name
            scratch_folder = folder / f"{project_name}-{seed}"
            scratch_folder.mkdir()
            print(f"\n{project_name}, seed {seed}", flush=True)
            cases, scorer = _load_or_run_cases(plan, seed, cases_folder, scratch_folder)
            lineage = AssetLineage(cases_folder / UNDAMAGED)
            singles += filter(
                None, (judge_single(case, scorer, lineage) for case in cases if not case.singles)
            )
            pairs += filter(None, (judge_pair(case, scorer) for case in cases if case.singles))
    if len(singles) < MIN_SINGLE_COUNT or len(pairs) < MIN_PAIR_COUNT:
        yield not_measured(f"only {len(singles)} single faults and {len(pairs)} pairs gave issues.")
        return
    _print_shares(singles, pairs)
    right_percent = 100 * sum(single.is_right for single in singles) / len(singles)
    yield at_least("single faults that are right, in percent", right_percent, 90)
    yield at_most(
        "pairs that are merged, in percent", 100 * sum(pair.is_merged for pair in pairs) / len(pairs), 5
    )


def _load_or_run_cases(
    plan: Plan, seed: int, cases_folder: Path, scratch_folder: Path
) -> tuple[list[Case], Scorer]:
    # The list is written last, so that the cases of an interrupted run are not reused.
    list_file = cases_folder / "cases.json"
    if list_file.exists():
        return msgspec.json.decode(list_file.read_bytes(), type=list[Case]), Scorer(
            cases_folder, scratch_folder
        )
    if cases_folder.exists():
        shutil.rmtree(cases_folder)
    project = plan.prepare(scratch_folder, cases_folder)
    scorer, lineage, random = (
        Scorer(cases_folder, scratch_folder),
        AssetLineage(cases_folder / UNDAMAGED),
        Random(seed),
    )
    singles = list(run_singles(plan, project, scorer, random))
    cases = [*singles, *run_pairs(plan, project, scorer, lineage, singles, random)]
    list_file.write_bytes(msgspec.json.format(msgspec.json.encode(cases)))
    return cases, scorer


def _print_shares(singles: Sequence[SingleVerdict], pairs: Sequence[PairVerdict]) -> None:
    print("\nSingle faults that form one incident with the right cause")
    _print_share("all", [single.is_right for single in singles])
    _print_share("with two or more issues", [single.is_right for single in singles if single.issue_count > 1])
    _print_share("without a history", [single.is_right_without_history for single in singles])
    _print_share(
        "and the cause is the planted asset or downstream of it", [single.is_on_path for single in singles]
    )
    _print_share("and the cause is the planted asset", [single.is_exact for single in singles])
    for kind in sorted({single.case.faults[0].kind for single in singles}):
        _print_share(
            f"kind: {kind}", [single.is_right for single in singles if single.case.faults[0].kind == kind]
        )
    for commands in ("build", "run and test"):
        _print_share(
            f"under {commands}", [single.is_right for single in singles if single.case.commands == commands]
        )
    print("Pairs that are merged")
    _print_share("all", [pair.is_merged for pair in pairs])
    _print_share("without a history", [pair.is_merged_without_history for pair in pairs])
    for likeness in LIKENESSES:
        _print_share(
            f"in common: {likeness}", [pair.is_merged for pair in pairs if pair.case.likeness == likeness]
        )


def _print_share(label: str, verdicts: Sequence[bool | None]) -> None:
    if answers := [verdict for verdict in verdicts if verdict is not None]:
        print(f"  {label:56} {sum(answers):3} of {len(answers):3} {sum(answers) / len(answers):7.1%}")
