"""Draws and runs the cases of a project. What is drawn depends on dq's issues, and never on its incidents."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations, zip_longest
from pathlib import Path
from random import Random
from typing import NamedTuple

from benchmarks.incidents.candidates import DEMO_FAULTS, SYNTHEA_FAULTS
from benchmarks.incidents.cases import AssetLineage, Case, Commands, Scorer
from benchmarks.incidents.faults import Fault, FaultKind, draw_faults
from benchmarks.incidents.planting import DamagedDemo, DamagedProject, DamagedSynthea

LIKENESSES = ("one table", "one path", "one kind", "nothing")


class Plan(NamedTuple):
    """What to plant in a project."""

    prepare: Callable[[Path, Path], DamagedProject]
    candidates: Sequence[Fault]
    turns_by_kind: Mapping[FaultKind, int]
    build_share: float
    # Cases are drawn until so many can be counted.
    single_count: int
    pair_count: int


PLANS = {
    "dbt-synthea": Plan(
        DamagedSynthea,
        SYNTHEA_FAULTS,
        {"nulls": 2, "repeats": 1, "values": 2, "deletion": 1, "emptied": 1, "build": 1, "bug": 2},
        build_share=0.4,
        single_count=30,
        pair_count=18,
    ),
    "demo": Plan(
        DamagedDemo,
        DEMO_FAULTS,
        {
            "stale": 1,
            "nulls": 1,
            "repeats": 1,
            "bug": 1,
            "values": 1,
            "deletion": 1,
            "emptied": 1,
            "build": 1,
        },
        build_share=0,
        single_count=18,
        pair_count=14,
    ),
}


def run_singles(plan: Plan, project: DamagedProject, scorer: Scorer, random: Random) -> Iterator[Case]:
    detected_count = 0
    for number, fault in enumerate(draw_faults(plan.candidates, plan.turns_by_kind, random), 1):
        commands: Commands = "build" if random.random() < plan.build_share else "run and test"
        case = Case(f"single-{number:02}", commands, (fault,))
        project.run_case(case)
        yield case
        detected_count += bool(scorer.resulting_issues(case.name))
        if detected_count == plan.single_count:
            return


def run_pairs(
    plan: Plan,
    project: DamagedProject,
    scorer: Scorer,
    lineage: AssetLineage,
    singles: Sequence[Case],
    random: Random,
) -> Iterator[Case]:
    """Plant two of the single faults at once, with each likeness in turn."""
    pairs_by_likeness: dict[str, list[tuple[Case, Case]]] = {likeness: [] for likeness in LIKENESSES}
    for first, second in combinations(singles, 2):
        if (
            first.commands == second.commands
            and _shows_beside(first, second, scorer)
            and _shows_beside(second, first, scorer)
        ):
            pairs_by_likeness[_likeness(first.faults[0], second.faults[0], lineage)].append((first, second))
    queues = [
        [(likeness, *pair) for pair in random.sample(pairs, len(pairs))]
        for likeness, pairs in pairs_by_likeness.items()
    ]
    drawn_pairs = (pair for pairs_of_round in zip_longest(*queues) for pair in pairs_of_round if pair)
    shown_count = 0
    for number, (likeness, first, second) in enumerate(drawn_pairs, 1):
        faults, names = first.faults + second.faults, (first.name, second.name)
        case = Case(f"pair-{number:02}", first.commands, faults, names, likeness)
        project.run_case(case)
        yield case
        shown_count += all(own_issues(case, scorer))
        if shown_count == plan.pair_count:
            return


def own_issues(pair: Case, scorer: Scorer) -> tuple[frozenset[str], frozenset[str]]:
    """Return the issues of the pair's run that only its first fault causes, and only its second."""
    first_ids, second_ids = map(scorer.resulting_issues, pair.singles)
    standing_ids = scorer.resulting_issues(pair.name)
    return (first_ids - second_ids) & standing_ids, (second_ids - first_ids) & standing_ids


def _shows_beside(case: Case, other: Case, scorer: Scorer) -> bool:
    """Say whether the case has an issue of its own on a model that the other case still builds."""
    unbuilt_ids = scorer.with_history(other.name).broken_ids
    checks = scorer.with_history(case.name).checks
    return any(
        issue_id not in checks or checks[issue_id]["asset"] not in unbuilt_ids
        for issue_id in scorer.resulting_issues(case.name) - scorer.resulting_issues(other.name)
    )


def _likeness(first: Fault, second: Fault, lineage: AssetLineage) -> str:
    first_id, second_id = lineage.id_of(first), lineage.id_of(second)
    if first_id == second_id:
        return "one table"
    if first.kind == second.kind:
        return "one kind"
    if first_id in lineage.downstream([second_id]) or second_id in lineage.downstream([first_id]):
        return "one path"
    return "nothing"
