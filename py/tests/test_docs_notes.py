"""The notes that `dq docs` adds to existing artifacts.

integration_tests/test_docs_site.py tests the site itself, with dbt and a browser.
"""

import json

import pytest

from builders import dq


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


def test_assets_columns_and_tests_get_notes(site):
    nodes = annotated_nodes(site)
    assert nodes["orders"]["meta"] == {
        "owner": "ann",
        "dq score": "40 of 100, from 2 checks; 1 NOT CHECKED",
        "dq gaps": "accuracy, consistency, integrity, timeliness, validity",
        "dq checked": "2026-01-10",
        "dq open issues": "1",
        "dq issue 1": 'FAILED high, adds_up: "Lines add up" does not hold (3 failures); none allowed',
    }
    assert {name: column["meta"]["dq dimensions"] for name, column in nodes["orders"]["columns"].items()} == {
        '"Email"': "completeness (error)",
        "note": "none: it has no check",
        "id": "uniqueness (passed)",
    }
    assert (
        nodes["orders"]["description"]
        == "**Data quality (dq)**\n\n- " + nodes["orders"]["meta"]["dq issue 1"]
    )
    assert nodes["bare"]["meta"]["dq score"].startswith("NOT CHECKED")
    assert nodes["bare"]["meta"]["dq open issues"] == "unknown"
    assert nodes["adds_up"]["description"].startswith(
        "Lines add up.\n\n**Data quality (dq)**\n\n"
        "- Dimension: unclassified\n- Severity: high\n- Last result: **failed**"
    )
    assert not [path for path in site.target.iterdir() if "s3cret" in path.read_text()]


def test_a_second_run_changes_neither_the_notes_nor_the_scorecard(site):
    site.run_results["results"][1]["message"] = "Catalog Error: no such table"
    scorecard_before = site.text("--format", "json")
    assert annotated_nodes(site) == annotated_nodes(site)
    assert site.run("--format", "json").stdout == scorecard_before


def test_overwritten_results_come_from_the_history_or_are_refused(site):
    expected = annotated_nodes(site)
    site.run_results["args"]["which"] = "generate"
    site.write()
    command = dq("docs", "--project-dir", site.folder, "--no-history")
    assert command.exit_code == 2 and "`dbt docs generate`" in command.stderr
    assert annotated_nodes(site) == expected
