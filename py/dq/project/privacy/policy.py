"""Decides whether each column is personal, public or neither. Columns inherit this along column lineage.

An asset is a model, seed, snapshot or source. A term is an entry of the glossary, and a data class is a kind
of value, such as email, that the check dq.data_class tests for.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from dq.model.catalogue import equivalent_check
from dq.project.glossary import terms_of
from dq.project.lineage import ColumnLineage, ColumnRef, TracedAsset
from dq.project.privacy.marks import (
    PERSONAL_CLASSES,
    has_personal_name,
    is_classified_public,
    is_described_as_personal,
    is_marked,
)
from dq.project.workspace import Workspace

# The reason for a column that is itself marked as personal.
MARKED_AS_PERSONAL = "marked as personal"


class Sensitivity(NamedTuple):
    """What may be shown of one column."""

    # The reason why the column's values are never shown, or None if it is not personal.
    personal_reason: str | None = None
    # Whether it is personal only because its whole table is marked, or a whole table upstream is.
    # `personal: false` on a later table undoes that.
    is_from_table_mark: bool = False
    # Whether the user has allowed its values to be shown.
    is_public: bool = False
    # The values that the user wrote down as allowed, for this column or for one that it is made from.
    declared_values: frozenset[str] = frozenset()


class PrivacyPolicy:
    """Works out the Sensitivity of a project's columns when they are asked for, and remembers it.

    A mark is what the user declared of a column or a table: True for personal, False for not personal, and
    None for neither.
    """

    def __init__(
        self,
        workspace: Workspace,
        project_classes: Mapping[str, Any],
        lineage: ColumnLineage,
        columns_of: Callable[[str], Sequence[str] | None],
    ) -> None:
        """`project_classes` has the definitions of the project's own data classes, by name.

        `columns_of` gives the names of an asset's columns in the warehouse, or None if it cannot be read.
        """
        self._workspace = workspace
        self._project_classes = project_classes
        self.lineage = lineage
        self._columns_of = columns_of
        self.personal_classes = PERSONAL_CLASSES | {
            name
            for name, definition in project_classes.items()
            if isinstance(definition, dict) and is_marked(definition)
        }
        self._observed_reasons: dict[ColumnRef, str] = {}
        self._sensitivities: dict[ColumnRef, Sensitivity] = {}
        # By asset id, whether anything in the asset or upstream of it is personal.
        self._touches_personal: dict[str, bool] = {}
        self._table_mark = cache(self._read_table_mark)

    def record_personal_values(self, reasons: Mapping[ColumnRef, str]) -> None:
        """Take note of columns whose values turned out to be personal, and forget all earlier answers."""
        self._observed_reasons |= reasons
        self._sensitivities, self._touches_personal = {}, {}

    def sensitivity_of(self, asset_id: str, column: str) -> Sensitivity:
        self.lineage.trace([asset_id])
        if asset_id not in self._touches_personal:
            # Parents come first, so that working out a column never has to recurse far.
            for traced_id, traced in self.lineage.traced_assets.items():
                if traced_id not in self._touches_personal:
                    self._assess_asset(traced_id, traced)
        return self._cached_sensitivity(ColumnRef(asset_id, column.lower()), column)

    def _assess_asset(self, asset_id: str, traced: TracedAsset) -> None:
        """Work out each of the asset's columns, and note whether the asset touches anything personal."""
        names = [
            *(traced.columns or self._columns_of(asset_id) or ()),
            *self._workspace.documents.assets[asset_id].columns,
        ]
        sensitivities = [self._cached_sensitivity(ColumnRef(asset_id, name.lower()), name) for name in names]
        self._touches_personal[asset_id] = (
            bool(self._table_mark(asset_id))
            or any(sensitivity.personal_reason for sensitivity in sensitivities)
            or self._has_personal_upstream(traced)
        )

    def _has_personal_upstream(self, traced: TracedAsset) -> bool:
        # A parent that has not been assessed yet is in a cycle, and is taken for personal.
        return any(self._touches_personal.get(parent, True) for parent in traced.parents)

    def _cached_sensitivity(self, column: ColumnRef, name: str) -> Sensitivity:
        """`name` is the column's name in its own letter case, which tells the words of `firstName` apart."""
        if column not in self._sensitivities:
            # If the lineage leads back to this column, it finds this placeholder and stops.
            self._sensitivities[column] = Sensitivity("it is made from itself")
            self._sensitivities[column] = self._assess_column(column, name)
        sensitivity = self._sensitivities[column]
        # The cached answer may rest on the lower-case name, which can hide a personal word.
        if name != column.column and not sensitivity.personal_reason and not sensitivity.is_public:
            sensitivity = self._sensitivities[column] = self._assess_column(column, name)
        return sensitivity

    def _assess_column(self, column: ColumnRef, name: str) -> Sensitivity:
        """Apply the rules of docs/privacy.md in order. The first rule that fits decides."""
        asset_id = column.table
        if asset_id not in self.lineage.traced_assets:
            # The table is not the project's, so only the names are known.
            return Sensitivity(
                "its name suggests personal data" if has_personal_name(name, asset_id) else None
            )
        column_mark, table_mark = self._column_mark(asset_id, name), self._table_mark(asset_id)
        if column_mark or column in self._observed_reasons:
            return Sensitivity(MARKED_AS_PERSONAL if column_mark else self._observed_reasons[column])
        if column_mark is False:
            return Sensitivity(is_public=True)
        for twin_id in self.lineage.twins_of(asset_id):
            twin_mark = self._column_mark(twin_id, name)
            if twin_mark or (twin_mark is None and self._table_mark(twin_id)):
                return Sensitivity(
                    f"marked as personal in {self._workspace.label(twin_id)}, which is the same table"
                )
        if has_personal_name(name, self._workspace.label(asset_id)):
            return Sensitivity("its name suggests personal data")

        traced = self.lineage.traced_assets[asset_id]
        sources = traced.sources_of(name)
        upstream = {
            source: self._cached_sensitivity(source, source.column) for source in sorted(sources or ())
        }
        personal_sources = [source for source, sensitivity in upstream.items() if sensitivity.personal_reason]
        for source in personal_sources:
            if not upstream[source].is_from_table_mark:
                return Sensitivity(f"made from {self._label(source)}, which is personal")
        if sources is None and self._has_personal_upstream(traced):
            return Sensitivity("dq cannot tell what it is made from, and there is personal data upstream")
        if table_mark:
            return Sensitivity("its table is marked as personal", is_from_table_mark=True)
        if personal_sources and table_mark is None:
            return Sensitivity(
                f"made from {self._label(personal_sources[0])}, which is personal", is_from_table_mark=True
            )
        is_public = is_classified_public(self._workspace.documents.assets[asset_id].meta) or (
            bool(upstream) and all(sensitivity.is_public for sensitivity in upstream.values())
        )
        declared_values = frozenset(self._declared_values(asset_id, name)).union(
            *(sensitivity.declared_values for sensitivity in upstream.values())
        )
        return Sensitivity(is_public=is_public, declared_values=declared_values)

    def _label(self, column: ColumnRef) -> str:
        is_asset = column.table in self.lineage.traced_assets
        return f"{self._workspace.label(column.table) if is_asset else column.table}.{column.column}"

    def _checks_on(self, asset_id: str, name: str) -> Iterable[tuple[str | None, Mapping[str, Any]]]:
        """Yield the type and the arguments of each check that a test or a term puts on a column."""
        document = self._workspace.documents.assets[asset_id]
        for test in document.tests:
            if name.lower() in map(str.lower, test.columns):
                yield equivalent_check(test.test), test.arguments
        for term_name in terms_of(document.column(name)):
            if term := self._workspace.glossary.get(term_name.lower()):
                yield from term.constraints.items()

    def _declared_values(self, asset_id: str, name: str) -> Iterable[str]:
        """Yield the values that a column's checks allow, directly or through a class of the project's own."""
        for check, arguments in self._checks_on(asset_id, name):
            definition = self._project_classes.get(_class_name(arguments)) if check == "data_class" else None
            if check == "possible_values":
                declaration = arguments
            elif isinstance(definition, dict):
                declaration = definition
            else:
                continue
            values = declaration.get("values") or declaration.get("value_set")
            yield from map(str, values if isinstance(values, list) else ())

    def _column_mark(self, asset_id: str, name: str) -> bool | None:
        """Return the mark that a column's policy tags, terms, classes, meta, tags or description give it."""
        column = self._workspace.documents.assets[asset_id].column(name)
        terms = (self._workspace.glossary.get(term_name.lower()) for term_name in terms_of(column))
        classes = {
            _class_name(arguments)
            for check, arguments in self._checks_on(asset_id, name)
            if check == "data_class"
        }
        if (
            column.has_policy_tags
            or any(term and term.personal for term in terms)
            or classes & self.personal_classes
        ):
            return True
        mark = is_marked(column.meta, column.tags)
        return True if mark is None and is_described_as_personal(column.description) else mark

    def _read_table_mark(self, asset_id: str) -> bool | None:
        asset = self._workspace.run.assets.get(asset_id)
        return is_marked(self._workspace.documents.assets[asset_id].meta, asset.tags if asset else ())


def _class_name(arguments: Mapping[str, Any]) -> str:
    return str(arguments.get("class")).strip().lower()
