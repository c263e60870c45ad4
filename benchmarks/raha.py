"""Reads datasets of the Raha benchmark, each of which has a dirty and a clean copy of one table.

DQ_RAHA names a folder that holds NAME/dirty.csv and NAME/clean.csv for each dataset.
"""

import csv
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.verdicts import TargetVerdict, not_measured

# The docs give figures for these. Any other dataset in the folder is measured too.
REQUIRED_DATASETS = ("beers", "hospital")

# A row's number, counted from 1, and a column's index, counted from 0.
Cell = tuple[int, int]


def find_datasets() -> list[Path]:
    """Return the folder of each dataset that has both copies."""
    corpus = os.environ.get("DQ_RAHA")
    folders = [path.parent for path in Path(corpus).glob("*/dirty.csv")] if corpus else []
    return sorted(folder for folder in folders if (folder / "clean.csv").is_file())


def report_missing(datasets: Sequence[Path]) -> Iterator[TargetVerdict]:
    """Yield NOT_MEASURED for each required dataset that is not among these."""
    for name in REQUIRED_DATASETS:
        if all(dataset.name != name for dataset in datasets):
            yield not_measured(f"set DQ_RAHA to a folder with {name}/dirty.csv and {name}/clean.csv.")


def wrong_cells(dataset: Path) -> set[Cell]:
    """Return the cells in which the dirty copy differs from the clean one."""
    dirty_rows, clean_rows = (
        list(csv.reader((dataset / name).read_text(encoding="utf-8").splitlines(keepends=True)))
        for name in ("dirty.csv", "clean.csv")
    )
    return {
        (row, column)
        for row in range(1, len(dirty_rows))
        for column, (dirty, clean) in enumerate(zip(dirty_rows[row], clean_rows[row], strict=True))
        if dirty != clean
    }
