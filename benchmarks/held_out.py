"""Runs a benchmark on its held-out set, of which nothing may be quoted, or on a file of one's own."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from benchmarks.verdicts import TargetVerdict, not_measured

Judgement = TypeVar("Judgement")


class JudgedSet(NamedTuple, Generic[Judgement]):
    judgements: list[Judgement]
    # If this is true, only counts may be printed.
    is_held_out: bool


def judge_set(
    judge_file: Callable[[Path], list[Judgement]], held_out_file: Path, variable: str, activity: str
) -> JudgedSet[Judgement] | TargetVerdict:
    """Judge the file that the environment variable names, or else the held-out one.

    If that fails, print that `activity` was not measured, and return that verdict.
    """
    path = Path(os.environ.get(variable) or held_out_file)
    if not path.is_file():
        return not_measured(f"{variable} is {path}, which is not a file.")
    is_held_out = path.read_bytes() == held_out_file.read_bytes()
    try:
        return JudgedSet(judge_file(path), is_held_out)
    except Exception as error:
        if not is_held_out:
            raise
        return not_measured(
            f"{activity} ended with {type(error).__name__}. Its message is withheld, since it may quote the "
            f"held-out set. To see such messages, set {variable} to another file."
        )
