"""Answering questions about a manifest's nodes, in the same way for every version of dbt."""

import re
from collections import Counter

from dq.dbt.artifacts.dialects import has_freshness_metadata
from dq.dbt.artifacts.shapes import Manifest, Node
from dq.dbt.artifacts.shared_tables import find_shared_tables
from dq.dbt.artifacts.static_tables import find_static_tables
from dq.model.records import Asset, Graph

DQ_PACKAGE = "dq"
# An asset is a node of one of these types: a table that a test can be about.
ASSET_KINDS = frozenset({"model", "seed", "snapshot", "source"})

# `dq docs` adds its notes to a test's description under this heading.
NOTES_HEADING = "**Data quality (dq)**\n\n"

_DBT_BUILT_IN_TESTS = frozenset({"not_null", "unique", "accepted_values", "relationships"})
# The tests of these packages put no value from a query into their SQL, except for _TESTS_WITH_QUERIES.
_PACKAGES_WITHOUT_QUERIES = ("dq.", "dbt.", "dbt_utils.", "dbt_expectations.")
_TESTS_WITH_QUERIES = ("dbt_expectations.expect_row_values_to_have_data_for_every_n_datepart",)
# Any Jinja but a string literal or a plain call of ref, source, var or env_var.
_JINJA_THAT_MAY_QUERY = re.compile(r"\{%|\{\{(?!\s*(?:'[^']*'|(?:ref|source|var|env_var)\([^()]*\))\s*\}\})")
_REF_OR_SOURCE = re.compile(r"\b(ref|source)\s*\(([^()]*)\)")
_VERSION_ARGUMENT = re.compile(r"""\b(?:v|version)\s*=\s*['"]?([^'"\s,]+)['"]?""")
_STRING_LITERAL = re.compile(r"""['"]([^'"]*)['"]""")


def root_project_name(manifest: Manifest) -> str:
    if manifest.metadata.project_name:
        return manifest.metadata.project_name

    from hashlib import md5

    # dbt 1.5 gives only a hash of the name. If no package matches it, take the one with the most nodes.
    nodes = [*manifest.nodes.values(), *(manifest.sources or {}).values()]
    packages = [package for package, _ in Counter(node.package_name for node in nodes).most_common()]
    for package in packages:
        if md5(package.encode(), usedforsecurity=False).hexdigest() == manifest.metadata.project_id:
            return package
    return packages[0] if packages else "project"


def location_of_project(manifest: Manifest, project_name: str) -> str:
    """Infer the target's "database.schema", which the artifacts do not name.

    Models move between schemas, so tests are the best evidence: a test's schema is the target's schema plus
    a suffix. If generate_schema_name drops the target's schema from that name, the next best evidence is
    the models that have no custom schema.
    """
    # Each node votes for a location, in one of three polls. The best poll that has any votes decides.
    tests_with_target_schema = Counter[str]()
    models_in_target_schema = Counter[str]()
    tests_without_target_schema = Counter[str]()
    for node in manifest.nodes.values():
        custom_schema = node.config.schema
        if node.resource_type == "test":
            custom_schema = custom_schema or "dbt_test__audit"
            votes = tests_without_target_schema if node.schema == custom_schema else tests_with_target_schema
            votes[node.location().removesuffix(f"_{custom_schema}")] += 1
        elif node.resource_type == "model" and node.package_name == project_name and not custom_schema:
            models_in_target_schema[node.location()] += 1
    votes = tests_with_target_schema or models_in_target_schema or tests_without_target_schema
    return max(sorted(votes), key=votes.__getitem__, default="")


def without_notes(description: str) -> str:
    """Return a description without the notes that `dq docs` added to it."""
    user_text, has_notes, _ = description.partition(NOTES_HEADING)
    return user_text.removesuffix("\n\n") if has_notes else user_text


def label(asset: Node) -> str:
    """Return the name to show for an asset, such as "orders", "raw.orders" or "orders.v2"."""
    name = f"{asset.source_name}.{asset.name}" if asset.source_name else asset.name
    return name if asset.version is None else f"{name}.v{asset.version}"


def has_load_time(source: Node, manifest: Manifest) -> bool:
    """Return whether dbt can tell a source's age: by a field, by a query or from the warehouse's metadata."""
    has_own_way = source.loaded_at_field or source.loaded_at_query
    return bool(has_own_way) or has_freshness_metadata(manifest.metadata.adapter_type)


def type_of_test(node: Node, manifest: Manifest) -> str | None:
    """Return the generic test whose macro runs, as "package.test", or None for a singular test.

    A name without a package may mean dbt's test, the project's own test, or the project's override of dbt's.
    """
    generic = node.test_metadata
    if generic is None:
        return None
    if generic.namespace:
        return f"{generic.namespace}.{generic.name}"
    macro_suffix = ".test_" + generic.name
    for macro_id in node.depends_on.macros or ():
        if macro_id and macro_id.endswith(macro_suffix):
            package = macro_id[len("macro.") : -len(macro_suffix)]
            return f"{package}.{generic.name}"
    is_overridden = f"macro.{node.package_name}{macro_suffix}" in (manifest.macros or ())
    package = "dbt" if generic.name in _DBT_BUILT_IN_TESTS and not is_overridden else node.package_name
    return f"{package}.{generic.name}"


def text_of_test(node: Node, asset_nodes: dict[str, Node]) -> str:
    """Return all that the project says about a test: its arguments, its SQL and the tables that it reads."""
    relations = (
        asset_nodes[parent_id].relation_name
        for parent_id in node.depends_on.nodes or ()
        if parent_id in asset_nodes
    )
    return " ".join(map(str, [*node.test_arguments().values(), node.config.where, node.raw_code, *relations]))


def compiles_without_queries(node: Node, test_type: str | None, compiled_sql: str) -> bool:
    """Return whether compiling the test surely ran no query, whose result could put data into its SQL."""
    # This marks an inlined ephemeral model, which may have run queries while it compiled.
    if "__dbt__cte__" in compiled_sql:
        return False
    if test_type is None:
        return not node.depends_on.macros and "adapter." not in (node.raw_code or "")
    if not test_type.startswith(_PACKAGES_WITHOUT_QUERIES) or test_type in _TESTS_WITH_QUERIES:
        return False
    return not any(
        name != "model" and _JINJA_THAT_MAY_QUERY.search(str(value))
        for name, value in node.test_arguments().items()
    )


def asset_of_test(node: Node, asset_nodes: dict[str, Node]) -> str | None:
    """Return the id of the asset that a test is about, or None if there is no single such asset."""
    if node.attached_node in asset_nodes:
        return node.attached_node
    candidates = [
        parent_id for parent_id in dict.fromkeys(node.depends_on.nodes or ()) if parent_id in asset_nodes
    ]
    if len(candidates) == 1:
        return candidates[0]
    if node.test_metadata is None or not candidates:
        return None

    # Prefer the asset in the `model` argument, then one that is not in `to`, then one in the test's name.
    # The order of `depends_on` varies with dbt's version, so it is the last resort.
    arguments = node.test_arguments()
    model, to = str(arguments.get("model")), str(arguments.get("to"))
    in_model = [asset_id for asset_id in candidates if _refers_to(model, asset_nodes[asset_id])]
    candidates = in_model or candidates
    not_in_to = [asset_id for asset_id in candidates if not _refers_to(to, asset_nodes[asset_id])]
    in_test_name = [
        asset_id
        for asset_id in not_in_to
        if f"{node.test_metadata.name}_{asset_nodes[asset_id].name}_" in node.name
    ]
    if in_test_name:
        return max(in_test_name, key=lambda asset_id: len(asset_nodes[asset_id].name))
    return (not_in_to or candidates)[-1]


def parse_call(expression: str) -> tuple[str | None, str, str | None] | None:
    """Return (source name, name, version) of the first ref() or source() in an expression, or None."""
    call = _REF_OR_SOURCE.search(expression)
    if not call:
        return None
    function, arguments = call.groups()
    names = _STRING_LITERAL.findall(_VERSION_ARGUMENT.sub("", arguments))
    if not names or (function == "source" and len(names) != 2):
        return None
    source_name = names[0] if function == "source" else None
    version = _VERSION_ARGUMENT.search(arguments)
    return source_name, names[-1], version[1] if version else None


def _refers_to(expression: str, asset: Node) -> bool:
    """Return whether the expression's ref() or source() names the asset, with or without its version."""
    return parse_call(expression) in [
        (asset.source_name, asset.name, version) for version in (None, str(asset.version))
    ]


def columns_of_test(node: Node) -> tuple[str, ...]:
    """Return the names in a test's `column_name`, which holds one column or a list of them."""
    column_name = node.column_name or node.test_arguments().get("column_name")
    if not column_name:
        return ()
    return tuple(map(unquoted, column_name)) if isinstance(column_name, list) else (unquoted(column_name),)


def unquoted(column: object) -> str:
    """Return a column's name without the double quotes or backticks around it."""
    name = str(column)
    if len(name) > 2 and name[0] == name[-1] and name[0] in '"`' and name[0] not in name[1:-1]:
        return name[1:-1]
    return name


def owner_names(owner: object) -> tuple[str, ...]:
    """Return the names in an `owner`: one name, a mapping with a name, email or team, or a list of those."""
    if isinstance(owner, dict):
        return owner_names(owner.get("name") or owner.get("email") or owner.get("team"))
    if isinstance(owner, list):
        # "Finance" and "finance" are one owner, which keeps its first spelling.
        spellings: dict[str, str] = {}
        for co_owner in owner:
            for name in owner_names(co_owner):
                spellings.setdefault(name.lower(), name)
        return tuple(spellings.values())
    name = str(owner).strip() if owner else ""
    return (name,) if name else ()


def read_graph(manifest: Manifest, asset_nodes: dict[str, Node], assets: dict[str, Asset]) -> Graph:
    exposures = {
        node_id: node
        for node_id, node in (manifest.exposures or {}).items()
        if node.config.enabled is not False
    }
    # An exposure may depend on a model through one of these, such as a metric.
    intermediaries = (manifest.metrics, manifest.semantic_models, manifest.saved_queries, manifest.functions)
    shared_tables = find_shared_tables(asset_nodes, manifest.metadata.adapter_type)
    return Graph(
        parents={
            node_id: node.depends_on.nodes or []
            for section in (asset_nodes, exposures, *intermediaries)
            for node_id, node in (section or {}).items()
        },
        models=frozenset(
            node_id for node_id, node in asset_nodes.items() if node.resource_type in ("model", "snapshot")
        ),
        exposures={node_id: node.name for node_id, node in exposures.items()},
        shared_tables=shared_tables,
        static_ids=find_static_tables(asset_nodes, shared_tables, assets),
    )
