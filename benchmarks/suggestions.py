"""Whether suggested checks survive other rows of a clean table, and how many faults they catch."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks import raha
from benchmarks.timing import verdict
from dq.features.demo.build import build_demo
from harness.projects import Project
from harness.warehouses import DuckDB

SPLITS = 5
AS_TEXT = "header = true, all_varchar = true"
ALARMS = ("warning", "failed", "error")
# The demo's tables without their planted faults.
CLEAN_DEMO = {
    "customers": "email like '%@%' and country <> 'UK'",
    "products": "true",
    "orders": "customer_id <= 8000 and status <> 'Delivered'",
    "order_items": "quantity > 0",
    "payments": "payment_id < 100000",
}
# What a fault makes of a value, by the type of its column.
FAULTS = {
    "missing": ("VARCHAR|.*INT.*|DECIMAL.*|DOUBLE|TIMESTAMP", "null"),
    "other case": ("VARCHAR", "case when {0} = upper({0}) then lower({0}) else upper({0}) end"),
    "typo": ("VARCHAR", "left({0}, 1) || '#' || substring({0}, 3)"),
    "N/A": ("VARCHAR", "'N/A'"),
    "negative": (".*INT.*|DECIMAL.*|DOUBLE", "-1 - {0}"),
    "1,000 times": (".*INT.*|DECIMAL.*|DOUBLE", "1000.0 * {0}"),
}


class _Trial:
    """Suggests on the tables of one schema, and runs what it suggested on those of others."""

    def __init__(self, folder: Path, warehouse: Any, tables: list[str], schema: str) -> None:
        self.project = Project(folder).create("trial")
        # A source for each, so that no table is taken for another's parent.
        sources = [{"name": each, "schema": "{{ var('on') }}", "tables": [{"name": each}]} for each in tables]
        self.project.write("models/sources.yml", {"sources": sources})
        self.project.connect(warehouse.profile(folder.name))
        self.project.install_package()
        done = self.project.dq("suggest", "--apply", "--format=json", "--vars", f"'on': {schema}")
        if done.returncode:
            raise SystemExit(done.stderr)
        self.suggestions = {each["name"]: each for each in json.loads(done.stdout)["suggestions"]}

    def alarms(self, schema: str, *flags: str) -> list[dict[str, Any]]:
        self.project.dbt("test", "--vars", f"'on': {schema}", *flags, exits=(0, 1))
        checks = self.project.score("--no-history")["checks"]
        return [
            self.suggestions[each["name"]] | {"result": each["result"]}
            for each in checks
            if each["result"] in ALARMS
        ]


def _table(suggestion: dict[str, Any]) -> str:
    return str(suggestion["asset"].rpartition(".")[2])


def _halves(folder: Path, warehouse: Any, tables: list[str]) -> bool:
    warehouse.run("create schema one", "create schema other")
    for name in tables:
        for split in range(SPLITS):
            for schema, side in (("one", 0), ("other", 1)):
                warehouse.run(
                    f"create table {schema}.{name}_{split} as select * from clean.{name} "
                    f"where md5_number_lower('{split}/' || rowid) % 2 = {side}"
                )
    trial = _Trial(
        folder / "halves", warehouse, [f"{name}_{split}" for name in tables for split in range(SPLITS)], "one"
    )
    held = [each for each in trial.suggestions.values() if each["holds"]]
    alarms = [each for each in trial.alarms("other") if each["holds"]]
    for name in tables:
        made, holding, alarmed = (
            sum(_table(each)[:-2] == name for each in part)
            for part in (trial.suggestions.values(), held, alarms)
        )
        print(f"{name}: {made} suggested, {holding} held, {alarmed} of those alarmed on the other half")
    print("alarms:", dict(Counter(each["test"] for each in alarms)))
    print(
        "did not hold:",
        dict(Counter(each["test"] for each in trial.suggestions.values() if not each["holds"])),
    )
    _planted(warehouse, trial, tables, {each["name"] for each in alarms})
    return verdict(f"{len(alarms)} of {len(held)} alarmed, in percent", 100 * len(alarms) / len(held), 2)


def _planted(warehouse: Any, trial: _Trial, tables: list[str], false_alarms: set[str]) -> None:
    """Each fault goes into 2% of the rows of one other half, in every column that it changes."""
    for index, (fault, (types, change)) in enumerate(FAULTS.items()):
        planted = set()
        warehouse.run(f"create schema fault{index}")
        for name in (f"{each}_0" for each in tables):
            (columns,) = warehouse.run(
                f"select column_name, regexp_full_match(column_type, '{types}') from (describe other.{name})"
            )
            quoted = {column: f'"{column}"' for column, _ in columns}
            cells = {
                column: f"case when md5_number_lower('{column}' || rowid) % 50 = 0 "
                f"and {quoted[column]} is not null "
                f"then {change.format(quoted[column])} else {quoted[column]} end"
                for column, fits in columns
                if fits
            }
            counts = (
                f"count_if(({cells.get(column, sql)}) is distinct from {sql})"
                for column, sql in quoted.items()
            )
            listed = (f"{cells.get(column, sql)} as {sql}" for column, sql in quoted.items())
            (changed,), _ = warehouse.run(
                f"select {', '.join(counts)} from other.{name}",
                f"create table fault{index}.{name} as select {', '.join(listed)} from other.{name}",
            )
            planted |= {(name, column) for column, rows in zip(quoted, changed, strict=True) if rows}
        alarms = trial.alarms(f"fault{index}", "--select", *(f"source:{each}_0" for each in tables))
        caught = {
            (_table(each), each["column"])
            for each in alarms
            if each["holds"] and each["name"] not in false_alarms
        }
        print(f"planted, {fault}: caught in {len(planted & caught)} of {len(planted)} columns")


def _real(folder: Path, warehouse: Any, pairs: list[Path]) -> None:
    """Bad rows are matched by their first column, which numbers them."""
    for schema in ("clean", "dirty"):
        trial = _Trial(folder / f"from_{schema}", warehouse, [pair.name for pair in pairs], f"text_{schema}")
        alarms = trial.alarms("text_dirty", "--store-failures")
        for pair in pairs:
            described, keys = warehouse.run(
                f"describe text_dirty.{pair.name}", f"select #1 from text_dirty.{pair.name}"
            )
            columns, rows = [each[0] for each in described], {key: row for row, (key,) in enumerate(keys, 1)}
            flagged = {
                (rows[key], columns.index(each["column"]))
                for each in alarms
                if _table(each) == pair.name
                and each["failed_rows"] is not None
                and (each["holds"] or schema == "dirty")
                for (key,) in warehouse.run(f"select #1 from from_{schema}_dbt_test__audit.{each['name']}")[0]
            }
            wrong = raha.wrong_cells(pair)
            right = wrong & flagged
            print(
                f"{pair.name}, suggested on the {schema} copy: {len(right)} of {len(wrong)} wrong cells, in "
                f"{len({column for _, column in right})} of {len({column for _, column in wrong})} columns; "
                f"{len(flagged - wrong)} other cells flagged"
            )


def run(folder: Path) -> bool:
    build_demo(folder / "demo", lambda _: None)
    warehouse, pairs = DuckDB(folder), raha.pairs()
    warehouse.run(
        f"attach $${folder / 'demo/shop.duckdb'}$$ as shop (read_only)",
        *(f"create schema {each}" for each in ("clean", "text_clean", "text_dirty")),
        *(
            f"create table clean.{name} as select * from shop.raw.{name} where {kept}"
            for name, kept in CLEAN_DEMO.items()
        ),
    )
    for pair in pairs:
        warehouse.run(
            f"create table clean.{pair.name} as from read_csv($${pair}/clean.csv$$, header = true)",
            f"create table text_clean.{pair.name} as from read_csv($${pair}/clean.csv$$, {AS_TEXT})",
            f"create table text_dirty.{pair.name} as from text_clean.{pair.name} limit 0",
            f"insert into text_dirty.{pair.name} from read_csv($${pair}/dirty.csv$$, {AS_TEXT})",
        )
    holds = _halves(folder, warehouse, [*CLEAN_DEMO, *(pair.name for pair in pairs)])
    if pairs:
        _real(folder, warehouse, pairs)
    else:
        print("NOT MEASURED: real faults. Set DQ_RAHA to a folder of dirty and clean pairs.")
    return holds
