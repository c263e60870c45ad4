"""Cases for `group_by`, which spans the checks. DQ_SEEDS=3,4,5 gives other random tables."""

import os
from collections import Counter, defaultdict
from datetime import UTC, date, datetime, timedelta
from random import Random

import pytest

from cases.freshness import about_hours
from harness.case import NAN, Case, Table, error


def groups(type_, *runs):
    """Return a table with the columns x and g. Each run is (group, value, number of such rows)."""
    rows = [(value, group) for group, value, copies in runs for _ in range(copies)]
    return Table({"x": type_, "g": "text"}, rows)


def grouped(check, name, table, arguments, expected, **fields):
    return check, Case(f"grouped {name}", table, {"group_by": ["g"]} | arguments, expected, **fields)


# The whole table is 3% null. Group b is 16% null but tiny, and the null group has 5 bad rows of 32.
ONE_BAD_GROUP = groups("integer", ("a", 1, 243), ("b", 1, 21), ("b", None, 4), (None, 1, 27), (None, None, 5))
KEYS = groups("integer", ("a", 1, 1), ("b", 1, 1), (None, 1, 3), ("a", None, 2), ("b", 2, 2))
EMPTY = groups("integer")
PARENTS = Table({"id": "integer"}, [(2,)])
RECORD = {"x": "integer", "v": "text", "g": "text"}
RECORDS = Table(RECORD, [(1, "same", "a"), (2, "this", "a"), (3, "only here", "b"), (1, "same", "c")])
OTHER_RECORDS = Table(RECORD, [(1, "same", "b"), (2, "that", "b"), (4, "there", "b"), (1, "same", "b")])
NOW = datetime.now(UTC)

EXACT_CASES = [
    grouped(
        "range",
        "a group of only nulls is counted apart",
        groups("integer", ("a", 1, 2), ("b", None, 2)),
        {"min": 0, "failure": "5%"},
        ("passed", 2, 0),
        details={"groups": 1, "bad_groups": 0, "empty_groups": 1},
        ephemeral=False,
    ),
    grouped("completeness", "null is a group", ONE_BAD_GROUP, {}, ("failed", 300, 9), metric=15.625),
    grouped(
        "completeness",
        "a tiny group has no percentage",
        ONE_BAD_GROUP,
        {"failure": "15.7%"},
        ("passed", 300, 9),
        metric=15.625,
    ),
    grouped(
        "completeness",
        "100 rows are not tiny",
        groups("integer", ("a", 1, 98), ("a", None, 2), ("b", 1, 96), ("b", None, 3), ("c", 1, 301)),
        {"warning": "1.5%", "failure": "2.5%"},
        ("warning", 500, 5),
        metric=2,
    ),
    grouped("completeness", "tiny groups add up", KEYS, {}, ("failed", 9, 2), metric=pytest.approx(200 / 9)),
    grouped("completeness", "empty table", EMPTY, {}, ("no_data", 0, 0)),
    grouped("completeness", "by no name", KEYS, {"group_by": [["g"]]}, error("`group_by` is")),
    grouped(
        "range",
        "by a float with NaN",
        Table({"x": "integer", "g": "double precision"}, [(9, NAN), (9, NAN), (9, 0.5), (9, None), (1, 0.5)]),
        {"max": 5, "warning": 1, "failure": 2},
        ("warning", 5, 4),
        metric=2,
        ephemeral=False,
    ),
    grouped(
        "uniqueness",
        "within each group",
        KEYS,
        {"group_by": "g", "warning": 1, "failure": 2},
        ("warning", 7, 3),
        metric=2,
        bad_values=[1, 1, 2],
    ),
    grouped(
        "referential_integrity",
        "rows are allowed in each group",
        KEYS,
        {"to": PARENTS, "field": "id", "failure": 3},
        ("passed", 7, 5),
        metric=3,
    ),
    grouped(
        "suspect_values",
        "usual in the whole column",
        groups("integer", *(("a", value, 3) for value in range(10, 30)), ("b", 1_000_000, 1)),
        {"failure": "0%"},
        ("failed", 61, 1),
        metric=100,
        bad_values=[1_000_000],
    ),
    # Group a has the record that differs, and group b the two that only one table has.
    grouped(
        "comparison",
        "by the row here, else the other",
        RECORDS,
        {"to": OTHER_RECORDS, "key": "x", "columns": ["v"], "warning": 1, "failure": 2},
        ("warning", 5, 3),
        metric=2,
        bad_values=[2, 3, 4],
        column_name=None,
    ),
    grouped(
        "row_count",
        "too few and too many",
        ONE_BAD_GROUP,
        {"warn_min": 30, "max": 200},
        ("failed", 300, None),
        metric=243,
        bad_values=["a", "b"],
    ),
    grouped("row_count", "empty table", EMPTY, {"min": 1}, ("failed", 0, None), metric=0, bad_values=[None]),
    grouped(
        "row_count",
        "absent inside the filter",
        KEYS,
        {"min": 1},
        ("failed", 2, None),
        metric=0,
        bad_values=["a", None],
        config={"where": "x = 2"},
    ),
    grouped(
        "row_count",
        "retired groups",
        KEYS,
        {"min": 1, "groups_where": "g <> 'a' -- and null"},
        ("passed", 2, None),
        metric=2,
        config={"where": "x = 2"},
    ),
    (
        "row_count",
        Case("grouped by nothing", KEYS, {"min": 1, "groups_where": "x = 1"}, error("`group_by`", "missing")),
    ),
    grouped(
        "freshness",
        "one feed stopped",
        groups("timestamptz", ("a", NOW, 2), (None, NOW - timedelta(hours=50), 1)),
        {"warning": 24, "failure": 72},
        ("warning", 3, None),
        metric=about_hours(50),
        bad_values=[None],
        ephemeral=False,
    ),
    grouped(
        "freshness",
        "only nulls in one",
        groups("date", ("a", date(2020, 1, 1), 1), ("b", None, 1)),
        {"failure": 1_000_000},
        ("failed", 1, None),
        bad_values=["b"],
        ephemeral=False,
    ),
]


def _is_over(threshold, rows, bad_rows, is_table=False):
    if isinstance(threshold, int):
        return not is_table and bad_rows > threshold
    percent = int(threshold.rstrip("%"))
    applies = is_table or percent == 0 or bad_rows >= 5 or rows >= 100
    return applies and 100 * bad_rows > percent * rows


def judge_groups(counts, thresholds):
    """Return (result, rows judged, bad rows), from each group's (rows judged, bad rows)."""
    totals = sum(rows for rows, _ in counts), sum(bad_rows for _, bad_rows in counts)
    for level, result in (("failure", "failed"), ("warning", "warning")):
        threshold = thresholds[level]
        if _is_over(threshold, *totals, is_table=True) or any(_is_over(threshold, *pair) for pair in counts):
            return result, *totals
    return "passed", *totals


def _random_cases(seed):
    rng = Random(seed)
    rows = [
        (
            rng.choice([None, *range(40)]),
            rng.choices(["a", "b", "it's", None], [8, 3, 1, 1])[0],
            rng.choices([1, 2, None], [8, 1, 1])[0],
        )
        for _ in range(220)
    ]
    table = Table({"x": "integer", "g": "text", "h": "integer"}, rows)
    values_by_group = defaultdict(list)
    for value, *group in rows:
        if value is not None:
            values_by_group[tuple(group)].append(value)
    highest = rng.randint(30, 38)
    for check, arguments, count_bad in (
        ("range", {"max": highest}, lambda values: sum(value > highest for value in values)),
        ("uniqueness", {}, lambda values: len(values) - len(set(values))),
    ):
        counts = [(len(values), count_bad(values)) for values in values_by_group.values()]
        # Thresholds near the largest group's figures make every result likely.
        size, bad_rows = max(counts)
        thresholds = {
            "warning": f"{max(0, 100 * bad_rows // size + rng.randint(-1, 3))}%",
            "failure": max(0, bad_rows + rng.randint(-1, 2)),
        }
        arguments = arguments | thresholds | {"group_by": ["g", "h"]}
        yield grouped(check, f"seed {seed}", table, arguments, judge_groups(counts, thresholds))

    sizes = Counter(tuple(group) for value, *group in rows if value is not None and value < highest)
    smallest = min(sizes[tuple(group)] for _, *group in rows)
    fewest = rng.randint(1, 2)
    yield grouped(
        "row_count",
        f"seed {seed}",
        table,
        {"group_by": ["g", "h"], "min": fewest},
        ("failed" if smallest < fewest else "passed", sizes.total(), None),
        metric=smallest,
        bad_values=[g for g, h in {row[1:] for row in rows} if sizes[g, h] < fewest],
        config={"where": f"x < {highest}"},
    )


SEEDS = [int(seed) for seed in os.environ.get("DQ_SEEDS", "1,2").split(",")]
CASES = [*EXACT_CASES, *(case for seed in SEEDS for case in _random_cases(seed))]
