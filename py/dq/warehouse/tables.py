"""The project's tables as they are now, and checks on them that are no test yet."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple

from msgspec import Struct

from dq.dbt import Client, Macros, Session
from dq.model.documents import Document
from dq.model.errors import DqError, nearest
from dq.model.messages import reason_of
from dq.model.records import Outcome
from dq.warehouse.executor import Executor, open_executor
from dq.warehouse.statements import probe_of_check

NUMBERS = ("exact", "numeric", "real", "double")
MOMENTS = ("date", "timestamp", "timestamptz")


class Column(Struct, frozen=True):
    """See macros/kernel/columns.sql."""

    name: str
    sql: str
    # With its length or precision.
    type: str
    kind: str


class Relation(Struct, frozen=True, dict=True):
    # For the macros.
    model: object
    # A FROM clause.
    source: str
    columns: list[Column]

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {each.name.lower(): each for each in self.columns} | {each.name: each for each in self.columns}

    def find(self, name: str) -> Column | None:
        """In any case, but the warehouse's own spelling first."""
        return self._by_name.get(name) or self._by_name.get(name.lower())

    def spelling(self, name: str, document: Document) -> str:
        """The YAML's name for a column of this table, if it has one."""
        written = document.column(name).name
        return written if self.find(written) is self.find(name) else name

    def hint(self, name: str) -> str:
        guess = nearest(name.lower(), self._by_name, cutoff=0.6)
        return f" Did you mean '{self._by_name[guess].name}'?" if guess else ""


class Question(NamedTuple):
    """One of dq's checks, with its arguments as they would stand in YAML."""

    relation: Relation
    check: str
    arguments: Mapping[str, Any]


class Warehouse:
    def __init__(self, client: Client, macros: Macros, executor: Executor, shows_messages: bool) -> None:
        self.macros, self.executor, self._shows_messages = macros, executor, shows_messages
        self.adapter, self.query = client.adapter, client.query
        self.dialect: dict[str, Any] = macros.call("load_dialect")
        self.scope = {"name": "profile", "dialect": self.dialect}
        self._relations: dict[str, Relation | str] = {}
        # Once, so that bad credentials are not reported for each table.
        try:
            client.query("select 1")
        except DqError as error:
            raise DqError(f"dbt cannot reach the warehouse: {error}") from error

    def explain(self, error: DqError, project_text: object = "") -> str:
        """Say why a query failed. `project_text` holds the names that may be repeated."""
        return reason_of(error, str(project_text), with_message=self._shows_messages)

    def relations(self, assets: Sequence[str]) -> dict[str, Relation | str]:
        """By asset: its table, or why that cannot be read."""
        new = [each for each in dict.fromkeys(assets) if each not in self._relations]
        models: dict[str, object] = {}
        for asset in new:
            try:
                models[asset] = self.macros.relation(asset)
            except DqError as error:
                self._relations[asset] = self.explain(error)
        found = self.executor.each("Looking up columns", self.describe, list(models.values()))
        for asset, each in zip(models, found, strict=True):
            self._relations[asset] = (
                self.explain(each, models[asset])
                if isinstance(each, DqError)
                else self._unless_headerless(asset, each)
            )
        return {asset: self._relations[asset] for asset in assets}

    def _unless_headerless(self, asset: str, relation: Relation) -> Relation | str:
        """A file that has lost its header gives its first row as the names of its columns."""
        names = [column.name for column in relation.columns]
        documented, is_file = self.macros.declared_shape(asset)
        has_address = any(re.fullmatch(r"\S+@\S+\.\w+", name) for name in names)
        numbers = [name for name in names if re.fullmatch(r"-?[1-9][\d.-]*", name)]
        if documented:
            is_suspect = (is_file or bool(numbers)) and not any(map(relation.find, documented))
        else:
            # Tables with a column for each year or month are common, but their key comes first.
            has_odd_number = any(not re.fullmatch(r"(19|20)\d\d", name) for name in numbers)
            is_suspect = names[0] in numbers or (is_file and has_odd_number)
        if has_address or is_suspect:
            return "its columns seem to be named after a row, as when a file has lost its header"
        return relation

    def describe(self, model: object) -> Relation:
        call = self.macros.call_connected
        scope = self.macros.call("new_scope", "profile", model)
        columns: list[Column] = []
        for name, declared in call("declared_columns", scope, scope["unfiltered"]).items():
            column = (self.macros.call if columns else call)("find_column", scope, name)
            type_ = self.macros.call("without_labels", declared)
            columns.append(Column(column["name"], column["sql"], type_, column["kind"]))
        if not columns:
            raise DqError("dq.profile: it has no columns.")
        return Relation(model, scope["source"], columns)

    def check(self, question: Question) -> dict[str, Any]:
        """Raises the error that the test would give for a bad argument."""
        return self.macros.check(question.check, question.relation.model, question.arguments)

    def ask(self, title: str, questions: Sequence[Question]) -> list[Outcome]:
        """On whole tables. The checks on one table share a scan where they can."""
        outcomes: dict[int, Outcome] = {}
        checks = {}
        for index, question in enumerate(questions):
            try:
                checks[index] = self.check(question)
            except DqError as error:
                outcomes[index] = Outcome("error", self.explain(error, question.arguments))
        probes = [probe_of_check(each, self.macros.call("result_sql", each)) for each in checks.values()]
        for (index, check), found in zip(checks.items(), self.executor.measure(title, probes), strict=True):
            outcomes[index] = (
                Outcome("error", self.explain(found, questions[index].arguments))
                if isinstance(found, DqError)
                else _outcome(check, found)
            )
        return [outcomes[index] for index in range(len(questions))]

    def as_text(self, sql: str) -> str:
        return f"cast({sql} as {self.dialect['types']['text']})"


def _outcome(check: dict[str, Any], figures: dict[str, Any]) -> Outcome:
    result = figures["verdict"]
    reason = {"no_data": "there were no rows to judge", "not_evaluated": check["unjudged"]}.get(result)
    scanned, failed, metric = (figures[name] for name in ("rows_scanned", "failed_rows", "metric_value"))
    return Outcome(
        result,
        check["guards"].get(result, {}).get("reason") or reason,
        None if scanned is None else int(scanned),
        None if failed is None else int(failed),
        None if metric is None else float(metric),
    )


@contextmanager
def open_warehouse(session: Session, *, shows_messages: bool = False) -> Iterator[Warehouse]:
    client, macros = session.connect()
    with open_executor(client) as executor:
        yield Warehouse(client, macros, executor, shows_messages)
