"""Measures suggested checks: how many there are, how many alarm on later data, and what they catch."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from benchmarks import periods, raha
from benchmarks.outside_projects import needs_clones, prepare_project, use_packages
from benchmarks.verdicts import TargetVerdict, at_least, at_most, not_measured
from dq.features.demo.build import build_demo
from harness.projects import REPOSITORY, Project
from harness.warehouses import DuckDB

CSV_AS_TEXT = "header = true, all_varchar = true"
ALARMING_RESULTS = ("warning", "failed", "error")
# The planted faults in the main columns that are caught by suggesting every check that fits each column.
FAULTS_TO_CATCH = 85
# Each fault has a pattern for the column types that it applies to, and SQL that spoils a value.
FAULTS = {
    "missing": ("VARCHAR|.*INT.*|DECIMAL.*|DOUBLE|TIMESTAMP.*|DATE", "null"),
    "other case": ("VARCHAR", "case when {0} = upper({0}) then lower({0}) else upper({0}) end"),
    "typo": ("VARCHAR", "left({0}, 1) || '#' || substring({0}, 3)"),
    "N/A": ("VARCHAR", "'N/A'"),
    "negative": (".*INT.*|DECIMAL.*|DOUBLE", "-1 - {0}"),
    "1,000 times": (".*INT.*|DECIMAL.*|DOUBLE", "1000.0 * {0}"),
}

# One suggestion, as `dq suggest --format json` gives it.
Suggestion = dict[str, Any]


class _Trial:
    """Applies all suggestions for the tables of one schema, and runs them on the tables of other schemas."""

    def __init__(self, folder: Path, warehouse: Any, tables: Iterable[str], schema: str) -> None:
        self.project = Project(folder).create("trial")
        # Each table has a source of its own, so that none is taken for the parent of another.
        sources = [
            {"name": table, "schema": "{{ var('on') }}", "tables": [{"name": table}]} for table in tables
        ]
        self.project.write("models/sources.yml", {"sources": sources})
        self.project.connect(warehouse.profile(folder.name))
        self.project.install_package()
        self.short_list = self._suggest(schema)
        self.suggestions = self._suggest(schema, "--all", "--apply")
        self.lists = {"short list": self.short_list, "--all": self.suggestions}

    def _suggest(self, schema: str, *flags: str) -> list[Suggestion]:
        process = self.project.dq("suggest", *flags, "--format=json", "--vars", f"'on': {schema}")
        if process.returncode:
            raise SystemExit(process.stderr)
        return list(json.loads(process.stdout)["suggestions"])

    def run_checks(self, schema: str, *flags: str) -> dict[str, str]:
        """Run the suggested checks on a schema, and return the result of each check by its name."""
        self.project.dbt("test", "--vars", f"'on': {schema}", *flags, exits=(0, 1))
        return {check["name"]: check["result"] for check in self.project.score("--no-history")["checks"]}


@needs_clones
def measure_on_synthea(folder: Path) -> Iterator[TargetVerdict]:
    """Count the suggestions for dbt-synthea, and those that are left once they have been applied."""
    project = prepare_project(folder, "dbt-synthea", DuckDB(folder))
    use_packages(project, folder / "dbt-utils", folder / "dbt-expectations", REPOSITORY)
    project.dbt("deps")
    project.dbt("run", "--exclude", "package:dq")
    answer = project.json("suggest", "--apply")
    suggestions = answer["suggestions"]
    print(_count_by_test(suggestions))
    failing_count = sum(suggestion["holds"] is False for suggestion in suggestions)
    print(f"{failing_count} fail today, and --all has {answer['more']} more.")
    if answer["unread"] or not suggestions:
        yield not_measured(f"{len(answer['unread'])} tables were not read, or nothing was suggested.")
        return
    yield at_most("suggestions", len(suggestions), 400)
    yield at_most("suggestions after --apply", len(project.json("suggest")["suggestions"]), 0)


def measure_on_raha(folder: Path) -> Iterator[TargetVerdict]:
    """Print how many wrong cells of each dirty copy are caught by the checks suggested on either copy."""
    datasets = raha.find_datasets()
    yield from raha.report_missing(datasets)
    if not datasets:
        return
    folder.mkdir()
    warehouse = DuckDB(folder)
    warehouse.run("create schema text_clean", "create schema text_dirty")
    for dataset in datasets:
        table = dataset.name
        warehouse.run(
            f"create table text_clean.{table} as from read_csv($${dataset}/clean.csv$$, {CSV_AS_TEXT})",
            f"create table text_dirty.{table} as from text_clean.{table} limit 0",
            f"insert into text_dirty.{table} from read_csv($${dataset}/dirty.csv$$, {CSV_AS_TEXT})",
        )
    for copy in ("clean", "dirty"):
        trial = _Trial(folder / f"from_{copy}", warehouse, [path.name for path in datasets], f"text_{copy}")
        results = trial.run_checks("text_dirty", "--store-failures")
        for title, suggestions in trial.lists.items():
            alarms = [
                alarm
                for alarm in _alarming(suggestions, results)
                if alarm["failed_rows"] is not None and (alarm["holds"] or copy == "dirty")
            ]
            for dataset in datasets:
                flagged = _flagged_cells(warehouse, dataset.name, alarms, f"from_{copy}_dbt_test__audit")
                wrong = raha.wrong_cells(dataset)
                print(
                    f"{dataset.name}, {title} on the {copy} copy: {len(wrong & flagged)} of {len(wrong)} "
                    f"wrong cells; {len(flagged - wrong)} other cells flagged"
                )


def measure(folder: Path) -> Iterator[TargetVerdict]:
    """Suggest checks on the earlier period of each table, and run them on the later one."""
    yield from measure_on_raha(folder / "raha")
    if missing_files := periods.missing_files():
        yield not_measured(f"set DQ_DATED to a folder with {', '.join(missing_files)}.")
        return
    build_demo(folder / "demo", lambda _: None)
    warehouse = DuckDB(folder)
    periods.load_periods(warehouse, folder / "demo/shop.duckdb")
    trial = _Trial(folder / "periods", warehouse, periods.TABLES, "earlier")
    results = trial.run_checks("later")
    yield from _judge_alarms(trial, results)
    yield _judge_planted_faults(warehouse, trial, results)


def _table_of(suggestion: Suggestion) -> str:
    return str(suggestion["asset"].rpartition(".")[2])


def _alarming(suggestions: Iterable[Suggestion], results: dict[str, str]) -> list[Suggestion]:
    return [suggestion for suggestion in suggestions if results.get(suggestion["name"]) in ALARMING_RESULTS]


def _count_by_test(suggestions: Iterable[Suggestion]) -> dict[str, int]:
    return dict(Counter(suggestion["test"] for suggestion in suggestions))


def _judge_alarms(trial: _Trial, results: dict[str, str]) -> Iterator[TargetVerdict]:
    """Count the checks on real tables that held in the earlier period and alarm in the later one."""
    for title, suggestions in trial.lists.items():
        on_real_tables = [check for check in suggestions if _table_of(check) in periods.REAL_TABLES]
        holding = [check for check in on_real_tables if check["holds"]]
        alarms = _alarming(holding, results)
        print(f"{title}: {len(on_real_tables)} suggested, {len(holding)} held, {len(alarms)} alarmed later")
        print("  alarms:", *(alarm["id"] for alarm in alarms))
        print("  did not hold:", *(check["id"] for check in on_real_tables if not check["holds"]))
        if suggestions is not trial.short_list:
            continue
        # A check that did not run raises no alarm either.
        run_count = sum(results.get(check["name"]) not in (None, "not_evaluated") for check in holding)
        if holding and run_count == len(holding):
            yield at_most("alarms of the short list, in percent", 100 * len(alarms) / len(holding), 2)
        else:
            yield not_measured(f"{run_count} of the {len(holding)} checks that held ran on the later period.")


def _judge_planted_faults(warehouse: Any, trial: _Trial, clean_results: dict[str, str]) -> TargetVerdict:
    """Count the main columns in which each fault is caught by a check that passed in both periods."""
    main_columns = {(name, column) for name, table in periods.TABLES.items() for column in table.main_columns}
    caught_counts = Counter[str]()
    for index, fault in enumerate(FAULTS):
        schema = f"fault{index}"
        warehouse.run(f"create schema {schema}")
        planted = main_columns & {
            (table, column)
            for table in periods.TABLES
            for column in _plant_fault(warehouse, fault, table, schema)
        }
        results = trial.run_checks(schema)
        for title, suggestions in trial.lists.items():
            caught = planted & {
                (_table_of(alarm), alarm["column"])
                for alarm in _alarming(suggestions, results)
                if alarm["holds"] and clean_results[alarm["name"]] == "passed"
            }
            caught_counts[title] += len(caught)
            print(f"planted, {fault}, {title}: caught in {len(caught)} of {len(planted)} main columns")
            print("  missed:", *sorted(map(".".join, planted - caught)))
    print(f"planted faults caught with --all: {caught_counts['--all']}")
    return at_least("planted faults caught by the short list", caught_counts["short list"], FAULTS_TO_CATCH)


def _plant_fault(warehouse: Any, fault: str, table: str, schema: str) -> list[str]:
    """Copy a later period to the schema, with the fault in 2% of rows. Return the changed columns."""
    type_pattern, spoil_sql = FAULTS[fault]
    (columns,) = warehouse.run(
        f"select column_name, regexp_full_match(column_type, '{type_pattern}') from (describe later.{table})"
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
        f"select {', '.join(change_counts)} from later.{table}",
        f"create table {schema}.{table} as select {', '.join(selects)} from later.{table}",
    )
    return [column for (column, _), row_count in zip(columns, changed_rows, strict=True) if row_count]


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
