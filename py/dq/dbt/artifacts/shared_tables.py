"""Finding the nodes that are one table in the warehouse, such as a seed and a source that points at it.

macros/history/coverage.sql follows the same rules.
"""

import re
from collections import defaultdict

from dq.dbt.artifacts.dialects import name_case
from dq.dbt.artifacts.shapes import Node

# Each asset of a table is shown with the names and checks of the others, which takes time with the square of
# their number. More nodes than this on one relation are counted apart.
_MAX_NODES_OF_A_TABLE = 20
_NAME = re.compile(r'"[^"]+"|`[^`]+`|[\w$]+')


def find_shared_tables(asset_nodes: dict[str, Node], adapter: str | None) -> dict[str, tuple[str, ...]]:
    """Return the value of `Graph.shared_tables`."""
    ids_by_spelling = defaultdict(list)
    for node_id, node in asset_nodes.items():
        if node.relation_name:
            ids_by_spelling[node.relation_name.lower().replace('"', "").replace("`", "")].append(node_id)
    # Names that differ only in case and quotes are few, and only they need a closer look.
    ids_by_table = defaultdict(list)
    for node_ids in ids_by_spelling.values():
        if 1 < len(node_ids) <= _MAX_NODES_OF_A_TABLE:
            for node_id in sorted(node_ids, key=lambda node_id: (node_id.startswith("source."), node_id)):
                ids_by_table[_stored_name(asset_nodes[node_id].relation_name or "", adapter)].append(node_id)
    return {
        node_id: tuple(node_ids)
        for node_ids in ids_by_table.values()
        if len(node_ids) > 1
        for node_id in node_ids
    }


def _stored_name(relation_name: str, adapter: str | None) -> tuple[str, ...]:
    """Return the parts of a relation's name, spelled as the warehouse looks them up."""
    names = _NAME.findall(relation_name)
    if ".".join(names) != relation_name:
        # It is no name. A source of dbt-duckdb can be a file's path, or a call of read_csv.
        return (relation_name,)
    case = name_case(adapter)
    stored_names = []
    for name in names:
        is_quoted = name[0] in '"`'
        bare_name = name[1:-1] if is_quoted else name
        if case == "ignored" or (case != "kept" and not is_quoted):
            bare_name = bare_name.upper() if case == "upper" else bare_name.lower()
        stored_names.append(bare_name)
    return tuple(stored_names)
