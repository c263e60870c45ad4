"""Checks with `group_by` in a project: what they say, what `dq rows` shows, and where no name may appear."""

from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from harness.case import Table
from harness.projects import Project
from test_markers import MARKER, unpacked_contents

pytestmark = pytest.mark.matrix("postgres")

NOW = datetime.now(UTC)
COLUMNS = {"id": "integer", "country": "text", "email": "text", "loaded_at": "timestamptz"}
# The large country has the first bad row, but only the small one is over the limit, and its feed has stopped.
LARGE_COUNTRY = [(number, "zqxjkv_large", "a" if number else None, NOW) for number in range(550)]
SMALL_COUNTRY = [
    (number, "zqxjkv_small", "a" if number >= 8 else None, NOW - timedelta(hours=50)) for number in range(50)
]
RULESET = """
entity_alias: raw.archive
rules:
  - alias: filled
    check: {type: completeness, column: email, group_by: [country]}
    thresholds: {failure: 0}
  - alias: arrives
    check: {type: row_count, min: 1, group_by: country}
"""


def by_country(check, name, **arguments):
    return {f"dq.{check}": {"name": name, "arguments": arguments | {"group_by": ["country"]}}}


@pytest.fixture(scope="module")
def story(warehouse, tmp_path_factory):
    def checks():
        return {check["name"]: check for check in project.score()["checks"]}

    orders, archive = Table(COLUMNS, LARGE_COUNTRY + SMALL_COUNTRY), Table(COLUMNS, LARGE_COUNTRY[:200])
    warehouse.load("countries", {"orders": orders, "archive": archive})
    project = Project(tmp_path_factory.mktemp("groups")).create("groups", history=True)
    project.connect(warehouse.profile("grouped"))
    orders_tests = [
        by_country("completeness", "filled", column_name="email"),
        by_country("freshness", "fresh", column_name="loaded_at", failure=24),
        by_country("row_count", "arrives", min=1),
    ]
    tables = [
        {"name": "orders", "data_tests": orders_tests},
        {
            "name": "archive",
            "data_tests": [by_country("completeness", "archive_filled", column_name="email")],
        },
    ]
    project.write(
        "models/sources.yml", {"sources": [{"name": "raw", "schema": "countries", "tables": tables}]}
    )
    project.write("rulesets/archive.yml", RULESET)
    project.install_package()

    story = SimpleNamespace(project=project)
    story.outputs = [project.dbt("build", exits=(1,))]
    story.first = checks()
    story.outputs += [project.dq(*command.split()) for command in ("score --show checks", "gate", "report")]
    story.bad_rows = project.json("rows", "filled", "--limit", "8")
    story.bad_groups = project.json("rows", "fresh")
    story.validated = project.dq("rules", "validate")

    warehouse.run("delete from countries.orders where country = 'zqxjkv_small'")
    story.outputs.append(project.dq("run"))
    story.after_the_loss = checks()
    story.accepted = project.dq("history", "accept", "arrives")
    story.outputs.append(project.dq("run"))
    story.after_accepting = checks()
    story.stored = warehouse.run(
        *(f"select * from grouped.dq_{name}_log" for name in ("result", "check", "baseline"))
    )
    return story


def test_one_bad_country_fails_a_table_that_is_within_the_limit(story):
    check = story.first["filled"]
    assert (check["result"], check["metric"]) == ("failed", 16)
    assert check["details"] == {
        "group_by": ["country"],
        "groups": 2,
        "bad_groups": 1,
        "worst_rows_scanned": 50,
        "worst_failed_rows": 8,
    }
    assert check["problem"] == (
        "no value in 9 of 600 rows; 1 of 2 groups by country is over the limit, the worst at 16%; "
        "fails above 5%"
    )


def test_dq_rows_starts_with_the_worst_group(story):
    rows = [{name.lower(): value for name, value in row.items()} for row in story.bad_rows]
    figures = {(row["country"], row["dq__group_bad_rows"], row["dq__group_result"]) for row in rows}
    assert figures == {("zqxjkv_small", 8, "failed")}
    assert sorted(row["id"] for row in rows) == list(range(8))


def test_dq_rows_names_the_bad_groups_of_a_table_check(story):
    ((country, rows, hours, result),) = (row.values() for row in story.bad_groups)
    assert (country, rows, int(hours), result) == ("zqxjkv_small", 50, 50, "failed")


def test_a_group_that_left_the_table_fails_until_it_is_accepted(story):
    results = [run["arrives"]["result"] for run in (story.first, story.after_the_loss, story.after_accepting)]
    assert results == ["passed", "failed", "passed"], story.accepted.stderr
    assert "the table has 1 fewer than in earlier runs" in story.after_the_loss["arrives"]["problem"]


def test_dq_run_scans_each_table_for_its_own_groups(story):
    assert story.after_the_loss["filled"]["rows_scanned"] == 550
    assert story.after_the_loss["archive_filled"]["rows_scanned"] == 200


def test_a_ruleset_can_group(story):
    assert story.validated.returncode == 0, story.validated.stdout + story.validated.stderr


def test_no_name_of_a_group_is_printed_or_stored(story):
    texts = {"history": str(story.stored).encode()}
    for index, completed in enumerate(story.outputs):
        texts[f"command {index}"] = (completed.stdout + completed.stderr).encode()
    for path in story.project.folder.rglob("*"):
        name = path.relative_to(story.project.folder).as_posix()
        if path.is_file() and not name.startswith("dbt_packages/"):
            texts[name] = b"".join(unpacked_contents(path))
    expected_files = {
        "logs/dbt.log",
        "target/run_results.json",
        "target/dq_report.html",
        ".dq/history.sqlite",
    }
    assert expected_files <= texts.keys()
    assert [name for name, text in texts.items() if MARKER.search(text)] == []
