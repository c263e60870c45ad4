"""How well `dq.suspect_values` finds known errors, and how quiet it is on clean data."""

from pathlib import Path

from benchmarks import raha
from harness.projects import Project
from harness.warehouses import DuckDB

DRAWS = {
    "normal": "100 + 10 * {normal}",
    "exponential": "-50 * ln({uniform})",
    "lognormal_1": "exp(4 + {normal})",
    "lognormal_2": "exp(4 + 2 * {normal})",
    "pareto": "10 * pow({uniform}, -1 / 1.16)",
    "mostly_zero": "(n % 5 = 0)::integer * exp(4 + {normal})",
}
SIZES = (100, 1_000, 100_000)
REPEATS = 10


def _draw(formula: str, salt: str) -> str:
    def uniform(stream: int) -> str:
        return f"((md5_number_lower('{salt}{stream}/' || n) % 1000000007 + 1) / 1000000008)"

    normal = f"sqrt(-2 * ln({uniform(0)})) * cos(2 * pi() * {uniform(1)})"
    return f"round({formula.format(uniform=uniform(0), normal=normal)}, 2)"


def _flagged(folder: Path, selects: dict[str, str]) -> dict[str, set[tuple[int, int]]]:
    """The row and column of each suspect cell, by table. Each table's first column numbers its rows."""
    warehouse, project = DuckDB(folder), Project(folder).create("suspects")
    warehouse.run(
        "create schema given", *(f"create table given.{name} as {sql}" for name, sql in selects.items())
    )
    tables, stored = [], []
    for name, described in zip(
        selects, warehouse.run(*(f"describe given.{name}" for name in selects)), strict=True
    ):
        columns = []
        for index, (column, type_, *_) in enumerate(described[1:]):
            if type_ != "BOOLEAN":
                test = {"dq.suspect_values": {"config": {"alias": f"{name}_{index}"}}}
                columns.append({"name": column, "data_tests": [test]})
                stored.append((name, index))
        tables.append({"name": name, "columns": columns})
    project.write("models/sources.yml", {"sources": [{"name": "given", "tables": tables}]})
    project.connect(warehouse.profile("main"))
    project.install_package()
    project.dbt("test", "--store-failures", exits=(0, 1))
    found: dict[str, set[tuple[int, int]]] = {name: set() for name in selects}
    queries = (f"select #1 from main_dbt_test__audit.{name}_{index}" for name, index in stored)
    for (name, index), rows in zip(stored, warehouse.run(*queries), strict=True):
        found[name] |= {(row, index) for (row,) in rows}
    return found


def run(folder: Path) -> bool:
    pairs = raha.pairs()
    selects = {
        f"{pair.name}_{side}": f"select row_number() over () as dq_number, * "
        f"from read_csv($${pair / side}.csv$$, header = true)"
        for pair in pairs
        for side in ("dirty", "clean")
    }
    for name, formula in DRAWS.items():
        for size in SIZES:
            columns = ", ".join(
                f"{_draw(formula, f'{name}{size}/{each}/')} as x{each}" for each in range(REPEATS)
            )
            selects[f"{name}_{size}"] = f"select n, {columns} from range({size}) series(n)"
    found = _flagged(folder, selects)

    for name in DRAWS:
        cells = [(size, cell) for size in SIZES for cell in found[f"{name}_{size}"]]
        alarms = {(size, column) for size, (_, column) in cells}
        print(f"{name}: {len(alarms)} of {len(SIZES) * REPEATS} clean columns alarm, on {len(cells)} values")
    if not pairs:
        print("NOT MEASURED: precision and recall. Set DQ_RAHA to a folder of dirty and clean pairs.")
    for pair in pairs:
        wrong, flagged = raha.wrong_cells(pair), found[f"{pair.name}_dirty"]
        right = len(wrong & flagged)
        precision = f"{right / len(flagged):.1%}" if flagged else "none"
        print(
            f"{pair.name}: {len(wrong)} wrong cells, {len(flagged)} flagged, precision {precision}, "
            f"recall {right / len(wrong):.1%}; {len(found[f'{pair.name}_clean'])} flagged in the clean copy"
        )
    return True
