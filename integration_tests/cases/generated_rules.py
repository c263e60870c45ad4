"""Random cases of expressions, tolerances and business days, whose answers come from plain Python."""

from collections import Counter
from datetime import timedelta
from decimal import Decimal
from random import Random
from zoneinfo import ZoneInfo

from cases.freshness import NOW, about_hours
from cases.generated import SEEDS
from harness.case import Case, Table, column


def _expression_case(rng, name):
    rows = [(id_, *rng.choices([None, -1, 0, 1, 2], k=2)) for id_ in range(60)]
    # With one side of an `or` true, the other may be NULL.
    good_ids = {id_ for id_, low, high in rows if low == 0 or (None not in (low, high) and low < high)}
    bad_ids = [id_ for id_, low, high in rows if id_ not in good_ids and None not in (low, high)]
    return Case(
        name,
        Table({"id": "integer", "low": "integer", "high": "integer"}, rows),
        {"expression": "low < high or low = 0"},
        ("failed", len(good_ids) + len(bad_ids), len(bad_ids)),
        column_name=None,
        bad_values=bad_ids,
    )


def _tolerance_case(rng, name):
    """Keys repeat. Amounts are within the tolerance or far apart, so the best pairing is plain."""

    def random_amount():
        return rng.choice([None, *(base + Decimal(rng.randrange(6)) / 100 for base in (-1, 7, 7))])

    def coarse(row):
        return (*row[:2], *(None if amount is None else round(amount) for amount in row[2:]))

    tested, other = (
        [(rng.randrange(4), rng.choice("aab"), random_amount(), random_amount()) for _ in range(70)]
        for _ in range(2)
    )
    records = Counter(row[0] for row in tested) | Counter(row[0] for row in other)
    pairs = Counter(map(coarse, tested)) & Counter(map(coarse, other))
    bad_ids = list((records - Counter(pair[0] for pair in pairs.elements())).elements())
    columns = {"id": "integer", "kind": "text", "net": "decimal(10, 2)", "tax": "decimal(10, 2)"}
    return Case(
        name,
        Table(columns, tested),
        {"to": Table(columns, other), "key": "id", "columns": ["kind", "net", "tax"], "tolerance": 0.05},
        ("failed", records.total(), len(bad_ids)),
        column_name=None,
        bad_values=bad_ids,
    )


def _business_days_case(rng, name):
    """The row is 7 to 9 months old, so the clocks have changed since on a Sunday, or at its start."""
    zone = ZoneInfo(rng.choice(["Europe/Berlin", "America/Santiago", "America/Havana", "Australia/Adelaide"]))
    days = ["Sun", *rng.sample(["Mon", "Tue", "Wed", "Thu", "Fri"], 2)]
    holidays = [(NOW - timedelta(days=rng.randrange(200))).date().isoformat() for _ in range(9)]
    last_quarter = NOW.replace(minute=NOW.minute // 15 * 15, second=0, microsecond=0)
    quarters = [
        last_quarter - timedelta(minutes=15 * index) for index in range(1, rng.randrange(20_000, 26_000))
    ]
    clocks = (quarter.astimezone(zone) for quarter in quarters)
    age = sum(f"{clock:%a}" in days and f"{clock:%Y-%m-%d}" not in holidays for clock in clocks) / 4
    calendar = {"timezone": zone.key, "business_days": days, "exclude_dates": holidays}
    return Case(
        name,
        column("timestamptz", quarters[-1]),
        calendar | {"warning": age - 0.1, "failure": age + 0.9},
        ("warning", 1, None),
        metric=about_hours(age),
    )


_MAKERS = {"expression": _expression_case, "comparison": _tolerance_case, "freshness": _business_days_case}
CASES = [
    (check, random_case(Random(seed), f"random rule of seed {seed}"))
    for seed in SEEDS
    for check, random_case in _MAKERS.items()
]
