"""Measures whether suggested checks pass on other rows of a clean table, and how many faults they catch."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from benchmarks import raha
from benchmarks.verdicts import TargetVerdict, at_most, not_measured
from dq.features.demo.build import build_demo
from harness.projects import Project
from harness.warehouses import DuckDB

SPLIT_COUNT = 5
CSV_AS_TEXT = "header = true, all_varchar = true"
ALARMING_RESULTS = ("warning", "failed", "error")
# For each of the demo's tables, the condition that leaves out its planted faults.
CLEAN_DEMO_ROWS = {
    "customers": "email like '%@%' and country <> 'UK' and full_name is not null",
    "products": "true",
    "orders": "customer_id <= 8000 and status <> 'Delivered'",
    "order_items": "quantity > 0",
    "payments": "payment_id < 100000",
}
# Each fault has a pattern for the column types that it applies to, and SQL that spoils a value.
FAULTS = {
    "missing": ("VARCHAR|.*INT.*|DECIMAL.*|DOUBLE|TIMESTAMP", "null"),
    "other case": ("VARCHAR", "case when {0} = upper({0}) then lower({0}) else upper({0}) end"),
    "typo": ("VARCHAR", "left({0}, 1) || '#' || substring({0}, 3)"),
    "N/A": ("VARCHAR", "'N/A'"),
    "negative": (".*INT.*|DECIMAL.*|DOUBLE", "-1 - {0}"),
    "1,000 times": (".*INT.*|DECIMAL.*|DOUBLE", "1000.0 * {0}"),
}

# One suggestion, as `dq suggest --format json` gives it.
Suggestion = dict[str, Any]


class _Trial:
    """Applies the suggestions for the tables of one schema, and runs them on the tables of other schemas."""

    def __init__(self, folder: Path, warehouse: Any, tables: list[str], schema: str) -> None:
        self.project = Project(folder).create("trial")
        # Each table has a source of its own, so that none is taken for the parent of another.
        sources = [
            {"name": table, "schema": "{{ var('on') }}", "tables": [{"name": table}]} for table in tables
        ]
        self.project.write("models/sources.yml", {"sources": sources})
        self.project.connect(warehouse.profile(folder.name))
        self.project.install_package()
        process = self.project.dq("suggest", "--apply", "--format=json", "--vars", f"'on': {schema}")
        if process.returncode:
            raise SystemExit(process.stderr)
        self.suggestions: list[Suggestion] = json.loads(process.stdout)["suggestions"]

    def run_checks(self, schema: str, *flags: str) -> dict[str, str]:
        """Run the suggested checks on a schema, and return the result of each check by its name."""
        self.project.dbt("test", "--vars", f"'on': {schema}", *flags, exits=(0, 1))
        return {check["name"]: check["result"] for check in self.project.score("--no-history")["checks"]}


def measure(folder: Path) -> Iterator[TargetVerdict]:
    datasets = raha.find_datasets()
    yield from raha.report_missing(datasets)
    build_demo(folder / "demo", lambda _: None)
    warehouse = DuckDB(folder)
    warehouse.run(
        f"attach $${folder / 'demo/shop.duckdb'}$$ as shop (read_only)",
        *(f"create schema {schema}" for schema in ("clean", "text_clean", "text_dirty")),
        *(
            f"create table clean.{table} as select * from shop.raw.{table} where {condition}"
            for table, condition in CLEAN_DEMO_ROWS.items()
        ),
    )
    for dataset in datasets:
        table = dataset.name
        warehouse.run(
            f"create table clean.{table} as from read_csv($${dataset}/clean.csv$$, header = true)",
            f"create table text_clean.{table} as from read_csv($${dataset}/clean.csv$$, {CSV_AS_TEXT})",
            f"create table text_dirty.{table} as from text_clean.{table} limit 0",
            f"insert into text_dirty.{table} from read_csv($${dataset}/dirty.csv$$, {CSV_AS_TEXT})",
        )
    yield _judge_other_halves(folder, warehouse, [*CLEAN_DEMO_ROWS, *(dataset.name for dataset in datasets)])
    if datasets:
        _report_real_faults(folder, warehouse, datasets)


def _table_of(suggestion: Suggestion) -> str:
    return str(suggestion["asset"].rpartition(".")[2])


def _alarming(suggestions: Iterable[Suggestion], results: dict[str, str]) -> list[Suggestion]:
    return [suggestion for suggestion in suggestions if results.get(suggestion["name"]) in ALARMING_RESULTS]


def _count_by_test(suggestions: Iterable[Suggestion]) -> dict[str, int]:
    return dict(Counter(suggestion["test"] for suggestion in suggestions))


def _judge_other_halves(folder: Path, warehouse: Any, tables: list[str]) -> TargetVerdict:
    """Suggest checks on random halves of the clean tables, and count their alarms on the other halves."""
    warehouse.run("create schema one", "create schema other")
    for table in tables:
        for split in range(SPLIT_COUNT):
            for half, schema in enumerate(("one", "other")):
                warehouse.run(
                    f"create table {schema}.{table}_{split} as select * from clean.{table} "
                    f"where md5_number_lower('{split}/' || rowid) % 2 = {half}"
                )
    split_tables = [f"{table}_{split}" for table in tables for split in range(SPLIT_COUNT)]
    trial = _Trial(folder / "halves", warehouse, split_tables, "one")
    holding = [suggestion for suggestion in trial.suggestions if suggestion["holds"]]
    not_holding = [suggestion for suggestion in trial.suggestions if not suggestion["holds"]]
    results = trial.run_checks("other")
    false_alarms = _alarming(holding, results)
    for table in tables:
        suggested_count, holding_count, alarm_count = (
            sum(_table_of(suggestion).rpartition("_")[0] == table for suggestion in suggestions)
            for suggestions in (trial.suggestions, holding, false_alarms)
        )
        print(
            f"{table}: {suggested_count} suggested, {holding_count} held, "
            f"{alarm_count} of those alarmed on the other half"
        )
    print("alarms:", _count_by_test(false_alarms))
    print("did not hold:", _count_by_test(not_holding))
    passing = [suggestion for suggestion in holding if suggestion not in false_alarms]
    _report_planted_faults(warehouse, trial, [f"{table}_0" for table in tables], passing)

    # A check that did not run raises no alarm either.
    run_count = sum(results.get(suggestion["name"]) not in (None, "not_evaluated") for suggestion in holding)
    if not holding or run_count < len(holding):
        return not_measured(f"{run_count} of the {len(holding)} checks that held ran on the other half.")
    label = f"{len(false_alarms)} of {len(holding)} alarmed, in percent"
    return at_most(label, 100 * len(false_alarms) / len(holding), 2)


def _report_planted_faults(
    warehouse: Any, trial: _Trial, tables: list[str], passing: list[Suggestion]
) -> None:
    """Print in how many columns each fault is caught by the checks that passed on both halves."""
    for index, fault in enumerate(FAULTS):
        schema = f"fault{index}"
        warehouse.run(f"create schema {schema}")
        planted = {
            (table, column) for table in tables for column in _plant_fault(warehouse, fault, table, schema)
        }
        results = trial.run_checks(schema, "--select", *(f"source:{table}" for table in tables))
        caught = {(_table_of(alarm), alarm["column"]) for alarm in _alarming(passing, results)}
        print(f"planted, {fault}: caught in {len(planted & caught)} of {len(planted)} columns")


def _plant_fault(warehouse: Any, fault: str, table: str, schema: str) -> list[str]:
    """Copy a table's other half to the schema, with the fault in 2% of rows. Return the changed columns."""
    type_pattern, spoil_sql = FAULTS[fault]
    (columns,) = warehouse.run(
        f"select column_name, regexp_full_match(column_type, '{type_pattern}') from (describe other.{table})"
    )
    selects, change_counts = [], []
    for column, fault_applies in columns:
        quoted = new_value = f'"{column}"'
        if fault_applies:
            new_value = (
                f"case when md5_number_lower('{column}' || rowid) % 50 = 0 and {quoted} is not null "
                f"then {spoil_sql.format(quoted)} else {quoted} end"
            )
        selects.append(f"{new_value} as {quoted}")
        change_counts.append(f"count_if(({new_value}) is distinct from {quoted})")
    (changed_rows,), _ = warehouse.run(
        f"select {', '.join(change_counts)} from other.{table}",
        f"create table {schema}.{table} as select {', '.join(selects)} from other.{table}",
    )
    return [column for (column, _), row_count in zip(columns, changed_rows, strict=True) if row_count]


def _report_real_faults(folder: Path, warehouse: Any, datasets: list[Path]) -> None:
    """Print how many wrong cells of each dirty copy are caught by the checks suggested on either copy."""
    tables = [dataset.name for dataset in datasets]
    for copy in ("clean", "dirty"):
        trial = _Trial(folder / f"from_{copy}", warehouse, tables, f"text_{copy}")
        alarms = [
            alarm
            for alarm in _alarming(trial.suggestions, trial.run_checks("text_dirty", "--store-failures"))
            if alarm["failed_rows"] is not None and (alarm["holds"] or copy == "dirty")
        ]
        for dataset in datasets:
            flagged = _flagged_cells(warehouse, dataset.name, alarms, f"from_{copy}_dbt_test__audit")
            wrong = raha.wrong_cells(dataset)
            caught = wrong & flagged
            print(
                f"{dataset.name}, suggested on the {copy} copy: {len(caught)} of {len(wrong)} wrong cells, "
                f"in {len({column for _, column in caught})} of {len({column for _, column in wrong})} "
                f"columns; {len(flagged - wrong)} other cells flagged"
            )


def _flagged_cells(warehouse: Any, table: str, alarms: list[Suggestion], audit_schema: str) -> set[raha.Cell]:
    """Return the cells of a dirty table that its checks flagged. A bad row is known by its first column."""
    description, keys = warehouse.run(f"describe text_dirty.{table}", f"select #1 from text_dirty.{table}")
    columns = [column for column, *_ in description]
    row_numbers = {key: row_number for row_number, (key,) in enumerate(keys, 1)}
    return {
        (row_numbers[key], columns.index(alarm["column"]))
        for alarm in alarms
        if _table_of(alarm) == table
        for (key,) in warehouse.run(f"select #1 from {audit_schema}.{alarm['name']}")[0]
    }
