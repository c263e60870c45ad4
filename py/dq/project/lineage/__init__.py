"""Column lineage tells which columns of which assets each column's values are made from."""

from dq.project.lineage.copies import Copy
from dq.project.lineage.project import ColumnLineage, ColumnRef, TracedAsset
from dq.project.lineage.query import TableName
from dq.project.lineage.uses import Use, UseKind

__all__ = ["ColumnLineage", "ColumnRef", "Copy", "TableName", "TracedAsset", "Use", "UseKind"]
