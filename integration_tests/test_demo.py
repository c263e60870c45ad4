"""`dq demo`, run from a wheel outside the checkout, and the project that it builds."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import yaml
from hatchling.build import build_wheel
from playwright.sync_api import expect

from harness.browser import serious_accessibility_faults, watched_page
from harness.parity import verdicts
from harness.projects import REPOSITORY, Project
from report_pages import OVERPRINTED_LABELS_JS, section, visiting
from test_tutorial import STEP_IN_DEMO, run_line

DOTS_OUTSIDE_THEIR_RANGE_JS = """chart => [...chart.querySelectorAll(".dot")].map((dot, index) => {
    const {y, height} = chart.querySelectorAll(".expected")[index].getBBox();
    return dot.cy.baseVal.value < y - 0.01 || dot.cy.baseVal.value > y + height + 0.01;
})"""


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(REPOSITORY)
        zipfile.ZipFile(folder / build_wheel(str(folder))).extractall(folder / "site")
    code = "import dq.cli, sys; assert 'site' in dq.cli.__file__; dq.cli.main(['demo'])"
    # Variables that are meant for the user's own project must not reach the demo.
    environment = os.environ | {
        "PYTHONPATH": str(folder / "site"),
        "DBT_TARGET": "prod",
        "DBT_TARGET_PATH": "x",
    }
    completed = subprocess.run(
        [sys.executable, "-c", code], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert completed.returncode == 0, completed.stderr
    project = Project(folder / "dq-demo")
    project.printed, _, project.report = completed.stdout.rstrip().rpartition("\n")
    return project


def _column_label(asset_label, column):
    return f"{asset_label}.{column}" if column else asset_label


def test_it_finds_the_documented_faults_and_no_others(demo):
    readme = (demo.folder / "README.md").read_text()
    planted = re.findall(r"^\| `(\S+)` \| .* \| (\d*) ?\| (\w+) \|$", readme, re.MULTILINE)
    card = demo.score()
    labels = {asset["id"]: asset["label"] for asset in card["assets"]}
    faults = [
        (_column_label(labels[check["asset"]], check["column"]), check["result"], check["failed_rows"])
        for check in card["checks"]
        if check["result"] != "passed" or check["failed_rows"]
    ]
    documented = [(label, result, int(rows or 0)) for label, rows, result in planted]
    assert sorted(fault[:2] for fault in faults) == sorted(fault[:2] for fault in documented)
    assert {(label, result, rows) for label, result, rows in faults if rows} <= set(documented)
    assert max(check["rows_scanned"] or 0 for check in card["checks"]) == 100_000


def test_the_fault_that_spreads_is_one_incident_at_the_top(demo):
    card = demo.score()
    columns = {check["id"]: check["column"] for check in card["checks"]}
    incident = card["incidents"][0]
    assert incident["cause"] == "source.shop.raw.payments"
    assert incident["assets"][1:] == ["model.shop.receipts", "model.shop.payouts"]
    assert {columns[check_id] for check_id in incident["checks"]} >= {"order_id", "order_number"}


def test_the_readme_shows_what_it_prints(demo):
    in_readme = re.search(r"```text\n(.*?)```", (REPOSITORY / "README.md").read_text(), re.DOTALL)[1]

    def without_times(text):
        return re.sub(r" +dbt test, .*|Source freshness .*|[\d.]+ hours old|(\d{4}-)?\d\d-\d\d", "", text)

    history, title, rest = demo.printed.partition("shop  score ")
    assert without_times(title + rest + "\n") == without_times(in_readme)
    assert "SIMULATED: 28 of these 29 runs." in history
    assert "▇▇▇▇▇▇▇▇▇··▇▇▇▇▇▇▂▂▇▇▇▇▆▆▆▆▅▅▁ 66 (1 not checked)" in history


def test_it_has_a_simulated_month_with_a_gap_and_an_incident(demo):
    history = json.loads(demo.dq("history", "--format", "json").stdout)
    scores = [day["score"] for day in history["days"]]
    assert (len(scores), scores.count(None), scores[-1]) == (30, 2, demo.score()["project"]["score"])
    assert max(scores[17:19]) < min(scores[16], scores[19]) - 10
    assert [run["command"] for run in history["runs"]] == ["simulated"] * 28 + ["test"]
    assert re.search(r"5 hours +duplicates in raw.customers.customer_id", demo.printed)
    assert "SIMULATED" in demo.printed and "earlier runs are simulated" in demo.printed


def test_it_ends_with_the_path_of_a_report_that_opens(demo, browser):
    with watched_page(browser, "file:") as page:
        page.goto(Path(demo.report).as_uri())
        assert page.locator(".big").inner_text().startswith(str(demo.score()["project"]["score"]))
        assert "simulated" in section(page, "Trend").inner_text()
        for check in demo.score()["checks"]:
            page.goto(f"{Path(demo.report).as_uri()}#/check?key={check['key']}")
            page.get_by_text(check["id"], exact=True).wait_for()
            if check["result"] != "no_data":
                page.locator(".chart .curve").first.wait_for(state="attached")
        assert page.faults == []


def test_a_monitor_draws_its_values_inside_the_expected_range(demo, browser):
    monitors = [check for check in demo.score()["checks"] if check["test"] == "dq.historical_stability"]
    assert len(monitors) == 2
    with visiting(browser, Path(demo.report)) as visit:
        for monitor in monitors:
            page = visit(f"check?key={monitor['key']}")
            buckets = monitor["details"]["buckets"]
            is_outside = [
                not bucket["expected_min"] <= bucket["value"] <= bucket["expected_max"] for bucket in buckets
            ]
            # A range that is too thin to see has a second chart.
            chart = page.locator(".chart").last
            expect(chart.locator(".expected")).to_have_count(len(buckets))
            assert chart.evaluate(DOTS_OUTSIDE_THEIR_RANGE_JS) == is_outside and is_outside[-1]
            expect(chart.locator(".dot.failed")).to_have_count(sum(is_outside))
            assert not re.search(r"\bz -?\d", page.locator("section.summary").inner_text())


def test_every_screen_is_accessible_and_no_label_overprints_another(demo, browser):
    card = demo.score()
    keys = [check["key"] for check in card["checks"] if check["test"] == "dq.historical_stability"]
    keys += [
        next(
            check["key"] for check in card["checks"] if check["result"] == "warning" and check["failed_rows"]
        )
    ]
    with_charts = ["", "asset?id=model.shop.order_totals", *(f"check?key={key}" for key in keys[1:])]
    others = ["incidents", f"incident?id={card['incidents'][0]['id']}", "checks?q=orders", "coverage", "day"]
    with visiting(browser, Path(demo.report)) as visit:
        for address in with_charts + others:
            assert serious_accessibility_faults(visit(address)) == [], address
            page = visit(address, size=(360, 700))
            if address in with_charts:
                page.locator(".chart text").first.wait_for()
            assert page.evaluate(OVERPRINTED_LABELS_JS) == [], address
            assert page.evaluate("document.documentElement.scrollWidth") == 360, address


def test_the_commands_that_the_report_offers_close_gaps(demo, browser, tmp_path):
    project = Project(shutil.copytree(demo.folder, tmp_path / "copy"))

    def gaps_of(card, asset_id):
        return {gap["dimension"] for gap in card["gaps"] if gap["asset"] == asset_id}

    before = demo.score()
    printed_by_asset = {}
    with visiting(browser, Path(demo.report)) as visit:
        for asset_id in ("source.shop.raw.products", "model.shop.customer_value"):
            command = section(visit(f"asset?id={asset_id}"), "Gaps").locator("pre").inner_text()
            printed_by_asset[asset_id] = run_line(project, command)
        # Its only gap is accuracy, for which no command can guess a check.
        expect(section(visit("asset?id=source.shop.raw.orders"), "Gaps").locator("pre")).to_have_count(0)
    project.dbt("test", "--select", "source:raw.products", "customer_value")
    after = project.score()
    for asset_id, printed in printed_by_asset.items():
        left_open = gaps_of(after, asset_id)
        assert len(gaps_of(before, asset_id) - left_open) >= 3
        assert all(dimension in printed.partition("STILL OPEN")[2] for dimension in left_open)


def test_annotations_point_at_the_checks(demo):
    annotations = re.findall(
        r"file=(\S+?),line=(\d+),title=.* (\S+)::", demo.dq("score", "--format=github").stdout
    )
    assert len(annotations) == 14
    for file, line, test in annotations:
        assert test in (demo.folder / file).read_text().splitlines()[int(line) - 1]


def test_dq_run_gives_what_dbt_test_gives(demo, tmp_path):
    project = Project(shutil.copytree(demo.folder, tmp_path / "copy"))
    project.dbt("test", "--vars", "dq_record: false", exits=[1])
    expected = verdicts(project.results())
    completed = project.dq("run")
    assert completed.returncode == 1 and completed.stdout.startswith("shop  score 66/100")
    assert verdicts(project.results()) == expected


def test_the_tutorials_sentence_becomes_a_rule_that_catches_a_planted_fault(demo, tmp_path):
    project = Project(shutil.copytree(demo.folder, tmp_path / "copy"))
    proposing, printed, running = re.findall(r"```\w+\n(.*?)```", STEP_IN_DEMO, re.DOTALL)
    assert printed in run_line(project, proposing.splitlines()[-1])
    run_line(project, running.strip())
    (check,) = project.json("score", "--select", "ruleset:raw.order_items")["checks"]
    assert (check["column"], check["result"], check["failed_rows"]) == ("quantity", "failed", 25)


def test_the_audit_finds_the_planted_faults_and_nothing_else(demo):
    planted = re.findall(r"^\| `(\w+)` \| `(\S+)` \|", (demo.folder / "README.md").read_text(), re.MULTILINE)
    findings = demo.json("dictionary", "audit", "dictionary.csv")["findings"]
    kinds_and_labels = [
        (finding["kind"], _column_label(finding["asset"].split(".", 2)[2], finding["column"]))
        for finding in findings
    ]
    assert sorted(kinds_and_labels) == sorted(planted)
    assert len(planted) == 19 and "undecided" not in {finding["proof"] for finding in findings}


def _without_tests(value):
    if isinstance(value, dict):
        return {
            key: _without_tests(nested)
            for key, nested in value.items()
            if key not in ("data_tests", "freshness")
        }
    return [_without_tests(nested) for nested in value] if isinstance(value, list) else value


def test_suggestions_cover_it_from_nothing_and_expose_most_faults(demo, tmp_path):
    project = Project(
        shutil.copytree(demo.folder, tmp_path / "bare", ignore=shutil.ignore_patterns("target", ".dq"))
    )
    shutil.rmtree(project.folder / "tests")
    for path in project.folder.glob("models/*.yml"):
        project.write(path, _without_tests(yaml.safe_load(path.read_text())))
    project.json("suggest", "--apply")
    project.dbt("test")
    card = project.score()
    labels = {asset["id"]: asset["label"] for asset in card["assets"]}
    for table in ("raw.customers", "raw.orders", "raw.order_items", "raw.payments"):
        assert len({check["dimension"] for check in card["checks"] if labels[check["asset"]] == table}) >= 3
    exposed = {
        f"{labels[check['asset']]}.{check['column']}"
        for check in card["checks"]
        if check["result"] == "warning" and labels[check["asset"]].startswith("raw.")
    }
    planted = set(re.findall(r"^\| `(raw\S+)` \|", (demo.folder / "README.md").read_text(), re.MULTILINE))
    # Two need a history, and one a check by group. paid_at is no load time, and coupon_code has no value.
    missed = {"payments", "orders", "customers.full_name", "payments.paid_at", "orders.coupon_code"}
    assert exposed == planted - {f"raw.{place}" for place in missed}


def test_it_leaves_another_folder_alone(tmp_path):
    (tmp_path / "mine.txt").write_text("mine")
    completed = Project(tmp_path).dq("demo", "--dir", ".")
    assert completed.returncode == 2 and "--dir" in completed.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["mine.txt"]


def test_its_dictionary_has_true_definitions_and_is_linked_with_the_report(demo, browser):
    generated = json.loads((demo.folder / "target/dq_dictionary.json").read_text())
    summary = generated["summary"]
    assert summary["defined_columns"] > 0.9 * summary["columns"]
    entries = [entry for table in generated["tables"] for entry in (table, *table["columns"])]
    kinds = {finding["kind"] for entry in entries for finding in entry["findings"]}
    assert kinds == {"undocumented_column", "weak_definition"}
    with watched_page(browser, "file:") as page:
        page.goto(Path(demo.report).as_uri())
        page.get_by_role("navigation").get_by_role("link", name="Dictionary").click()
        page.get_by_placeholder("Name, owner, word or value").fill("raw.orders.status")
        assert page.locator(".outside").all_text_contents() == ["Delivered (not allowed)"]
        page.get_by_role("link", name="accepted_values").click()
        page.wait_for_url("**/dq_report.html#/check?key=*")
        assert "raw.orders.status" in page.locator("h1").inner_text() and page.faults == []
