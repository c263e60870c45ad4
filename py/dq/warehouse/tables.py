"""Describes the project's tables as they are now, and tries checks on them.

A check is one of dq's generic tests. Here it runs through its macros, without being declared in any YAML.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import asdict, replace

from dq.dbt.compat.macros import CheckDefinition
from dq.dbt.compat.parsed_project import ParsedProject
from dq.dbt.compat.session import Session
from dq.model.documents import Document
from dq.model.errors import DqError, closest_match
from dq.model.messages import query_error_reason
from dq.model.records import Outcome
from dq.warehouse.executor import Executor, open_executor
from dq.warehouse.statements import Figures, Probe, batches, fuse, probe_of_check

# The values of Column.kind for numbers, and for dates and times.
NUMBER_KINDS = ("exact", "numeric", "real", "double")
DATE_AND_TIME_KINDS = ("date", "timestamp", "timestamptz")


class Column(Struct, frozen=True):
    """A column as macros/kernel/columns.sql describes it."""

    name: str
    # How a query refers to the column.
    sql: str
    # The warehouse's name for the type, with its length or precision.
    type: str
    # The family of the type, which is the same on every warehouse.
    kind: str


class Relation(Struct, frozen=True, dict=True):
    """A table or view that can be read, with the columns that it has now."""

    # What the macros take as their `model` argument.
    model: object
    # The FROM clause that reads it.
    source: str
    columns: list[Column]
    # The user's SQL condition, if `model` and `source` hold only the rows that meet it.
    where: str | None = None

    @cached_property
    def _columns_by_name(self) -> dict[str, Column]:
        by_lower_name = {column.name.lower(): column for column in self.columns}
        return by_lower_name | {column.name: column for column in self.columns}

    def find(self, name: str) -> Column | None:
        """Return the column with exactly this name, else one whose name differs only in case."""
        return self._columns_by_name.get(name) or self._columns_by_name.get(name.lower())

    def spelling(self, name: str, document: Document) -> str:
        """Return the column's name as the project's YAML spells it, or unchanged if the YAML lacks it."""
        documented_name = document.column(name).name
        return documented_name if self.find(documented_name) is self.find(name) else name

    def narrowed(self, where: str | None) -> "Relation":
        """Return the rows of this relation that meet a SQL condition, or all if there is none."""
        if not where:
            return self
        # The line break ends any comment in the condition.
        rows = f"(select * from {self.model} where {where}\n) dq_narrowed"
        return replace(self, model=rows, source=rows)

    def hint(self, name: str) -> str:
        """Return a sentence that suggests a column with a similar name, or an empty string."""
        guess = closest_match(name.lower(), self._columns_by_name, cutoff=0.6)
        return f" Did you mean '{self._columns_by_name[guess].name}'?" if guess else ""


class Question(NamedTuple):
    """One of dq's checks on a relation, with its arguments as they would stand in YAML."""

    relation: Relation
    check: str
    arguments: Mapping[str, Any]


class Warehouse:
    """The user's warehouse, for the commands that read tables."""

    def __init__(
        self,
        project: ParsedProject,
        executor: Executor,
        shows_database_messages: bool,
        filters: Mapping[str, str],
    ) -> None:
        """`filters` has a SQL condition for each asset of which only some rows are to be read, by its id."""
        self.project = project
        self.macros = project.macros
        self.executor = executor
        self.adapter = project.client.adapter_type
        self.query = project.client.query
        # This warehouse's SQL templates and type names. See macros/dialects/base.sql.
        self.dialect: dict[str, Any] = self.macros.call("load_dialect")
        # The first argument of the macros that build SQL. See new_scope in macros/kernel/check.sql.
        self.scope = {"name": "profile", "dialect": self.dialect}
        # If this is true, a column costs the same however often one statement reads it, as on BigQuery.
        self.bills_each_statement = bool(self.dialect.get("row_as_json"))
        self._shows_messages = shows_database_messages
        self._filters = filters
        self._relations: dict[str, Relation | str] = {}
        # One query now keeps bad credentials from being reported for each table.
        try:
            self.query("select 1")
        except DqError as error:
            raise DqError(f"dbt cannot reach the warehouse: {error}") from error

    def explain(self, error: DqError, project_text: object = "") -> str:
        """Say why a query failed. The error can quote the data, so only names in `project_text` are kept."""
        return query_error_reason(error, str(project_text), with_message=self._shows_messages)

    @contextmanager
    def withholding_messages(self) -> Iterator[None]:
        """Let `explain` give only the kind of each error for a while, even in a terminal."""
        shows_messages, self._shows_messages = self._shows_messages, False
        try:
            yield
        finally:
            self._shows_messages = shows_messages

    def relations(self, asset_ids: Sequence[str]) -> dict[str, Relation | str]:
        """Return each asset's relation, or the reason why it cannot be read."""
        models: dict[str, object] = {}
        for asset_id in dict.fromkeys(asset_ids):
            if asset_id not in self._relations:
                try:
                    models[asset_id] = self._model_of(asset_id)
                except DqError as error:
                    self._relations[asset_id] = self.explain(error)
        relations = self.executor.map("Looking up columns", self.describe, list(models.values()))
        for asset_id, relation in zip(models, relations, strict=True):
            if isinstance(relation, DqError):
                self._relations[asset_id] = self.explain(relation, models[asset_id])
            elif self._has_lost_its_header(asset_id, relation):
                self._relations[asset_id] = (
                    "its columns seem to be named after a row, as when a file has lost its header"
                )
            else:
                self._relations[asset_id] = replace(relation, where=self._filters.get(asset_id))
        return {asset_id: self._relations[asset_id] for asset_id in asset_ids}

    def _model_of(self, asset_id: str) -> object:
        model = self.project.relation(asset_id)
        if where := self._filters.get(asset_id):
            # The line break ends any comment in the condition.
            return f"(select * from {model} where {where}\n) dq_filtered"
        return model

    def _has_lost_its_header(self, asset_id: str, relation: Relation) -> bool:
        """Return whether the columns' names look like a row's values, which must not be shown."""
        names = [column.name for column in relation.columns]
        if any(re.fullmatch(r"\S+@\S+\.\w+", name) for name in names):
            return True
        numeric_names = [name for name in names if re.fullmatch(r"-?[1-9][\d.-]*", name)]
        is_file = self.project.is_read_from_file(asset_id)
        if documented_names := self.project.documented_columns(asset_id):
            return (is_file or bool(numeric_names)) and not any(map(relation.find, documented_names))
        # A column for each year or month is common, but then the first column is a key with a proper name.
        are_all_years = all(re.fullmatch(r"(19|20)\d\d", name) for name in numeric_names)
        return names[0] in numeric_names or (is_file and not are_all_years)

    def describe(self, model: object) -> Relation:
        """Look up the columns of a dbt relation, or of a subquery that is given as SQL."""
        scope = self.macros.call("new_scope", "profile", model)
        declared_types = self.macros.call_connected("declared_columns", scope, scope["unfiltered"])
        columns: list[Column] = []
        for name, declared_type in declared_types.items():
            # Only the first look-up on a relation runs a query, so the others need no connection.
            call = self.macros.call if columns else self.macros.call_connected
            column = call("find_column", scope, name)
            type_name = self.macros.call("without_labels", declared_type)
            columns.append(Column(column["name"], column["sql"], type_name, column["kind"]))
        if not columns:
            raise DqError("dq.profile: it has no columns.")
        return Relation(model, scope["source"], columns)

    def check(self, question: Question) -> CheckDefinition:
        """Return what the check measures. A bad argument raises the error that the test would give."""
        return self.project.define_check(question.check, question.relation.model, question.arguments)

    def ask(self, title: str, questions: Sequence[Question]) -> list[Outcome]:
        """Run the checks on every row of their relations. Those on one table share a scan where they can."""
        outcomes: dict[int, Outcome] = {}
        checks: dict[int, CheckDefinition] = {}
        for index, question in enumerate(questions):
            try:
                checks[index] = self.check(question)
            except DqError as error:
                outcomes[index] = Outcome("error", self.explain(error, question.arguments))
        probes = {
            index: probe_of_check(check, self.macros.result_sql(check)) for index, check in checks.items()
        }
        answers: dict[int, Figures | DqError] = {}
        if self.bills_each_statement:
            probes_by_table: dict[str, dict[int, Probe]] = defaultdict(dict)
            for index, probe in probes.items():
                probes_by_table[questions[index].relation.source][index] = probe
            for figures in self.executor.map(title, self._measure_at_once, list(probes_by_table.values())):
                # A statement that fails is not billed. The executor then finds the check that broke it.
                if not isinstance(figures, DqError):
                    answers |= figures
        unanswered = {index: probe for index, probe in probes.items() if index not in answers}
        answers |= zip(unanswered, self.executor.measure(title, list(unanswered.values())), strict=True)
        for index, answer in answers.items():
            if isinstance(answer, DqError):
                outcomes[index] = Outcome("error", self.explain(answer, questions[index].arguments))
            else:
                outcomes[index] = _outcome(checks[index], answer)
        return [outcomes[index] for index in range(len(questions))]

    def _measure_at_once(self, probes_by_index: dict[int, Probe]) -> dict[int, Figures]:
        """Answer the probes with one statement, even those that cannot share a scan."""
        indexes, probes = list(probes_by_index), list(probes_by_index.values())
        planned_batches = batches(probes)
        statements = [fuse([probes[position] for position in batch]) for batch in planned_batches]
        (packed_rows,) = self.query(
            "select " + ",\n".join(self.pack_row(part.sql) for part in statements)
        ).rows
        return {
            indexes[position]: figures
            for batch, statement, packed_row in zip(planned_batches, statements, packed_rows, strict=True)
            for position, figures in zip(batch, statement.figures(unpack_row(packed_row)), strict=True)
        }

    def pack_row(self, query: str) -> str:
        """Return an expression that holds a query's one row, for unpack_row, if `bills_each_statement`."""
        return str(self.dialect["row_as_json"].format(query=query))

    def as_text(self, sql: str) -> str:
        return f"cast({sql} as {self.dialect['types']['text']})"

    def column_as_text(self, column: Column) -> str:
        """Return SQL for a column's values as text, as the checks see them."""
        # The checks refuse such a column, so their macro has no text for it.
        if column.kind == "opaque":
            return self.as_text(column.sql)
        text_sql = str(self.macros.call("as_text", self.scope, asdict(column)))
        # The macro spells a boolean with literals, which have no type of their own.
        return self.as_text(text_sql) if column.kind == "boolean" else text_sql


def unpack_row(packed_row: str) -> list[Any]:
    return list(json.loads(packed_row).values())


def _outcome(check: CheckDefinition, figures: Figures) -> Outcome:
    result = figures["verdict"]
    default_reasons = {"no_data": "there were no rows to judge", "not_evaluated": check["unjudged"]}
    return Outcome(
        result,
        reason=check["guards"].get(result, {}).get("reason") or default_reasons.get(result),
        rows_scanned=None if figures["rows_scanned"] is None else int(figures["rows_scanned"]),
        failed_rows=None if figures["failed_rows"] is None else int(figures["failed_rows"]),
        metric=None if figures["metric_value"] is None else float(figures["metric_value"]),
    )


@contextmanager
def open_warehouse(
    session: Session, *, shows_database_messages: bool = False, filters: Mapping[str, str] | None = None
) -> Iterator[Warehouse]:
    project = session.parsed_project()
    with open_executor(project.client) as executor:
        yield Warehouse(project, executor, shows_database_messages, filters or {})
