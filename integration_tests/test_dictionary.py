"""`dq dictionary` on a true dictionary, and on copies of it in which one claim is broken."""

import csv
import io
import json
from copy import deepcopy
from typing import NamedTuple

import pytest

from dq.features.dictionary.records import KINDS
from harness.browser import watched_page
from harness.case import Table
from harness.projects import Project

LOANS = Table(
    {
        "loan_id": "integer",
        "branch_id": "integer",
        "state": "text",
        "fee": "decimal(8,2)",
        "share": "double precision",
        "due_at": "timestamp",
        "lent_on": "date",
        "days": "integer",
        "note": "text",
        "diagnosis": "text",
    },
    [
        (
            number,
            1 + number % 3,
            ("open", "closed")[number % 2],
            number / 2,
            number / 100,
            "2024-01-29",
            f"2024-01-{1 + number % 7:02}",
            28 - number % 7,
            None if number % 4 else "late",
            f"secret{number % 2}",
        )
        for number in range(1, 41)
    ],
)
BRANCHES = Table({"id": "integer"}, [(1,), (2,), (3,)])
TRUE_ENTRIES = {
    "": {"description": "Books lent. One row per loan.", "owner": "Lending team"},
    "loan_id": {"type": "int", "description": "Printed on the slip. Primary key."},
    "branch_id": {"type": "bigint", "nullable": "no", "description": "Who lent it; foreign key to branches."},
    "state": {
        "type": "string",
        "description": "Whether it is back. One of open or closed. Always populated, and in lower case.",
    },
    "fee": {
        "type": "decimal(8,2)",
        "description": "What the reader pays, from 0.5 to 20.",
        "unit": "EUR",
    },
    "share": {"description": "The part of the fee that the branch keeps, as a fraction."},
    "due_at": {"type": "datetime", "description": "When it must be back, in UTC."},
    "lent_on": {"description": "When it left. Always before due_at, and never in the future."},
    "days": {"description": "The number of days from `lent_on` to `due_at`. At most 28 for open loans."},
    "note": {"nullable": "yes", "description": "What the desk wrote, e.g. late or damaged."},
    "diagnosis": {
        "description": "Why the fee was waived.",
        "classification": "restricted",
        "values": "secret0; secret1",
    },
}


class Mutation(NamedTuple):
    """A change to one true entry, and the kind and proof of the finding that it must cause."""

    kind: str
    proof: str
    # Empty for the entry of the table itself.
    column: str
    # None drops the whole entry.
    field: str | None
    text: str | None


MUTATIONS = [
    Mutation("undocumented_column", "measured", "note", None, None),
    Mutation("ghost_column", "measured", "isbn", "description", "The edition."),
    Mutation("type_mismatch", "measured", "fee", "type", "varchar"),
    Mutation("type_mismatch", "undecided", "fee", "type", "lolly"),
    Mutation("nullability_mismatch", "measured", "note", "nullable", "no"),
    Mutation("nullability_mismatch", "undecided", "note", "description", "Always set once it is overdue."),
    Mutation(
        "uniqueness_mismatch", "measured", "state", "description", "Whether it is back. Must be unique."
    ),
    Mutation("grain_mismatch", "measured", "", "description", "One row per branch per state."),
    Mutation("grain_mismatch", "undecided", "", "description", "One row per visit."),
    Mutation("value_set_mismatch", "measured", "state", "description", "Either OPEN or CLOSED."),
    Mutation("value_set_mismatch", "measured", "state", "values", "open, closed, lost"),
    Mutation("value_set_mismatch", "measured", "branch_id", "values", "1; 2"),
    Mutation("value_set_mismatch", "measured", "diagnosis", "values", "secret0; secret7"),
    Mutation("range_mismatch", "measured", "fee", "description", "What the reader pays. Never above 19.99."),
    Mutation("range_mismatch", "measured", "fee", "description", "What the reader pays; must be > 0.5."),
    Mutation("unit_mismatch", "screen", "share", "unit", "%"),
    Mutation("reference_mismatch", "measured", "fee", "description", "What is paid. References branches.id."),
    Mutation("reference_mismatch", "undecided", "branch_id", "description", "Who lent it. FK to libraries."),
    Mutation("contract_conflict", "screen", "branch_id", "nullable", "yes"),
    Mutation("owner_conflict", "screen", "", "owner", "Finance"),
    Mutation("timezone_conflict", "screen", "due_at", "description", "When it must be back, London time."),
    Mutation("registry_label_conflict", "screen", "fee", "description", "The income from this loan."),
    Mutation("weak_definition", "screen", "state", "description", "The state."),
    Mutation("missing_owner", "screen", "", "owner", ""),
    Mutation("missing_unit", "screen", "fee", "unit", ""),
    Mutation("format_mismatch", "measured", "state", "description", "Whether it is back. Exactly 4 letters."),
    Mutation("formula_mismatch", "measured", "share", "description", "The branch's part. Equals fee / days."),
    Mutation("order_mismatch", "measured", "lent_on", "description", "At least 25 days before due_at."),
    Mutation("nullability_mismatch", "measured", "note", "description", "Required if state is closed."),
    Mutation("range_mismatch", "screen", "fee", "description", "The desk has a limit of 19 on this."),
]
# The copy with no mutation, and the one whose fee is described as income. The metrics are built on them.
COPIES_WITH_METRICS = (0, 22)
# On Spark and Trino, where each query is slow, a single copy has these mutations.
SLOW_ENGINE_MUTATIONS = [MUTATIONS[index] for index in (4, 7, 9, 13, 15, 27)]
FIELDS = ["type", "nullable", "description", "values", "unit", "owner", "classification"]


def rows_of(table, entries):
    return [
        [table, column, *(fields.get(field, "") for field in FIELDS)] for column, fields in entries.items()
    ]


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows([["table", "column", *FIELDS], *rows])
    return text.getvalue()


def create_library(folder, warehouse, schema, copies):
    """Return the project and its properties. `copies` maps models of the loans to their materializations."""
    warehouse.load(schema, {"loans": LOANS, "branches": BRANCHES})
    project = Project(folder).create("library", models={"dq": {"+enabled": False}})
    project.connect(warehouse.profile(schema))
    columns = [
        {"name": "branch_id", "data_tests": ["not_null"]},
        {"name": "due_at", "granularity": "day", "config": {"meta": {"timezone": "Etc/GMT"}}},
    ]
    annotations = {"config": {"meta": {"owner": "lending@example.com"}}, "columns": columns}
    tables = [{"name": "loans", **deepcopy(annotations)}, {"name": "branches"}]
    properties = {
        "sources": [{"name": "given", "schema": schema, "tables": tables}],
        "models": [],
        "semantic_models": [],
        "metrics": [],
    }
    for name, materialization in copies.items():
        config = f"{{{{ config(materialized='{materialization}') }}}}"
        project.write(f"models/{name}.sql", config + " select * from {{ source('given', 'loans') }}")
        properties["models"].append({"name": name, **deepcopy(annotations)})
    project.write("models/schema.yml", properties)
    return project, properties


def mutated_entries(mutations):
    entries = deepcopy(TRUE_ENTRIES)
    for mutation in mutations:
        if mutation.field:
            entries.setdefault(mutation.column, {})[mutation.field] = mutation.text
        else:
            del entries[mutation.column]
    return entries


def add_metrics(properties):
    """Declare the fees of two copies as metrics, and the income as a metric that differs from them."""
    for index in COPIES_WITH_METRICS:
        properties["semantic_models"].append(
            {
                "name": f"loans{index}",
                "model": f"ref('copy{index}')",
                "defaults": {"agg_time_dimension": "due_at"},
                "entities": [{"name": f"loan{index}", "type": "primary", "expr": "loan_id"}],
                "dimensions": [
                    {"name": "due_at", "type": "time", "type_params": {"time_granularity": "day"}}
                ],
                "measures": [{"name": f"fees{index}", "agg": "sum", "expr": "fee"}],
            }
        )
        properties["metrics"].append(
            {
                "name": f"fees{index}",
                "label": f"Fees {index}",
                "type": "simple",
                "type_params": {"measure": f"fees{index}"},
            }
        )
    formula = {"expr": "0.8 * (fees0 + fees22)", "metrics": [{"name": "fees0"}, {"name": "fees22"}]}
    properties["metrics"].append(
        {"name": "total_income", "label": "Income", "type": "derived", "type_params": formula}
    )
    properties["models"][0]["time_spine"] = {"standard_granularity_column": "due_at"}


@pytest.fixture(scope="module")
def audited(any_warehouse, tmp_path_factory):
    """The mutations of each copy of the loans, by model name, and the audit of all copies."""
    is_slow = any_warehouse.name in ("spark", "trino")
    groups = [SLOW_ENGINE_MUTATIONS] if is_slow else [[], *([mutation] for mutation in MUTATIONS)]
    mutations_by_copy = {f"copy{index}": mutations for index, mutations in enumerate(groups)}
    copies = dict.fromkeys(mutations_by_copy, "ephemeral")
    if not is_slow:
        copies |= {f"copy{index}": "view" for index in COPIES_WITH_METRICS}
    project, properties = create_library(tmp_path_factory.mktemp("library"), any_warehouse, "library", copies)
    rows = []
    for name, mutations in mutations_by_copy.items():
        rows += rows_of(name, mutated_entries(mutations))
    project.write("dictionary.csv", as_csv(rows))
    project.install_package()
    if not is_slow:
        add_metrics(properties)
        project.write("models/schema.yml", properties)
        project.dbt("run")
    return mutations_by_copy, project.json("dictionary", "audit", "dictionary.csv")


def test_each_broken_claim_gives_that_very_finding_and_the_true_ones_none(audited):
    mutations_by_copy, audit = audited
    findings = [
        (finding["asset"], finding["kind"], finding["proof"], finding["column"] or "")
        for finding in audit["findings"]
    ]
    expected = [
        (f"model.library.{name}", mutation.kind, mutation.proof, mutation.column)
        for name, mutations in mutations_by_copy.items()
        for mutation in mutations
    ]
    assert sorted(findings) == sorted(expected)
    assert "secret" not in json.dumps(audit)


def test_what_was_not_tested_is_listed(audited):
    mutations_by_copy, audit = audited
    expected = [
        (f"model.library.{name}", mutation.column or None)
        for name, mutations in mutations_by_copy.items()
        for mutation in mutations
        if mutation.proof == "undecided"
    ]
    assert sorted(((item["asset"], item["column"]) for item in audit["untested"]), key=str) == sorted(
        expected, key=str
    )
    assert audit["summary"]["claims_untested"] == len(expected)


def test_a_column_is_reliable_only_if_it_was_tested_and_nothing_speaks_against_it(duckdb, tmp_path):
    project, properties = create_library(tmp_path, duckdb, "relied_on", {})
    columns = [
        {"name": "loan_id", "description": "Printed on the slip. Never null."},
        {"name": "branch_id", "description": "Who lent it. Never null.", "data_tests": ["unique"]},
        {"name": "state", "description": "Where the book is at the moment.", "data_type": "text"},
        {"name": "fee", "description": "What is paid. Never null."},
        {"name": "note", "description": "What the desk wrote. Required for SECRET1 rows."},
        {"name": "days", "description": "How long it may be kept. Never null. Increases with every renewal."},
        {
            "name": "diagnosis",
            "description": "Why it was waived. Always like 'secret0'.",
            "config": {"meta": {"pii": True}},
        },
    ]
    properties["sources"][0]["tables"][0] |= {"columns": columns, "description": "The fee is never above 1."}
    project.write("models/schema.yml", properties)
    project.install_package()
    project.dq("run")
    dictionary = project.json("dictionary", "build", "--select", "source:given.loans")
    (loans,) = dictionary["tables"]
    assert [column["name"] for column in loans["columns"] if column["reliable"]] == ["loan_id"]
    assert [(item["column"], item["text"]) for item in dictionary["untested"]] == [
        ("days", "Increases with every renewal."),
        ("diagnosis", "Always ..."),
    ]
    gate = project.dq("dictionary", "gate").stdout
    assert "7 claims tested, 2 UNTESTED" in gate.splitlines()[-1] and "secret" not in gate


def test_every_kind_has_a_mutation():
    assert {mutation.kind for mutation in MUTATIONS} == set(KINDS)


def test_findings_have_counts_and_locations(audited):
    _, audit = audited
    (grain,) = (
        finding
        for finding in audit["findings"]
        if (finding["kind"], finding["proof"]) == ("grain_mismatch", "measured")
    )
    assert (grain["level"], grain["measured"]) == ("blocking", "40 rows over 6 (branch_id, state)")
    assert all(finding["place"].startswith("dictionary.csv:") for finding in audit["findings"])
    assert {finding["proof"] for finding in audit["findings"] if finding["level"] == "blocking"} == {
        "measured"
    }


@pytest.mark.matrix("postgres")
def test_the_gate_on_findings_and_drift(warehouse, tmp_path):
    project, _ = create_library(tmp_path, warehouse, "gated", {})
    project.write("true.csv", as_csv(rows_of("loans", TRUE_ENTRIES)))
    project.write(
        "false.csv",
        as_csv(rows_of("loans", TRUE_ENTRIES | {"note": {"nullable": "no", "description": "Words."}})),
    )

    def gate(file, exits):
        return project.json("dictionary", "gate", file, exits=[exits])

    project.install_package()
    summary = project.json("dictionary", "audit", "true.csv")["summary"]
    assert (
        summary["column_coverage_percent"],
        summary["reliable_columns"],
        summary["claims_untested"],
    ) == (100, 8, 0)
    assert "no baseline" in gate("true.csv", 0)["not_compared"][0]
    assert [finding["kind"] for finding in gate("false.csv", 1)["blocking"]] == ["nullability_mismatch"]
    assert project.dq("dictionary", "baseline").returncode == 0
    verdict = gate("true.csv", 0)
    assert (verdict["not_compared"], verdict["not_checked"]) == (
        [],
        ["1 table not in the file: given.branches"],
    )

    warehouse.run("alter table gated.branches add column city text")
    assert [(drift["column"], drift["change"]) for drift in gate("true.csv", 0)["drift"]] == [
        ("city", "added")
    ]
    warehouse.run("alter table gated.branches alter column id type bigint")
    completed = project.dq("dictionary", "gate", "true.csv")
    lines = [line.split()[:4] for line in completed.stdout.splitlines()]
    assert completed.returncode == 1 and ["breaking", "given.branches.id", "was", "retyped"] in lines
    assert ["warning", "given.branches.city", "was", "added"] in lines and lines[-1][0] == "FAIL:"


def test_import_and_build(duckdb, browser, tmp_path):
    project, _ = create_library(tmp_path, duckdb, "imported", {})
    hostile = '<img src=x onerror=alert(1)> {{ 1 + 1 }}: it\'s "odd"\n# really'
    legacy = TRUE_ENTRIES | {
        "note": {"description": hostile},
        "state": {"description": "One of OPEN or CLOSED.", "values": "OPEN, CLOSED"},
        "share": {"description": "TBD", "unit": "{{ parts }}"},
        "gone": {"description": "It was here once."},
    }
    project.write("legacy.csv", as_csv(rows_of("loans", legacy)))
    before = project.files()
    project.install_package()
    project.json("dictionary", "import", "legacy.csv", "--dry-run")
    assert project.files()["models/schema.yml"] == before["models/schema.yml"]
    not_imported = project.json("dictionary", "import", "legacy.csv")["left"]
    assert [(entry["column"], entry["field"]) for entry in not_imported] == [
        (None, "owner"),
        *((name, "description") for name in ("state", "share", "gone")),
    ]
    lines = iter(project.files()["models/schema.yml"].splitlines())
    assert all(line in lines for line in before["models/schema.yml"].splitlines())
    assert project.json("dictionary", "import", "legacy.csv")["files"] == []
    project.dbt("test")
    page_file = project.dq("dictionary", "build", "--values").stdout.strip()

    dictionary = json.loads((tmp_path / "target/dq_dictionary.json").read_text())
    loans = dictionary["tables"][1]
    columns = {column["name"]: column for column in loans["columns"]}
    assert (loans["rows"], loans["keys"], columns["note"]["definition"], columns["share"]["unit"]) == (
        40,
        [["loan_id"]],
        hostile,
        "{{ parts }}",
    )
    assert (columns["state"]["values"], columns["fee"]["max"], columns["note"]["nulls"]) == (
        ["closed", "open"],
        20,
        30,
    )
    assert [check["result"] for check in columns["branch_id"]["checks"]] == ["passed"]
    assert "secret" not in json.dumps(dictionary) + (tmp_path / "target/dq_dictionary.html").read_text()

    with watched_page(browser, "file:", viewport={"width": 390, "height": 800}) as page:
        page.goto(f"file://{page_file}")
        visible_columns = page.locator(".of-column .name code")
        assert visible_columns.count() == 11 and page.evaluate("document.documentElement.scrollWidth") == 390
        page.get_by_label("Search").fill("ONERROR really")
        assert visible_columns.all_inner_texts() == ["note"]
        page.get_by_label("Search").fill("")
        page.locator("[name=show]").select_option("personal")
        assert visible_columns.all_inner_texts() == ["diagnosis"] and page.faults == []
