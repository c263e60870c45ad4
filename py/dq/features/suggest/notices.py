"""Says what `dq suggest` could not learn from, and why a gap gets no suggestion."""

from collections.abc import Iterator, Sequence

from dq.features.suggest.tables import ReadTables
from dq.model import words
from dq.model.records import Dimension
from dq.project.workspace import Workspace
from dq.scoring.coverage import EXAMPLE_TESTS

_REASONS_FOR_NO_CHECK: dict[Dimension, str] = {
    "uniqueness": "no column is clearly its key",
    "completeness": "no column is clearly required",
    "timeliness": "it has no load time at which rows still arrive",
    "validity": "no column has clear bounds, values or a format",
    "integrity": "no column clearly refers to another table",
    "consistency": "it has no labels to watch and no dates in a clear order",
    "accuracy": "only you know a trusted table to compare it with",
}


def about_tables(workspace: Workspace, tables: ReadTables) -> Iterator[str]:
    for asset_id, relation in tables.relations.items():
        if relation.where:
            label = workspace.label(asset_id)
            yield f"FILTERED {label}: its checks read only the rows where {relation.where}"
    if empty_labels := [table.label for table in tables.profiles if not table.rows]:
        examples = ", ".join(empty_labels[:5]) + words.and_more(len(empty_labels[5:]))
        yield f"EMPTY {examples}: there are no rows to learn from."


def about_gaps(label: str, gaps: Sequence[Dimension]) -> Iterator[str]:
    """Yield one notice for the gaps of a table that no suggestion closes, if it has any."""
    if gaps:
        reasons = "; ".join(f"{gap} ({EXAMPLE_TESTS[gap]}), as {_REASONS_FOR_NO_CHECK[gap]}" for gap in gaps)
        yield (
            f"STILL OPEN {label}: there is no suggestion for {reasons}. "
            "Write such a check yourself, or list the dimension in meta.dq_not_applicable."
        )
