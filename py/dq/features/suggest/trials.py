"""Tries candidates on their whole tables, and keeps the best of each slot that the data does not refute."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from dq.config.suggest import ORIGINS
from dq.features.suggest.records import Candidate, Trial
from dq.features.suggest.slots import ExistingTests, Slot, slot_of, stronger_checks
from dq.model.records import Outcome, Run
from dq.project.workspace import Workspace
from dq.project.writer.spelling import dbt_arguments
from dq.scoring.coverage import TableCoverage
from dq.warehouse.tables import Question, Relation, Warehouse


class LeftOut(NamedTuple):
    """A candidate that could not be tried."""

    candidate: Candidate
    # The words that follow the candidate's handle in a notice.
    problem: str


def usable_candidates(
    workspace: Workspace,
    candidates: Iterable[Candidate],
    relations: Mapping[str, Relation],
    coverage: Mapping[str, TableCoverage],
    tests: ExistingTests,
) -> tuple[list[Candidate], list[LeftOut]]:
    """Return the candidates to try, in order and with their columns' real names, and those that lack one."""
    preferences = workspace.settings.suggest
    usable, left_out = [], []
    # A check on all rows comes before one on some.
    for candidate in sorted(
        candidates, key=lambda candidate: (bool(candidate.where), ORIGINS.index(candidate.origin))
    ):
        # What is declared under one name of a table is checked under the name that was chosen for it.
        asset_id = next(filter(relations.__contains__, workspace.run.assets_of_table(candidate.asset)), None)
        if (
            asset_id is None
            or candidate.origin not in preferences.origins
            or candidate.check not in preferences.types
            or candidate.dimension in coverage[asset_id].not_applicable
            # Only one of dq's own tests can be an applied suggestion, which keeps its place.
            or any(not test.startswith("dq.") for test in tests.equivalents(candidate))
        ):
            continue
        columns = [column.name for name in candidate.columns if (column := relations[asset_id].find(name))]
        if len(columns) == len(candidate.columns):
            usable.append(replace(candidate, asset=asset_id, columns=tuple(columns)))
        else:
            left_out.append(LeftOut(candidate, "is left out: the table has no such column."))
    return usable, left_out


def try_candidates(
    run: Run, warehouse: Warehouse, relations: Mapping[str, Relation], candidates: Sequence[Candidate]
) -> tuple[list[Trial], list[LeftOut]]:
    """Return the first trial of each slot that is not refuted, and the candidates that could not run."""
    questions = [_question_of(candidate, relations[candidate.asset]) for candidate in candidates]
    trials: dict[Slot, Trial] = {}
    left_out = []
    for candidate, outcome in zip(candidates, warehouse.ask("Checking", questions), strict=True):
        if outcome.result == "error":
            left_out.append(LeftOut(candidate, f"is left out, as it cannot run: {outcome.reason}"))
        elif _stands(candidate, outcome):
            slot = slot_of(run, candidate.asset, candidate.columns, candidate.check)
            if slot not in trials or _overrules(candidate, trials[slot].candidate):
                trials[slot] = Trial(candidate, outcome)
    strongest = [
        trial
        for slot, trial in trials.items()
        if not any(slot._replace(check=check) in trials for check in stronger_checks(trial.candidate))
    ]
    return strongest, left_out


def _question_of(candidate: Candidate, relation: Relation) -> Question:
    if candidate.where:
        rows = f"(select * from {relation.model} where {candidate.where}) dq_claimed"
        relation = replace(relation, model=rows, source=rows)
    arguments = dbt_arguments({"column_name": candidate.column} | candidate.arguments)
    return Question(relation, candidate.check, arguments)


def _stands(candidate: Candidate, outcome: Outcome) -> bool:
    is_refuted = (outcome.failed_rows or 0) > candidate.max_bad_share * (outcome.rows_scanned or 0)
    is_unconfirmed_guess = candidate.max_bad_share < 1 and outcome.result == "no_data"
    return not is_refuted and not is_unconfirmed_guess


def _overrules(later: Candidate, earlier: Candidate) -> bool:
    """Return whether a later candidate takes the slot. A key stays a key if a description says less."""
    return later.is_key and not earlier.is_key and not earlier.is_declared
