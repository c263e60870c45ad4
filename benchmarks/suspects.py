"""Measures how well `dq.suspect_values` finds known errors, and how quiet it is on clean data."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks import raha
from benchmarks.raha import Cell
from benchmarks.verdicts import TargetVerdict, at_least, at_most, not_measured
from harness.projects import Project
from harness.warehouses import DuckDB

# SQL that draws a clean amount for row n, from a standard normal or a uniform number.
DISTRIBUTIONS = {
    "normal": "100 + 10 * {normal}",
    "exponential": "-50 * ln({uniform})",
    "lognormal_1": "exp(4 + {normal})",
    "lognormal_2": "exp(4 + 2 * {normal})",
    "pareto": "10 * pow({uniform}, -1 / 1.16)",
    "mostly_zero": "(n % 5 = 0)::integer * exp(4 + {normal})",
}
ROW_COUNTS = (100, 1_000, 100_000)
COLUMNS_PER_TABLE = 10
# Only this dataset has targets. Its errors are scattered typos, which is what the check is for.
DATASET_WITH_TYPOS = "hospital"


def measure(folder: Path) -> Iterator[TargetVerdict]:
    datasets = raha.find_datasets()
    yield from raha.report_missing(datasets)
    selects = {
        f"{dataset.name}_{copy}": "select row_number() over () as dq_number, * "
        f"from read_csv($${dataset / copy}.csv$$, header = true)"
        for dataset in datasets
        for copy in ("dirty", "clean")
    }
    for distribution, formula in DISTRIBUTIONS.items():
        for row_count in ROW_COUNTS:
            columns = ", ".join(
                f"{_draw_sql(formula, salt=f'{distribution}{row_count}/{index}/')} as x{index}"
                for index in range(COLUMNS_PER_TABLE)
            )
            selects[f"{distribution}_{row_count}"] = f"select n, {columns} from range({row_count}) series(n)"
    flagged_by_table = _flag_cells(folder, selects)
    yield _judge_false_alarms(flagged_by_table)
    for dataset in datasets:
        yield from _judge_dataset(dataset, flagged_by_table)


def _judge_false_alarms(flagged_by_table: dict[str, set[Cell]]) -> TargetVerdict:
    column_count = len(ROW_COUNTS) * COLUMNS_PER_TABLE
    alarm_count = 0
    for distribution in DISTRIBUTIONS:
        tables = [f"{distribution}_{row_count}" for row_count in ROW_COUNTS]
        flagged = [(table, column) for table in tables for _, column in flagged_by_table[table]]
        alarms = set(flagged)
        print(
            f"{distribution}: {len(alarms)} of {column_count} clean columns alarm, on {len(flagged)} values"
        )
        alarm_count += len(alarms)
    percent = 100 * alarm_count / (column_count * len(DISTRIBUTIONS))
    return at_most("clean columns that alarm, in percent", percent, 2)


def _judge_dataset(dataset: Path, flagged_by_table: dict[str, set[Cell]]) -> Iterator[TargetVerdict]:
    wrong = raha.wrong_cells(dataset)
    if not wrong:
        yield not_measured(f"the dirty copy of {dataset.name} has no wrong cell.")
        return
    flagged = flagged_by_table[f"{dataset.name}_dirty"]
    caught_count = len(wrong & flagged)
    precision = 100 * caught_count / len(flagged) if flagged else 0
    recall = 100 * caught_count / len(wrong)
    print(
        f"{dataset.name}: {len(wrong)} wrong cells, {len(flagged)} flagged, precision {precision:.1f}%, "
        f"recall {recall:.1f}%; {len(flagged_by_table[f'{dataset.name}_clean'])} flagged in the clean copy"
    )
    if dataset.name == DATASET_WITH_TYPOS:
        yield at_least("  precision in percent", precision, 90)
        yield at_least("  recall in percent", recall, 75)


def _draw_sql(formula: str, salt: str) -> str:
    """Return SQL for a distribution's formula. It draws from hashes, so every run gets the same values."""

    def uniform(stream: int) -> str:
        return f"((md5_number_lower('{salt}{stream}/' || n) % 1000000007 + 1) / 1000000008)"

    normal = f"sqrt(-2 * ln({uniform(0)})) * cos(2 * pi() * {uniform(1)})"
    return f"round({formula.format(uniform=uniform(0), normal=normal)}, 2)"


def _flag_cells(folder: Path, selects: dict[str, str]) -> dict[str, set[Cell]]:
    """Create a table from each select, and return the cells that the check flags in each table.

    A select's first column must number its rows. That column is neither checked nor counted.
    """
    warehouse = DuckDB(folder)
    warehouse.run(
        "create schema samples", *(f"create table samples.{table} as {sql}" for table, sql in selects.items())
    )
    descriptions = warehouse.run(*(f"describe samples.{table}" for table in selects))
    source_tables, checked_columns = [], []
    for table, description in zip(selects, descriptions, strict=True):
        columns = []
        for index, (column, column_type, *_) in enumerate(description[1:]):
            if column_type != "BOOLEAN":
                test = {"dq.suspect_values": {"config": {"alias": f"{table}_{index}"}}}
                columns.append({"name": column, "data_tests": [test]})
                checked_columns.append((table, index))
        source_tables.append({"name": table, "columns": columns})
    project = Project(folder).create("suspects")
    project.write("models/sources.yml", {"sources": [{"name": "samples", "tables": source_tables}]})
    project.connect(warehouse.profile("main"))
    project.install_package()
    project.dbt("test", "--store-failures", exits=(0, 1))

    flagged_by_table: dict[str, set[Cell]] = {table: set() for table in selects}
    queries = (f"select #1 from main_dbt_test__audit.{table}_{index}" for table, index in checked_columns)
    for (table, index), bad_rows in zip(checked_columns, warehouse.run(*queries), strict=True):
        flagged_by_table[table] |= {(row_number, index) for (row_number,) in bad_rows}
    return flagged_by_table
