"""The rules that decide which checks a profile suggests."""

from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dq.features.profile.records import ColumnProfile, FrequentValue, Share, TableProfile
from dq.features.suggest.freshness import allowed_age, choose_time_column
from dq.features.suggest.from_profile import is_category, profile_candidates
from dq.features.suggest.suggester import tolerance_for
from dq.model.catalogue import EQUIVALENTS, KNOWN_TESTS
from dq.warehouse.statements import MOST_COLUMNS, Probe, batches, fuse
from dq.warehouse.tables import Column, Relation


def suggested_arguments(check, name="x", kind="text", rows_by_value=None, **profile_fields):
    """Return the arguments of the check that a column of 1,000 rows gets, or None if it gets none."""
    frequent = [FrequentValue(value, rows) for value, rows in (rows_by_value or {}).items()]
    defaults = {"nulls": 0, "values": 1000, "distinct": len(frequent) or 500, "frequent": frequent}
    # The column comes second, because the first may be taken for the key.
    columns = [
        ColumnProfile("first", "", "boolean", 1),
        ColumnProfile(name, "", kind, **defaults | profile_fields),
    ]
    candidates = profile_candidates(TableProfile("a", "a", 1000, None, columns))
    return next((candidate.arguments for candidate in candidates if candidate.check == check), None)


@pytest.mark.parametrize(
    ("check", "field", "name", "share"),
    [
        ("capitalization", "capitalization", "upper", 0.9),
        ("data_type", "inferred_type", "date", 0.5),
        ("data_class", "data_class", "url", 0.5),
    ],
)
def test_a_share_must_be_over_its_threshold(check, field, name, share):
    assert suggested_arguments(check, **{field: Share(name, share)}) is None
    assert list(suggested_arguments(check, **{field: Share(name, share + 0.001)}).values()) == [name]


def test_a_format_lists_the_other_common_masks():
    assert suggested_arguments("format", formats=[Share("A9", 0.5), Share("9A", 0.5)]) is None
    assert suggested_arguments("format", formats=[Share("A9", 0.6), Share("9A", 0.39), Share("a", 0.01)]) == {
        "pattern": ["A9", "9A"]
    }


@pytest.mark.parametrize(
    ("label", "name", "is_primary_key"),
    [
        ("raw.orders", "order_id", True),
        ("stg_shop__orders.v2", "OrderId", True),
        ("orders", "id", True),
        ("orders", "customer_id", False),
    ],
)
def test_a_primary_key_gets_no_tolerance_wherever_it_stands(label, name, is_primary_key):
    key = ColumnProfile(name, "", "exact", nulls=0, values=100, distinct=100)
    table = TableProfile("a", label, 100, None, [ColumnProfile("region", "", "text", 100), key])
    is_habit = [
        candidate.is_habit for candidate in profile_candidates(table) if candidate.check == "uniqueness"
    ]
    assert is_habit == [not is_primary_key]


@pytest.mark.parametrize(
    ("nulls", "expected"), [(0, {"failure": 0}), (1, None), (50, None), (51, {"failure": "5%"})]
)
def test_completeness_is_suggested_for_no_nulls_or_over_five_percent(nulls, expected):
    assert suggested_arguments("completeness", nulls=nulls) == expected


@pytest.mark.parametrize(
    ("name", "rows_by_value", "values"),
    [
        (
            "x",
            {"shipped": 900, "placed": 70, "shiped": 20, "Placed ": 5, "N/A": 4, "zzz": 1},
            ["placed", "shipped"],
        ),
        ("x", {"plan a": 950, "plan b": 50}, ["plan a", "plan b"]),
        ("x", {"a": 990, "b": 5, "c": 2, "d": 2, "e": 1}, None),
        ("x", {"only": 1000}, None),
        ("fiscal_year", {"FY24": 500, "FY25": 500}, None),
    ],
)
def test_possible_values_need_a_settled_set(name, rows_by_value, values):
    assert suggested_arguments("possible_values", name, rows_by_value=rows_by_value) == (
        values and {"values": values}
    )


@pytest.mark.parametrize(
    ("name", "negatives", "is_suggested"),
    [("price", 10, True), ("price", 11, False), ("balance", 0, False), ("shopId", 0, False)],
)
def test_a_minimum_of_zero(name, negatives, is_suggested):
    assert bool(suggested_arguments("range", name, "double", negatives=negatives)) is is_suggested


@pytest.mark.parametrize(
    ("row_count", "tolerance"), [(20, "5%"), (300, "1%"), (9_999, "0.04%"), (10_000, None)]
)
def test_the_tolerance_shrinks_as_a_table_grows(row_count, tolerance):
    assert tolerance_for(row_count) == tolerance


def test_freshness_allows_for_weekends_but_not_for_one_old_row():
    days = [date(2024, 1, 1) + timedelta(days=offset) for offset in range(28)]
    assert allowed_age(dict.fromkeys([date(1970, 1, 1), *days], 50), "timestamp")[0] == 27
    assert allowed_age({day: 50 for day in days if day.weekday() < 5}, "timestamp")[0] == 75


def test_every_equivalent_is_a_known_test():
    assert EQUIVALENTS.keys() <= KNOWN_TESTS.keys()


@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 3), st.integers(1, 900)), max_size=6))
def test_each_probe_is_in_one_statement_of_its_own_scan(probe_shapes):
    probes = [
        Probe(scan, {f"n{number}": f"f({group}, {number})" for number in range(size)})
        for scan, group, size in probe_shapes
    ]
    probe_batches = batches(probes)
    assert sorted(index for batch in probe_batches for index in batch) == list(range(len(probes)))
    for batch in probe_batches:
        statement = fuse([probes[index] for index in batch])
        selected = [line.strip().partition(" as ")[0] for line in statement.sql.splitlines()[1:-1]]
        assert (
            len(set(selected)) == len(selected) <= MOST_COLUMNS
            and len({probes[index].scan for index in batch}) == 1
        )
        assert statement.figures(selected) == [probes[index].aggregates for index in batch]


def test_only_a_known_category_gets_a_list():
    names = (
        "status",
        "paymentMethod",
        "country_code",
        "is_gift",
        "name",
        "leiden",
        "diagnosis_code",
        "status_note",
        "cancer_type",
    )
    assert [is_category(ColumnProfile(name, "", "text", 0)) for name in names] == [True] * 4 + [False] * 5


def test_in_a_snapshot_only_the_key_of_a_version_is_unique():
    columns = [ColumnProfile(name, "", "text", 0, values=99, distinct=99) for name in ("id", "dbt_scd_id")]
    table = TableProfile("a", "a", 99, None, [*columns, ColumnProfile("dbt_valid_to", "", "timestamp", 99)])
    checks = [
        (candidate.column, candidate.check)
        for candidate in profile_candidates(table)
        if candidate.check == "uniqueness" or "dbt" in str(candidate.column)
    ]
    assert checks == [("dbt_scd_id", "uniqueness")]


def test_a_personal_date_shows_a_tables_age_only_if_it_is_a_load_time():
    columns = [Column(name, name, "date", "date") for name in ("diagnosed_on", "loaded_at")]
    filled_shares = {"diagnosed_on": 1.0, "loaded_at": 1.0}

    def choice_among(columns, personal_names):
        return choose_time_column(Relation(None, "", columns), filled_shares, None, personal_names)

    assert choice_among(columns[:1], set()) == columns[0]
    assert choice_among(columns[:1], {"diagnosed_on"}) is None
    assert choice_among(columns, {"diagnosed_on", "loaded_at"}) == columns[1]
