"""Questions about a manifest that its versions answer in different ways."""

import re
from collections import Counter

from dq.dbt.artifacts.shapes import Manifest, Node
from dq.model.records import Graph

OUR_PACKAGE = "dq"
ASSET_KINDS = frozenset({"model", "seed", "snapshot", "source"})

# `dq docs` adds its lines to a test's description under this.
NOTES_HEADING = "**Data quality (dq)**\n\n"

_DBT_TESTS = frozenset({"not_null", "unique", "accepted_values", "relationships"})
_PACKAGES_WITHOUT_QUERIES = ("dq.", "dbt.", "dbt_utils.", "dbt_expectations.")
_TESTS_WITH_QUERIES = ("dbt_expectations.expect_row_values_to_have_data_for_every_n_datepart",)
_OTHER_CALL = re.compile(r"\{%|\{\{(?!\s*(?:'[^']*'|(?:ref|source|var|env_var)\([^()]*\))\s*\}\})")
_CALL = re.compile(r"\b(ref|source)\s*\(([^()]*)\)")
_VERSION = re.compile(r"""\b(?:v|version)\s*=\s*['"]?([^'"\s,]+)['"]?""")
_QUOTED = re.compile(r"""['"]([^'"]*)['"]""")


def root_project(manifest: Manifest) -> str:
    if manifest.metadata.project_name:
        return manifest.metadata.project_name

    from hashlib import md5

    # dbt 1.5 gives only a hash of the name.
    nodes = [*manifest.nodes.values(), *(manifest.sources or {}).values()]
    packages = [package for package, _ in Counter(node.package_name for node in nodes).most_common()]
    for package in packages:
        if md5(package.encode(), usedforsecurity=False).hexdigest() == manifest.metadata.project_id:
            return package
    return packages[0] if packages else "project"


def location_of_project(manifest: Manifest, project: str) -> str:
    """The target's schema, which the artifacts do not name.

    Models move between schemas, so tests tell it best: theirs is the target's and a suffix. Where
    generate_schema_name leaves the target's out, the models with no custom schema are in it.
    """
    tests, plain, bare = Counter[str](), Counter[str](), Counter[str]()
    for node in manifest.nodes.values():
        custom = node.config.schema
        if node.resource_type == "test":
            custom = custom or "dbt_test__audit"
            (bare if node.schema == custom else tests)[node.location().removesuffix(f"_{custom}")] += 1
        elif node.resource_type == "model" and node.package_name == project and not custom:
            plain[node.location()] += 1
    places = tests or plain or bare
    return max(sorted(places), key=places.__getitem__, default="")


def without_notes(description: str) -> str:
    own, heading, _ = description.partition(NOTES_HEADING)
    return own.removesuffix("\n\n") if heading else own


def label(asset: Node) -> str:
    name = f"{asset.source_name}.{asset.name}" if asset.source_name else asset.name
    return name if asset.version is None else f"{name}.v{asset.version}"


def has_load_time(source: Node, manifest: Manifest) -> bool:
    """Without a field or a query, only a warehouse that records when a table changed can tell its age."""
    keeps_no_record = manifest.metadata.adapter_type in ("duckdb", "postgres", "spark")
    return bool(source.loaded_at_field or source.loaded_at_query) or not keeps_no_record


def type_of_test(node: Node, manifest: Manifest) -> str | None:
    """The macro that a generic test runs, as "package.name". A bare name may be anyone's."""
    metadata = node.test_metadata
    if metadata is None:
        return None
    if metadata.namespace:
        return f"{metadata.namespace}.{metadata.name}"
    suffix = ".test_" + metadata.name
    for macro in node.depends_on.macros or ():
        if macro and macro.endswith(suffix):
            return f"{macro[len('macro.') : -len(suffix)]}.{metadata.name}"
    overridden = f"macro.{node.package_name}{suffix}" in (manifest.macros or ())
    return f"{'dbt' if metadata.name in _DBT_TESTS and not overridden else node.package_name}.{metadata.name}"


def text_of_test(node: Node, assets: dict[str, Node]) -> str:
    """Return all that the project says of a test: its arguments, its SQL and the tables that it reads."""
    arguments = (node.test_metadata and node.test_metadata.kwargs) or {}
    tables = (assets[parent].relation_name for parent in node.depends_on.nodes or () if parent in assets)
    return " ".join(map(str, [*arguments.values(), node.config.where, node.raw_code, *tables]))


def compiles_without_queries(node: Node, test: str | None, compiled_sql: str) -> bool:
    """Return whether a test's compiled SQL is known to hold no answer to a query, and so no row's value."""
    if "__dbt__cte__" in compiled_sql:
        return False
    if test is None:
        return not node.depends_on.macros and "adapter." not in (node.raw_code or "")
    if not test.startswith(_PACKAGES_WITHOUT_QUERIES) or test in _TESTS_WITH_QUERIES:
        return False
    arguments = (node.test_metadata and node.test_metadata.kwargs) or {}
    return not any(name != "model" and _OTHER_CALL.search(str(value)) for name, value in arguments.items())


def subject_of_test(node: Node, assets: dict[str, Node]) -> str | None:
    """The asset that a test is about. The order of `depends_on` varies by version: a last resort."""
    if node.attached_node in assets:
        return node.attached_node
    candidates = [parent for parent in dict.fromkeys(node.depends_on.nodes or ()) if parent in assets]
    if len(candidates) == 1:
        return candidates[0]
    if node.test_metadata is None or not candidates:
        return None

    arguments = node.test_metadata.kwargs or {}
    named = [each for each in candidates if _refers_to(str(arguments.get("model")), assets[each])]
    candidates = named or candidates
    children = [each for each in candidates if not _refers_to(str(arguments.get("to")), assets[each])]
    in_name = [each for each in children if f"{node.test_metadata.name}_{assets[each].name}_" in node.name]
    return max(in_name, key=lambda each: len(assets[each].name), default=(children or candidates)[-1])


def read_call(expression: str) -> tuple[str | None, str, str | None] | None:
    """The source, the name and the version in a ref() or source()."""
    call = _CALL.search(expression)
    names = _QUOTED.findall(_VERSION.sub("", call[2])) if call else []
    if not call or not names or (call[1] == "source" and len(names) != 2):
        return None
    version = _VERSION.search(call[2])
    return names[0] if call[1] == "source" else None, names[-1], version[1] if version else None


def _refers_to(expression: str, asset: Node) -> bool:
    return read_call(expression) in [
        (asset.source_name, asset.name, version) for version in (None, str(asset.version))
    ]


def columns_of_test(node: Node) -> tuple[str, ...]:
    given = node.column_name or (node.test_metadata and (node.test_metadata.kwargs or {}).get("column_name"))
    if not given:
        return ()
    return tuple(map(unquoted, given)) if isinstance(given, list) else (unquoted(given),)


def unquoted(column: object) -> str:
    name = str(column)
    if len(name) > 2 and name[0] == name[-1] and name[0] in '"`' and name[0] not in name[1:-1]:
        return name[1:-1]
    return name


def owner_names(owner: object) -> tuple[str, ...]:
    """An owner is written as a name, a list of names, or a mapping with a name or an email."""
    if isinstance(owner, dict):
        return owner_names(owner.get("name") or owner.get("email") or owner.get("team"))
    if isinstance(owner, list):
        return tuple(dict.fromkeys(name for each in owner for name in owner_names(each)))
    return (name,) if owner and (name := str(owner).strip()) else ()


def read_graph(manifest: Manifest, assets: dict[str, Node]) -> Graph:
    exposures = {
        key: node for key, node in (manifest.exposures or {}).items() if node.config.enabled is not False
    }
    # An exposure may depend on a model through a metric.
    parts = (manifest.metrics, manifest.semantic_models, manifest.saved_queries, manifest.functions)
    return Graph(
        parents={
            key: node.depends_on.nodes or []
            for part in (assets, exposures, *parts)
            for key, node in (part or {}).items()
        },
        models=frozenset(key for key, node in assets.items() if node.resource_type in ("model", "snapshot")),
        exposures={key: node.name for key, node in exposures.items()},
    )
