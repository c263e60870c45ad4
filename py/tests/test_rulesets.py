"""Reading rulesets, templates and the glossary, without a warehouse."""

import json

import jsonschema
import pytest
import yaml

from builders import dq
from dq.features.rules.library import Library
from dq.features.rules.ruleset import read_ruleset
from dq.features.rules.schema import json_schema
from dq.features.rules.source import SourceFile
from dq.model.errors import DqError
from dq.project.glossary import load_glossary

SCHEMA = json.loads(json_schema())


@pytest.fixture
def read(tmp_path):
    def reader(*rules, head=""):
        text = f"entity_alias: orders\n{head}rules:\n" + "".join(
            f"  - {rule}\n" for rule in rules or ["{alias: a, template: email}"]
        )
        (tmp_path / "orders.yml").write_text(text)
        return read_ruleset(SourceFile(tmp_path / "orders.yml", tmp_path), Library(tmp_path))

    return reader


@pytest.mark.parametrize(
    ("rule", "check", "arguments"),
    [
        (
            "check: {type: missing_percent}, thresholds: {failure: 0.5}",
            "completeness",
            {"empty_is_missing": False, "failure": "0.5%"},
        ),
        (
            "check: {type: missing_value}, thresholds: {warning: 10}",
            "completeness",
            {"empty_is_missing": False, "warning": 10},
        ),
        (
            "check: {type: duplicate_count}, thresholds: {failure: 0, unit: count}",
            "uniqueness",
            {"failure": 0},
        ),
        (
            "check: {type: expression, expression: a < b}, thresholds: {failure: 1%}",
            "expression",
            {"expression": "a < b", "failure": "1%"},
        ),
        ("check: {type: duplicate_value}", "uniqueness", {"evaluate": False}),
        (
            "check: {type: format_regex, pattern: a}, thresholds: {warning: 0, failure: 10%}",
            "regex",
            {"pattern": "a", "warning": "0%", "failure": "10%"},
        ),
        (
            "check: {type: range_check, comparator: between, value: 0, secondary_value: 5}, "
            "thresholds: {failure: 0}",
            "range",
            {"min": 0, "max": 5, "failure": 0},
        ),
        ("check: {type: freshness}, thresholds: {failure: 24, unit: hours}", "freshness", {"failure": 24}),
        (
            "check: {type: row_count_minimum}, thresholds: {warning: 100, failure: 10}",
            "row_count",
            {"warn_min": 100, "min": 10},
        ),
        ("check: {type: row_count, min: 99}, thresholds: {failure: 0}", "row_count", {"min": 99}),
        ("check: {type: row_count_minimum, value: 5}", "row_count", {"min": 5}),
        ("template: minimum_rows, binding: {min: 99}", "row_count", {"min": 99}),
        ("template: minimum_rows, thresholds: {failure: 5}", "row_count", {"min": 5}),
        (
            "check: {type: possible_values, values: [010, 1:30]}",
            "possible_values",
            {"values": ["010", "1:30"], "evaluate": False},
        ),
        ("check: {type: row_count_minimum, value: 5, max: 9}", "row_count", {"min": 5, "max": 9}),
        ("check: {type: range, min: 1}", "range", {"min": 1, "failure": 0}),
        ("check: {type: range_check, comparator: lte, value: 1}", "range", {"max": 1, "failure": 0}),
        ("check: {type: data_type, data_type: date}", "data_type", {"type": "date", "evaluate": False}),
        ("template: {id: email, version: 1}", "data_class", {"class": "email", "failure": 0}),
        ("check: {type: row_count, max: 9}", "row_count", {"max": 9}),
        ("check: {type: schema_compliance}", "schema_compliance", {"evaluate": False}),
        ("check: {type: schema_compliance}, thresholds: {failure: 0}", "schema_compliance", {}),
        ("template: value_range@1, binding: {min: 1}", "range", {"min": 1, "failure": 0}),
        (
            "template: {name: daily_freshness, version: 1}, thresholds: {failure: 6}",
            "freshness",
            {"failure": 6},
        ),
    ],
)
def test_a_rule_becomes_a_check(read, tmp_path, rule, check, arguments):
    ruleset = read(f"{{alias: a, {rule}}}")
    (rule_check,) = ruleset.rules[0].checks
    assert (ruleset.source.problems, rule_check.name, rule_check.arguments) == ([], check, arguments)
    jsonschema.validate(ruleset.source.values, SCHEMA)


@pytest.mark.parametrize(
    ("rule", "field", "schema_sees_it"),
    [
        ("{alias: a b, template: email}", "alias", True),
        ("{template: email}", "alias", True),
        ("{alias: null, template: email}", "alias", True),
        ("{alias: a, template: email, check: {type: regex}}", "template", True),
        ("{alias: a, template: email, severity: error}", "severity", True),
        ("{alias: a, template: email, dimension: quality}", "dimension", True),
        ("{alias: a, template: email, threshold: 1}", "threshold", True),
        ("{alias: a, template: email, thresholds: {failure: many}}", "thresholds.failure", True),
        (
            "{alias: a, check: {type: range_check, comparator: between, value: 1}}",
            "check.secondary_value",
            True,
        ),
        ("{alias: a, check: {type: data_type}}", "check.data_type", False),
        ("{alias: a, template: {version: 1}}", "template", True),
        ("{alias: a, template: email, owner: true}", "owner", True),
        ("{alias: a, template: email, scored: maybe}", "scored", True),
        ("{alias: a, template: email, enabled: false}", "enabled", True),
        ("{alias: a, check: {type: nulls}}", "check.type", True),
        (
            "{alias: a, check: {type: row_count_minimum, value: 9}, thresholds: {failure: 1}}",
            "thresholds.failure",
            False,
        ),
        ("{alias: a, template: email@2}", "template", False),
        ("{alias: a, template: email, binding: {min: 1}}", "binding.min", False),
        ("{alias: a, template: email, thresholds: {failure: 1, unit: hours}}", "thresholds.unit", False),
    ],
)
def test_a_problem_names_its_field(read, rule, field, schema_sees_it):
    source = read(rule).source
    assert [problem[:3] for problem in source.problems] == [("orders.yml", 3, f"rules[0].{field}")]
    assert jsonschema.Draft7Validator(SCHEMA).is_valid(source.values) is not schema_sees_it


@pytest.mark.parametrize(
    ("check", "thresholds", "expected"),
    [
        (
            "range_check",
            "between, value: 0, secondary_value: 5, unit: count",
            {"min": 0, "max": 5, "failure": 0},
        ),
        ("range_check", "'>=', value: 1, warning: 2%", {"min": 1, "warning": "2%"}),
        ("range_check", "eq, value: 1", {"min": 1, "max": 1, "failure": 0}),
        ("range, min: 0, max: 9", "lte, value: 3", {"min": 0, "max": 9, "failure": 3}),
        ("range, min: 0", "lte, value: 3%", {"min": 0, "failure": "3%"}),
        ("range_check", "gt, value: 0", {"expression": "> 0", "failure": 0}),
        (
            "range_check",
            "not_between, value: -1, secondary_value: 1.5",
            {"expression": "not between -1 and 1.5", "failure": 0},
        ),
        ("range_check, comparator: gt, value: 0", "lte, value: 9", "value"),
        ("length", "lt, value: 9", {"max": 8, "failure": 0}),
        ("row_count", "between, value: 1, secondary_value: 9", {"min": 1, "max": 9}),
        ("row_count", "gt, value: 0", {"min": 1}),
        ("row_count_minimum", "gte, value: 5, warning: 9", {"min": 5, "warn_min": 9}),
        ("row_count_minimum", "lt, failure: 5, warning: 9", {"min": 5, "warn_min": 9}),
        ("duplicate_count", "eq, value: 0", {"failure": 0}),
        ("duplicate_count", "gt, warning: 1, failure: 5", {"warning": 1, "failure": 5}),
        ("duplicate_count", "gte, value: 5", {"failure": 4}),
        ("uniqueness", "less_than, value: 5, unit: percent", {"failure": "4.999999%"}),
        ("uniqueness", "between, value: 0, secondary_value: 2", {"failure": 2}),
        ("freshness", "lte, value: 90, unit: minutes", {"failure": 1.5}),
        ("freshness", "gt, warning: 1, failure: 2, unit: days", {"warning": 24, "failure": 48}),
        # A text is the key at which the one problem is reported.
        ("completeness", "gte, value: 95%", "comparator"),
        ("uniqueness", "eq, value: 3", "comparator"),
        ("custom_query", "between, value: 0, secondary_value: 3", "comparator"),
        ("row_count", "neq, value: 3", "comparator"),
        ("row_count", "lt, failure: 3", "comparator"),
        ("range_check", "about, value: 3", "comparator"),
        ("range_check", "gt, value: 2024-01-01", "value"),
        ("range_check", "gte", "value"),
        ("range_check", "gte, value: 1, secondary_value: 2", "secondary_value"),
        ("range, min: 0", "lte, value: 3", "value"),
        ("range, min: 0, max: 9", "between, value: 0, secondary_value: 9", "value"),
        ("uniqueness", "lte, value: 3, failure: 4", "value"),
        ("uniqueness", "lte, value: nan", "value"),
    ],
)
def test_a_comparator_is_honoured_or_refused(read, check, thresholds, expected):
    ruleset = read(f"{{alias: a, check: {{type: {check}}}, thresholds: {{comparator: {thresholds}}}}}")
    problem_fields = [problem.field for problem in ruleset.source.problems]
    if isinstance(expected, str):
        assert problem_fields == [f"rules[0].thresholds.{expected}"]
    else:
        assert (problem_fields, ruleset.rules[0].checks[0].arguments) == ([], expected)
        jsonschema.validate(ruleset.source.values, SCHEMA)


def test_a_rule_takes_its_rulesets_owner_unless_it_has_its_own(read):
    ruleset = read(
        "{alias: a, template: email}",
        "{alias: b, template: email, owner: [ann, {email: b@x.org}], scored: false, status: paused}",
        head="owner: sales\n",
    )
    assert [(rule.meta, rule.status) for rule in ruleset.rules] == [
        ({"severity": "medium", "owner": "sales"}, "active"),
        ({"severity": "medium", "owner": ["ann", "b@x.org"], "scored": False}, "paused"),
    ]


def test_the_library_prints_rules_that_can_be_pasted(tmp_path):
    printed = dq("rules", "library", "--project-dir", tmp_path).stdout
    filled_in = printed.replace("MIN", "1").replace("MAX", "2").replace("TIMEZONE", "UTC")
    (tmp_path / "orders.yml").write_text("entity_alias: orders\nrules:\n" + filled_in)
    library = Library(tmp_path)
    ruleset = read_ruleset(SourceFile(tmp_path / "orders.yml", tmp_path), library)
    assert ruleset.source.problems == []
    assert [rule.template for rule in ruleset.rules] == library.search([], None, None)


def test_all_problems_are_reported_at_once(read):
    ruleset = read("{alias: a b, check: nulls}", "{alias: c, severity: grave}", head="status: gone\n")
    assert [(problem.line, problem.field) for problem in sorted(ruleset.source.problems)] == [
        (2, "status"),
        (4, "rules[0].alias"),
        (4, "rules[0].check.type"),
        (5, "rules[1]"),
        (5, "rules[1].severity"),
    ]


def test_dbts_spelling_of_a_check_is_accepted(read):
    ruleset = read("{alias: a, check: {type: dq.data_type, column_name: id, arguments: {type: integer}}}")
    (check,) = ruleset.rules[0].checks
    assert ruleset.source.problems == []
    assert (check.name, check.column, check.arguments["type"]) == ("data_type", "id", "integer")


def test_an_alias_is_kept_as_typed_and_must_be_unique(read):
    ruleset = read(*(f"{{alias: {alias}, template: email}}" for alias in ("no", "010", "no")))
    assert [rule.alias for rule in ruleset.rules] == ["no", "010", "no"]
    assert [problem.field for problem in ruleset.source.problems] == ["rules[2].alias"]


@pytest.mark.parametrize(
    ("trigger", "tags"),
    [
        ("Manual only", ["dq_manual_only"]),
        (
            "{type: on_schedule, expression: '*/15 6,18 * * MON-FRI'}",
            ["dq_on_schedule", "dq_cron_xby15_6and18_x_x_mon-fri"],
        ),
        ("{type: on_schedule, expression: '@daily'}", ["dq_on_schedule", "dq_cron_daily"]),
        (
            "{type: on_schedule, expression: '0 22-2 ? * sat-sun'}",
            ["dq_on_schedule", "dq_cron_0_22-2_x_x_sat-sun"],
        ),
        ("on_schedule", None),
        ("{type: on_schedule, expression: '0 0 6 * * *'}", None),
        ("{type: on_schedule, expression: '0 mon * * *'}", None),
        ("{type: on_schedule, expression: '0 1-2-3 * * *'}", None),
        ("{type: on_schedule, expression: '0 25 * * *'}", None),
    ],
)
def test_triggers(read, trigger, tags):
    ruleset = read(head=f"trigger: {trigger}\n")
    assert (None if ruleset.source.problems else ruleset.tags) == tags


def test_the_schema_has_every_key():
    ruleset_keys = "entity_alias entity_id entity_type name description version owner status trigger rules"
    rule_keys = (
        "alias name description severity dimension owner status scored thresholds check template binding"
    )
    assert list(SCHEMA["properties"]) == ruleset_keys.split()
    assert list(SCHEMA["properties"]["rules"]["items"]["properties"]) == rule_keys.split()


def test_packages_and_the_project_add_templates(read, tmp_path):
    sql = (
        "select count(*) as rows_scanned, 0 as failed_rows, max($column) - $top as metric_value from dq_model"
    )
    ceiling = {"name": "ceiling", "dimension": "accuracy", "column_types": "number", "parameters": ["top"]}
    for folder, template in (
        ("dbt_packages/shared", ceiling | {"checks": [{"type": "custom_query", "sql": sql}]}),
        (
            ".",
            {
                "name": "email",
                "version": 2,
                "column_types": ["text"],
                "checks": [{"type": "regex", "pattern": "@"}],
            },
        ),
    ):
        (tmp_path / folder / "rule_templates").mkdir(parents=True)
        (tmp_path / folder / "rule_templates/own.yml").write_text(yaml.safe_dump({"templates": [template]}))

    def search(*options):
        library = json.loads(
            dq("rules", "library", "--project-dir", tmp_path, "--format=json", *options).stdout
        )
        return [f"{template['name']}@{template['version']}" for template in library["templates"]]

    assert search("--dimension", "validity", "--column-type", "varchar") == [
        "email@1",
        "email@2",
        "uk_postcode@1",
    ]
    assert search("--column-type", "number") == ["ceiling@1", "not_null@1", "primary_key@1", "value_range@1"]
    assert search("UK", "postcode") == ["uk_postcode@1"]
    newest, pinned, from_package = read(
        "{alias: a, template: email}",
        "{alias: b, template: email@1}",
        "{alias: c, template: ceiling, binding: {column: x, top: 5}}",
    ).rules
    assert (newest.checks[0].name, pinned.checks[0].name, from_package.meta["dimension"]) == (
        "regex",
        "data_class",
        "accuracy",
    )
    assert (
        "max(x) - 5 as" in from_package.checks[0].arguments["sql"]
        and "top" not in from_package.checks[0].arguments
    )


@pytest.mark.parametrize(
    "terms",
    [
        "[{name: Age, constraints: {range: {min: 0}, completeness: }}]",
        "{Age: {constraints: [{dq.range: {arguments: {min: 0}}}, Completeness]}}",
        "[{name: Age, constraints: [{check: range, min: 0}, {check: completeness}]}]",
    ],
)
def test_a_glossary_in_each_spelling(tmp_path, terms):
    (tmp_path / "glossary.yml").write_text(f"terms: {terms}")
    assert load_glossary(tmp_path, None)["age"].constraints == {"range": {"min": 0}, "completeness": {}}


@pytest.mark.parametrize(
    ("terms", "words"),
    [
        ("[{name: a}, {name: A}]", "twice"),
        ("{a: {constraints: [rang]}}", "mean 'range'"),
        ("{a: {checks: []}}", "unknown key"),
    ],
)
def test_a_bad_glossary(tmp_path, terms, words):
    (tmp_path / "glossary.yml").write_text(f"terms: {terms}")
    with pytest.raises(DqError, match=words):
        load_glossary(tmp_path, None)
