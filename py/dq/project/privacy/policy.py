"""Each column's standing: personal, public or neither. It passes downstream along column lineage."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from dq.model.catalogue import equivalent_check
from dq.project.glossary import terms_of
from dq.project.lineage import ColumnLineage, ColumnRef, Traced
from dq.project.privacy.marks import (
    PERSONAL_CLASSES,
    has_personal_name,
    is_called_public,
    is_marked,
    says_personal,
)
from dq.project.workspace import Workspace

OWN_MARK = "marked as personal"


class Sensitivity(NamedTuple):
    # Why its values are never shown, or None.
    personal: str | None = None
    # It is personal only because its table is, or one upstream. Marking a later table as public undoes that.
    by_table: bool = False
    is_public: bool = False
    # The values that the user wrote down as allowed, for it or for a column that it is made from.
    declared: frozenset[str] = frozenset()


class Privacy:
    def __init__(
        self,
        workspace: Workspace,
        own_classes: Mapping[str, Any],
        lineage: ColumnLineage,
        columns_of: Callable[[str], Sequence[str] | None],
    ) -> None:
        self._workspace, self._own_classes = workspace, own_classes
        self.lineage, self._columns_of = lineage, columns_of
        self.classes = PERSONAL_CLASSES | {
            name for name, body in own_classes.items() if isinstance(body, dict) and is_marked(body)
        }
        self._observed: dict[ColumnRef, str] = {}
        self._standings: dict[ColumnRef, Sensitivity] = {}
        # Whether anything in the asset, or upstream of it, is personal.
        self._touches_personal: dict[str, bool] = {}
        self._table_mark = cache(self._read_table_mark)

    def observe(self, reasons: Mapping[ColumnRef, str]) -> None:
        """Take note of columns whose values turned out to be personal."""
        self._observed |= reasons
        self._standings, self._touches_personal = {}, {}

    def standing(self, asset_id: str, column: str) -> Sensitivity:
        self.lineage.trace([asset_id])
        if asset_id not in self._touches_personal:
            # Parents come first, so that no column's standing has to recurse far.
            for traced_id, traced in self.lineage.traced.items():
                if traced_id not in self._touches_personal:
                    self._settle(traced_id, traced)
        return self._standing(ColumnRef(asset_id, column.lower()), column)

    def _settle(self, asset_id: str, traced: Traced) -> None:
        names = [
            *(traced.columns or self._columns_of(asset_id) or ()),
            *self._workspace.documents.assets[asset_id].columns,
        ]
        standings = [self._standing(ColumnRef(asset_id, name.lower()), name) for name in names]
        self._touches_personal[asset_id] = (
            bool(self._table_mark(asset_id))
            or any(standing.personal for standing in standings)
            or self._has_personal_upstream(traced)
        )

    def _has_personal_upstream(self, traced: Traced) -> bool:
        # A parent that is not settled yet is in a cycle.
        return any(self._touches_personal.get(parent, True) for parent in traced.parents)

    def _standing(self, column: ColumnRef, name: str) -> Sensitivity:
        """`name` is the column's in its own letter case, which tells the words of `firstName` apart."""
        if column not in self._standings:
            self._standings[column] = Sensitivity("it is made from itself")
            self._standings[column] = self._work_out(column, name)
        standing = self._standings[column]
        if name != column.column and not standing.personal and not standing.is_public:
            standing = self._standings[column] = self._work_out(column, name)
        return standing

    def _work_out(self, column: ColumnRef, name: str) -> Sensitivity:
        asset_id = column.table
        if asset_id not in self.lineage.traced:
            return Sensitivity(
                "its name suggests personal data" if has_personal_name(name, asset_id) else None
            )
        mark, table_mark = self._own_mark(asset_id, name), self._table_mark(asset_id)
        if mark or column in self._observed:
            return Sensitivity(OWN_MARK if mark else self._observed[column])
        if mark is False:
            return Sensitivity(is_public=True)
        for twin in self.lineage.twins_of(asset_id):
            twins_mark = self._own_mark(twin, name)
            if twins_mark or (twins_mark is None and self._table_mark(twin)):
                return Sensitivity(
                    f"marked as personal in {self._workspace.label(twin)}, which is the same table"
                )
        if has_personal_name(name, self._workspace.label(asset_id)):
            return Sensitivity("its name suggests personal data")

        traced = self.lineage.traced[asset_id]
        sources = traced.sources_of(name)
        upstream = {source: self._standing(source, source.column) for source in sorted(sources or ())}
        personal = [source for source, standing in upstream.items() if standing.personal]
        for source in (source for source in personal if not upstream[source].by_table):
            return Sensitivity(f"made from {self._label(source)}, which is personal")
        if sources is None and self._has_personal_upstream(traced):
            return Sensitivity("dq cannot tell what it is made from, and there is personal data upstream")
        if table_mark:
            return Sensitivity("its table is marked as personal", by_table=True)
        if personal and table_mark is None:
            return Sensitivity(f"made from {self._label(personal[0])}, which is personal", by_table=True)
        is_public = is_called_public(self._workspace.documents.assets[asset_id].meta) or (
            bool(upstream) and all(standing.is_public for standing in upstream.values())
        )
        declared = frozenset(self._declared(asset_id, name)).union(*(s.declared for s in upstream.values()))
        return Sensitivity(is_public=is_public, declared=declared)

    def _label(self, column: ColumnRef) -> str:
        is_asset = column.table in self.lineage.traced
        return f"{self._workspace.label(column.table) if is_asset else column.table}.{column.column}"

    def _checks_on(self, asset_id: str, name: str) -> Iterable[tuple[str | None, Mapping[str, Any]]]:
        """Yield the type and the arguments of each check that a column has, by a test or a term."""
        document = self._workspace.documents.assets[asset_id]
        for test in document.tests:
            if name.lower() in map(str.lower, test.columns):
                yield equivalent_check(test.test), test.arguments
        for term_name in terms_of(document.column(name)):
            if term := self._workspace.glossary.get(term_name.lower()):
                yield from term.constraints.items()

    def _declared(self, asset_id: str, name: str) -> Iterable[str]:
        for check, arguments in self._checks_on(asset_id, name):
            body = self._own_classes.get(_class_of(arguments)) if check == "data_class" else None
            listed = arguments if check == "possible_values" else body if isinstance(body, dict) else {}
            values = listed.get("values") or listed.get("value_set")
            yield from map(str, values if isinstance(values, list) else ())

    def _own_mark(self, asset_id: str, name: str) -> bool | None:
        column = self._workspace.documents.assets[asset_id].column(name)
        terms = (self._workspace.glossary.get(term_name.lower()) for term_name in terms_of(column))
        classes = {
            _class_of(arguments)
            for check, arguments in self._checks_on(asset_id, name)
            if check == "data_class"
        }
        if column.has_policy or any(term and term.personal for term in terms) or classes & self.classes:
            return True
        mark = is_marked(column.meta, column.tags)
        return True if mark is None and says_personal(column.description) else mark

    def _read_table_mark(self, asset_id: str) -> bool | None:
        asset = self._workspace.run.assets.get(asset_id)
        return is_marked(self._workspace.documents.assets[asset_id].meta, asset.tags if asset else ())


def _class_of(arguments: Mapping[str, Any]) -> str:
    return str(arguments.get("class")).strip().lower()
