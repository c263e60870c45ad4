"""Column lineage: which columns of which assets each column's values are made from."""

from dq.project.lineage.project import ColumnLineage, ColumnRef, Traced
from dq.project.lineage.query import TableName

__all__ = ["ColumnLineage", "ColumnRef", "TableName", "Traced"]
