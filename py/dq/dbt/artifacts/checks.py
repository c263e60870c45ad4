"""Building Asset and Check records from the nodes of a manifest.

An asset is a model, seed, snapshot or source. A check is a data test, or a source's freshness rule.
macros/history/catalog.sql follows the same rules for the history in the warehouse.
"""

from contextlib import suppress
from pathlib import Path

import msgspec

from dq.config.settings import Settings
from dq.dbt.artifacts import classify, invocation, nodes, outcomes
from dq.dbt.artifacts.check_settings import CheckSettingsReader
from dq.dbt.artifacts.freshness import FreshnessResults
from dq.dbt.artifacts.shapes import Manifest, Node, RunResults
from dq.model import identity
from dq.model.errors import DqError
from dq.model.records import (
    RULE_META_KEY,
    RULESET_META_KEY,
    SOURCE_FRESHNESS,
    Asset,
    Check,
    Dimension,
    Outcome,
)

_PAUSED = Outcome("not_evaluated", "its rule is paused")


class CheckReader:
    """Reads a manifest's checks, and collects the assets that they are about.

    `assets` starts with the root project's assets. Another package's is added when a check on it is read.
    """

    def __init__(self, manifest: Manifest, settings: Settings, project_dir: Path | None) -> None:
        self._manifest = manifest
        self.project_name = nodes.root_project_name(manifest)
        self._settings_reader = CheckSettingsReader(project_dir, self.project_name)
        # A bare name in `test_dimensions` may be a singular test, or a generic test of the project or of dbt.
        # So each name is also entered under both of those packages.
        self._configured_dimensions: dict[str, Dimension | None] = {
            f"{package}.{test}": dimension
            for test, dimension in settings.test_dimensions.items()
            for package in (self.project_name, "dbt")
        } | settings.test_dimensions
        self._owners_by_group = {
            group.name: nodes.owner_names(group.owner) for group in (manifest.groups or {}).values()
        }
        # Every node that could be an asset, by its id.
        self.asset_nodes: dict[str, Node] = {}
        # Disabled nodes and dq's own models are not assets, and the tests on them are not checks.
        self._excluded_ids: set[str] = set()
        for section in (manifest.nodes, manifest.sources or {}):
            for node_id, node in section.items():
                if node.resource_type not in nodes.ASSET_KINDS:
                    continue
                is_dq_model = node.package_name == nodes.DQ_PACKAGE and self.project_name != nodes.DQ_PACKAGE
                if node.config.enabled is False or is_dq_model:
                    self._excluded_ids.add(node_id)
                else:
                    self.asset_nodes[node_id] = node
        self.assets: dict[str, Asset] = {}
        for node_id, node in self.asset_nodes.items():
            if node.package_name == self.project_name:
                self._add_asset(node_id)

    def test_checks(self, results: RunResults) -> list[Check]:
        """Return a check for each enabled data test, whether or not `results` has a result for it."""
        ended_at = invocation.generated_at(results)
        results_by_id = {result.unique_id: result for result in results.results}
        checks = []
        for test_id, node in self._manifest.nodes.items():
            if node.resource_type != "test" or node.config.enabled is False:
                continue
            if node.attached_node in self._excluded_ids:
                continue
            outcome, compiled_sql = outcomes.NOT_RUN, None
            if result := results_by_id.get(test_id):
                # A database error can quote the data, so only the names in this text are kept from it.
                project_text = nodes.text_of_test(node, self.asset_nodes) if result.status == "error" else ""
                outcome = outcomes.outcome_of_test(result, node.config, ended_at, project_text)
                compiled_sql = result.compiled_code
            try:
                checks.append(self._test_check(test_id, node, outcome, compiled_sql))
            except DqError as error:
                raise DqError(f"test {node.name} ({node.file()}): {error}") from None
        return identity.deduplicate_keys(checks)

    def paused_checks(self) -> list[Check]:
        """Return a check for each disabled test that was written from a rule, if its asset is enabled."""
        tests = {
            test_id: node
            for test_id, node in self._manifest.nodes.items()
            if node.config.enabled is False and node.resource_type == "test"
        }
        for test_id, variants in (self._manifest.disabled or {}).items():
            if test_id.startswith("test.") and test_id not in self._manifest.nodes and variants:
                with suppress(msgspec.ValidationError):
                    tests[test_id] = msgspec.convert(variants, list[Node])[0]
        # dbt does not say which source a disabled test is on, but a ruleset is named after its asset.
        source_ids = {asset.label: asset.id for asset in self.assets.values() if asset.kind == "source"}
        checks = []
        for test_id, node in sorted(tests.items()):
            meta = node.all_meta()
            asset_id = node.attached_node or source_ids.get(str(meta.get(RULESET_META_KEY)))
            if RULE_META_KEY in meta and asset_id in self.assets:
                attached = msgspec.structs.replace(node, attached_node=asset_id)
                try:
                    checks.append(self._test_check(test_id, attached, _PAUSED, None))
                except DqError as error:
                    raise DqError(f"test {node.name} ({node.file()}): {error}") from None
        return checks

    def freshness_checks(self, results: FreshnessResults) -> list[Check]:
        """Return a check for each source that has a freshness rule that dbt can run, or has run."""
        checks = []
        for source_id, node in (self._manifest.sources or {}).items():
            can_be_measured = nodes.has_load_time(node, self._manifest)
            limits = outcomes.freshness_limits(node.freshness) if can_be_measured else ()
            if source_id not in self.asset_nodes or not (limits or results.measured_limits(source_id)):
                continue
            asset = self.assets.get(source_id) or self._add_asset(source_id)
            meta = node.all_meta()
            try:
                severity = classify.severity_of(meta)
                is_scored = classify.is_scored(meta)
            except DqError as error:
                raise DqError(f"source {asset.label} ({asset.file}): {error}") from None
            checks.append(
                Check(
                    id=source_id,
                    name=f"source_freshness_{node.source_name}_{node.name}",
                    test=SOURCE_FRESHNESS,
                    asset=source_id,
                    dimension="timeliness",
                    severity=severity,
                    outcome=results.outcome(source_id, node, limits),
                    scored=is_scored,
                    owners=asset.owners,
                    tags=asset.tags,
                    file=asset.file,
                    package=node.package_name,
                    key=identity.key_of(asset, SOURCE_FRESHNESS),
                    version=identity.digest(node.loaded_at_field, *(float(limit.value) for limit in limits)),
                    settings=self._settings_reader.settings_of_source(node, limits),
                )
            )
        return checks

    def _test_check(self, test_id: str, node: Node, outcome: Outcome, compiled_sql: str | None) -> Check:
        asset_id = nodes.asset_of_test(node, self.asset_nodes)
        asset = (self.assets.get(asset_id) or self._add_asset(asset_id)) if asset_id else None
        test_type = nodes.type_of_test(node, self._manifest)
        arguments = node.test_arguments()
        config = node.config
        meta = node.all_meta()
        test_owners = nodes.owner_names(meta["owner"]) if "owner" in meta else ()
        tags = asset.tags if asset else ()
        if node.tags or config.tags:
            tags = tuple(dict.fromkeys([*node.all_tags(), *tags]))
        other_asset_ids = [
            parent_id
            for parent_id in node.depends_on.nodes or ()
            if parent_id != asset_id and parent_id in self.asset_nodes
        ]
        is_relationship = other_asset_ids and "to" in arguments
        if asset:
            key = identity.key_of(asset, node.name, test_type, arguments)
        else:
            locations = (self.asset_nodes[other_id].location() for other_id in other_asset_ids)
            key = identity.key_without_asset(node.name, locations)
        checksum = (node.checksum and node.checksum.checksum) or ""
        is_sql_safe_to_show = compiled_sql and nodes.compiles_without_queries(node, test_type, compiled_sql)
        return Check(
            id=test_id,
            name=node.name,
            test=test_type,
            asset=asset_id,
            dimension=classify.dimension_of(
                test_type or node.name, meta, arguments, self._configured_dimensions
            ),
            severity=classify.severity_of(meta),
            outcome=outcome,
            scored=classify.is_scored(meta),
            columns=nodes.columns_of_test(node),
            owners=test_owners or (asset and asset.owners) or self._group_owners(node.group or config.group),
            tags=tags,
            file=node.file(),
            reads=() if asset else tuple(other_asset_ids),
            also_reads=tuple(other_asset_ids) if asset else (),
            parent=nodes.label(self.asset_nodes[other_asset_ids[0]]) if is_relationship else None,
            arguments=arguments,
            where=config.where,
            description=nodes.without_notes(node.description) if node.description else "",
            package=node.package_name,
            sql=compiled_sql if compiled_sql and is_sql_safe_to_show else "",
            ruleset=str(meta[RULESET_META_KEY]) if RULESET_META_KEY in meta else None,
            rule=str(meta[RULE_META_KEY]) if RULE_META_KEY in meta else None,
            key=key,
            version=identity.digest(
                test_id, config.where, config.warn_if, config.error_if, config.severity, checksum
            ),
            settings=self._settings_reader.settings_of_test(node, asset.name if asset else None),
        )

    def _add_asset(self, node_id: str) -> Asset:
        node = self.asset_nodes[node_id]
        meta = node.all_meta()
        group = node.group or node.config.group
        label = nodes.label(node)
        try:
            not_applicable = classify.listed_dimensions(meta, "dq_not_applicable")
            applicable = classify.listed_dimensions(meta, "dq_applicable")
        except DqError as error:
            raise DqError(
                f"{node.resource_type} {label} ({_yaml_file(node) or node.file()}): {error}"
            ) from None
        asset = self.assets[node_id] = Asset(
            id=node_id,
            name=node.name,
            label=label,
            kind=node.resource_type,
            fqn=node.fqn,
            file=node.file(),
            yaml_file=_yaml_file(node),
            owners=nodes.owner_names(meta.get("owner") or meta.get("owners")) or self._group_owners(group),
            group=group,
            tags=tuple(dict.fromkeys(node.all_tags())),
            columns=tuple(map(nodes.unquoted, node.columns or ())),
            not_applicable=not_applicable,
            location=node.location(),
            applicable=applicable,
        )
        return asset

    def _group_owners(self, group: str | None) -> tuple[str, ...]:
        """Return the names of a dbt group's owners, or the group's own name if it has none."""
        return (self._owners_by_group.get(group) or (group,)) if group else ()


def _yaml_file(node: Node) -> str | None:
    """Return the YAML file that documents an asset. dbt writes a patch_path as "package://path"."""
    if node.resource_type == "source":
        return node.file()
    return node.patch_path.rpartition("://")[2].replace("\\", "/") if node.patch_path else None
