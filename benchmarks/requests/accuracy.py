"""Has dq propose rules for labelled requests on DuckDB, and judges the rules by running them.

Of the held-out set it prints only counts. DQ_REQUESTS names another file, in the format that labelled.py
describes, for which it also prints each wrong answer and each clear request that was refused.
"""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import get_args

from benchmarks.held_out import judge_set
from benchmarks.requests.judging import Answer, Grade, Judgement, find_answers
from benchmarks.requests.labelled import Request, find_mislabelled, read_labelled_requests
from benchmarks.requests.trials import try_answers
from benchmarks.sentences.labelled import LabelledSet, load_tables
from benchmarks.sentences.sources import create_project, declare_sources
from benchmarks.verdicts import TargetVerdict, at_least, judge, not_measured
from harness.processes import new_process
from harness.projects import Project
from harness.warehouses import DuckDB

HELD_OUT_FILE = Path(__file__).with_name("held_out.yml")


def measure(folder: Path) -> Iterator[TargetVerdict]:
    judged_set = judge_set(partial(_judge_file, folder), HELD_OUT_FILE, "DQ_REQUESTS", "the benchmark")
    if isinstance(judged_set, TargetVerdict):
        yield judged_set
        return
    judgements, is_held_out = judged_set
    if not is_held_out:
        _print_mistakes(judgements)
    _print_counts(judgements)
    yield from _compare_with_targets(judgements)


def _judge_file(folder: Path, path: Path) -> list[Judgement]:
    """Load the file's tables, verify its labels, and judge dq's answer to each request."""
    sql_by_table, requests = read_labelled_requests(path)
    warehouse = DuckDB(folder)
    with closing(warehouse.connect()) as connection:
        # The project's profile has this zone too, so a load time is as old for dq as for its label.
        connection.execute("set TimeZone = 'UTC'")
        load_tables(connection, sql_by_table)
        mislabelled = find_mislabelled(connection, requests)
    if mislabelled:
        texts = ", ".join(repr(request.text) for request in mislabelled)
        raise ValueError(f"No query and fault bear out the labels of {texts}.")

    project = create_project(folder, warehouse, declare_sources(LabelledSet(sql_by_table, descriptions=[])))
    answers = []
    for table in dict.fromkeys(request.table for request in requests):
        answers += _propose(project, table, [request for request in requests if request.table == table])
    # dbt keeps global state, which the other benchmarks must not inherit.
    with new_process() as process:
        return list(process.submit(try_answers, folder, answers).result())


def _propose(project: Project, table: str, requests: Sequence[Request]) -> list[Answer]:
    project.write("requests.txt", "".join(f"{request.text}\n" for request in requests))
    return find_answers(requests, project.json("rules", "propose", table, "--file", "requests.txt"))


def _print_mistakes(judgements: Sequence[Judgement]) -> None:
    for judgement in judgements:
        request, rules, refusals = judgement.answer
        if judgement.grade == ("right" if request.is_clear else "refused"):
            continue
        print(f"{judgement.grade.upper()}: {request.table} ({request.kind}): {request.text!r}")
        for reason in refusals:
            print(f"    unread: {reason}")
        for rule in rules:
            definition = {key: value for key, value in rule.items() if key not in ("alias", "name")}
            print(f"    {json.dumps(definition, ensure_ascii=False)}")
        if judgement.holds_on_good_rows:
            print(f"    holds on the good rows: {judgement.holds_on_good_rows}")
            print(f"    holds after `{request.plant}`: {judgement.holds_after_fault}")


def _print_counts(judgements: Sequence[Judgement]) -> None:
    print(f"All requests: {_summarize(judgements)}")
    for kind in sorted({judgement.answer.request.kind for judgement in judgements}):
        group = [judgement for judgement in judgements if judgement.answer.request.kind == kind]
        print(f"  {kind}: {_summarize(group)}")


def _summarize(judgements: Sequence[Judgement]) -> str:
    grades = Counter(judgement.grade for judgement in judgements)
    counts = ", ".join(f"{grades[grade]} {grade}" for grade in get_args(Grade))
    return f"{counts}, of {len(judgements)}"


def _compare_with_targets(judgements: Sequence[Judgement]) -> Iterator[TargetVerdict]:
    clear_count = sum(judgement.answer.request.is_clear for judgement in judgements)
    if not clear_count:
        yield not_measured("the set has no clear request.")
        return
    grades = Counter(judgement.grade for judgement in judgements)
    yield at_least("clear requests right, %", 100 * grades["right"] / clear_count, 80)
    wrong_percent = 100 * grades["wrong"] / len(judgements)
    yield judge(f"all requests wrong, %: {wrong_percent:.2f} (target: under 3)", wrong_percent < 3)
