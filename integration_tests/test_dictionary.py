"""A true dictionary, and the same with one claim broken at a time; the gate, the build and the import."""

import csv
import io
import json
from copy import deepcopy

import pytest

from dq.features.dictionary.records import KINDS
from harness.browser import watched_page
from harness.case import Table
from harness.projects import Project
from harness.warehouses import ENGINES

LOANS = Table(
    {
        "loan_id": "integer",
        "branch_id": "integer",
        "state": "text",
        "fee": "decimal(8,2)",
        "share": "double precision",
        "due_at": "timestamp",
        "note": "text",
        "diagnosis": "text",
    },
    [
        (
            n,
            1 + n % 3,
            ("open", "closed")[n % 2],
            n / 2,
            n / 100,
            "2024-01-01",
            None if n % 4 else "late",
            f"secret{n % 2}",
        )
        for n in range(1, 41)
    ],
)
BRANCHES = Table({"id": "integer"}, [(1,), (2,), (3,)])
TRUE = {
    "": {"description": "Books lent. One row per loan.", "owner": "Lending team"},
    "loan_id": {"type": "int", "description": "Printed on the slip. Primary key."},
    "branch_id": {"type": "bigint", "nullable": "no", "description": "Who lent it; foreign key to branches."},
    "state": {
        "type": "string",
        "description": "Whether it is back. One of open or closed. Always populated.",
    },
    "fee": {
        "type": "decimal(8,2)",
        "description": "What the reader pays, from 0.5 to 20.",
        "unit": "EUR",
    },
    "share": {"description": "The part of the fee that the branch keeps, as a fraction."},
    "due_at": {"type": "datetime", "description": "When it must be back, in UTC."},
    "note": {"nullable": "yes", "description": "What the desk wrote, e.g. late or damaged."},
    "diagnosis": {
        "description": "Why the fee was waived.",
        "classification": "restricted",
        "values": "secret0; secret1",
    },
}
# The finding, its proof, its column, and the change: a field and its text, or no field to drop the row.
MUTATIONS = [
    ("undocumented_column", "measured", "note", None, None),
    ("ghost_column", "measured", "isbn", "description", "The edition."),
    ("type_mismatch", "measured", "fee", "type", "varchar"),
    ("type_mismatch", "undecided", "fee", "type", "lolly"),
    ("nullability_mismatch", "measured", "note", "nullable", "no"),
    ("nullability_mismatch", "undecided", "note", "description", "Always set once it is overdue."),
    ("uniqueness_mismatch", "measured", "state", "description", "Whether it is back. Must be unique."),
    ("grain_mismatch", "measured", "", "description", "One row per branch per state."),
    ("grain_mismatch", "undecided", "", "description", "One row per visit."),
    ("value_set_mismatch", "measured", "state", "description", "Either OPEN or CLOSED."),
    ("value_set_mismatch", "measured", "state", "values", "open, closed, lost"),
    ("value_set_mismatch", "measured", "branch_id", "values", "1; 2"),
    ("value_set_mismatch", "measured", "diagnosis", "values", "secret0; secret7"),
    ("range_mismatch", "measured", "fee", "description", "What the reader pays. Never above 19.99."),
    ("range_mismatch", "measured", "fee", "description", "What the reader pays; must be > 0.5."),
    ("unit_mismatch", "screen", "share", "unit", "%"),
    ("reference_mismatch", "measured", "fee", "description", "What is paid. References branches.id."),
    ("reference_mismatch", "undecided", "branch_id", "description", "Who lent it. FK to libraries."),
    ("contract_conflict", "screen", "branch_id", "nullable", "yes"),
    ("owner_conflict", "screen", "", "owner", "Finance"),
    ("timezone_conflict", "screen", "due_at", "description", "When it must be back, London time."),
    ("registry_label_conflict", "screen", "fee", "description", "The income from this loan."),
    ("weak_definition", "screen", "state", "description", "The state."),
    ("missing_owner", "screen", "", "owner", ""),
    ("missing_unit", "screen", "fee", "unit", ""),
]
FIELDS = ["type", "nullable", "description", "values", "unit", "owner", "classification"]


def rows_of(table, entries):
    return [[table, column, *(fields.get(each, "") for each in FIELDS)] for column, fields in entries.items()]


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows([["table", "column", *FIELDS], *rows])
    return text.getvalue()


def create(folder, warehouse, schema, copies):
    """`copies` are models of the loans, each with its materialization."""
    warehouse.load(schema, {"loans": LOANS, "branches": BRANCHES})
    project = Project(folder).create("library", models={"dq": {"+enabled": False}})
    project.connect(warehouse.profile(schema))
    columns = [
        {"name": "branch_id", "data_tests": ["not_null"]},
        {"name": "due_at", "granularity": "day", "config": {"meta": {"timezone": "Etc/GMT"}}},
    ]
    about = {"config": {"meta": {"owner": "lending@example.com"}}, "columns": columns}
    tables = [{"name": "loans", **deepcopy(about)}, {"name": "branches"}]
    content = {
        "sources": [{"name": "given", "schema": schema, "tables": tables}],
        "models": [],
        "semantic_models": [],
        "metrics": [],
    }
    for name, kind in copies.items():
        project.write(
            f"models/{name}.sql",
            f"{{{{ config(materialized='{kind}') }}}} select * from {{{{ source('given', 'loans') }}}}",
        )
        content["models"].append({"name": name, **deepcopy(about)})
    project.write("models/schema.yml", content)
    return project, content


@pytest.fixture(scope="module", params=ENGINES)
def audited(request, tmp_path_factory):
    """On Spark, where each query is slow, one copy has many of the mutations."""
    warehouse = request.getfixturevalue(request.param)
    groups = [[], *([each] for each in MUTATIONS)]
    if request.param == "spark":
        groups = [[MUTATIONS[each] for each in (4, 7, 9, 13, 15)]]
    names = [f"copy{index}" for index in range(len(groups))]
    project, content = create(
        tmp_path_factory.mktemp("library"),
        warehouse,
        "library",
        {name: "view" if name in ("copy0", "copy22") and len(names) > 1 else "ephemeral" for name in names},
    )
    rows = []
    for name, mutations in zip(names, groups, strict=True):
        entries = deepcopy(TRUE)
        for _, _, column, field, text in mutations:
            entries.setdefault(column, {}).update({field: text}) if field else entries.pop(column)
        rows += rows_of(name, entries)
    project.write("dictionary.csv", as_csv(rows))
    for index in (0, 22) if len(names) > 1 else ():
        content["semantic_models"].append(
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
        content["metrics"].append(
            {
                "name": f"fees{index}",
                "label": f"Fees {index}",
                "type": "simple",
                "type_params": {"measure": f"fees{index}"},
            }
        )
    if len(names) > 1:
        parts = {"expr": "0.8 * (fees0 + fees22)", "metrics": [{"name": "fees0"}, {"name": "fees22"}]}
        content["metrics"].append(
            {"name": "total_income", "label": "Income", "type": "derived", "type_params": parts}
        )
        content["models"][0]["time_spine"] = {"standard_granularity_column": "due_at"}
    project.write("models/schema.yml", content)
    with project.one_process():
        project.install_package()
        if len(names) > 1:
            project.dbt("run")
        return groups, project.json("dictionary", "audit", "dictionary.csv")


def test_each_broken_claim_gives_that_very_finding_and_the_true_ones_none(audited):
    groups, audit = audited
    found = [(each["asset"], each["kind"], each["proof"], each["column"] or "") for each in audit["findings"]]
    expected = [
        (f"model.library.copy{index}", *each[:3]) for index, group in enumerate(groups) for each in group
    ]
    assert sorted(found) == sorted(expected)
    assert "secret" not in json.dumps(audit)


def test_every_kind_has_a_mutation():
    assert {each[0] for each in MUTATIONS} == set(KINDS)


def test_findings_have_counts_and_places(audited):
    _, audit = audited
    (grain,) = (
        each for each in audit["findings"] if (each["kind"], each["proof"]) == ("grain_mismatch", "measured")
    )
    assert (grain["level"], grain["measured"]) == ("blocking", "40 rows over 6 (branch_id, state)")
    assert all(each["place"].startswith("dictionary.csv:") for each in audit["findings"])
    assert {each["proof"] for each in audit["findings"] if each["level"] == "blocking"} == {"measured"}


def test_the_gate_on_findings_and_drift(warehouse, tmp_path):
    project, _ = create(tmp_path, warehouse, "gated", {})
    project.write("true.csv", as_csv(rows_of("loans", TRUE)))
    project.write(
        "false.csv", as_csv(rows_of("loans", TRUE | {"note": {"nullable": "no", "description": "Words."}}))
    )

    def gate(file, exits):
        return project.json("dictionary", "gate", file, exits=[exits])

    with project.one_process():
        project.install_package()
        summary = project.json("dictionary", "audit", "true.csv")["summary"]
        assert (
            summary["column_coverage_percent"],
            summary["reliable_columns"],
            summary["claims_undecided"],
        ) == (100, 8, 0)
        assert "no baseline" in gate("true.csv", 0)["not_compared"][0]
        assert [each["kind"] for each in gate("false.csv", 1)["blocking"]] == ["nullability_mismatch"]
        assert project.dq("dictionary", "baseline").returncode == 0
        verdict = gate("true.csv", 0)
        assert (verdict["not_compared"], verdict["not_checked"]) == (
            [],
            ["1 table not in the file: given.branches"],
        )

    warehouse.run("alter table gated.branches add column city text")
    with project.one_process():
        assert [(each["column"], each["change"]) for each in gate("true.csv", 0)["drift"]] == [
            ("city", "added")
        ]
    warehouse.run("alter table gated.branches alter column id type bigint")
    done = project.dq("dictionary", "gate", "true.csv")
    lines = [each.split()[:4] for each in done.stdout.splitlines()]
    assert done.returncode == 1 and ["breaking", "given.branches.id", "was", "retyped"] in lines
    assert ["warning", "given.branches.city", "was", "added"] in lines and lines[-1][0] == "FAIL:"


def test_import_and_build(duckdb, browser, tmp_path):
    project, _ = create(tmp_path, duckdb, "imported", {})
    hostile = '<img src=x onerror=alert(1)> {{ 1 + 1 }}: it\'s "odd"\n# really'
    legacy = TRUE | {
        "note": {"description": hostile},
        "state": {"description": "One of OPEN or CLOSED.", "values": "OPEN, CLOSED"},
        "share": {"description": "TBD", "unit": "{{ parts }}"},
        "gone": {"description": "It was here once."},
    }
    project.write("legacy.csv", as_csv(rows_of("loans", legacy)))
    before = project.files()
    with project.one_process():
        project.install_package()
        project.json("dictionary", "import", "legacy.csv", "--dry-run")
        assert project.files()["models/schema.yml"] == before["models/schema.yml"]
        left = project.json("dictionary", "import", "legacy.csv")["left"]
        assert [(each["column"], each["field"]) for each in left] == [
            (None, "owner"),
            *((each, "description") for each in ("state", "share", "gone")),
        ]
        lines = iter(project.files()["models/schema.yml"].splitlines())
        assert all(line in lines for line in before["models/schema.yml"].splitlines())
        assert project.json("dictionary", "import", "legacy.csv")["files"] == []
        project.dbt("test")
        page_file = project.dq("dictionary", "build", "--values").stdout.strip()

    described = json.loads((tmp_path / "target/dq_dictionary.json").read_text())
    loans = described["tables"][1]
    columns = {each["name"]: each for each in loans["columns"]}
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
    assert [each["result"] for each in columns["branch_id"]["checks"]] == ["passed"]
    assert "secret" not in json.dumps(described) + (tmp_path / "target/dq_dictionary.html").read_text()

    with watched_page(browser, "file:", viewport={"width": 390, "height": 800}) as page:
        page.goto(f"file://{page_file}")
        shown = page.locator("tbody tr:visible th code")
        assert shown.count() == 9 and page.evaluate("document.documentElement.scrollWidth") == 390
        page.get_by_label("Search").fill("ONERROR really")
        assert shown.all_inner_texts() == ["note"]
        page.get_by_label("Search").fill("")
        page.get_by_label("Show").select_option("withheld")
        assert shown.all_inner_texts() == ["diagnosis"] and page.faults == []
