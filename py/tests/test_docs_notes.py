"""The notes that `dq docs` adds to existing artifacts.

integration_tests/test_docs_site.py tests the site itself, with dbt and a browser.
"""

import json
import re

import pytest

from builders import days_ago, dq


@pytest.fixture
def site(shop):
    orders = shop.model("orders", meta={"owner": "ann"}, columns={'"Email"': {"name": "Email"}, "note": {}})
    shop.model("bare")
    shop.test([orders], "fail", None, "adds_up", {"severity": "high"}, description="Lines add up.")
    shop.test(
        orders, "error", name="full", column_name="email", result={"message": "Conversion Error: s3cret"}
    )
    shop.test(orders, "pass", "dbt.unique", "key", column_name="id")
    shop.write()
    return shop


def annotated_nodes(shop, *arguments):
    """Run `dq docs`, and return the manifest's nodes by name."""
    command = dq("docs", "--project-dir", shop.folder, *arguments)
    assert command.exit_code == 0, command.stderr
    return {
        node["name"]: node
        for node in json.loads((shop.target / "manifest.json").read_text())["nodes"].values()
    }


def paragraphs(node):
    """Return a description as a reader sees it, without its invisible characters."""
    return re.sub("[\u2060-\u2064]", "", node["description"]).split("\n\n")


def docs_blocks(shop):
    blocks = json.loads((shop.target / "manifest.json").read_text())["docs"]
    return {block_id: block["block_contents"] for block_id, block in blocks.items()}


def test_assets_columns_and_tests_get_notes(site):
    nodes = annotated_nodes(site)
    assert list(nodes["orders"]["meta"].items()) == [
        ("dq score", "40 of 100, 1 not checked"),
        ("dq checked", "2026-01-10"),
        ("dq open issues", "1"),
        ("owner", "ann"),
    ]
    assert {name: column["meta"]["dq dimensions"] for name, column in nodes["orders"]["columns"].items()} == {
        '"Email"': "completeness: not checked (error)",
        "note": "no check",
        "id": "uniqueness: passed",
    }
    assert paragraphs(nodes["orders"]) == [
        "dq: 40 of 100, 1 not checked; 1 open issue.",
        "This model is not currently documented.",
        'FAILED high, adds_up: "Lines add up" does not hold (3 failures); none allowed',
        "Checks: 1 failed, 1 not checked (error), 1 passed. "
        "Gaps: accuracy, consistency, integrity, timeliness, validity.",
    ]
    assert nodes["bare"]["meta"] == {"dq score": "no check"}
    assert (nodes["bare"]["tags"], nodes["orders"]["tags"]) == (["dq: no check"], [])
    assert nodes["adds_up"]["description"].startswith(
        "Lines add up.\n\n**Data quality (dq)**\n\n"
        "- Dimension: unclassified\n- Severity: high\n- Last result: **failed**"
    )
    assert not [path for path in site.target.iterdir() if "s3cret" in path.read_text()]


def test_a_second_run_changes_neither_the_notes_nor_the_scorecard(site):
    site.run_results["results"][1]["message"] = "Catalog Error: no such table"
    scorecard_before = site.text("--format", "json")
    assert (annotated_nodes(site), docs_blocks(site)) == (annotated_nodes(site), docs_blocks(site))
    assert site.run("--format", "json").stdout == scorecard_before


def test_overwritten_results_come_from_the_history_or_are_refused(site):
    expected = annotated_nodes(site)
    site.run_results["args"]["which"] = "generate"
    site.write()
    command = dq("docs", "--project-dir", site.folder, "--no-history")
    assert command.exit_code == 2 and "`dbt docs generate`" in command.stderr
    assert annotated_nodes(site) == expected


def test_new_results_replace_the_old_notes(site):
    site.manifest["nodes"]["model.shop.orders"]["description"] = "Mine.\n\n- A list"
    site.write()
    annotated_nodes(site, "--no-history")
    for result in site.run_results["results"]:
        result |= {"status": "pass", "failures": 0}
    (site.target / "run_results.json").write_text(json.dumps(site.run_results))
    orders = annotated_nodes(site, "--no-history")["orders"]
    assert paragraphs(orders)[:-1] == ["dq: 100 of 100.", "Mine.", "- A list"]
    front_page = docs_blocks(site)["doc.dbt.__overview__"]
    assert front_page.count("Data quality") == 1 and "No open incident." in front_page


def test_every_overview_that_the_site_may_pick_stays_whole_under_the_notes(site):
    overviews = {"dbt": "### Welcome!", "shop": "# Ours\n\n---\n\n```\nunclosed", "utils": "Theirs"}
    site.manifest["docs"] = {
        f"doc.{package}.__overview__": {"name": "__overview__", "block_contents": text}
        for package, text in overviews.items()
    } | {"doc.shop.__shop__": {"name": "__shop__", "block_contents": "The package's page"}}
    site.write()
    for _ in range(2):
        annotated_nodes(site)
    blocks = docs_blocks(site)
    for package, text in overviews.items():
        notes, _, overview = blocks[f"doc.{package}.__overview__"].partition("[end of dq's notes]: #\n\n")
        assert notes.startswith("### Data quality: 40 of 100") and overview == text
    assert blocks["doc.shop.__shop__"] == "The package's page"


def test_the_front_page_stays_short_for_2000_models_and_the_other_page_has_them_all(shop):
    for number in range(2000):
        model = shop.model(f"model_{number}")
        if number % 2:
            shop.test(model, "fail", name=f"check_{number}")
    waiver = {"check": "check_1", "reason": "Known", "expires": f"{days_ago(-9):%Y-%m-%d}"}
    (shop.folder / "dq.yml").write_text(json.dumps({"gate": {"waivers": [waiver]}}))
    shop.write()
    annotated_nodes(shop, "--no-history")
    front_page, tables_page = docs_blocks(shop).values()
    assert re.findall("#### (.*)", front_page) == [
        "Open incidents (6 of 1,000)",
        "Worst tables (3 of 1,000)",
        "Tables not checked (3 of 1,000)",
    ]
    assert len(front_page) < 2500 and front_page.count("WAIVED") == 1
    assert len(set(re.findall(r"#!/model/([\w.]+)", tables_page))) == 2000


def test_what_was_not_checked_or_not_built_never_looks_clean(shop):
    shop.test(shop.model("not_run"), None)
    shop.test(shop.model("watched"), meta={"scored": False})
    shop.result(shop.model("broken"), "error")
    source = shop.source("feed")
    shop.test(source, "fail")
    shop.test(shop.model("fed_and_failing", [source]), "fail", "dbt.unique")
    shop.model("theirs", package="utils")
    shop.model("dq_issues", package="dq")
    shop.write()
    nodes = annotated_nodes(shop)
    assert nodes["not_run"]["meta"] == {
        "dq score": "not checked",
        "dq checked": "not yet",
        "dq open issues": "unknown",
    }
    assert nodes["watched"]["meta"]["dq score"] == "not scored"
    assert paragraphs(nodes["broken"])[0] == "dq: no check; warning: not built."
    assert nodes["fed_and_failing"]["meta"]["dq warning"].endswith("fed by 1 open incident")
    assert paragraphs(nodes["theirs"])[0] == "dq: no check." and "meta" not in nodes["dq_issues"]
    front_page = docs_blocks(shop)["doc.dbt.__overview__"]
    assert "**Warning:** dbt could not build 1 asset: broken." in front_page
    assert "model.shop.not_run" in front_page.partition("Tables not checked")[2]
