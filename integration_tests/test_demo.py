"""The demo, from a wheel, outside the checkout."""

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

from harness.browser import watched_page
from harness.parity import verdicts
from harness.projects import REPOSITORY, Project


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
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    project = Project(folder / "dq-demo")
    project.printed, _, project.report = done.stdout.rstrip().rpartition("\n")
    return project


def test_it_finds_the_documented_faults_and_no_others(demo):
    table = (demo.folder / "README.md").read_text()
    planted = re.findall(r"^\| `(\S+)` \| .* \| (\d*) ?\| (\w+) \|$", table, re.MULTILINE)
    card = demo.score()
    labels = {asset["id"]: asset["label"] for asset in card["assets"]}
    found = [
        (
            ".".join(filter(None, [labels[check["asset"]], check["column"]])),
            check["result"],
            check["failed_rows"],
        )
        for check in card["checks"]
        if check["result"] != "passed" or check["failed_rows"]
    ]
    assert sorted(each[:2] for each in found) == sorted((where, result) for where, _, result in planted)
    assert {each for each in found if each[2]} <= {
        (where, result, int(rows or 0)) for where, rows, result in planted
    }
    assert max(check["rows_scanned"] or 0 for check in card["checks"]) == 100_000


def test_the_readme_shows_what_it_prints(demo):
    shown = re.search(r"```text\n(.*?)```", (REPOSITORY / "README.md").read_text(), re.DOTALL)[1]

    def timeless(text):
        return re.sub(r" +dbt test, .*|Source freshness .*|[\d.]+ hours old|(\d{4}-)?\d\d-\d\d", "", text)

    assert timeless(demo.printed + "\n") == timeless(shown)


def test_it_has_a_simulated_month_with_a_gap_and_an_incident(demo):
    found = json.loads(demo.dq("history", "--format", "json").stdout)
    scores = [day["score"] for day in found["days"]]
    assert (len(scores), scores.count(None), scores[-1]) == (30, 2, demo.score()["project"]["score"])
    assert max(scores[17:19]) < min(scores[16], scores[19]) - 10
    assert [run["command"] for run in found["runs"]] == ["simulated"] * 27 + ["test"]
    assert "SIMULATED" in demo.printed and "earlier runs are simulated" in demo.printed


def test_it_ends_with_the_path_of_a_report_that_opens(demo, browser):
    with watched_page(browser, "file:") as page:
        page.goto(Path(demo.report).as_uri())
        assert page.locator(".big").inner_text().startswith(str(demo.score()["project"]["score"]))
        assert "simulated" in page.locator(".standing").inner_text()
        for check in demo.score()["checks"]:
            page.goto(f"{Path(demo.report).as_uri()}#/check?key={check['key']}")
            page.get_by_text(check["id"], exact=True).wait_for()
        assert page.faults == []


def test_annotations_point_at_the_checks(demo):
    found = re.findall(r"file=(\S+?),line=(\d+),title=.* (\S+)::", demo.dq("score", "--format=github").stdout)
    assert len(found) == 10
    for file, line, test in found:
        assert test in (demo.folder / file).read_text().splitlines()[int(line) - 1]


def test_dq_run_gives_what_dbt_test_gives(demo, tmp_path):
    project = Project(shutil.copytree(demo.folder, tmp_path / "copy"))
    project.dbt("test", "--vars", "dq_record: false", exits=[1])
    expected = verdicts(project.results())
    done = project.dq("run")
    assert done.returncode == 1 and done.stdout.startswith("shop  score 74/100")
    assert verdicts(project.results()) == expected


def test_the_audit_finds_the_planted_faults_and_nothing_else(demo):
    planted = re.findall(r"^\| `(\w+)` \| `(\S+)` \|", (demo.folder / "README.md").read_text(), re.MULTILINE)
    found = demo.json("dictionary", "audit", "dictionary.csv")["findings"]
    places = (".".join(filter(None, [each["asset"].split(".", 2)[2], each["column"]])) for each in found)
    assert sorted(zip((each["kind"] for each in found), places, strict=True)) == sorted(planted)
    assert len(planted) == 19 and "undecided" not in {each["proof"] for each in found}


def _without_tests(value):
    if isinstance(value, dict):
        return {
            key: _without_tests(each) for key, each in value.items() if key not in ("data_tests", "freshness")
        }
    return [_without_tests(each) for each in value] if isinstance(value, list) else value


def test_suggestions_cover_it_from_nothing_and_expose_most_faults(demo, tmp_path):
    project = Project(
        shutil.copytree(demo.folder, tmp_path / "bare", ignore=shutil.ignore_patterns("target", ".dq"))
    )
    shutil.rmtree(project.folder / "tests")
    for path in project.folder.glob("models/*.yml"):
        project.write(path, _without_tests(yaml.safe_load(path.read_text())))
    with project.one_process():
        assert all(each["closes_gap"] for each in project.json("suggest", "--apply")["suggestions"])
        project.dbt("test")
        card = project.score()
    labels = {asset["id"]: asset["label"] for asset in card["assets"]}
    for table in ("raw.customers", "raw.orders", "raw.order_items", "raw.payments", "order_totals"):
        assert len({each["dimension"] for each in card["checks"] if labels[each["asset"]] == table}) >= 5
    exposed = {
        f"{labels[each['asset']]}.{each['column']}"
        for each in card["checks"]
        if each["result"] == "warning" and labels[each["asset"]].startswith("raw.")
    }
    planted = set(re.findall(r"^\| `(raw\S+)` \|", (demo.folder / "README.md").read_text(), re.MULTILINE))
    # These two need a history.
    assert exposed == planted - {"raw.payments", "raw.orders"}


def test_it_leaves_another_folder_alone(tmp_path):
    (tmp_path / "mine.txt").write_text("mine")
    done = Project(tmp_path).dq("demo", "--dir", ".")
    assert done.returncode == 2 and "--dir" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["mine.txt"]
