"""Pairs from the Raha benchmark. DQ_RAHA names their folder, with NAME/dirty.csv and NAME/clean.csv."""

import csv
import os
from pathlib import Path


def pairs() -> list[Path]:
    folder = os.environ.get("DQ_RAHA")
    return sorted(path.parent for path in Path(folder).glob("*/dirty.csv")) if folder else []


def wrong_cells(pair: Path) -> set[tuple[int, int]]:
    dirty, clean = (
        list(csv.reader((pair / name).read_text(encoding="utf-8").splitlines(keepends=True)))
        for name in ("dirty.csv", "clean.csv")
    )
    return {
        (row, column)
        for row in range(1, len(dirty))
        for column, (one, other) in enumerate(zip(dirty[row], clean[row], strict=True))
        if one != other
    }
