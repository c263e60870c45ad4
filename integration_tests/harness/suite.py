"""Turns many cases into one dbt project, so that they share a dbt invocation."""

import re
from dataclasses import dataclass

from harness.case import Table
from harness.projects import Project


def identify(check, case):
    return f"{check}__" + re.sub(r"\W+", "_", case.name.lower(), flags=re.ASCII).strip("_")


@dataclass
class Outcome:
    """What one invocation gave: dq's checks and dbt's results, by test name."""

    checks: dict
    results: dict
    log: str


class Suite:
    """Each case is a test on a source. Its twin, tagged `ephemeral`, is on an ephemeral copy."""

    def __init__(self, folder, warehouse, schema, cases):
        self.warehouse, self.schema = warehouse, schema
        self.project = Project(folder)
        self.cases = {
            name: (check, case)
            for name, (check, case) in cases.items()
            if warehouse.name in (case.engines or [warehouse.name])
        }
        self.aliases = {name: f"stored_{index}" for index, name in enumerate(self.cases)}
        self.tables, self.table_names = {}, {}
        sources, models = {}, {}
        for name, (check, case) in self.cases.items():
            table = self._table_name(case.table)
            self._add(sources, table, check, case, name, {"alias": self.aliases[name]})
            if case.ephemeral:
                self._add(models, f"{table}_copy", check, case, f"{name}__ephemeral", {"tags": ["ephemeral"]})
                select = f"select * from {{{{ source('given', '{table}') }}}}"
                self.project.write(
                    f"models/{table}_copy.sql", "{{ config(materialized='ephemeral') }} " + select
                )
        variables = {}
        for _, case in self.cases.values():
            for key, value in case.vars.items():
                variables[key] = variables.get(key, {}) | self._with_sources(value)
        self.project.create("cases", history=True, vars=variables)
        tables = [sources.get(name, {"name": name}) for name in self.tables]
        self.project.write(
            "models/cases.yml",
            {
                "sources": [{"name": "given", "schema": schema, "tables": tables}],
                "models": list(models.values()),
            },
        )
        warehouse.load(schema, self.tables)
        self.project.connect(warehouse.profile(schema))
        self.project.install_package()

    def _table_name(self, table):
        name = self.table_names.setdefault(repr(table), f"t{len(self.table_names)}")
        self.tables[name] = table
        return name

    def _with_sources(self, value):
        if isinstance(value, dict):
            return {key: self._with_sources(each) for key, each in value.items()}
        return f"source('given', '{self._table_name(value)}')" if isinstance(value, Table) else value

    def _add(self, assets, asset, check, case, name, config):
        arguments = self._with_sources(case.arguments)
        test = {f"dq.{check}": {"name": name, "arguments": arguments, "config": config | case.config}}
        holder = assets.setdefault(asset, {"name": asset})
        if case.on is not None:
            # An entry for each case, as two may differ in `quote`.
            holder.setdefault("columns", []).append({"name": case.on, "quote": case.quote})
            holder = holder["columns"][-1]
        holder.setdefault("data_tests", []).append(test)

    def run(self, *arguments, **connection):
        """With no arguments, by `dq run`."""
        self.project.connect(self.warehouse.profile(self.schema, **connection))
        done = (
            self.project.dbt(*arguments, exits=(0, 1))
            if arguments
            else self.project.dq("run", "--no-history")
        )
        assert done.returncode in (0, 1), done.stderr
        checks = {check["name"]: check for check in self.project.score("--no-history")["checks"]}
        return Outcome(checks, self.project.results(), done.stdout)
