"""`dq suggest` and `dq rules` write into YAML as teams keep it, and dbt must accept the result."""

import pytest

from harness.projects import Project
from harness.warehouses import DuckDB

MODEL_SQL = (
    "select n as id, ['a{{ '{{' }}', 'b'][1 + n % 2] as kind, 1 + n % 5 as team from range(1, 61) rows(n)"
)
MODELS_YAML = """\
version: 2
models:
- name: one
  columns: &shared
  - name: id
    tests:
    - unique
- name: two
  columns: *shared
- name: locked
  columns: *shared
  tests: &locked
  - dq.row_count: {arguments: {min: 1}}
- name: locked_too
  columns: *shared
  tests: *locked
- name: versioned
  latest_version: 2
  columns:
  - name: id
  versions:
  - v: 1
  - v: 2
- name: teams
  config: {materialized: table}
  description: |
    The last line has no break.""".replace("\n", "\r\n")
CONTRACT_YAML = """\
models:
    -   name: members
        config: {materialized: view, contract: {enforced: true}}
        constraints:
            - {type: primary_key, columns: [id, kind], warn_unsupported: false}
        columns:
            - {name: id, data_type: bigint}
            - {name: kind, data_type: varchar}
            -   name: team
                data_type: bigint
                constraints: [{type: foreign_key, to: ref('teams'), to_columns: [id]}]
"""
RULESET = """\
entity_alias: one
rules:
  - {alias: a, check: {type: missing_percent, column: kind}, thresholds: {failure: 1}}
  - {alias: b, template: minimum_rows, binding: {min: 10}}
"""


@pytest.fixture(scope="module")
def built_project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("writer")
    project = Project(folder).create("writer")
    project.connect(DuckDB(folder).profile("main"))
    for name in (
        "one",
        "two",
        "locked",
        "locked_too",
        "versioned_v1",
        "versioned_v2",
        "teams",
        "members",
        "bare",
    ):
        project.write(f"models/{name}.sql", MODEL_SQL)
    project.write("seeds/sizes.csv", "size_id\n1\n2\n")
    project.write("models/models.yml", MODELS_YAML)
    project.write("models/members.yml", CONTRACT_YAML)
    project.install_package()
    project.dbt("build", "--exclude", "package:dq")
    return project


@pytest.fixture
def project(built_project):
    """The built project, whose files are put back after each test."""
    before = built_project.files()
    yield built_project
    for name in (*built_project.files(), "rulesets/one.yml", ".dbtignore"):
        (built_project.folder / name).unlink(missing_ok=True)
    for name, content in before.items():
        (built_project.folder / name).write_bytes(content)


def test_each_test_lands_on_its_own_asset_and_a_second_apply_changes_nothing(project):
    before = project.files()
    completed = project.dq("suggest")
    assert "Nothing was written" in completed.stderr and project.files() == before

    suggestions = project.json("suggest", "--apply")["suggestions"]
    after = project.files()
    lines = iter(after["models/models.yml"].decode().split("\r\n"))
    assert all(line in lines for line in MODELS_YAML.split("\r\n"))
    assert b"\n" not in after["models/models.yml"].replace(b"\r\n", b"")
    assert after.keys() - before.keys() == {"models/bare.yml", "seeds/sizes.yml"}
    unapplied_ids = [suggestion["id"] for suggestion in suggestions if not suggestion["applied"]]
    assert {suggestion_id.partition(".")[0] for suggestion_id in unapplied_ids} == {"locked", "locked_too"}
    declared = {suggestion["id"] for suggestion in suggestions if suggestion["origin"] == "relationship"}
    assert declared == {
        *("members.id,kind:uniqueness", "members.id:completeness", "members.kind:completeness"),
        *("members.team:referential_integrity", "teams.id:uniqueness", "teams.id:completeness"),
    }

    project.dbt("build", "--exclude", "package:dq")
    checks = {
        check["name"]: (check["asset"], check["result"]) for check in project.score("--no-history")["checks"]
    }
    assert all(
        checks[suggestion["name"]] == (suggestion["asset"], "passed")
        for suggestion in suggestions
        if suggestion["applied"]
    )
    assert "possible_values_versioned_v1_kind" in checks
    assert not any(suggestion["applied"] for suggestion in project.json("suggest", "--apply")["suggestions"])
    assert project.files() == after


def test_if_dbt_does_not_see_a_test_every_file_is_put_back(project):
    project.write(".dbtignore", "bare.yml\n")
    before = project.files()
    completed = project.dq("suggest", "--apply", "-s", "one", "bare", "members")
    assert completed.returncode == 2
    assert "Nothing was written" in completed.stderr
    assert project.files() == before


def test_if_dbt_cannot_parse_the_result_every_file_is_put_back(project):
    project.write(
        "models/private.yml",
        {
            "groups": [{"name": "own", "owner": {"name": "team"}}],
            "models": [{"name": "bare", "config": {"access": "private", "group": "own"}}],
        },
    )
    check = {"type": "referential_integrity", "column": "id", "to": "ref('bare')", "field": "id"}
    project.write("rulesets/one.yml", {"entity_alias": "one", "rules": [{"alias": "a", "check": check}]})
    before = project.files()
    completed = project.dq("rules", "apply")
    assert completed.returncode == 2
    assert "Nothing was written" in completed.stderr
    assert "private" in completed.stderr
    assert project.files() == before


def test_dq_yml_restricts_and_a_rejection_lasts(project):
    project.write("dq.yml", "# Ours.\nsuggest:\n  origins: [profile]\n  types: [Completeness, dq.range]\n")
    assert (
        project.dq("suggest", "--reject", "members.kind:completeness", "--reject", "*.team").returncode == 0
    )
    answer = project.json("suggest", "-s", "members", "--all")
    assert [(suggestion["id"], suggestion["origin"]) for suggestion in answer["suggestions"]] == [
        ("members.id:completeness", "profile")
    ]
    assert answer["rejected"] == 3 and project.files()["dq.yml"].startswith(b"# Ours.\n")
    assert "names no check" in project.dq("suggest", "--reject", "members.kind:formt").stderr


def test_stability_comes_with_the_tenth_run(project):
    for runs in range(1, 11):
        project.dbt("test", "-s", "one", "--quiet")
        project.score("--history-path", "ten")
        if runs >= 9:
            answer = project.json("suggest", "--only", "one:historical_stability", "--history-path", "ten")
            expected = [None] if runs == 10 else []
            assert [suggestion["holds"] for suggestion in answer["suggestions"]] == expected


def test_rules_are_created_updated_and_removed(project):
    def changes(command):
        return [
            (change["action"], change["rule"], change["fields"])
            for change in project.json("rules", command)["changes"]
        ]

    before = project.files()
    project.write("rulesets/one.yml", RULESET)
    assert [change[:2] for change in changes("preview")] == [("create", "a"), ("create", "b")]
    assert project.files() == before
    assert len(changes("apply")) == 2 and changes("apply") == []

    project.write(
        "rulesets/one.yml",
        "status: paused\n" + RULESET.replace("failure: 1", "failure: 2.5").rpartition("  - ")[0],
    )
    fields = {"failure": {"before": "1%", "after": "2.5%"}, "enabled": {"before": None, "after": False}}
    assert changes("apply") == [("update", "a", fields), ("remove", "b", {})]
    project.dbt("test", "-s", "one")
    assert list(project.results()) == ["unique_one_id"]

    (project.folder / "rulesets/one.yml").unlink()
    assert changes("apply") == [("remove", "a", {})] and project.files() == before


STEWARDS_RULESET = """\
entity_id: model.writer.bare
entity_type: dataset
owner: "R&D {{ team }}'s"
rules:
  - alias: between
    check: {type: range_check, column: id}
    thresholds: {comparator: between, value: 0, secondary_value: 50, unit: count}
  - {alias: above, check: {type: range_check, column: team}, thresholds: {comparator: gt, value: 1}}
  - {alias: bounds, check: {type: range, column: id, min: 1}, owner: ann, scored: false}
  - {alias: typed, check: {type: data_type, column: kind, data_type: date}, thresholds: {warning: 0}}
  - {alias: resting, template: {id: primary_key, version: 1}, binding: {column: id}, status: paused}
"""


def test_a_stewards_rulesets_are_judged_and_leave_nothing_behind(project):
    table = {"name": "teams", "columns": [{"name": "id"}]}
    project.write("models/own.yml", {"sources": [{"name": "raw", "schema": "main", "tables": [table]}]})
    before = project.files()
    project.write("rulesets/bare.yaml", STEWARDS_RULESET)
    rules = [
        {"alias": column, "template": "not_null", "binding": {"column": column}} for column in ("id", "kind")
    ]
    project.write("rulesets/one.yml", {"entity_alias": "raw.teams", "status": "draft", "rules": rules})
    project.json("rules", "apply")
    assert project.dq("run", "--no-history", "-s", "ruleset:bare").returncode == 1
    card = project.score("--no-history", "-s", "ruleset:*")
    team = ["R&D {{ team }}'s"]
    assert {
        check["name"]: (
            check["result"],
            check["failed_rows"],
            check["dimension"],
            check["owners"],
            check["scored"],
        )
        for check in card["checks"]
    } == {
        "bare__between": ("failed", 10, "validity", team, True),
        "bare__above": ("failed", 12, "validity", team, True),
        "bare__bounds": ("passed", 0, "validity", ["ann"], False),
        "bare__typed": ("warning", 60, "validity", team, True),
    }
    assert [(check["asset"], check["rule"]) for check in card["paused"]] == [
        *[("model.writer.bare", "resting")] * 2,
        ("source.writer.raw.teams", "id"),
        ("source.writer.raw.teams", "kind"),
    ]

    for name in ("bare.yaml", "one.yml"):
        (project.folder / "rulesets" / name).unlink()
    project.json("rules", "apply")
    assert project.files() == before


def test_jinja_in_the_expression_of_a_rule_stays_text(project):
    rule = {
        "alias": "text",
        "check": {"type": "expression", "expression": "id <> id or length('{{ 1 }}{#') = 9 -- {%"},
        "thresholds": {"failure": 0},
    }
    project.write("rulesets/one.yml", {"entity_alias": "one", "rules": [rule]})
    project.json("rules", "apply")
    project.dbt("test", "-s", "one__text")
    assert project.results()["one__text"]["status"] == "pass"


def test_every_problem_has_its_file_line_and_field(project):
    project.write(
        "rulesets/one.yml",
        RULESET
        + "  - {alias: c, check: {type: regex, column: knd, pattern: a}}\n"
        + "  - {alias: d, check: {type: regex, column: kind, pattern: '(a'}}\n"
        + "  - {alias: e, template: email, binding: {column: id}}\n"
        + "  - alias: f\n    check: {type: range, column: id, min: low}\n    severity: grave\n"
        + "  - {alias: g, check: {type: custom_query, sql: select nothing from dq_model}}\n"
        + "  - {alias: h, check: {type: expression, expression: nothing > 0}}\n"
        + "  - {alias: i, check: {type: expression, expression: id + 1}}\n"
        + "  - {alias: j, check: {type: expression}}\n",
    )
    before = project.files()
    problems = project.json("rules", "apply", exits=[2])["problems"]
    assert [(problem["line"], problem["field"]) for problem in problems] == [
        (5, "rules[2].check.column"),
        (6, "rules[3].check.pattern"),
        (7, "rules[4].binding.column"),
        (9, "rules[5].check.min"),
        (10, "rules[5].severity"),
        (11, "rules[6].check.sql"),
        (12, "rules[7].check.expression"),
        (13, "rules[8].check.expression"),
        (14, "rules[9].check.expression"),
    ]
    assert {problem["file"] for problem in problems} == {"rulesets/one.yml"} and project.files() == before


def test_a_table_of_500_columns(warehouse, tmp_path):
    columns = ", ".join(f"'v' || n % {2 + index} as c{index}" for index in range(500))
    warehouse.run(
        "create schema broad", f"create table broad.t as select {columns} from generate_series(1, 50) rows(n)"
    )
    project = Project(tmp_path).create("broad")
    project.connect(warehouse.profile("broad"))
    project.write("models/sources.yml", {"sources": [{"name": "broad", "tables": [{"name": "t"}]}]})
    assert "dq init" in project.dq("profile").stderr
    project.install_package()
    (table,) = project.json("profile")["tables"]
    assert [column["distinct"] for column in table["columns"]] == [min(50, 2 + index) for index in range(500)]
