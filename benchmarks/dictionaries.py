"""Audits public data dictionaries, to see which known mismatches dq finds and what else it reports.

DQ_DICTIONARIES names a folder with the files that docs/dictionary.md lists.
"""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.verdicts import TargetVerdict, at_least, not_measured
from harness.projects import Project
from harness.warehouses import DuckDB


class Mismatch(NamedTuple):
    """A known difference between a dictionary and its data."""

    table: str
    kind: str
    column: str
    # A text that the finding must mention.
    mention: str = ""

    def is_reported_by(self, table: str, finding: dict[str, Any]) -> bool:
        is_same_subject = (table, finding["kind"], finding["column"]) == (self.table, self.kind, self.column)
        return is_same_subject and self.mention in finding["measured"]


# The dictionary file and the data file of each table.
FILES_BY_TABLE = {
    "avengers": ("avengers-md/README.md", "avengers-md/avengers.csv"),
    "site_activity": ("hakai-csv/data_dictionary.csv", "hakai-csv/site_activity.csv"),
    "popestimates": ("ctdata-xlsx/data_dictionary.xlsx", "ctdata-xlsx/popestimates_tableau_09-2024.csv"),
    "recent_grads": ("majors-md/readme.md", "majors-md/recent-grads.csv"),
    "teams": ("fpl-csv/data_dictionary.csv", "fpl-csv/teams.csv"),
}
KNOWN_MISMATCHES = [
    Mismatch("avengers", "ghost_column", "Probationary"),
    Mismatch("avengers", "ghost_column", "Full/Reserve"),
    Mismatch("avengers", "value_set_mismatch", "Honorary", "Probationary"),
    *(
        Mismatch("avengers", "value_set_mismatch", f"{event}{number}", "YES")
        for event in ("Death", "Return")
        for number in range(1, 6)
    ),
    Mismatch("site_activity", "value_set_mismatch", "school_sliders", "'2'"),
    Mismatch("site_activity", "value_set_mismatch", "school_dimpling", "'10000'"),
    Mismatch("site_activity", "undocumented_column", "school_id"),
    Mismatch("popestimates", "value_set_mismatch", "Variable", "Birth Rate"),
]
# These findings are about how useful a dictionary is, not whether it is true, so they are only counted.
USEFULNESS_KINDS = ("weak_definition", "missing_owner", "missing_unit")
# Booleans are not among the types, so that YES and NO stay text, as they are in the files.
CSV_OPTIONS = (
    "header = true, nullstr = ['', 'NA'], auto_type_candidates = [bigint, double, varchar], sample_size = -1"
)


def measure(folder: Path) -> Iterator[TargetVerdict]:
    if not os.environ.get("DQ_DICTIONARIES"):
        yield not_measured("set DQ_DICTIONARIES to the folder of public dictionaries.")
        return
    corpus = Path(os.environ["DQ_DICTIONARIES"]).resolve()
    missing = [file for files in FILES_BY_TABLE.values() for file in files if not (corpus / file).is_file()]
    if missing:
        yield not_measured(f"DQ_DICTIONARIES is {corpus}, which lacks {', '.join(missing)}.")
        return

    project = _create_project(folder, corpus)
    reported = set()
    for table, (dictionary_file, _) in FILES_BY_TABLE.items():
        audit = project.json("dictionary", "audit", corpus / dictionary_file, "--select", table, "--values")
        print(f"{table}: {audit['summary']}")
        kinds = (finding["kind"] for finding in audit["findings"])
        print("  on usefulness:", dict(Counter(kind for kind in kinds if kind in USEFULNESS_KINDS)))
        for finding in audit["findings"]:
            matches = {mismatch for mismatch in KNOWN_MISMATCHES if mismatch.is_reported_by(table, finding)}
            reported |= matches
            if finding["kind"] not in USEFULNESS_KINDS:
                print(
                    f"  {'known' if matches else 'OTHER'} {finding['proof']} {finding['kind']} "
                    f"{finding['column']}: {finding['measured']}"
                )
    yield at_least("known mismatches found", len(reported), len(KNOWN_MISMATCHES))


def _create_project(folder: Path, corpus: Path) -> Any:
    """Load the data files into DuckDB, and return a dbt project that has them as sources."""
    warehouse = DuckDB(folder)
    for table, (_, data_file) in FILES_BY_TABLE.items():
        # One file is not UTF-8, so DuckDB reads copies.
        text = (corpus / data_file).read_text(encoding="utf-8", errors="replace")
        (folder / table).write_text(text, encoding="utf-8")
        warehouse.run(f"create table {table} as from read_csv($${folder / table}$$, {CSV_OPTIONS})")
    project = Project(folder).create("public")
    tables = [{"name": table} for table in FILES_BY_TABLE]
    project.write("models/sources.yml", {"sources": [{"name": "main", "tables": tables}]})
    project.connect(warehouse.profile("main"))
    project.install_package()
    return project
