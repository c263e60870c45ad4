"""Judges a scored run by the `gate` section of dq.yml and the options that the user adds to it."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from dq.config.gate import (
    PROJECT,
    GateRules,
    read_allowances,
    read_dimensions,
    read_fail_on,
    read_hours,
    read_score,
)
from dq.features.score.baseline_file import read_baseline
from dq.features.score.last_run import ScoredRun
from dq.scoring.gate.verdict import Verdict, judge

# The key of GateRules.require that selects all assets.
_EVERY_ASSET = "*"


class GateRequest(NamedTuple):
    """The options of `dq gate`, not yet validated. Where one is None or empty, dq.yml's value stays."""

    # Pairs of a name and its minimum. The name is a dimension, a selector, or "" for the project.
    min_scores: Sequence[tuple[str, str | float]] = ()
    fail_on: str | None = None
    min_checked: str | float | None = None
    require: Sequence[str] = ()
    baseline: Path | None = None
    stale_after_hours: str | float | None = None
    allow: Sequence[str] = ()


def run_gate(scored: ScoredRun, request: GateRequest) -> Verdict:
    rules = _merge_rules(scored.settings.gate, request)
    baseline = read_baseline(request.baseline) if request.baseline else None
    return judge(scored.card, rules, baseline, datetime.now(UTC))


def _merge_rules(rules: GateRules, request: GateRequest) -> GateRules:
    """Return dq.yml's rules with the options applied: a list adds to them, and any other option overrides."""
    min_scores = {
        name.strip() or PROJECT: read_score(minimum, "--min-score") for name, minimum in request.min_scores
    }
    rules = replace(rules, min_score=rules.min_score | min_scores)
    if dimensions := read_dimensions(request.require, "--require"):
        required = (*rules.require.get(_EVERY_ASSET, ()), *dimensions)
        rules = replace(rules, require=rules.require | {_EVERY_ASSET: required})
    if request.fail_on is not None:
        rules = replace(rules, fail_on=read_fail_on(request.fail_on, "--fail-on"))
    rules = replace(rules, allow=rules.allow | read_allowances(request.allow, "--allow"))
    if request.min_checked is not None:
        rules = replace(rules, min_checked=read_score(request.min_checked, "--min-checked", "a percentage"))
    if request.stale_after_hours is not None:
        rules = replace(rules, stale_after_hours=read_hours(request.stale_after_hours, "--stale-after"))
    return rules
