"""How issues and broken builds are grouped into incidents, in one run and across several."""

import csv
import io
import random
from hashlib import sha256

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from builders import Artifacts, days_ago, dq, measurement
from dq.scoring.incidents import budget


class Project:
    """Models with SQL, and checks that have short names. `run` gives every other check a pass."""

    def __init__(self, shop):
        self.shop = shop
        self.ids = {}
        self.check_ids = {}
        self.run_count = 0

    def source(self, name, **fields):
        self.ids[name] = self.shop.source(name, **fields)

    def model(self, name, sql, *parents):
        parent_ids = [self.ids[parent] for parent in parents]
        self.ids[name] = self.shop.model(
            name,
            parent_ids,
            compiled=True,
            compiled_code=sql,
            checksum={"checksum": sha256(sql.encode()).hexdigest()},
        )

    def check(self, name, place, macro="dbt.not_null", parent=None, **arguments):
        table, _, column = place.partition(".")
        if parent:
            arguments |= {"to": f"ref('{parent}')", "field": "id"}
        self.check_ids[name] = self.shop.test(
            self.ids[table], None, macro, name, kwargs=arguments, column_name=column or None
        )
        if parent:
            self.shop.manifest["nodes"][self.check_ids[name]]["depends_on"]["nodes"].append(self.ids[parent])

    def run(self, failing="", *arguments, at=None, **statuses):
        """Score a run, and return each incident as its id and the names of its members."""
        self.run_count += 1
        self.shop.new_run(at or days_ago(20 - self.run_count))
        statuses = dict.fromkeys(self.check_ids, "pass") | dict.fromkeys(failing.split(), "fail") | statuses
        for name, status in statuses.items():
            if status:
                fields = status if isinstance(status, dict) else {"status": status}
                self.shop.result(self.check_ids.get(name) or self.ids[name], **fields)
        self.card = self.shop.card(*arguments)
        self.incidents = {incident["id"]: incident for incident in self.card["incidents"]}
        return {incident["id"]: member_names(incident) for incident in self.card["incidents"]}


def member_names(incident):
    return " ".join(sorted(node_id.split(".")[2] for node_id in incident["checks"] + incident["broken"]))


@pytest.fixture
def project(shop):
    """Return a source, a staging model that renames its columns, and a mart."""
    project = Project(shop)
    project.source("orders")
    project.model("stg", "select id as order_id, amount as cents, customer from raw.orders", "orders")
    project.model("mart", "select order_id, cents / 100 as euros, customer from main.stg", "stg")
    project.check("source_null", "orders.amount")
    project.check("mart_null", "mart.euros")
    return project


@pytest.fixture
def family(shop):
    """Return a parent whose own check passes, and three children that come from sources of their own."""
    project = Project(shop)
    project.source("people")
    project.model("person", "select id from raw.people", "people")
    project.check("key", "person.id", "dbt.unique")
    for child in ("visit", "drug", "note"):
        project.source(child + "s")
        project.model(child, f"select person_id from raw.{child}s", child + "s")
        project.check(child + "_parent", child + ".person_id", "dbt.relationships", parent="person")
    return project


def test_a_fault_that_flows_through_renames_and_expressions_is_one_incident(project):
    project.shop.exposure("dashboard", project.ids["mart"])
    assert project.run("source_null mart_null") == {"raw.orders.amount/nulls": "mart_null source_null"}
    (incident,) = project.incidents.values()
    assert incident["cause"] == project.ids["orders"]
    assert incident["checks"][0] == project.check_ids["source_null"]
    assert "mart.euros" in incident["explanation"] and "probably" in incident["explanation"]
    assert incident["reach"] == {"models": 2, "exposures": 1, "exposure_names": ["dashboard"]}
    assert len(project.card["issues"]) == 2


def test_faults_of_other_kinds_or_columns_on_one_path_stay_apart(project):
    project.check("other_column", "mart.customer")
    project.check("other_kind", "mart.euros", "dbt.unique")
    project.check("bad_value", "stg.cents", "dq.range", min=0)
    assert len(project.run("source_null other_column other_kind bad_value")) == 4


def test_nothing_is_grouped_where_lineage_is_unknown(project):
    project.model("stg", "def model(dbt, session): return dbt.source('raw', 'orders')", "orders")
    assert len(project.run("source_null mart_null")) == 2


@pytest.mark.parametrize(
    ("status", "incident_count"),
    [
        ("pass", 2),
        ("error", 1),
        (None, 1),
        ({"status": "pass", "compiled_code": measurement(rows_scanned=900, failed_rows=3, metric=3)}, 1),
    ],
)
def test_only_a_pass_without_bad_rows_shows_that_a_fault_did_not_flow(project, status, incident_count):
    project.check("between", "stg.cents", "dq.completeness")
    assert len(project.run("source_null mart_null", between=status)) == incident_count


@pytest.mark.parametrize(("arguments", "incident_count"), [({}, 2), ({"group_by": ["customer"]}, 1)])
def test_a_key_that_is_unique_within_groups_may_still_pass_duplicates_on(project, arguments, incident_count):
    project.check("source_key", "orders.id", "dbt.unique")
    project.check("between", "stg.order_id", "dq.uniqueness", **arguments)
    project.check("mart_key", "mart.order_id", "dbt.unique")
    passed = {"status": "pass", "compiled_code": measurement(rows_scanned=900, failed_rows=0, metric=0)}
    assert len(project.run("source_key mart_key", between=passed)) == incident_count


def test_a_cause_cannot_begin_after_its_effect(project):
    project.run("mart_null")
    assert len(project.run("source_null mart_null")) == 2


def test_an_effect_that_begins_later_joins_the_incident(project):
    project.run()
    project.run("source_null")
    assert project.run("source_null mart_null") == {"raw.orders.amount/nulls": "mart_null source_null"}
    (incident,) = project.incidents.values()
    assert incident["since"].startswith(f"{days_ago(18):%Y-%m-%d}")


def test_an_incident_says_whose_code_changed_in_the_run_in_which_it_began(project):
    def changes():
        (incident,) = project.incidents.values()
        return incident["code_changed"], incident["changed_upstream"]

    project.run("mart_null")
    assert changes() == (None, [])
    project.run()
    project.model("stg", "select id as order_id, null as cents, customer from raw.orders", "orders")
    project.run("mart_null")
    assert changes() == (False, [project.ids["stg"]])
    project.run()
    project.model("mart", "select null as euros from main.stg", "stg")
    project.run("mart_null")
    assert changes() == (True, [])
    project.model("stg", "select 1 as cents from raw.orders", "orders")
    project.run("mart_null")
    assert changes() == (True, [])


def test_orphans_in_several_children_point_at_their_parent(family):
    assert family.run("visit_parent") == {"visit.person_id/orphans": "visit_parent"}
    family.run()
    assert family.run("visit_parent drug_parent") == {"person/missing-rows": "drug_parent visit_parent"}
    (incident,) = family.incidents.values()
    assert incident["cause"] == family.ids["person"] and incident["title"].startswith("probably")
    person = next(asset for asset in family.card["assets"] if asset["name"] == "person")
    assert (person["score"], person["fed_by"]["count"]) == (100, 1)


def test_old_orphans_stay_apart_and_come_after_the_new_incident(family):
    family.run("note_parent")
    incidents = family.run("note_parent visit_parent drug_parent")
    assert list(incidents.values()) == ["drug_parent visit_parent", "note_parent"]


def test_a_parent_that_is_seen_to_lose_rows_explains_even_one_child(family):
    family.check("count", "people", "dbt_expectations.expect_table_row_count_to_be_between", min_value=9)
    assert family.run("count visit_parent") == {"raw.people/missing-rows": "count visit_parent"}


def test_orphans_that_flow_from_one_child_to_another_do_not_blame_the_parent(family):
    family.model("summary", "select person_id as who from main.visit", "visit")
    family.check("summary_parent", "summary.who", "dbt.relationships", parent="person")
    assert family.run("visit_parent summary_parent") == {
        "visit.person_id/orphans": "summary_parent visit_parent"
    }


def test_children_that_copy_one_column_point_at_it_if_most_other_children_are_sound(family):
    for child in ("copy", "twin"):
        family.model(child, "select person_id from raw.visits", "visits")
        family.check(child + "_parent", child + ".person_id", "dbt.relationships", parent="person")
    assert list(family.run("copy_parent twin_parent", visit_parent=None)) == ["person/missing-rows"]
    family.model("death", "select person_id from raw.notes", "notes")
    family.check("death_parent", "death.person_id", "dbt.relationships", parent="person")
    assert list(family.run("copy_parent twin_parent", visit_parent=None)) == ["raw.visits.person_id/values"]


def test_columns_that_one_outer_join_left_empty_point_at_the_join(family):
    sql = "select p.name, p.city from main.visit v left join raw.people p on v.person_id = p.id"
    family.model("wide", sql, "visit", "people")
    family.check("name_null", "wide.name")
    family.check("city_null", "wide.city")
    assert list(family.run("name_null city_null")) == ["raw.people/missing-rows"]
    assert len(family.run("name_null", city_null={"status": "fail", "failures": 50})) == 2


@pytest.mark.parametrize(
    ("sql", "incident_count"),
    [("select sum(euros) from main.mart", 1), ("select * from main.mart where order_id < 0", 2)],
)
def test_a_singular_test_joins_a_fault_only_in_what_its_sql_reads(project, sql, incident_count):
    project.check_ids["own"] = project.shop.test([project.ids["mart"]], None, None, "own")
    assert len(project.run("source_null", own={"status": "fail", "compiled_code": sql})) == incident_count


@pytest.mark.parametrize(
    ("z_score", "incident_id"), [(-9, "raw.orders/stale"), (9, "raw.orders.id/duplicates")]
)
def test_a_monitor_of_rows_joins_the_fault_that_fits_its_direction(project, z_score, incident_id):
    project.check("age", "orders.loaded_at", "dq.freshness")
    project.check("key", "orders.id", "dbt.unique")
    project.check("volume", "orders", "dq.historical_stability")
    sql = measurement(unit="z", counts_rows=False, metric=9, details={"actual": 5, "z_score": z_score})
    assert "volume" in project.run("age key", volume={"status": "fail", "compiled_code": sql})[incident_id]


def test_unchanged_models_that_break_together_point_at_their_source(project):
    project.model("other", "select amount from raw.orders", "orders")
    assert len(project.run(stg="error", other="error")) == 2
    project.run(stg="success", other="success")
    assert project.run(stg="error", other="error") == {"raw.orders/schema": "other stg"}


def test_a_failed_model_is_a_likelier_reason_for_a_skip_than_a_failed_test(project):
    project.model("both", "select 1", "mart", "orders")
    assert project.run("source_null", stg="error", both="skipped")["stg/broken"] == "both stg"


def test_siblings_point_at_the_column_that_they_share_unless_a_check_clears_it(project):
    project.model("twin", "select cents from main.stg", "stg")
    project.check("twin_null", "twin.cents")
    assert project.run("mart_null twin_null") == {"stg.cents/nulls": "mart_null twin_null"}
    project.check("between", "stg.cents")
    assert len(project.run("mart_null twin_null")) == 2


def test_duplicates_in_two_columns_of_one_table_point_at_repeated_rows(project):
    project.model("twin", "select customer from main.stg", "stg")
    project.check("mart_key", "mart.order_id", "dbt.unique")
    project.check("twin_key", "twin.customer", "dbt.unique")
    assert project.run("mart_key twin_key") == {"stg/duplicates": "mart_key twin_key"}
    for table in ("orders", "stg"):
        project.check(table + "_key", table + ".other_key", "dbt.unique")
    assert len(project.run("mart_key twin_key")) == 2


def test_duplicates_in_a_joined_key_explain_the_rows_that_the_join_repeats(project):
    project.source("payments")
    project.model(
        "paid", "select order_id from main.stg left join raw.payments using (order_id)", "stg", "payments"
    )
    project.check("payment_key", "payments.order_id", "dbt.unique")
    project.check("paid_key", "paid.order_id", "dbt.unique")
    assert project.run("payment_key paid_key") == {"raw.payments.order_id/duplicates": "paid_key payment_key"}


def test_a_stale_source_explains_stale_models_even_if_they_went_stale_first(project):
    project.check("source_age", "orders.loaded_at", "dq.freshness")
    project.check("mart_age", "mart.order_id", "dbt_utils.recency")
    project.run("mart_age")
    assert project.run("source_age mart_age") == {"raw.orders/stale": "mart_age source_age"}


def test_a_source_has_the_faults_of_the_seed_that_is_its_table(project):
    project.ids["seed"] = project.shop.model("seed", kind="seed", relation_name="raw.orders")
    project.source("orders", relation_name="raw.orders")
    project.check("seed_null", "seed.amount")
    assert project.run("seed_null source_null mart_null") == {
        "seed.amount/nulls": "mart_null seed_null source_null"
    }


def test_a_failed_model_or_test_explains_what_dbt_skipped(project):
    assert project.run(stg="error", mart="skipped") == {"stg/broken": "mart stg"}
    project.run(stg="success", mart="success")
    incidents = project.run("source_null", stg="skipped", mart="skipped", mart_null="skipped")
    assert incidents == {"raw.orders.amount/nulls": "mart source_null stg"}


def test_a_skipped_model_belongs_to_the_failure_of_its_last_run(project):
    project.run(stg="success", mart="error")
    assert project.run(stg="error", mart="skipped") == {"stg/broken": "mart stg"}


def test_a_relationship_makes_dbt_skip_only_what_needs_both_tables(family):
    family.model("report", "select 1", "visit")
    family.check("visit_key", "visits.id", "dbt.unique")
    assert (
        family.run("visit_parent visit_key", report="skipped")["raw.visits.id/duplicates"]
        == "report visit_key"
    )


def test_a_fault_that_reaches_both_sides_of_a_comparison_does_not_explain_it(project):
    project.check("key", "stg.order_id", "dbt.unique")
    project.check_ids["own"] = project.shop.test([project.ids["mart"], project.ids["stg"]], None, None, "own")
    sql = "select count(*) from main.mart having count(*) <> (select count(*) from main.stg)"
    assert len(project.run("key", own={"status": "fail", "compiled_code": sql})) == 2


def test_an_emptied_table_is_a_new_incident_even_if_it_had_an_old_issue(project):
    project.check("filled", "mart.customer", "dq.completeness")
    project.run("filled")
    limits = [{"result": "failed", "side": "above", "value": "0", "unit": "rows"}]
    no_rows = measurement(rows_scanned=0, failed_rows=0, on_pass="no_data", limits=limits)
    assert project.run(filled={"status": "pass", "compiled_code": no_rows}) == {"mart/missing-rows": "filled"}
    assert project.incidents["mart/missing-rows"]["new"]


def test_two_failures_that_skip_one_model_stay_two(project):
    project.model("other", "select 1")
    project.model("both", "select 1", "stg", "other")
    assert sorted(project.run(stg="error", other="error", both="skipped")) == ["other/broken", "stg/broken"]


def test_a_selection_keeps_the_cause_but_only_its_own_checks(project):
    assert project.run("source_null mart_null", "--select", "mart") == {
        "raw.orders.amount/nulls": "mart_null"
    }


def test_new_incidents_come_first_and_then_those_that_reach_furthest(project):
    project.check("stg_key", "stg.order_id", "dbt.unique")
    project.check("mart_customer", "mart.customer")
    project.run("source_null")
    assert list(project.run("source_null mart_customer stg_key").values()) == [
        "stg_key",
        "mart_customer",
        "source_null",
    ]


def test_a_search_that_ran_out_of_budget_says_so(project, monkeypatch):
    monkeypatch.setattr(budget, "MAX_MODELS_FOR_CAUSES", 0)
    assert len(project.run("source_null mart_null")) == 2
    assert "some incidents may share a cause" in project.card["notices"][-1]


def test_the_history_lists_an_incident_that_began_and_ended_on_one_day(project):
    for hour, failing in ((1, ""), (2, "source_null mart_null"), (3, "mart_null"), (7, ""), (9, "mart_null")):
        project.run(failing, at=days_ago(2, hour))
    still_open, ended = project.shop.history()["incidents"]
    assert (still_open["id"], still_open["ended_at"]) == ("mart.euros/nulls", None)
    assert (ended["id"], member_names(ended)) == ("raw.orders.amount/nulls", "mart_null source_null")
    assert (ended["started_at"][11:13], ended["ended_at"][11:13], ended["hours"]) == ("02", "07", 5)
    assert [incident["id"] for incident in project.shop.history("--days", "1")["incidents"]] == [
        "mart.euros/nulls"
    ]
    assert len(project.shop.history("--asset", "orders")["incidents"]) == 1

    arguments = "history", "--project-dir", project.shop.folder
    assert "5 hours     missing " in dq(*arguments).stdout
    table = dq(*arguments, "--show", "incidents", "--format", "csv").stdout
    assert [row["hours"] for row in csv.DictReader(io.StringIO(table))] == ["0.0", "5.0"]

    (project.shop.target / "manifest.json").unlink()
    history = project.shop.history()
    assert len(history["incidents"]) == 3 and "manifest.json" in history["notices"][-1]


def test_in_the_history_only_a_pass_fixes_an_incident(project):
    project.run("mart_null")
    project.run(mart_null="error")
    project.run(mart_null=None)
    assert project.shop.history()["incidents"][0]["ended_at"] is None
    del project.shop.manifest["nodes"][project.check_ids.pop("mart_null")]
    project.run()
    (incident,) = project.shop.history()["incidents"]
    assert (incident["hours"], incident["ended_unfixed"]) == (72, True)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 10**6))
def test_two_faults_that_spread_through_a_random_project_are_two_incidents(tmp_path_factory, seed):
    """Each model swaps or copies the two columns of an earlier one, and each source column has NULLs."""
    rng = random.Random(seed)
    project = Project(Artifacts(tmp_path_factory.mktemp("random")))
    project.source("t0")
    origins = {"t0": {"a": "a", "b": "b"}}
    for number in range(1, 10):
        parent, first, second = rng.choice(list(origins)), rng.choice("ab"), rng.choice("ab")
        project.model(f"t{number}", f"select p.{first} as a, 2 * p.{second} as b from s.{parent} p", parent)
        origins[f"t{number}"] = {"a": origins[parent][first], "b": origins[parent][second]}
    places = [(table, column) for table in origins for column in "ab" if table == "t0" or rng.random() < 0.5]
    rng.shuffle(places)
    for table, column in places:
        project.check(table + column, f"{table}.{column}")
    expected = {
        f"raw.t0.{origin}/nulls": " ".join(
            sorted(table + column for table, column in places if origins[table][column] == origin)
        )
        for origin in "ab"
    }
    assert project.run(" ".join(project.check_ids)) == expected
    assert {past["id"]: member_names(past) for past in project.shop.history()["incidents"]} == expected
