"""Finding the static tables: seeds, and the models whose rows surely come from seeds alone.

No new data reaches such a table, so it needs no check of timeliness. dbt's DAG is no proof, as a model
can also name a table directly or read the clock. Whatever is not understood makes a model not static.

macros/history/coverage.sql follows the same rules with the same patterns, which is why no SQL parser is used.
Compiled SQL would not serve either: `dbt test` leaves none, and coverage must not vary with the command.
"""

import re
from collections import defaultdict
from collections.abc import Mapping

from dq.dbt.artifacts.shapes import Node
from dq.model.records import Asset

# The patterns are for code in lower case. The first finds a clock, a hook, or a quote that engines read
# in different ways.
NOT_STATIC = re.compile(
    r"current_?(?:date|time)|localtime|sysdate|systimestamp|run_started_at|datetime\.|_hook|\\'"
    r"|\b(?:now|today|yesterday|cur(?:date|time)|get\w*date|\w+_timestamp)\s*\(\s*\)|\b(?:now|today)\s*['(]"
)
JINJA_WITHOUT_SQL = re.compile(
    r"(?s)[{]#.*?#[}]|[{][{]-?\s*config\s*\(.*?[}][}]|[{]%-?\s*set\s+\w+\s*=.*?%[}]"
)
JINJA_REF = re.compile(r"[{][{]-?\s*(?:ref|source)\s*\([^(){}]*\)\s*-?[}][}]")
OTHER_JINJA = re.compile(r"(?s)[{][{].*?[}][}]|[{]%.*?%[}]")
# Comments match too. There is no group, as dbt 2 crashes on one that takes no part in a match.
SQL_TOKEN = re.compile(r"""(?s)--[^\n]*|/\*.*?\*/|'[^']*'|"[^"]*"|`[^`]*`|[\w.]+|[(),]|[<>!]?=""")
WORDS_AFTER_FROM_CLAUSE = ("where", "group", "having", "qualify", "window", "order", "limit")

# An incremental model or a snapshot keeps rows from earlier builds.
_REBUILT_MATERIALIZATIONS = ("view", "table", "ephemeral")


def find_static_tables(
    asset_nodes: Mapping[str, Node], shared_tables: Mapping[str, tuple[str, ...]], assets: Mapping[str, Asset]
) -> frozenset[str]:
    """Return the ids of the nodes whose tables are static."""
    candidate_ids = [node_id for node_id, node in asset_nodes.items() if node.resource_type == "seed"]
    if not candidate_ids:
        return frozenset()
    children = defaultdict(list)
    unproven_parent_counts = {}
    for node_id, node in asset_nodes.items():
        if node.resource_type == "model" and node.config.materialized in _REBUILT_MATERIALIZATIONS:
            parent_ids = set(node.depends_on.nodes or ())
            unproven_parent_counts[node_id] = len(parent_ids)
            for parent_id in parent_ids:
                children[parent_id].append(node_id)

    def is_declared_live(node_id: str) -> bool:
        node = asset_nodes[node_id]
        is_applicable = node_id in assets and "timeliness" in assets[node_id].applicable
        return bool(is_applicable or node.loaded_at_field or node.loaded_at_query)

    static_ids: set[str] = set()
    while candidate_ids:
        node_id = candidate_ids.pop()
        node = asset_nodes[node_id]
        table_ids = shared_tables.get(node_id, (node_id,))
        if node_id in static_ids or any(map(is_declared_live, table_ids)):
            continue
        if node.resource_type == "model" and not reads_only_its_parents(node.raw_code or ""):
            continue
        static_ids.update(table_ids)
        for table_id in table_ids:
            for child_id in children[table_id]:
                unproven_parent_counts[child_id] -= 1
                if not unproven_parent_counts[child_id]:
                    candidate_ids.append(child_id)
    return frozenset(static_ids)


def reads_only_its_parents(raw_code: str) -> bool:
    """Return whether a model's SQL takes rows only from its refs and sources, and reads no clock.

    Jinja that could write any SQL is accepted only in a select list or after `=`, where it makes no rows.
    """
    if NOT_STATIC.search(raw_code.lower()):
        return False
    code = JINJA_WITHOUT_SQL.sub(" ", raw_code.lower())
    code = OTHER_JINJA.sub(" dq_jinja ", JINJA_REF.sub(" dq_ref ", code))
    known_tables = {"dq_ref"}
    # The clause is "select", "from", "table" where a table must come next, or "other".
    clause = "other"
    # For each open bracket: the clause that goes on after it, and the table that is known once it closes.
    brackets: list[tuple[str, str]] = []
    tokens = ["", "", *(token for token in SQL_TOKEN.findall(code) if token[:2] not in ("--", "/*"))]
    for index, token in enumerate(tokens):
        if token == "(":
            cte_name = tokens[index - 2] if tokens[index - 1] == "as" else "dq_ref"
            brackets.append(("from" if clause == "table" else clause, cte_name))
            clause = "other" if clause == "from" else clause
        elif token == ")":
            if not brackets:
                return False
            clause, cte_name = brackets.pop()
            known_tables.add(cte_name)
        elif token == "select":
            clause = "select"
        elif token in ("with", "union", "except", "intersect"):
            clause = "other"
        elif clause == "table":
            if token not in known_tables:
                return False
            clause = "from"
        elif token in ("from", "join") or (token == "," and clause == "from"):
            clause = "table"
        elif token in WORDS_AFTER_FROM_CLAUSE and clause == "from":
            clause = "other"
        elif token == "table" or (token == "dq_jinja" and clause != "select" and tokens[index - 1] != "="):
            return False
    return "dq_ref" in tokens
