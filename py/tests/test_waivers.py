"""`dq waive` writes waivers into dq.yml, and they hold until they expire or the issue gets much worse."""

import re
from datetime import UTC, datetime, timedelta

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from builders import days_ago, dq, measurement
from dq.config.paths import package_root
from dq.config.settings import load_settings
from dq.config.waivers import Waiver, read_waivers
from dq.dbt.artifacts.row_counts import row_counts_comment
from dq.features.score.last_run import ScoreRequest, score_last_run
from dq.features.waive.settings_file import write_waivers
from dq.model.records import Check, Limit, Outcome, Run
from dq.scoring.handles import Handles
from dq.scoring.waiver_levels import describe_worsening, level_of
from dq.scoring.waivers import WaiverSubjects

NOW = datetime.now(UTC)
YESTERDAY, NEXT_WEEK = days_ago(1).date(), days_ago(-7).date()
CHECK_ID = "test.shop.full.abc123"


@pytest.fixture(autouse=True)
def project(shop):
    """Build the model `orders`, whose check `full` fails on 10 rows and whose check `key` passes."""
    orders = shop.model("orders")
    shop.test(orders, None, name="full", column_name="email")
    shop.test(orders, None, "dbt.unique", "key", column_name="id")
    rerun(shop, failures=10)


def rerun(shop, status="fail", **result):
    shop.new_run(datetime.now(UTC))
    shop.result(CHECK_ID, status, **result)
    shop.result("test.shop.key.abc123", "pass")


def waive(shop, name="orders.email", reason="known", until=NEXT_WEEK):
    shop.write()
    return dq("waive", name, "--reason", reason, "--until", until, "--project-dir", shop.folder)


def entries(shop):
    return yaml.safe_load((shop.folder / "dq.yml").read_bytes())["gate"]["waivers"]


def write_entries(shop, *waivers):
    terms = {"reason": "by hand", "expires": NEXT_WEEK}
    section = {"waivers": [terms | waiver for waiver in waivers]}
    (shop.folder / "dq.yml").write_text(yaml.safe_dump({"gate": section}))


def scorecard(shop):
    shop.write()
    return score_last_run(ScoreRequest(shop.folder)).card


def test_a_waived_issue_passes_the_gate_and_keeps_its_score(shop):
    score = scorecard(shop).total.score
    assert "Added 1 waiver" in waive(shop).stdout
    level = {"result": "failed", "failures": 10}
    assert entries(shop) == [{"check": CHECK_ID, "reason": "known", "expires": NEXT_WEEK, "level": level}]
    card = scorecard(shop)
    assert (card.total.score, card.incidents[0].is_waived) == (score, True)
    assert shop.gate() == [] and shop.verdict["waived"][0]["reason"] == "known"


def test_a_waiver_lapses_when_the_issue_grows_and_can_be_renewed(shop):
    waive(shop)
    rerun(shop, failures=19)
    assert shop.gate() == []
    rerun(shop, failures=20)
    lapse = "lapsed because it grew from 10 failures to 20 failures"
    assert shop.gate() == ["severity"] and f"The waiver for {CHECK_ID} {lapse}." in shop.verdict["notices"]
    assert scorecard(shop).waivers.lapsed == {CHECK_ID: f"its waiver {lapse}"}
    assert "Updated 1 waiver" in waive(shop, "full", "worse than we thought").stdout
    assert shop.gate() == [] and len(entries(shop)) == 1


def test_a_waiver_without_a_level_holds_until_it_expires(shop):
    rerun(shop, failures=10_000)
    write_entries(shop, {"check": "full"}, {"check": "orders.email", "expires": YESTERDAY})
    assert (shop.gate(), scorecard(shop).waivers.lapsed) == ([], {})
    write_entries(shop, {"check": "full", "expires": YESTERDAY}, {"check": "key", "expires": YESTERDAY})
    assert scorecard(shop).waivers.lapsed == {CHECK_ID: f"its waiver expired on {YESTERDAY}"}


def test_dbt_test_and_dq_run_are_compared_by_the_count_that_both_have(shop):
    def shared_scan(bad_rows):
        return "select 1" + row_counts_comment(1000, bad_rows, has_own_filter=False)

    waive(shop)
    rerun(shop, failures=10, compiled_code=shared_scan(300))
    assert shop.gate() == []
    waive(shop)
    rerun(shop, failures=10)
    assert shop.gate() == []
    rerun(shop, failures=10, compiled_code=shared_scan(600))
    assert shop.gate() == ["severity"]


def test_an_emptied_table_ends_a_waiver(shop):
    limits = [{"result": "failed", "side": "above", "value": "0", "unit": "rows"}]
    rerun(shop, compiled_code=measurement(rows_scanned=100, failed_rows=3, metric=3, limits=limits))
    waive(shop)
    assert entries(shop)[0]["level"] == {"result": "failed", "bad_rows": 3, "rows_judged": 100}
    rerun(shop, "pass", compiled_code=measurement(rows_scanned=0, on_pass="no_data", limits=limits))
    assert shop.gate() == ["severity"] and "the table was emptied" in shop.verdict["notices"][-1]
    waive(shop)
    assert shop.gate() == []


def check_with(outcome):
    return Check("id", "name", None, None, None, "medium", outcome)


def measured(metric, unit, side="above", limit=1, result="failed", days_later=0):
    limits = (Limit(result, side, limit, unit),)
    return Outcome(result, metric=metric, unit=unit, limits=limits, measured_at=NOW + timedelta(days_later))


def monitored(row_count, z_score):
    return Outcome("failed", metric=z_score, unit="z", details={"metric": "row_count", "actual": row_count})


@pytest.mark.parametrize(
    ("waived", "later", "expected"),
    [
        (Outcome("warning"), Outcome("failed"), "the warning became a failure"),
        (Outcome("failed"), Outcome("warning"), None),
        (Outcome("error"), Outcome("failed"), "it was for an error, and the check fails"),
        (Outcome("failed"), Outcome("error"), None),
        (Outcome("failed"), Outcome("no_data", unfiltered=True), "the table was emptied"),
        (Outcome("failed"), Outcome("no_data"), None),
        (Outcome("failed", None, 100, 10), Outcome("failed", None, 1000, 100), None),
        (measured(30, "hours"), measured(30 + 24 * 20, "hours", days_later=20), None),
        (measured(30, "hours"), measured(24 * 90, "hours", days_later=1), "from 30 hours to 90 days"),
        (measured(30, "hours"), measured(None, "hours"), "no row has a usable load time"),
        (measured(990, "rows", "below", 1000), measured(900, "rows", "below", 1000), None),
        (measured(990, "rows", "below", 1000), measured(400, "rows", "below", 1000), "from 990 to 400"),
        (measured(3, "rows", "below", 1000), measured(0, "rows", "below", 1000), "the table was emptied"),
        (measured(2, "rows"), measured(4, "rows"), None),
        (
            measured(4, "z"),
            measured(9, "z"),
            "the distance from the mean went from 4 to 9 standard deviations",
        ),
        (monitored(row_count=100, z_score=90), monitored(row_count=0, z_score=100), "the table was emptied"),
        (measured(60, "percent"), measured(90, "percent"), "from 60 to 90"),
        (measured(-5, "value", "below", 0), measured(-10, "value", "below", 0), "from -5 to -10"),
        (measured(50, "value"), measured(2, "value"), None),
    ],
)
def test_what_counts_as_much_worse(waived, later, expected):
    worsening = describe_worsening(check_with(later), level_of(check_with(waived)))
    assert expected in worsening if expected else worsening is None


@settings(max_examples=60, derandomize=True)
@given(
    st.none() | st.floats(0, 1e15),
    st.sampled_from(["failures", "hours", "rows", "columns", "z", "percent", "value"]),
    st.sampled_from(["above", "below"]),
    st.text(min_size=1).filter(lambda text: text == text.strip()),
)
def test_a_written_waiver_keeps_its_reason_and_holds_for_the_same_outcome(
    tmp_path_factory, metric, unit, side, reason
):
    check = check_with(measured(metric, unit, side))
    folder = tmp_path_factory.mktemp("waived")
    waiver = Waiver(reason, NEXT_WEEK, check.id, level=level_of(check))
    write_waivers(folder / "dq.yml", Run("shop", {}, [check]), [waiver])
    (read_back,) = load_settings(folder).gate.waivers
    assert read_back == waiver and describe_worsening(check, read_back.level) is None


def test_an_incident_is_waived_by_the_ids_of_its_present_members(shop):
    for child in ("lines", "payments"):
        child_id = shop.model(child, ["model.shop.orders"])
        arguments = {"column_name": "order_id", "to": "ref('orders')", "field": "id"}
        parents = ["model.shop.orders", child_id]
        shop.test(parents, "fail", "dbt.relationships", child, kwargs=arguments, attached_node=child_id)
    shop.run_results["results"][0]["status"] = "pass"
    (incident,) = scorecard(shop).incidents
    assert f"Did you mean '{incident.id}'?" in waive(shop, incident.id + "x").stderr
    waive(shop, incident.id)
    assert sorted(entry["check"] for entry in entries(shop)) == sorted(check.id for check in incident.checks)
    assert len(incident.checks) == 2 and scorecard(shop).incidents[0].is_waived
    later_id = shop.test(parents, "fail", "dbt.relationships", kwargs=arguments, attached_node=child_id)
    assert not any(incident.is_waived for incident in scorecard(shop).incidents)
    assert shop.gate() == ["severity"] and shop.verdict["breaches"][0]["check"] == later_id


def test_an_ambiguous_waiver_is_a_notice_in_the_score_and_an_error_in_the_gate(shop):
    write_entries(shop, {"check": "orders.email"})
    shop.test("model.shop.orders", name="full_too", column_name="email")
    assert scorecard(shop).waivers.holding == {}
    assert "The waiver for orders.email matches 2 checks" in shop.text()
    gate = dq("gate", "--project-dir", shop.folder)
    assert gate.exit_code == 2 and CHECK_ID in gate.stderr


def test_a_waiver_finds_a_check_by_every_handle(shop):
    shop.test(shop.source("my.orders"), macro="dq.range", name="Is_Small", column_name="a:b")
    run = scorecard(shop).run
    handles = Handles(run)
    for handle in [*handles.all(), "RAW.my.orders.a:b:dq.range"]:
        waiver = Waiver("known", NEXT_WEEK, handle)
        assert WaiverSubjects(run, [waiver]).matching(waiver) == handles.matching(handle) != []


@pytest.mark.parametrize("is_named_by_incident", [True, False])
def test_a_waived_build_still_fails_the_gate(shop, is_named_by_incident):
    rerun(shop, "pass")
    shop.run_results["args"]["which"] = "build"
    lines = shop.model("lines")
    shop.result(lines, "error")
    shop.result(shop.model("totals", [lines]), "skipped")
    name = scorecard(shop).incidents[0].id if is_named_by_incident else "lines"
    assert "`dq gate` still fails" in waive(shop, name).stdout
    waive(shop, name, "renamed upstream")
    assert entries(shop) == [{"build": lines, "reason": "renamed upstream", "expires": NEXT_WEEK}]
    assert scorecard(shop).incidents[0].is_waived
    assert shop.gate() == ["dbt-failure"] * 2 and "renamed upstream" in shop.verdict["notices"][-1]


def test_a_check_without_an_issue_gets_no_level_and_loses_none(shop):
    assert "no issue at present" in waive(shop, "key").stdout
    waive(shop)
    rerun(shop, "pass")
    waive(shop, reason="it comes and goes")
    assert [entry.get("level") for entry in entries(shop)] == [None, {"result": "failed", "failures": 10}]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# Only a comment",
        "---\n",
        "gate:\n",
        "gate: {}\n",
        "gate: null # none yet\n",
        "{gate: {waivers: []}}",
        "\ufeffgate:\r\n    fail_on: high  # café\r\n    waivers:\r\nweights: {low: 1}\r\n",
        "gate:\n  waivers:\n  - check: key\n    expires: 2999-01-01\n    reason: |\n      two\n      lines\n",
        "gate:\n  waivers: [{check: key, reason: old, expires: 2999-01-01},]\n",
    ],
)
def test_waiving_only_adds_to_the_file(shop, text):
    path = shop.folder / "dq.yaml"
    path.write_bytes(text.encode())
    assert waive(shop, reason="first").exit_code == waive(shop, reason="no: #1, [yes]").exit_code == 0
    assert not (shop.folder / "dq.yml").exists()
    waivers = load_settings(shop.folder).gate.waivers
    assert [waiver.reason for waiver in waivers if waiver.level] == ["no: #1, [yes]"]
    new_text = path.read_bytes().decode()
    remaining = iter(new_text)
    assert all(character in remaining for character in text.replace("null", ""))
    assert new_text.count("\r\n") == (new_text.count("\n") if "\r" in text else 0)


def test_waiving_again_changes_only_the_values(shop):
    path = shop.folder / "dq.yml"
    text = "gate:\n  waivers:\n    - check: Orders.email\n      expires: {}\n      reason: {}  # ticket 12\n"
    path.write_text(text.format("1 Jan 2020", "old"))
    waive(shop)
    level = "      level: {result: failed, failures: 10}\n"
    assert path.read_text() == text.format(NEXT_WEEK, "known") + level


def test_an_edit_that_would_change_another_waiver_is_refused(shop):
    path = shop.folder / "dq.yml"
    text = "gate: {waivers: [&old {check: full, reason: r, expires: 2999-01-01}, {<<: *old, check: key}]}"
    path.write_text(text)
    assert "by hand" in waive(shop).stderr and path.read_text() == text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"until": YESTERDAY}, "in the past"),
        ({"until": "01/02/2999"}, "year first"),
        ({"until": "2999-02-30"}, "not a clear date"),
        ({"reason": " \n"}, "--reason is empty"),
        ({"name": "orders.emial"}, "Did you mean 'orders.email'?"),
        ({"name": ""}, "--show incidents"),
    ],
)
def test_a_mistake_writes_nothing(shop, arguments, message):
    response = waive(shop, **arguments)
    assert response.exit_code == 2 and message in response.stderr
    assert not (shop.folder / "dq.yml").exists()


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"check": "full", "build": "orders"}, "either"),
        ({"build": "orders", "level": {"result": "failed"}}, "only the waiver of a check"),
        ({"check": "full", "level": {"bad_rows": 3}}, "level.result is missing"),
        ({"check": "full", "level": {"result": "failed", "bad_row": 3}}, "Did you mean 'bad_rows'?"),
        ({"check": "full", "level": {"result": "failed", "bad_rows": "1,200"}}, "plain number"),
    ],
)
def test_a_mistaken_entry_is_refused(shop, entry, message):
    write_entries(shop, entry)
    assert message in shop.refusal()


def test_the_manuals_examples_are_valid():
    page = (package_root() / "docs/waivers.md").read_text()
    examples = [yaml.safe_load(block) for block in re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)]
    assert examples and all(read_waivers(example["gate"]["waivers"]) for example in examples)
