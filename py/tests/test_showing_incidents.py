"""How each output shows incidents, waivers, and the assets that an incident feeds."""

import csv
import io
import json
import re
from xml.etree import ElementTree

import pytest
from rich.cells import cell_len

import dq as api
from builders import days_ago, dq
from incident_story import LAST_DAY, REASON, lose_people, waive

# Every output of `dq score` that shows single issues.
ISSUE_VIEWS = [
    *(["--show", view] for view in ("incidents", "issues", "checks")),
    *(["--format", "csv", "--show", view] for view in ("incidents", "issues")),
    *(["--format", format_] for format_ in ("json", "markdown", "junit", "github")),
]


@pytest.fixture
def clinic(shop):
    return lose_people(shop)


def fix_first(shop, *arguments):
    return re.search(r"^Fix first.*?(?=\n\n)", shop.text(*arguments), re.DOTALL | re.MULTILINE)[
        0
    ].splitlines()


def csv_rows(shop, *arguments):
    return list(csv.DictReader(io.StringIO(shop.text("--format", "csv", *arguments))))


def on_one_line(text):
    return " ".join(text.split())


def docs_nodes(shop):
    shop.write()
    assert dq("docs", "--project-dir", shop.folder).exit_code == 0
    nodes = json.loads((shop.target / "manifest.json").read_text())["nodes"]
    return {node["name"]: node for node in nodes.values()}


def test_fix_first_ranks_incidents_and_words_a_guess_as_a_guess(clinic):
    assert fix_first(clinic) == [
        "Fix first  2 of 2 incidents                                     --show incidents",
        "1. FAILED medium  probably missing rows in person           2 checks on 2 assets",
        "   drug.person_id drug_person: no parent in person for 3 rows; none allowed",
        "   suspected cause: person | new | ann | feeds 3 models, 1 exposure",
        "2. FAILED medium  note.text  has_text",
        "   no value in 3 rows; none allowed",
        f"   since {days_ago(1):%Y-%m-%d} | no owner | feeds nothing | models/schema.yml",
    ]


def test_the_listing_has_all_that_is_needed_to_follow_up(clinic):
    incident = clinic.card()["incidents"][0]
    listing = on_one_line(clinic.text("--show", "incidents"))
    for expected in (
        f"id: {incident['id']}",
        incident["explanation"],
        "FAILED medium visit.person_id visit_person",
        "1 exposure (dashboard)",
        "dq rows drug_person",
        f"dq waive {incident['id']} --reason TEXT --until DATE",
    ):
        assert expected in listing


def test_json_csv_and_the_api_agree(clinic):
    incidents = clinic.card()["incidents"]
    assert [
        (incident["cause"], incident["suspected"], len(incident["checks"])) for incident in incidents
    ] == [
        ("model.shop.person", True, 2),
        ("model.shop.note", False, 1),
    ]
    expected = [(incident["id"], ", ".join(incident["checks"])) for incident in incidents]
    assert [(row["id"], row["checks"]) for row in csv_rows(clinic, "--show", "incidents")] == expected
    frame = api.score(clinic.target).incidents
    assert list(zip(frame["id"], frame["checks"], strict=True)) == expected
    assert {row["id"]: row["incident"] for row in csv_rows(clinic, "--show", "issues")} == {
        check_id: incident["id"] for incident in incidents for check_id in incident["checks"]
    }


def test_a_broken_model_is_one_incident_with_what_it_skipped(shop):
    orders = shop.model("orders", checksum={"checksum": "a"})
    revenue = shop.model("revenue", [orders])
    shop.test(shop.model("other"))
    shop.run_results["args"]["which"] = "build"
    passing_result = shop.run_results["results"][0]
    for days_back, statuses in ((1, ("success", "success")), (0, ("error", "skipped"))):
        shop.new_run(days_ago(days_back))
        shop.run_results["results"].append(passing_result)
        for model, status in zip((orders, revenue), statuses, strict=True):
            shop.result(model, status)
        lines = fix_first(shop)
        shop.manifest["nodes"][orders]["checksum"] = {"checksum": "b"}
    assert on_one_line(lines[1]) == "1. BROKEN high orders failed to build 2 not built"
    assert lines[3].endswith(" | code changed")
    assert "model revenue was skipped" in shop.text("--show", "incidents")


def test_a_selection_that_hides_the_other_members_still_shows_the_cause(clinic):
    assert "suspected cause: person" in "\n".join(fix_first(clinic, "--select", "visit"))


def test_an_asset_that_passes_says_that_an_incident_concerns_it(clinic):
    card = clinic.card()
    incident_id = card["incidents"][0]["id"]
    fed_by = {asset["name"]: asset["fed_by"] for asset in card["assets"]}
    assert fed_by["person"] == fed_by["summary"] == {"count": 1, "ids": [incident_id]}
    assert fed_by["site"] == {"count": 0, "ids": []}
    for view in (["--by", "asset"], ["--show", "coverage"]):
        assert dict(re.findall(r"^(\w+) .*\n  (\w.*)$", clinic.text(*view), re.MULTILINE)) == {
            "person": f"the suspected cause of an open incident: {incident_id}",
            "summary": f"fed by 1 open incident: {incident_id}",
        }
        cells = {row["asset"]: row["fed_by"] for row in csv_rows(clinic, *view)}
        assert (cells["model.shop.summary"], cells["model.shop.site"]) == (incident_id, "")
    assert api.score(clinic.target).assets.set_index("label").loc["summary", "fed_by"] == incident_id
    nodes = docs_nodes(clinic)
    assert nodes["summary"]["meta"]["dq warning"].endswith("fed by 1 open incident")
    assert nodes["person"]["meta"]["dq warning"].endswith("suspected of an incident")


def test_a_selection_that_passes_names_the_incident_that_feeds_it(clinic):
    caution = f"summary is fed by 1 open incident: {clinic.card()['incidents'][0]['id']}"
    assert fix_first(clinic, "--select", "summary")[1:] == [f"   {caution}"]
    assert caution in clinic.text("--select", "summary", "--format", "markdown")
    assert fix_first(clinic, "--select", "site")[1:] == []


@pytest.mark.parametrize("view", [["--by", "asset"], ["--show", "coverage"]], ids=" ".join)
def test_such_an_asset_is_not_green(clinic, view, monkeypatch):
    monkeypatch.setattr("dq.cli.printing.is_terminal", lambda output: True)
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    clinic.write()
    text = dq("score", "--project-dir", clinic.folder, *view, color=True).stdout
    assert re.findall(r"^(\w+) .*\x1b\[32m +100", text, re.MULTILINE) == ["site"]


def test_a_waived_incident_leaves_fix_first_but_is_counted(clinic):
    waive(clinic, "drug_person", "visit_person")
    title, first, *_ = fix_first(clinic)
    assert "1 of 1 incident; 1 more waived" in title and first == "1. FAILED medium  note.text  has_text"
    ranked, _, waived = clinic.text("--format", "markdown").partition("### Waived (2)")
    assert "### Fix first (1)" in ranked and "drug" not in ranked and "drug" in waived


def test_it_does_not_read_as_clean_when_all_is_waived(clinic):
    waive(clinic, "drug_person", "visit_person", "has_text")
    title, *waived_lines = fix_first(clinic)
    assert waived_lines and all(" is waived until " in waived_line for waived_line in waived_lines)
    assert "2 incidents still open, all waived" in title
    assert "2 incidents still open, all waived" in clinic.text("--format", "markdown")


def test_a_partly_waived_incident_leads_with_a_member_that_is_not(clinic):
    waive(clinic, "drug_person")
    lines = fix_first(clinic)
    assert "2 checks on 2 assets, 1 waived" in lines[3] and lines[2].startswith("   visit.person_id")
    assert "dq rows visit_person" in clinic.text("--show", "incidents")
    assert clinic.card()["incidents"][0]["waiver"] is None


@pytest.mark.parametrize("view", ISSUE_VIEWS, ids=" ".join)
def test_every_output_gives_a_waiver_or_why_it_lapsed(clinic, view):
    waive(clinic, "has_text")
    text = on_one_line(clinic.text(*view))
    assert REASON in text and LAST_DAY in text
    waive(clinic, "has_text", last_day="2020-02-03")
    assert "its waiver expired on 2020-02-03" in on_one_line(clinic.text(*view))


def test_the_outputs_give_the_waiver_of_a_broken_model(shop):
    shop.run_results["args"]["which"] = "build"
    shop.test(shop.model("other"))
    shop.result(shop.model("orders"), "error")
    waive(shop, "orders", key="build")
    card = shop.card()
    waiver = {"reason": REASON, "expires": LAST_DAY}
    assert card["broken"][0]["waiver"] == card["incidents"][0]["waiver"] == waiver
    assert csv_rows(shop, "--show", "incidents")[0]["waiver_reason"] == REASON
    for view in (
        "--show=issues",
        "--show=incidents",
        "--format=markdown",
        "--format=junit",
        "--format=github",
    ):
        assert f"waived until {LAST_DAY}: {REASON}" in on_one_line(shop.text(view))


def test_the_docs_site_the_api_and_a_comparison_give_a_waiver(clinic):
    clinic.text("--format", "json", "--output", clinic.folder / "main.json")
    waive(clinic, "has_text")
    phrase = f"aived until {LAST_DAY}: {REASON}"
    assert phrase in clinic.text("--format", "markdown", "--baseline", clinic.folder / "main.json")
    card = api.score(clinic.target)
    for frame in (card.issues, card.incidents):
        assert frame[["waiver_reason", "waiver_expires"]].dropna().to_numpy().tolist() == [[REASON, LAST_DAY]]
    nodes = docs_nodes(clinic)
    assert phrase in nodes["note"]["description"] and phrase in nodes["has_text"]["description"]


def test_a_waivers_reason_stays_text(clinic):
    waive(clinic, "has_text", reason="=1 <b>@ann</b> | [bold]\x1b[31m\n::error::x " + "long " * 100)
    listing = clinic.text("--show", "incidents")
    assert "[bold]" in listing and "\x1b" not in listing and max(map(cell_len, listing.splitlines())) <= 80
    assert not re.search("<b>|@ann", clinic.text("--format", "markdown"))
    assert "\n::error::x" not in clinic.text("--format", "github")
    assert csv_rows(clinic, "--show", "incidents")[-1]["waiver_reason"].startswith("'=1")
    failures = ElementTree.fromstring(clinic.text("--format", "junit")).iter("failure")
    assert sum("<b>@ann</b>" in failure.text for failure in failures) == 1
