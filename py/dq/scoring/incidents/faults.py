"""A fault is an issue or a broken build, seen as a kind of symptom in a place, from a time on."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from dq.model.catalogue import equivalent_check
from dq.model.records import Build, Check, Onset
from dq.model.symptoms import FaultLineage, Symptom, SymptomKind
from dq.scoring.builds import was_skipped

# "row-count" is a number of rows that may be too high or too low. "other" is the fault of a test
# that dq does not know, and that is about no column.
FaultKind = SymptomKind | Literal["orphans", "row-count", "broken", "skipped", "other"]

# The symptoms that each kind of fault gives its table. The first is the fault itself, unless it is a build's.
# Of two faults on one table, the one whose kind is listed first can explain the other.
SYMPTOM_KINDS: dict[FaultKind, tuple[SymptomKind, ...]] = {
    "broken": ("stale", "missing-rows"),
    "skipped": ("stale", "missing-rows"),
    "stale": ("stale", "missing-rows"),
    "missing-rows": ("missing-rows", "stale"),
    "schema": ("schema",),
    "duplicates": ("duplicates",),
    "row-count": ("missing-rows", "duplicates"),
    "nulls": ("nulls",),
    "values": ("values",),
    "orphans": ("values",),
    "other": (),
}

_KIND_BY_CHECK_TYPE: dict[str | None, FaultKind] = {
    "completeness": "nulls",
    "uniqueness": "duplicates",
    "freshness": "stale",
    "referential_integrity": "orphans",
    "schema_compliance": "schema",
}
# For other tests, the first of these words that is in the test's name decides.
_KIND_BY_WORD: dict[str, FaultKind] = {
    "row_count": "row-count",
    "rowcount": "row-count",
    "fewer_rows": "row-count",
    "volume": "row-count",
    "every_n_datepart": "missing-rows",
    "sequential_values": "missing-rows",
    "expect_column_to_exist": "schema",
    "expect_table_column": "schema",
    "to_be_of_type": "schema",
    "in_type_list": "schema",
}
_KIND_BY_DIMENSION: dict[str | None, FaultKind] = {"uniqueness": "duplicates", "timeliness": "stale"}
# The arguments in which tests name columns, besides `column_name`.
_COLUMN_ARGUMENTS = ("columns", "combination_of_columns", "column_list", "column_A", "column_B")


class Fault(Struct, eq=False):
    kind: FaultKind
    asset: str | None
    # In lower case. It is empty for a fault of the whole table.
    columns: tuple[str, ...]
    # None for a fault that dq only suspects.
    member: Check | Build | None
    since: datetime | None
    onset: Onset
    # Only a past fault has ended.
    ended_at: datetime | None = None
    # For missing rows: True if all of them are missing.
    is_empty_table: bool = False

    @property
    def check(self) -> Check | None:
        return self.member if isinstance(self.member, Check) else None

    @property
    def code_changed(self) -> bool | None:
        """Return whether its asset's file changed in the run in which it began, or None if unknown."""
        changed_ids = self.onset.changed_ids
        if changed_ids is None or self.asset is None or self.asset.startswith("source."):
            return None
        return self.asset in changed_ids

    @property
    def assets_read(self) -> list[str]:
        check = self.check
        return list(filter(None, (self.asset, *check.also_reads, *check.reads) if check else [self.asset]))

    @property
    def parent_key(self) -> Symptom | None:
        """For orphans, return bad values in the column to which they should point, if that is in an asset."""
        check = self.check
        if not (check and check.also_reads and self.kind == "orphans"):
            return None
        column = str(check.arguments.get("field") or "").strip('"`').lower()
        return Symptom("values", check.also_reads[0], column)

    def own_symptoms(self) -> list[Symptom]:
        """Return what the fault is, as symptoms that can be followed upstream. A build's fault has none."""
        if self.asset is None or self.kind in ("broken", "skipped"):
            return []
        kinds = SYMPTOM_KINDS[self.kind][: 2 if self.kind == "row-count" else 1]
        return [Symptom(kind, self.asset, column) for kind in kinds for column in self.columns or [None]]

    def start_time(self) -> float:
        """Return a sort key that puts the oldest fault first."""
        return self.since.timestamp() if self.since else 0

    def may_precede(self, other: "Fault") -> bool:
        """Return whether this fault may have been there when the other began."""
        if other.since is None:
            return True
        passed_at = self.onset.passed_at
        has_begun = passed_at is None or passed_at < other.since
        if has_begun and other.ended_at and self.since:
            has_begun = self.since < other.ended_at
        return has_begun and (self.ended_at is None or self.ended_at > other.since)

    def began_with(self, other: "Fault") -> bool:
        """Return whether no run shows that one of the two began before the other."""
        return self.may_precede(other) and other.may_precede(self)


def fault_of(member: Check | Build, lineage: FaultLineage, *, table_has_rows: bool) -> Fault:
    """`table_has_rows` says whether another check saw rows in the table. It matters for an emptied check."""
    if isinstance(member, Build):
        kind: FaultKind = "skipped" if was_skipped(member) else "broken"
        return Fault(kind, member.asset, (), member, member.since or member.outcome.measured_at, member.onset)
    since = member.onset.emptied_at or member.since or member.outcome.measured_at
    columns = columns_of(member)
    if member.emptied:
        # Most checks of a column do not judge NULLs, so a column that has lost its values empties them too.
        if table_has_rows and columns:
            return Fault("nulls", member.asset, columns, member, since, member.onset)
        return Fault("missing-rows", member.asset, (), member, since, member.onset, is_empty_table=True)
    if not columns and isinstance(expression := member.arguments.get("expression"), str):
        columns = lineage.read_expression(expression).columns
    kind = kind_of(member, columns)
    if kind in ("missing-rows", "row-count"):
        columns = ()
    return Fault(kind, member.asset, columns, member, since, member.onset)


def columns_of(check: Check) -> tuple[str, ...]:
    """Return the names of the columns that a check judges, in lower case."""
    names = list(check.columns)
    for argument in () if names else _COLUMN_ARGUMENTS:
        value = check.arguments.get(argument)
        names += value if isinstance(value, list) else [value] if value else []
    return tuple(str(name).strip('"`').lower() for name in names)


def kind_of(check: Check, columns: tuple[str, ...]) -> FaultKind:
    """Return the kind of fault that a check finds."""
    test = check.test or ""
    if check.asset is None:
        return "other"
    if test == "dq.historical_stability":
        return _kind_of_anomaly(check, columns)
    if "expect_column_values_to_be_null" in test:
        return "values"
    kind = _KIND_BY_CHECK_TYPE.get(equivalent_check(test)) or next(
        (kind for word, kind in _KIND_BY_WORD.items() if word in test), None
    )
    if kind == "row-count":
        return _direction_of_row_count(check)
    if kind := kind or _KIND_BY_DIMENSION.get(check.dimension):
        return kind if columns or kind not in ("nulls", "orphans") else "other"
    if not columns or test == "dq.comparison":
        return "other"
    return "nulls" if check.dimension == "completeness" else "values"


def _kind_of_anomaly(check: Check, columns: tuple[str, ...]) -> FaultKind:
    metric = str(check.arguments.get("metric", "row_count")).strip().lower()
    if metric != "row_count":
        return "other" if not columns else "nulls" if "missing" in metric else "values"
    deviation = (check.outcome.details or {}).get("z_score")
    return "row-count" if deviation is None else "missing-rows" if deviation < 0 else "duplicates"


def _direction_of_row_count(check: Check) -> FaultKind:
    outcome, arguments = check.outcome, check.arguments
    if outcome.unit == "rows" and outcome.metric is not None and outcome.limits:
        is_low = any(limit.side == "below" and outcome.metric < limit.value for limit in outcome.limits)
        return "missing-rows" if is_low else "duplicates"
    has_minimum, has_maximum = (
        any(bound in name and value is not None for name, value in arguments.items())
        for bound in ("min", "max")
    )
    return "row-count" if has_minimum == has_maximum else "missing-rows" if has_minimum else "duplicates"
