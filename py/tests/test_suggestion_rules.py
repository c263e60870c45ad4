"""The rules that decide which checks a profile suggests, and how they are ranked and named."""

from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dq.features.profile.records import ColumnProfile, FrequentValue, Share, TableProfile
from dq.features.suggest.from_load_times import LoadTime, allowed_age, arrival_checks, find_load_time
from dq.features.suggest.from_profile import profile_candidates
from dq.features.suggest.from_profile.categories import is_category
from dq.features.suggest.naming import name_test
from dq.features.suggest.records import Candidate, Priority, Trial
from dq.features.suggest.short_list import CHECKS_PER_ENTRY_TABLE, CHECKS_PER_MODEL, close_gaps, rank
from dq.features.suggest.table_keys import key_candidates
from dq.model.catalogue import EQUIVALENTS, KNOWN_TESTS
from dq.model.identity import is_generated_name
from dq.model.records import Asset, Outcome
from dq.project.privacy.policy import MARKED_AS_PERSONAL
from dq.warehouse.statements import MOST_COLUMNS, Probe, batches, fuse

TODAY = date(2024, 3, 1)
UUID = {"formats": [Share("a9a99aa9-9a99-99a9-a999-9aa99a999a9a", 0.01)], "data_class": Share("uuid", 1)}


def column(name, kind="text", rows_by_value=None, **fields):
    """Return the profile of a column of 1,000 rows."""
    frequent = [FrequentValue(value, rows) for value, rows in (rows_by_value or {}).items()]
    defaults = {"nulls": 0, "values": 1000, "distinct": len(frequent) or 500, "frequent": frequent}
    return ColumnProfile(name, "", kind, **defaults | fields)


def table_of(*columns, label="things"):
    return TableProfile("a", label, 1000, None, list(columns))


def candidates_for(check, *columns, label="things"):
    # The columns do not come first, because the first may be taken for the key.
    table = table_of(column("unused", "boolean", nulls=1000), *columns, label=label)
    return [candidate for candidate in profile_candidates(table) if candidate.check == check]


def keys_of(table, stated=(), has_tested_key=False, follows_join=False):
    return list(key_candidates(table, stated, has_tested_key=has_tested_key, follows_join=follows_join))


def first_arguments(check, *columns):
    return next((candidate.arguments for candidate in candidates_for(check, *columns)), None)


@pytest.mark.parametrize(
    ("check", "profile"),
    [
        ("capitalization", column("token", capitalization=Share("lower", 1), **UUID)),
        ("suspect_values", column("row_hash", distinct=1000, max_length=32)),
        ("suspect_values", column("ref", distinct=1000, max_length=36, **UUID)),
        ("capitalization", column("last_name", distinct=20, capitalization=Share("title", 1))),
        ("capitalization", column("store", distinct=6, capitalization=Share("title", 1))),
        ("uniqueness", column("full_name", distinct=1000)),
        ("format", column("race", distinct=12, formats=[Share("aaaaa", 1)])),
        ("format", column("invoice", formats=[Share("A-999", 0.9), Share("A-99", 0.1)])),
        ("format", column("serial_number", distinct=1000, formats=[Share("AA-9999", 1)])),
        ("completeness", column("death_date", "date")),
        ("completeness", column("cancelled_at", "timestamp")),
        ("completeness", column("nickname", nulls=400)),
        ("completeness", column("id", nulls=1000, values=0, distinct=0)),
        ("range", column("balance", "double")),
        ("range", column("shopId", "exact")),
        ("possible_values", column("sku", rows_by_value={"A": 500, "B": 500})),
        ("possible_values", column("product_type", rows_by_value={"jaffle": 500, "drink": 500})),
        ("possible_values", column("fiscal_year", rows_by_value={"FY24": 500, "FY25": 500})),
        ("possible_values", column("status", rows_by_value={"paid": 600, "open": 399, "disputed": 1})),
        ("possible_values", column("status", rows_by_value={"shipped": 600, "open": 398, "skipped": 2})),
        ("possible_values", column("returns", "exact", {"0": 900, "1": 100}, min=0, max=1)),
    ],
    ids=lambda value: getattr(value, "name", value),
)
def test_what_a_reviewer_would_delete_is_never_proposed(check, profile):
    assert candidates_for(check, profile) == []


@pytest.mark.parametrize(
    ("name", "bounds"),
    [
        ("pickup_lat", (-90, 90)),
        ("LONGITUDE", (-180, 180)),
        ("month_of_birth", (1, 12)),
        ("review_month", (1, 12)),
        ("tenure_month", (0, None)),
        ("day_of_week", (1, 7)),
        ("order_hour", (0, 23)),
        ("market_share", (0, 1)),
        ("tax_rate", (0, 1)),
        ("rating", (1, 5)),
        ("orders_per_month", (0, None)),
        ("exchange_rate", (0, None)),
        ("rating_count", (0, None)),
    ],
)
def test_bounds_come_from_what_a_number_means(name, bounds):
    arguments = first_arguments("range", column(name, "double"))
    assert (arguments["min"], arguments.get("max")) == bounds


def test_a_stray_rating_is_a_fault_and_not_a_wider_scale():
    scales = [
        tuple(candidate.arguments.values())
        for candidate in candidates_for("range", column("rating", "exact"))
    ]
    assert scales.index((0, 100)) > max(index for index, scale in enumerate(scales) if scale == (1, 5))


def test_an_amount_gets_room_to_grow_tenfold_unless_it_adds_up():
    assert first_arguments("range", column("amount", "double", digits=3)) == {"min": 0, "max": 10_000}
    assert first_arguments("range", column("lifetime_spend", "double", digits=3)) == {"min": 0}


@pytest.mark.parametrize(
    ("check", "profile", "arguments"),
    [
        ("possible_values", column("is_gift", "exact", distinct=1), {"values": [0, 1]}),
        ("possible_values", column("perishable", "exact", distinct=2, min=0, max=1), {"values": [0, 1]}),
        (
            "possible_values",
            column(
                "status", rows_by_value={"shipped": 900, "placed": 70, "shiped": 20, "Placed ": 6, "N/A": 4}
            ),
            {"values": ["placed", "shipped"]},
        ),
        (
            "possible_values",
            column("plan", rows_by_value={"plan a": 950, "plan b": 50}),
            {"values": ["plan a", "plan b"]},
        ),
        ("uniqueness", column("url_slug", distinct=1000), {}),
        ("suspect_values", column("review", distinct=990, max_length=400), {}),
        ("format", column("ticket", formats=[Share("AA-999", 1)]), {"pattern": "AA-999", "failure": "1%"}),
        ("data_class", column("contact", data_class=Share("email", 0.99)), {"class": "email"}),
    ],
)
def test_what_a_column_is_for_decides_its_check(check, profile, arguments):
    assert first_arguments(check, profile) == arguments


@pytest.mark.parametrize(
    ("names", "pairs"),
    [
        ("BIRTHDATE DEATHDATE", [("BIRTHDATE",), ("DEATHDATE", "BIRTHDATE")]),
        (
            "ordered_at shipped_at delivered_at",
            [("shipped_at", "ordered_at"), ("delivered_at", "shipped_at")],
        ),
        ("trial_start_date plan_end_date trial_end_date", [("trial_end_date", "trial_start_date")]),
        ("created_at birth_date", [("birth_date",)]),
    ],
)
def test_dates_are_ordered_only_if_their_names_say_how(names, pairs):
    candidates = candidates_for("expression", *(column(name, "date") for name in names.split()))
    assert [candidate.columns + candidate.other_columns for candidate in candidates] == pairs


@pytest.mark.parametrize(
    ("label", "name", "can_stop_build"),
    [
        ("raw.orders", "order_id", True),
        ("stg_shop__orders.v2", "OrderId", True),
        ("orders", "id", True),
        ("orders", "customer_id", False),
        ("products", "sku", False),
    ],
)
def test_only_a_key_that_is_named_so_may_stop_a_build(label, name, can_stop_build):
    candidates = keys_of(table_of(column(name, distinct=1000), label=label))
    assert [(candidate.check, candidate.can_stop_build) for candidate in candidates] == [
        ("uniqueness", can_stop_build),
        ("completeness", can_stop_build),
    ]


def test_only_a_known_category_gets_a_list():
    names = ("status", "paymentMethod", "is_gift", "name", "diagnosis_code", "status_note", "cancer_type")
    assert [is_category(ColumnProfile(name, "", "text", 0)) for name in names] == [True] * 3 + [False] * 4


def test_in_a_snapshot_only_the_key_of_a_version_is_unique():
    keys = [column(name, distinct=1000) for name in ("id", "dbt_scd_id")]
    candidates = keys_of(table_of(*keys, column("dbt_valid_to", "timestamp")))
    assert {candidate.column for candidate in candidates} == {"dbt_scd_id"}


def test_a_guessed_key_yields_to_a_declared_one_and_to_a_join():
    table = table_of(column("bike_id", distinct=1000), column("repair_id", distinct=1000))
    stated = Candidate("a", ("repair_id",), "uniqueness", {}, "description", "", Priority.ESSENTIAL)
    assert {candidate.column for candidate in keys_of(table)} == {"bike_id"}
    assert {candidate.column for candidate in keys_of(table, [stated])} == {"repair_id"}
    assert keys_of(table, has_tested_key=True) == keys_of(table, follows_join=True) == []


def test_only_a_load_time_shows_a_tables_age():
    ordered_at, created_at, synced = (
        column(name, "timestamp") for name in ("ordered_at", "created_at", "_synced")
    )
    assert find_load_time(table_of(ordered_at), None) is None
    assert find_load_time(table_of(ordered_at, synced), "ORDERED_AT") == ("a", "ordered_at", "declared")
    assert find_load_time(table_of(created_at, synced), None) == ("a", "_synced", "loaded")
    assert find_load_time(table_of(column("created_at", "date", withheld=MARKED_AS_PERSONAL)), None) is None


@pytest.mark.parametrize(
    ("kind", "days_ago", "daily_rows", "listed_checks"),
    [
        ("loaded", range(30), 50, ["freshness", "historical_stability"]),
        ("updated", range(30), 50, ["freshness"]),
        ("loaded", range(30), 2, ["freshness"]),
        ("loaded", [0], 5000, ["freshness"]),
        ("loaded", [400], 5000, []),
        ("created", range(400, 430), 50, []),
        ("declared", range(0, 1200, 200), 1, []),
    ],
)
def test_only_a_table_that_keeps_getting_rows_is_watched(kind, days_ago, daily_rows, listed_checks):
    rows_by_day = {TODAY - timedelta(days=days): daily_rows for days in days_ago}
    candidates = arrival_checks(LoadTime("a", "at", kind), "timestamp", rows_by_day, TODAY)
    assert [candidate.check for candidate in candidates if candidate.priority] == listed_checks


def trial_of(check, priority, result="passed", name="x", asset="a", **fields):
    return Trial(Candidate(asset, (name,), check, {}, "profile", "", priority, **fields), Outcome(result))


def test_a_source_has_more_room_and_its_freshness_takes_none():
    checks = ["freshness", *["range", "format", "completeness"] * 4]
    ranked = rank([trial_of(check, Priority.ESSENTIAL, asset="source.a") for check in checks])
    assert sum(entry.is_on_short_list for entry in ranked) == CHECKS_PER_ENTRY_TABLE + 1


def test_a_gap_gets_one_check_and_prefers_the_key():
    trials = [
        trial_of("uniqueness", Priority.EXTRA, name=name, is_key=name == "id") for name in ("sku", "id")
    ]
    entries = close_gaps(rank([*trials, trial_of("range", Priority.EXTRA)]), ["uniqueness"])
    assert [entry.trial.candidate.column for entry in entries if entry.is_on_short_list] == ["id"]


def test_a_short_list_is_varied_and_keeps_what_found_a_fault():
    trials = [
        *(trial_of("range", Priority.HIGH) for _ in range(9)),
        trial_of("completeness", Priority.MEDIUM),
        trial_of("format", Priority.EXTRA, "failed"),
        trial_of("data_type", Priority.MINOR, "failed"),
        trial_of("uniqueness", Priority.ESSENTIAL, is_key=True),
    ]
    listed_checks = [entry.trial.candidate.check for entry in rank(trials) if entry.is_on_short_list]
    assert listed_checks == ["uniqueness", "data_type", "range", "range", "completeness", "range"]


@settings(derandomize=True)
@given(st.lists(st.tuples(st.sampled_from(["range", "format"]), st.sampled_from(list(Priority)))))
def test_checks_that_hold_never_overfill_a_short_list(checks):
    ranked = rank([trial_of(*check) for check in checks])
    assert len(ranked) == len(checks)
    assert sum(entry.is_on_short_list for entry in ranked) <= CHECKS_PER_MODEL


@pytest.mark.parametrize(
    ("asset", "column_name", "name"),
    [
        (Asset("s", "raw_products", "ecom.raw_products", "source"), "price", "range_raw_products_price"),
        (Asset("m", "stg_shop__orders", "stg_shop__orders"), "Net Amount", "range_stg_orders_net_amount"),
        (
            Asset("m", "drug_exposures", "drug_exposures"),
            "drug_exposure_days_supply",
            "range_drug_exposures_days_supply",
        ),
    ],
)
def test_a_name_is_short_and_shows_as_its_check(asset, column_name, name):
    assert name_test(trial_of("range", Priority.LOW, name=column_name).candidate, asset, set()) == name
    assert is_generated_name(name, "dq.range")


@settings(derandomize=True)
@given(st.lists(st.sampled_from(["a", "A", "a b", "a_b", "名", "前", "x" * 80, "x" * 81]), max_size=12))
def test_names_stay_unique(column_names):
    used_names = set()
    for column_name in column_names:
        candidate = trial_of("range", Priority.LOW, name=column_name).candidate
        used_names.add(name_test(candidate, Asset("m", "t", "t"), used_names))
    assert len(used_names) == len(column_names) and all(len(name) <= 60 for name in used_names)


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


def test_a_main_category_of_mixed_codes_gets_its_width_and_no_list():
    masks = [Share("AA", 0.7), Share("A9", 0.3)]
    codes = column("carrier", distinct=16, formats=masks, min_length=2, max_length=2)
    words = column(
        "carrier", distinct=16, formats=[Share("aa", 0.7), Share("Aa", 0.3)], min_length=2, max_length=2
    )
    assert first_arguments("regex", codes) == {"pattern": "^[A-Z0-9]{2}$"}
    assert first_arguments("regex", words) is None


@pytest.mark.parametrize(
    ("asset", "columns"), [("source.p.raw.orders", [("store_id",)]), ("model.p.orders", [])]
)
def test_only_a_reference_of_a_source_is_watched_for_placeholders(asset, columns):
    ids = [column("order_id", "exact", distinct=1000), column("store_id", "exact", distinct=40)]
    candidates = profile_candidates(TableProfile(asset, "orders", 1000, None, ids))
    assert [candidate.columns for candidate in candidates if candidate.check == "range"] == columns
