"""Judges a benchmark's figures against its targets, and prints each verdict."""

from enum import Enum


class Verdict(Enum):
    HOLDS = "holds"
    MISSED = "MISSED"
    NOT_MEASURED = "NOT MEASURED"


def at_most(label: str, figure: float, target: float) -> Verdict:
    return _judge(f"{label}: {figure:.2f} (target: at most {target:g})", figure <= target)


def at_least(label: str, figure: float, target: float) -> Verdict:
    return _judge(f"{label}: {figure:.2f} (target: at least {target:g})", figure >= target)


def not_measured(reason: str) -> Verdict:
    print(f"{Verdict.NOT_MEASURED.value}: {reason}")
    return Verdict.NOT_MEASURED


def _judge(description: str, is_met: bool) -> Verdict:
    verdict = Verdict.HOLDS if is_met else Verdict.MISSED
    print(description, verdict.value)
    return verdict
