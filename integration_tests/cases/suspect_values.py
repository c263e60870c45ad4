"""The test cases of dq.suspect_values."""

from dataclasses import replace
from datetime import date, timedelta
from random import Random

from harness.case import INF, NAN, Case, column, error, good_and_bad, without_data

rng = Random(0)
CODES = [f"AB-{rng.randrange(10**6):06d}" for _ in range(120)]
CITIES = ["London"] * 50 + ["Berlin"] * 40 + ["Zürich"] * 30
WORDS = "the a quick order arrived late thanks 2 would buy again, I'm OK café São (mostly) 10/10 :)".split()  # noqa: SIM905
SENTENCES = [" ".join(rng.choices(WORDS, k=rng.randint(1, 12))) for _ in range(300)]
DAYS = [date(2024, 1, 1) + timedelta(days=day) for day in range(60)]


def suspects_case(name, good_values, bad_values, type_="text", **fields):
    return good_and_bad(name, {}, good_values, bad_values, type_, **fields)


def amounts(draw):
    return [round(draw(), 2) for _ in range(400)]


_CASES = [
    Case(
        "example",
        column("text", *["London"] * 20, *["Berlin"] * 15, "Lodnon", "ZÃ¼rich", name="city"),
        {},
        ("failed", 37, 2),
        column_name="city",
        bad_values=["Lodnon", "ZÃ¼rich"],
        is_example=True,
    ),
    *without_data("text", "a", {}),
    suspects_case("outliers on both sides", list(range(100, 200)), [-5000, 9999, 9999], "integer"),
    suspects_case("a price tier", [10] * 120 + [20] * 100 + [30] * 60 + [299] * 7, [], "integer"),
    suspects_case("a frequent sentinel", [1] * 280 + [2] * 20, [99999] * 6, "integer"),
    suspects_case("a small category", ["Ireland"] * 290 + ["Iceland"] * 5, []),
    suspects_case("ids that gain a digit", [str(number) for number in range(995, 1300)], []),
    suspects_case("one among equals", [5] * 40, [5000], "integer"),
    suspects_case("the ends of bigint", list(range(60)), [2**63 - 1, -(2**63)], "bigint"),
    Case("not finite", column("double precision", *range(30), NAN, INF, 1e300), {}, ("failed", 33, 3)),
    suspects_case("dates", DAYS, [date(1970, 1, 1), date(9999, 12, 31)], "date"),
    suspects_case("log normal amounts", amounts(lambda: rng.lognormvariate(4, 1.5)), [], "double precision"),
    suspects_case("pareto amounts", amounts(lambda: 10 * rng.paretovariate(1.2)), [], "decimal(18, 2)"),
    suspects_case("mostly zero", amounts(lambda: (rng.random() < 0.1) * rng.expovariate(0.01)), [], "real"),
    suspects_case("rare shapes", CODES, ["AB_123456", "ab-123456", "AB-12x456"]),
    suspects_case("rare length", CODES, ["AB-12345"]),
    suspects_case(
        "near spellings", CITIES, ["Londn", "Lonndon", "Berlni", "Zurich", "L0nd0n", "london", "Berlin "]
    ),
    suspects_case("rare but unlike", [*CITIES, "Oslo", "Rio de Janeiro"], []),
    suspects_case("a series", ["Plan A"] * 40 + ["Store 101"] * 40 + ["Plan B", "Store 102"], []),
    suspects_case("numbers as text", [str(number) for number in range(1, 400)] + ["1.5", "-2"], []),
    suspects_case("free text", SENTENCES, []),
    suspects_case("garbled", [*SENTENCES[:30], "SÃO JOÃO", "a\tb"], ["cafÃ©", "itâ€™s", "x\ufffd", "a\x07"]),
    Case("too few to tell", column("integer", 1, 2, 10**6), {}, ("not_evaluated", 3, 0)),
    Case("garbled among few", column("text", "a", "Ã©"), {}, ("failed", 2, 1)),
    Case("warns", column("text", *CITIES, "Londn"), {"warning": 0}, ("warning", 121, 1)),
    Case("boolean", column("boolean", True), {}, error("dq.suspect_values", "boolean")),
]
# On an ephemeral model every case is not_evaluated, so the example alone is enough to show that.
CASES = [replace(case, ephemeral=case.is_example) for case in _CASES]
