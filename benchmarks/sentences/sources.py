"""Declares the tables of a labelled set as dbt sources, with its texts as their descriptions."""

import json
from pathlib import Path
from typing import NamedTuple

from benchmarks.sentences.labelled import Description, LabelledSet
from harness.projects import Project
from harness.warehouses import DuckDB

SOURCES_FILE = "models/sources.yml"


class Sources(NamedTuple):
    yaml_text: str
    # The keys are places as findings give them, such as "models/sources.yml:12".
    descriptions_by_place: dict[str, Description]


def declare_sources(labelled_set: LabelledSet) -> Sources:
    lines = ["sources:", "  - name: main", "    tables:"]
    descriptions_by_place = {}

    def declare(indent: str, name: str, description: Description | None) -> None:
        lines.append(f"{indent}- name: {_quote(name)}")
        if description:
            descriptions_by_place[f"{SOURCES_FILE}:{len(lines)}"] = description
            # dbt renders a description as Jinja, all of whose tags open with a brace.
            template = description.text.replace("{", "{{ '{' }}")
            lines.append(f"{indent}  description: {_quote(template)}")

    for table in labelled_set.sql_by_table:
        descriptions_by_column = {
            description.column: description
            for description in labelled_set.descriptions
            if description.table == table
        }
        declare(" " * 6, table, descriptions_by_column.pop(None, None))
        if descriptions_by_column:
            lines.append("        columns:")
        for column, description in descriptions_by_column.items():
            declare(" " * 10, str(column), description)
    return Sources("\n".join(lines) + "\n", descriptions_by_place)


def create_project(folder: Path, warehouse: DuckDB, sources: Sources) -> Project:
    """Return a dbt project that has these sources and dq's package, and nothing else."""
    project = Project(folder).create("labelled")
    project.write(SOURCES_FILE, sources.yaml_text)
    project.connect(warehouse.profile("main"))
    project.install_package()
    return project


def _quote(text: str) -> str:
    """Return the text as a YAML string of one line."""
    return json.dumps(text, ensure_ascii=False)
