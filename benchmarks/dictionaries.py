"""The audit on public dictionaries: which known mismatches it finds, and what else it reports.

DQ_DICTIONARIES names a folder with the files that docs/dictionary.md lists.
"""

import os
from collections import Counter
from pathlib import Path

from harness.projects import Project
from harness.warehouses import DuckDB

# By table: its dictionary and its data.
PAIRS = {
    "avengers": ("avengers-md/README.md", "avengers-md/avengers.csv"),
    "site_activity": ("hakai-csv/data_dictionary.csv", "hakai-csv/site_activity.csv"),
    "popestimates": ("ctdata-xlsx/data_dictionary.xlsx", "ctdata-xlsx/popestimates_tableau_09-2024.csv"),
    "recent_grads": ("majors-md/readme.md", "majors-md/recent-grads.csv"),
    "teams": ("fpl-csv/data_dictionary.csv", "fpl-csv/teams.csv"),
}
# The table, the kind, the column, and what the finding must mention.
KNOWN = [
    ("avengers", "ghost_column", "Probationary", ""),
    ("avengers", "ghost_column", "Full/Reserve", ""),
    ("avengers", "value_set_mismatch", "Honorary", "Probationary"),
    *(
        ("avengers", "value_set_mismatch", f"{word}{n}", "YES")
        for word in ("Death", "Return")
        for n in range(1, 6)
    ),
    ("site_activity", "value_set_mismatch", "school_sliders", "'2'"),
    ("site_activity", "value_set_mismatch", "school_dimpling", "'10000'"),
    ("site_activity", "undocumented_column", "school_id", ""),
    ("popestimates", "value_set_mismatch", "Variable", "Birth Rate"),
]
OF_USE = ("weak_definition", "missing_owner", "missing_unit")


def run(folder: Path) -> bool:
    if "DQ_DICTIONARIES" not in os.environ:
        print("NOT MEASURED. Set DQ_DICTIONARIES to the folder of public dictionaries.")
        return True
    given = Path(os.environ["DQ_DICTIONARIES"]).resolve()
    warehouse, project = DuckDB(folder), Project(folder).create("public")
    # YES and NO stay text, as they are in the files.
    options = (
        "header = true, nullstr = ['', 'NA'], auto_type_candidates = [bigint, double, varchar], "
        "sample_size = -1"
    )
    for name, (_, data) in PAIRS.items():
        # One file is not UTF-8.
        (folder / name).write_text(
            (given / data).read_text(encoding="utf-8", errors="replace"), encoding="utf-8"
        )
    warehouse.run(
        *(f"create table {name} as from read_csv($${folder / name}$$, {options})" for name in PAIRS)
    )
    project.write(
        "models/sources.yml", {"sources": [{"name": "main", "tables": [{"name": each} for each in PAIRS]}]}
    )
    project.connect(warehouse.profile("main"))
    project.install_package()

    found = 0
    for name, (file, _) in PAIRS.items():
        audit = project.json("dictionary", "audit", given / file, "--select", name)
        print(f"{name}: {audit['summary']}")
        print(
            "  on usefulness:",
            dict(Counter(each["kind"] for each in audit["findings"] if each["kind"] in OF_USE)),
        )
        for each in audit["findings"]:
            is_known = any(
                (name, each["kind"], each["column"]) == known[:3] and known[3] in each["measured"]
                for known in KNOWN
            )
            found += is_known
            if each["kind"] not in OF_USE:
                print(
                    f"  {'known' if is_known else 'OTHER'} {each['proof']} {each['kind']} "
                    f"{each['column']}: {each['measured']}"
                )
    print(f"{found} of {len(KNOWN)} known mismatches found")
    return found == len(KNOWN)
