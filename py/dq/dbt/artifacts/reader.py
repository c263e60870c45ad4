"""Joins manifest.json, run_results.json and sources.json into one Run."""

from pathlib import Path

from dq.config.settings import Settings
from dq.dbt.artifacts import classify, files, invocation, nodes, outcomes, targets
from dq.dbt.artifacts.builds import read_builds
from dq.dbt.artifacts.check_settings import SettingsReader
from dq.dbt.artifacts.freshness import FreshnessResults, without_unproven_passes
from dq.dbt.artifacts.log import Log, read_log
from dq.dbt.artifacts.settings_notices import unused_dimension_notices, var_notices
from dq.dbt.artifacts.shapes import Arguments, Manifest, Metadata, Node, RunResults
from dq.dbt.artifacts.unseen import UnseenRuns
from dq.model import identity
from dq.model.errors import DqError
from dq.model.records import (
    OTHER_TARGET,
    RULESET,
    SOURCE_FRESHNESS,
    Asset,
    Check,
    DbtOptions,
    Dimension,
    Environment,
    Outcome,
    Run,
)


def read_run(target: Path, settings: Settings, project_dir: Path | None = None) -> Run:
    """With `project_dir`, dbt's log, the profile and the YAML files fill in what the artifacts omit."""
    files.refuse_oversized(target)
    results = files.load(target, files.RUN_RESULTS)
    command = invocation.testing_command(results)
    manifest = files.load(target, files.MANIFEST)
    sources = files.load(target, files.SOURCES) if (target / files.SOURCES.file).exists() else None
    notices = invocation.pair_notices(manifest, results)
    at, arguments = invocation.generated_at(results), results.args or Arguments()

    log, known_targets = Log(), targets.Targets()
    if project_dir:
        ids = [artifact.metadata.invocation_id or "" for artifact in (results, sources) if artifact]
        log = read_log(project_dir, arguments, ids)
        known_targets = targets.read_targets(project_dir, arguments, log.find(ids[0]))
    project = _ProjectReader(manifest, settings, project_dir)
    location = nodes.location_of_project(manifest, project.name)
    environment = Environment(project.name, location, str(arguments.target or ""), known_targets.default)

    tests = project.test_checks(results)
    freshness = FreshnessResults(sources, manifest, log, environment.target_name)
    source_checks = project.freshness_checks(freshness)
    notices += unused_dimension_notices(settings, tests)
    if source_checks:
        notices += freshness.notices(at)
    notices += var_notices(settings, manifest, arguments)

    unfit = invocation.unfit_for_history(manifest, results)
    doubts = invocation.doubts_from_log(
        log, project_dir or target.parent, target, results, sources if source_checks else None
    )
    if unfit == OTHER_TARGET:
        doubts.append("manifest.json and run_results.json are of different targets. Run the tests again.")
    run = Run(
        project=project.name,
        assets=dict(sorted(project.assets.items())),
        checks=tests + source_checks,
        graph=nodes.read_graph(manifest, project.nodes),
        command=command,
        invocation_id=results.metadata.invocation_id,
        at=at,
        dbt_version=results.metadata.dbt_version,
        adapter=manifest.metadata.adapter_type,
        notices=tuple(notices),
        doubts=tuple(doubts),
        builds=read_builds(manifest, results, at),
        unseen_outcomes=UnseenRuns(
            manifest, log, results.metadata.invocation_id, environment.target_name
        ).outcomes,
        environment=environment,
        options=targets.dbt_options(arguments),
        unfit=unfit,
        freshness=freshness.invocation if source_checks else None,
        foreign_freshness_id=freshness.foreign_id,
        unproven_sources=freshness.unproven(manifest),
    )
    return without_unproven_passes(run) if run.unproven_sources and known_targets.are_several else run


def read_project(target: Path, settings: Settings) -> Run:
    """The assets and checks of a manifest, none of them run."""
    manifest, no_results = files.load(target, files.MANIFEST), RunResults(Metadata(), [])
    project = _ProjectReader(manifest, settings, None)
    checks = project.test_checks(no_results)
    checks += project.freshness_checks(FreshnessResults(None, manifest, Log(), ""))
    return Run(
        project.name,
        project.assets,
        checks,
        nodes.read_graph(manifest, project.nodes),
        builds=read_builds(manifest, no_results, None),
        environment=Environment(project.name, nodes.location_of_project(manifest, project.name)),
    )


def read_last_options(target: Path) -> tuple[str | None, DbtOptions]:
    """Return the --target and the other options of the invocation that wrote run_results.json."""
    arguments = files.load(target, files.RUN_RESULTS).args or Arguments()
    return arguments.target, targets.dbt_options(arguments)


def read_own_relations(target: Path) -> dict[str, str]:
    """The relation of each enabled model of dq's package, by the model's name."""
    return {
        node.name: node.relation_name
        for node in files.load(target, files.MANIFEST).nodes.values()
        if node.package_name == nodes.OUR_PACKAGE and node.resource_type == "model" and node.relation_name
    }


class _ProjectReader:
    def __init__(self, manifest: Manifest, settings: Settings, project_dir: Path | None) -> None:
        self.manifest = manifest
        self.name = nodes.root_project(manifest)
        self.settings_reader = SettingsReader(project_dir, self.name)
        self.own_tests: dict[str, Dimension | None] = {
            f"{package}.{test}": dimension
            for test, dimension in settings.test_dimensions.items()
            for package in (self.name, "dbt")
        } | settings.test_dimensions
        self.group_owners = {
            group.name: nodes.owner_names(group.owner) for group in (manifest.groups or {}).values()
        }
        # All that could be an asset. Another package's node becomes one when a check on it is found.
        self.nodes: dict[str, Node] = {}
        self.left_out: set[str] = set()
        for part in (manifest.nodes, manifest.sources or {}):
            for key, node in part.items():
                if node.resource_type not in nodes.ASSET_KINDS:
                    continue
                if node.config.enabled is False or node.package_name == nodes.OUR_PACKAGE != self.name:
                    self.left_out.add(key)
                else:
                    self.nodes[key] = node
        self.assets: dict[str, Asset] = {}
        for key, node in self.nodes.items():
            if node.package_name == self.name:
                self._add_asset(key)

    def _owners(self, group: str | None) -> tuple[str, ...]:
        return (self.group_owners.get(group) or (group,)) if group else ()

    def _add_asset(self, key: str) -> Asset:
        node = self.nodes[key]
        meta = node.all_meta()
        group = node.group or node.config.group
        label = nodes.label(node)
        try:
            not_applicable = classify.not_applicable(meta)
        except DqError as error:
            raise DqError(
                f"{node.resource_type} {label} ({_yaml_file(node) or node.file()}): {error}"
            ) from None
        asset = self.assets[key] = Asset(
            id=key,
            name=node.name,
            label=label,
            kind=node.resource_type,
            fqn=node.fqn,
            file=node.file(),
            yaml_file=_yaml_file(node),
            owners=nodes.owner_names(meta.get("owner") or meta.get("owners")) or self._owners(group),
            group=group,
            tags=tuple(dict.fromkeys(node.all_tags())),
            columns=tuple(map(nodes.unquoted, node.columns or ())),
            not_applicable=not_applicable,
            location=node.location(),
        )
        return asset

    def test_checks(self, results: RunResults) -> list[Check]:
        at = invocation.generated_at(results)
        by_id = {result.unique_id: result for result in results.results}
        checks = []
        for key, node in self.manifest.nodes.items():
            if node.resource_type != "test" or node.config.enabled is False:
                continue
            if node.attached_node in self.left_out:
                continue
            result = by_id.get(key)
            names = nodes.text_of_test(node, self.nodes) if result and result.status == "error" else ""
            outcome = outcomes.of_test(result, node.config, at, names) if result else outcomes.NOT_RUN
            try:
                checks.append(self._test_check(key, node, outcome, result.compiled_code if result else None))
            except DqError as error:
                raise DqError(f"test {node.name} ({node.file()}): {error}") from None
        return identity.told_apart(checks)

    def _test_check(self, key: str, node: Node, outcome: Outcome, sql: str | None) -> Check:
        subject = nodes.subject_of_test(node, self.nodes)
        asset = (self.assets.get(subject) or self._add_asset(subject)) if subject else None
        test = nodes.type_of_test(node, self.manifest)
        arguments = (node.test_metadata and node.test_metadata.kwargs) or {}
        meta = node.all_meta()
        owners = nodes.owner_names(meta["owner"]) if "owner" in meta else ()
        tags = asset.tags if asset else ()
        if node.tags or node.config.tags:
            tags = tuple(dict.fromkeys([*node.all_tags(), *tags]))
        others = [each for each in node.depends_on.nodes or () if each != subject and each in self.nodes]
        config, code = node.config, (node.checksum and node.checksum.checksum) or ""
        return Check(
            id=key,
            name=node.name,
            test=test,
            asset=subject,
            dimension=classify.dimension_of(test or node.name, meta, arguments, self.own_tests),
            severity=classify.severity_of(meta),
            outcome=outcome,
            scored=classify.is_scored(meta),
            columns=nodes.columns_of_test(node),
            owners=owners or (asset and asset.owners) or self._owners(node.group or node.config.group),
            tags=tags,
            file=node.file(),
            reads=() if asset else tuple(others),
            parent=nodes.label(self.nodes[others[0]]) if others and "to" in arguments else None,
            arguments=arguments,
            where=node.config.where,
            description=nodes.without_notes(node.description) if node.description else "",
            package=node.package_name,
            sql=sql if sql and nodes.compiles_without_queries(node, test, sql) else "",
            ruleset=str(meta[RULESET]) if RULESET in meta else None,
            key=identity.key_of(asset, node.name, test, arguments)
            if asset
            else identity.key_without_asset(node.name, (self.nodes[each].location() for each in others)),
            version=identity.digest(
                key, config.where, config.warn_if, config.error_if, config.severity, code
            ),
            settings=self.settings_reader.of_test(node, asset.name if asset else None),
        )

    def freshness_checks(self, results: FreshnessResults) -> list[Check]:
        checks = []
        for key, node in (self.manifest.sources or {}).items():
            limits = (
                outcomes.freshness_limits(node.freshness) if nodes.has_load_time(node, self.manifest) else ()
            )
            if key not in self.nodes or not (limits or results.measured_limits(key)):
                continue
            asset = self.assets.get(key) or self._add_asset(key)
            meta = node.all_meta()
            try:
                severity, scored = classify.severity_of(meta), classify.is_scored(meta)
            except DqError as error:
                raise DqError(f"source {asset.label} ({asset.file}): {error}") from None
            checks.append(
                Check(
                    id=key,
                    name=f"source_freshness_{node.source_name}_{node.name}",
                    test=SOURCE_FRESHNESS,
                    asset=key,
                    dimension="timeliness",
                    severity=severity,
                    outcome=results.outcome(key, node, limits),
                    scored=scored,
                    owners=asset.owners,
                    tags=asset.tags,
                    file=asset.file,
                    package=node.package_name,
                    key=identity.key_of(asset, SOURCE_FRESHNESS),
                    version=identity.digest(node.loaded_at_field, *(float(each.value) for each in limits)),
                    settings=self.settings_reader.of_source(node, limits),
                )
            )
        return checks


def _yaml_file(node: Node) -> str | None:
    if node.resource_type == "source":
        return node.file()
    return node.patch_path.rpartition("://")[2].replace("\\", "/") if node.patch_path else None
