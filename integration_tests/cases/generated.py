"""Seeded random columns, with the answers of harness/oracles.py. DQ_SEEDS=3,4,5 tries other seeds."""

import os
import re
from datetime import UTC, datetime, timedelta
from random import Random
from zoneinfo import ZoneInfo

from cases.freshness import hours
from harness import oracles
from harness.case import INF, NAN, Case, Table, sorting

ROWS = 80
PIECES = [
    *"abAB19 .-'\"\\%_;$",
    "*/",
    "/*",
    "--",
    "''",
    "\\n",
    "\t",
    "é",
    "É",
    "ß",
    "Ж",
    "日",
    "😀",
    "\u00a0",
    "N/A",
]
EXTREMES = [0.0, -0.0, 0.1, 0.1 + 0.2, 5e-324, 1.7976931348623157e308, -1e308, 2.0**53, NAN, INF, -INF]
PATTERNS = [r"\d", r"^\w+$", r"\\", r"\*/|'", r"^.{2,3}$", r"[^\s]\s", r"\bA", r"(a|É).*\W$", r'["%_]']
# Parts of a pattern, each with texts that it matches.
STEPS = {
    "[A-Z]": "AZ",
    r"\d": "09",
    r"\W": "-é ",
    ".": "a1日😀",
    "[^a-]": "1b😀",
    r"[\]{3}]": "]{3",
    "a": "a",
    "-": "-",
    r"\.": ".",
    r"\$": "$",
    r"\\": "\\",
    "é": "é",
    "(ab)": ["ab"],
}


def _text(chance):
    return "".join(chance.choices(PIECES, k=chance.choice([0, 1, 1, 2, 2, 3, 5])))


def _numeral(chance):
    number = chance.choice([0, 100, 2**7, 2**15, 2**31, 2**63]) + chance.randint(-3, 3) * chance.choice(
        [0, 1, 1, 37]
    )
    start, end = (
        chance.choice(["", "", "-", "+", "-0", " ", "x"]),
        chance.choice(["", "", "", ".", ".50", ".125", " "]),
    )
    return f"{start}{number}{end}"


def _day(chance):
    year = chance.choice([0, 4, 1900, 2000, 2023, 2024, chance.randrange(10_000)])
    month, day = chance.choice([2, 2, chance.randrange(14)]), chance.choice([0, 9, 28, 29, 29, 30, 31, 32])
    return f"{year:04d}-{month:02d}-{day:02d}"


def _card(chance):
    start = "".join(chance.choices("0123456789", k=chance.randint(10, 19)))
    valid = [start + str(last) for last in range(10) if not oracles.is_no_card(start + str(last))]
    return chance.choice([*valid, start + "5", _text(chance)])


def _iban(chance):
    """Maltese, so 31 characters with many letters."""
    account = "".join(chance.choices("0123456789AKZ", k=27))
    right = 98 - oracles.iban_remainder("MT00" + account)
    return f"MT{chance.choice([right, chance.randint(2, 98)]):02d}{account}"


MAKERS = {
    "words": ("text", _text),
    "numeral": ("text", _numeral),
    "day": ("text", _day),
    "card": ("text", _card),
    "iban": ("text", _iban),
    "extreme": ("double precision", lambda chance: chance.choice([*EXTREMES, chance.uniform(-9, 9)])),
    "whole": (
        "bigint",
        lambda chance: chance.choice([2**63 - 1, 2**63 - 2, -(2**63), chance.randint(-3, 3)]),
    ),
    "amount": (
        "double precision",
        lambda chance: chance.gauss(50, 9) * chance.choice([1] * 40 + [-30, 900, INF]),
    ),
}


def _table(chance, rows):
    columns = {"id": "integer"} | {name: type_ for name, (type_, _) in MAKERS.items()}
    cells = lambda: (None if chance.random() < 0.08 else make(chance) for _, make in MAKERS.values())  # noqa: E731
    return Table(columns, [(index, *cells()) for index in range(rows)])


def _cases(seed):
    chance = Random(seed)
    table, other = _table(chance, ROWS), _table(chance, ROWS // 2)
    found = []

    def cells(name, of=table):
        return [row[list(of.columns).index(name)] for row in of.rows]

    def add(check, arguments, expect, **more):
        found.append((check, Case(f"seed {seed} number {len(found)}", table, arguments, expect, **more)))

    def counted(check, arguments, judged, bad_rows, **more):
        share = chance.choice([0, 12.5, 30, 50, 75])
        result = "failed" if 100 * bad_rows > share * judged else "warning" if bad_rows else "passed"
        add(check, arguments | {"warning": 0, "failure": f"{share}%"}, (result, judged, bad_rows), **more)

    def each(check, on, arguments, is_bad, nulls=False, **more):
        judged = [(index, value) for index, value in enumerate(cells(on)) if nulls or value is not None]
        bad = [index for index, value in judged if is_bad(value)]
        counted(check, arguments, len(judged), len(bad), on=on, bad=bad, **more)

    words = [value for value in cells("words") if value is not None]
    allowed, pattern = chance.sample(words, 25), chance.choice(PATTERNS)
    mask = re.sub(
        "[a-zéß]", "a", re.sub("[A-ZÉЖ]", "A", re.sub("[0-9]", "9", chance.choice([*filter(None, words)])))
    )
    low, high = sorted(chance.sample([each for each in EXTREMES if abs(each) < INF], 2))
    each("completeness", "words", {}, oracles.is_missing, nulls=True)
    each("possible_values", "words", {"values": allowed}, lambda value: value not in allowed)
    each("range", "extreme", {"min": low, "max": high}, lambda value: not low <= value <= high)
    each("range", "extreme", {"min": low}, lambda value: not low <= value)
    each("range", "whole", {"min": -1, "max": 2**63 - 2}, lambda value: not -1 <= value <= 2**63 - 2)
    each("length", "words", {"min": 1, "max": 3}, lambda value: not 1 <= len(value) <= 3)
    each("regex", "words", {"pattern": pattern}, lambda value: not re.search(pattern, value, re.ASCII))
    each("format", "words", {"pattern": mask}, lambda value: oracles.is_off_mask(value, mask))
    for style in ("title", "sentence", chance.choice(["lower", "upper"])):
        each(
            "capitalization", "words", {"style": style}, lambda value, s=style: oracles.is_off_style(value, s)
        )
    form = chance.choice(["nulls", "empty"])
    each(
        "missing_representation",
        "words",
        {"style": form},
        lambda value: oracles.is_misrepresented(value, form),
        nulls=True,
    )
    integer = chance.choice(["tinyint", "smallint", "integer", "bigint"])
    for on, type_ in (
        ("numeral", integer),
        ("numeral", f"decimal({chance.randint(2, 12)},{chance.randint(0, 2)})"),
        ("day", "date"),
    ):
        each("data_type", on, {"type": type_}, lambda value, t=type_: oracles.is_misfit(value, t))
    each("data_class", "card", {"class": "credit_card"}, oracles.is_no_card)
    each("data_class", "iban", {"class": "iban"}, lambda value: oracles.iban_remainder(value) != 1)
    parents = set(cells("words", other))
    each(
        "referential_integrity", "words", {"to": other, "field": "words"}, lambda value: value not in parents
    )
    amounts = [value for value in cells("amount") if value is not None]
    is_outlier = dict(zip(amounts, oracles.outliers(amounts), strict=True))
    each("suspect_values", "amount", {}, is_outlier.get, ephemeral=False)

    keys = [key for key in zip(cells("words"), cells("whole"), strict=True) if None not in key]
    counted("uniqueness", {}, len(words), len(words) - len(set(words)), on="words")
    counted("uniqueness", {"columns": ["words", "whole"]}, len(keys), len(keys) - len(set(keys)), on=None)
    sides = ([*zip(cells("whole", of), cells("words", of), strict=True)] for of in (table, other))
    counted(
        "comparison", {"to": other, "key": "whole", "columns": ["words"]}, *oracles.compare(*sides), on=None
    )

    kept, least = chance.randrange(ROWS), chance.randrange(ROWS)
    where = {"config": {"where": f"id < {kept}"}, "on": None, "metric": kept}
    add("row_count", {"min": least}, ("failed" if kept < least else "passed", kept, None), **where)
    sql = "select 1 as rows_scanned, 0 as failed_rows, count(*) as metric_value from dq_model"
    add(
        "custom_query",
        {"sql": sql, "failure": least},
        ("failed" if kept > least else "passed", 1, 0),
        **where,
    )

    zone = chance.choice(["America/St_Johns", "Pacific/Kiritimati", "Asia/Kathmandu", "Europe/Berlin"])
    ages = [chance.randrange(2, 96, 2) for _ in range(5)]
    times = [
        ((datetime.now(UTC) - timedelta(hours=age)).astimezone(ZoneInfo(zone)).replace(tzinfo=None),)
        for age in ages
    ]
    expect = ("failed" if min(ages) > 15 else "passed", 5, None)
    arguments = {"timezone": zone, "failure": 15}
    return [
        *found,
        (
            "freshness",
            Case(
                f"seed {seed}", Table({"x": "timestamp"}, times), arguments, expect, metric=hours(min(ages))
            ),
        ),
    ]


def _counted_repeats(seed):
    """PostgreSQL gets most of these patterns rewritten. The values are matches, and near misses."""
    chance = Random(seed)
    for number in range(12):
        steps = [
            (chance.choice(list(STEPS)), chance.choice([1, 1, 0, 2, 3, 5]))
            for _ in range(chance.randint(1, 4))
        ]
        steps.insert(chance.randint(0, len(steps)), ("a", 3))
        body = "".join(atom + (f"{{{count}}}" if count != 1 else "") for atom, count in steps)
        pattern = chance.choice(["^{}$"] * 8 + ["^{}", "{}$", "^{}|1$", "^{}b?$", "(?i)^{}$"]).format(body)
        values = {
            "".join(
                "".join(chance.choices(STEPS[atom], k=max(0, count + chance.choice([0] * 6 + [-1, 1]))))
                for atom, count in steps
            )
            for _ in range(40)
        }
        bad = sorted(each for each in values if not re.search(pattern, each, re.ASCII))
        name, good = f"seed {seed} repeats {number}", sorted(values.difference(bad))
        yield "regex", sorting(name, {"pattern": pattern}, good, bad, engines=("postgres",))


SEEDS = [int(each) for each in os.environ.get("DQ_SEEDS", "1,2").split(",")]
CASES = [pair for seed in SEEDS for pair in (*_cases(seed), *_counted_repeats(seed))]
