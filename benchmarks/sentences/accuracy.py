"""Audits labelled descriptions on DuckDB, and compares what dq says of them with their labels.

Of the held-out set it prints only counts. DQ_SENTENCES names another file, in the format that labelled.py
describes, for which it also prints each miss and each wrong flag.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from benchmarks.held_out import judge_set
from benchmarks.sentences.judging import Judgement, judge_descriptions
from benchmarks.sentences.labelled import find_mislabelled, load_tables, read_labelled_set
from benchmarks.sentences.sources import create_project, declare_sources
from benchmarks.verdicts import TargetVerdict, at_least, at_most, not_measured
from harness.warehouses import DuckDB

HELD_OUT_FILE = Path(__file__).with_name("held_out.yml")
TRUTH_NAMES = {False: "false", True: "true", None: "null (no claim)"}


def measure(folder: Path) -> Iterator[TargetVerdict]:
    judged_set = judge_set(partial(_audit, folder), HELD_OUT_FILE, "DQ_SENTENCES", "the audit")
    if isinstance(judged_set, TargetVerdict):
        yield judged_set
        return
    judgements, is_held_out = judged_set
    if not is_held_out:
        _print_mistakes(judgements)
    _print_counts(judgements)
    yield from _compare_with_targets(judgements)


def _audit(folder: Path, path: Path) -> list[Judgement]:
    """Load the file's tables, verify its labels, and judge one audit of all its descriptions."""
    labelled_set = read_labelled_set(path)
    warehouse = DuckDB(folder)
    with closing(warehouse.connect()) as connection:
        load_tables(connection, labelled_set.sql_by_table)
        mislabelled = find_mislabelled(connection, labelled_set.descriptions)
    if mislabelled:
        labels = ", ".join(description.label for description in mislabelled)
        raise ValueError(f"No query bears out the labels of {labels}.")

    sources = declare_sources(labelled_set)
    audit = create_project(folder, warehouse, sources).json("dictionary", "audit")
    if audit["unread"]:
        raise ValueError(f"dq could not read some tables: {audit['unread']}")
    return judge_descriptions(sources.descriptions_by_place, audit)


def _print_mistakes(judgements: Sequence[Judgement]) -> None:
    for judgement in judgements:
        description = judgement.description
        is_flagged = judgement.response == "flagged"
        if is_flagged == (description.truth is False):
            continue
        mistake = (
            f"WRONG FLAG, {TRUTH_NAMES[description.truth]}" if is_flagged else f"MISS, {judgement.response}"
        )
        print(f"{mistake}: {description.label} ({description.kind}): {description.text!r}")
        for report in judgement.flags or judgement.admissions:
            if "proof" in report:
                print("    {proof} {level} {kind}: {claimed}: {measured}".format_map(report))
            else:
                print(f"    untested: {report['text']!r}")


def _print_counts(judgements: Sequence[Judgement]) -> None:
    for truth, truth_name in TRUTH_NAMES.items():
        group = _with_truth(judgements, truth)
        responses = Counter(judgement.response for judgement in group)
        blocking_count = sum(judgement.is_blocking for judgement in group)
        print(
            f"{len(group)} {truth_name}: {responses['flagged']} flagged ({blocking_count} blocking), "
            f"{responses['admitted']} admitted, {responses['silent']} silent"
        )
    print("False descriptions flagged, by kind:")
    false_ones = _with_truth(judgements, False)
    for kind in sorted({judgement.description.kind for judgement in false_ones}):
        group = [judgement for judgement in false_ones if judgement.description.kind == kind]
        print(f"  {kind}: {_count_flagged(group)} of {len(group)} ({_percent_flagged(group):.0f}%)")


def _compare_with_targets(judgements: Sequence[Judgement]) -> Iterator[TargetVerdict]:
    false_ones, true_ones = _with_truth(judgements, False), _with_truth(judgements, True)
    if not false_ones or not true_ones:
        yield not_measured("the set needs both true and false descriptions.")
        return
    yield at_least("false descriptions flagged, %", _percent_flagged(false_ones), 80)
    yield at_most("true descriptions flagged, %", _percent_flagged(true_ones), 3)
    silent_count = sum(judgement.response == "silent" for judgement in false_ones)
    yield at_most("false descriptions passed in silence", silent_count, 0)


def _with_truth(judgements: Sequence[Judgement], truth: bool | None) -> list[Judgement]:
    return [judgement for judgement in judgements if judgement.description.truth is truth]


def _count_flagged(judgements: Sequence[Judgement]) -> int:
    return sum(judgement.response == "flagged" for judgement in judgements)


def _percent_flagged(judgements: Sequence[Judgement]) -> float:
    return 100 * _count_flagged(judgements) / len(judgements)
