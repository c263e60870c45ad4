"""Cases on random columns, whose answers come from harness/oracles.py. DQ_SEEDS=3,4,5 tries other seeds."""

import os
import re
from datetime import UTC, datetime, timedelta
from functools import partial
from random import Random
from zoneinfo import ZoneInfo

from cases.freshness import about_hours
from harness import oracles
from harness.case import INF, NAN, Case, Table, column, good_and_bad

ROWS = 80
TEXT_PIECES = [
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
PATTERN_ATOMS = {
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


def _random_text(rng):
    return "".join(rng.choices(TEXT_PIECES, k=rng.choice([0, 1, 1, 2, 2, 3, 5])))


def _random_numeral(rng):
    boundary = rng.choice([0, 100, 2**7, 2**15, 2**31, 2**63])
    offset = rng.randint(-3, 3) * rng.choice([0, 1, 1, 37])
    prefix = rng.choice(["", "", "-", "+", "-0", " ", "x"])
    suffix = rng.choice(["", "", "", ".", ".50", ".125", " "])
    return f"{prefix}{boundary + offset}{suffix}"


def _random_day(rng):
    year = rng.choice([0, 4, 1900, 2000, 2023, 2024, rng.randrange(10_000)])
    month = rng.choice([2, 2, rng.randrange(14)])
    day = rng.choice([0, 9, 28, 29, 29, 30, 31, 32])
    return f"{year:04d}-{month:02d}-{day:02d}"


def _random_card(rng):
    start = "".join(rng.choices("0123456789", k=rng.randint(10, 19)))
    valid = [start + str(last) for last in range(10) if not oracles.is_invalid_card(start + str(last))]
    return rng.choice([*valid, start + "5", _random_text(rng)])


def _random_iban(rng):
    """Return a Maltese IBAN, which is long and has many letters. About half have wrong check digits."""
    account = "".join(rng.choices("0123456789AKZ", k=27))
    check_digits = 98 - oracles.iban_remainder("MT00" + account)
    return f"MT{rng.choice([check_digits, rng.randint(2, 98)]):02d}{account}"


# Each column's type, and the function that draws one of its values.
COLUMN_GENERATORS = {
    "words": ("text", _random_text),
    "numeral": ("text", _random_numeral),
    "day": ("text", _random_day),
    "card": ("text", _random_card),
    "iban": ("text", _random_iban),
    "extreme": ("double precision", lambda rng: rng.choice([*EXTREMES, rng.uniform(-9, 9)])),
    "whole": (
        "bigint",
        lambda rng: rng.choice([2**63 - 1, 2**63 - 2, -(2**63), rng.randint(-3, 3)]),
    ),
    "amount": (
        "double precision",
        lambda rng: rng.gauss(50, 9) * rng.choice([1] * 40 + [-30, 900, INF]),
    ),
}


def _random_table(rng, row_count):
    def random_cells():
        return [None if rng.random() < 0.08 else draw(rng) for _, draw in COLUMN_GENERATORS.values()]

    columns = {"id": "integer"} | {name: type_ for name, (type_, _) in COLUMN_GENERATORS.items()}
    return Table(columns, [(row_id, *random_cells()) for row_id in range(row_count)])


def _cells(table, column_name):
    index = list(table.columns).index(column_name)
    return [row[index] for row in table.rows]


class _RandomCases:
    """Collects the cases of one seed, as (check, case) pairs on one random table."""

    def __init__(self, seed):
        self.seed = seed
        self.rng = Random(seed)
        self.table = _random_table(self.rng, ROWS)
        self.other_table = _random_table(self.rng, ROWS // 2)
        self.pairs = []

    def values(self, column_name):
        return [value for value in _cells(self.table, column_name) if value is not None]

    def add(self, check, arguments, expected, **fields):
        name = f"seed {self.seed} number {len(self.pairs)}"
        self.pairs.append((check, Case(name, self.table, arguments, expected, **fields)))

    def add_counted(self, check, arguments, judged_rows, bad_rows, **fields):
        """Add a case with a random failure threshold, from which the expected result follows."""
        percent = self.rng.choice([0, 12.5, 30, 50, 75])
        if 100 * bad_rows > percent * judged_rows:
            result = "failed"
        elif bad_rows:
            result = "warning"
        else:
            result = "passed"
        thresholds = {"warning": 0, "failure": f"{percent}%"}
        self.add(check, arguments | thresholds, (result, judged_rows, bad_rows), **fields)

    def add_by_value(self, check, column_name, arguments, is_bad, judges_nulls=False, **fields):
        """Add a case whose bad rows are those for whose value `is_bad` is true."""
        judged = {
            row_id: value
            for row_id, value in enumerate(_cells(self.table, column_name))
            if judges_nulls or value is not None
        }
        bad_ids = [row_id for row_id, value in judged.items() if is_bad(value)]
        fields |= {"column_name": column_name, "bad_values": bad_ids}
        self.add_counted(check, arguments, len(judged), len(bad_ids), **fields)


def _add_value_checks(cases):
    rng, add = cases.rng, cases.add_by_value
    words = cases.values("words")
    allowed = rng.sample(words, 25)
    pattern = rng.choice(PATTERNS)
    mask = rng.choice([word for word in words if word])
    for characters, symbol in (("[0-9]", "9"), ("[A-ZÉЖ]", "A"), ("[a-zéß]", "a")):
        mask = re.sub(characters, symbol, mask)
    low, high = sorted(rng.sample([number for number in EXTREMES if abs(number) < INF], 2))

    add("completeness", "words", {}, oracles.is_missing, judges_nulls=True)
    add("possible_values", "words", {"values": allowed}, lambda value: value not in allowed)
    add("range", "extreme", {"min": low, "max": high}, lambda value: not low <= value <= high)
    add("range", "extreme", {"min": low}, lambda value: not low <= value)
    add("range", "whole", {"min": -1, "max": 2**63 - 2}, lambda value: not -1 <= value <= 2**63 - 2)
    add("length", "words", {"min": 1, "max": 3}, lambda value: not 1 <= len(value) <= 3)
    add("regex", "words", {"pattern": pattern}, lambda value: not re.search(pattern, value, re.ASCII))
    add("format", "words", {"pattern": mask}, partial(oracles.breaks_mask, mask=mask))
    for style in ("title", "sentence", rng.choice(["lower", "upper"])):
        add("capitalization", "words", {"style": style}, partial(oracles.breaks_capitalization, style=style))

    style = rng.choice(["nulls", "empty"])
    is_misrepresented = partial(oracles.is_misrepresented, style=style)
    add("missing_representation", "words", {"style": style}, is_misrepresented, judges_nulls=True)

    integer_type = rng.choice(["tinyint", "smallint", "integer", "bigint"])
    decimal_type = f"decimal({rng.randint(2, 12)},{rng.randint(0, 2)})"
    for column_name, type_ in (("numeral", integer_type), ("numeral", decimal_type), ("day", "date")):
        add("data_type", column_name, {"type": type_}, partial(oracles.breaks_data_type, type_=type_))
    add("data_class", "card", {"class": "credit_card"}, oracles.is_invalid_card)
    add("data_class", "iban", {"class": "iban"}, lambda value: oracles.iban_remainder(value) != 1)

    parents = set(_cells(cases.other_table, "words"))
    reference = {"to": cases.other_table, "field": "words"}
    add("referential_integrity", "words", reference, lambda value: value not in parents)

    amounts = cases.values("amount")
    is_outlier = dict(zip(amounts, oracles.flag_outliers(amounts), strict=True))
    add("suspect_values", "amount", {}, is_outlier.get, ephemeral=False)


def _add_key_checks(cases):
    def keyed_rows(table):
        return list(zip(_cells(table, "whole"), _cells(table, "words"), strict=True))

    words = cases.values("words")
    cases.add_counted("uniqueness", {}, len(words), len(words) - len(set(words)), column_name="words")

    keys = [key for key in keyed_rows(cases.table) if None not in key]
    arguments = {"columns": ["words", "whole"]}
    cases.add_counted("uniqueness", arguments, len(keys), len(keys) - len(set(keys)), column_name=None)

    judged_rows, bad_rows = oracles.compare_tables(keyed_rows(cases.table), keyed_rows(cases.other_table))
    arguments = {"to": cases.other_table, "key": "whole", "columns": ["words"]}
    cases.add_counted("comparison", arguments, judged_rows, bad_rows, column_name=None)


def _add_filtered_counts(cases):
    row_count, bound = cases.rng.randrange(ROWS), cases.rng.randrange(ROWS)
    fields = {"config": {"where": f"id < {row_count}"}, "column_name": None, "metric": row_count}
    result = "failed" if row_count < bound else "passed"
    cases.add("row_count", {"min": bound}, (result, row_count, None), **fields)

    sql = "select 1 as rows_scanned, 0 as failed_rows, count(*) as metric_value from dq_model"
    result = "failed" if row_count > bound else "passed"
    cases.add("custom_query", {"sql": sql, "failure": bound}, (result, 1, 0), **fields)


def _add_freshness(cases):
    zone = cases.rng.choice(["America/St_Johns", "Pacific/Kiritimati", "Asia/Kathmandu", "Europe/Berlin"])
    ages = [cases.rng.randrange(2, 96, 2) for _ in range(5)]
    local_times = [(datetime.now(UTC) - timedelta(hours=age)).astimezone(ZoneInfo(zone)) for age in ages]
    table = column("timestamp", *(time.replace(tzinfo=None) for time in local_times))
    arguments = {"timezone": zone, "failure": 15}
    expected = ("failed" if min(ages) > 15 else "passed", 5, None)
    case = Case(f"seed {cases.seed}", table, arguments, expected, metric=about_hours(min(ages)))
    cases.pairs.append(("freshness", case))


def _cases_on_a_random_table(seed):
    cases = _RandomCases(seed)
    for add_cases in (_add_value_checks, _add_key_checks, _add_filtered_counts, _add_freshness):
        add_cases(cases)
    return cases.pairs


def _cases_with_counted_repeats(seed):
    """Yield patterns such as `^a{3}$`, most of which dq rewrites for PostgreSQL, with matches and misses."""
    rng = Random(seed)

    def nearly_matching_text(atom, count):
        length = max(0, count + rng.choice([0] * 6 + [-1, 1]))
        return "".join(rng.choices(PATTERN_ATOMS[atom], k=length))

    for number in range(12):
        repeats = [
            (rng.choice(list(PATTERN_ATOMS)), rng.choice([1, 1, 0, 2, 3, 5]))
            for _ in range(rng.randint(1, 4))
        ]
        repeats.insert(rng.randint(0, len(repeats)), ("a", 3))
        body = "".join(atom + (f"{{{count}}}" if count != 1 else "") for atom, count in repeats)
        pattern = rng.choice(["^{}$"] * 8 + ["^{}", "{}$", "^{}|1$", "^{}b?$", "(?i)^{}$"]).format(body)
        values = {"".join(nearly_matching_text(atom, count) for atom, count in repeats) for _ in range(40)}
        bad_values = sorted(value for value in values if not re.search(pattern, value, re.ASCII))
        good_values = sorted(values.difference(bad_values))
        name = f"seed {seed} repeats {number}"
        yield (
            "regex",
            good_and_bad(name, {"pattern": pattern}, good_values, bad_values, engines=("postgres",)),
        )


SEEDS = [int(seed) for seed in os.environ.get("DQ_SEEDS", "1,2").split(",")]
CASES = [
    pair for seed in SEEDS for pair in (*_cases_on_a_random_table(seed), *_cases_with_counted_repeats(seed))
]
