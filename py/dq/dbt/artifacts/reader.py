"""Joining manifest.json, run_results.json and sources.json into one Run.

A Run holds the project's assets (its tables) and checks (its tests and freshness rules), with their results.
"""

from functools import cache, partial
from pathlib import Path
from typing import Any

from dq.config.paths import PROJECT_FILE
from dq.config.settings import Settings
from dq.dbt.artifacts import files, invocation, nodes, omissions, targets
from dq.dbt.artifacts.builds import read_builds
from dq.dbt.artifacts.checks import CheckReader
from dq.dbt.artifacts.code import ArtifactCode
from dq.dbt.artifacts.freshness import FreshnessResults, without_unproven_passes
from dq.dbt.artifacts.log import DbtLog, read_log
from dq.dbt.artifacts.settings_notices import unused_dimension_notices, var_notices, with_var_of_manifest
from dq.dbt.artifacts.shapes import InvocationArguments, Metadata, RunResults
from dq.dbt.artifacts.unseen import UnseenRuns
from dq.model.records import OTHER_TARGET, DbtOptions, Environment, Run


def read_run(artifacts_dir: Path, settings: Settings, project_dir: Path | None = None) -> Run:
    """Return the project's assets and checks, with the results of dbt's last run of tests.

    If `project_dir` is given, dbt's log, the profile and the YAML files fill in what the artifacts omit.
    """
    return read_run_and_settings(artifacts_dir, settings, project_dir)[0]


def read_run_and_settings(
    artifacts_dir: Path, settings: Settings, project_dir: Path | None, *, after_any_command: bool = False
) -> tuple[Run, Settings]:
    """Return the run, and the settings to score it with.

    Artifacts that are away from their dbt_project.yml take the var `dq_settings` from the manifest.
    With `after_any_command`, those of a command that ran no tests give a run in which no check has a result.
    """
    files.refuse_oversized(artifacts_dir)
    results = files.load(artifacts_dir, files.RUN_RESULTS)
    read_command = (
        invocation.keep_only_true_results if after_any_command else invocation.require_testing_command
    )
    command = read_command(results)
    manifest = files.load(artifacts_dir, files.MANIFEST)
    omissions.fill_in_from_manifest(results, manifest, artifacts_dir)
    invocation.refuse_empty_run(results)
    if project_dir and not (project_dir / PROJECT_FILE).is_file():
        settings = with_var_of_manifest(settings, manifest)
    has_sources = (artifacts_dir / files.SOURCES.file_name).exists()
    sources = files.load(artifacts_dir, files.SOURCES) if has_sources else None
    invocation_id = results.metadata.invocation_id
    ended_at = invocation.generated_at(results)
    arguments = results.args or InvocationArguments()

    log = DbtLog()
    profile_targets = targets.ProfileTargets()
    if project_dir:
        invocation_ids = [
            artifact.metadata.invocation_id or "" for artifact in (results, sources) if artifact
        ]
        log = read_log(project_dir, arguments, invocation_ids)
        logged_run = log.find(invocation_id)
        profile_targets = targets.read_targets(project_dir, arguments)
        omissions.fill_in_from_log(results, logged_run, profile_targets.default_name)
        if not arguments.target and logged_run and logged_run.target:
            # Without --target, the log is the best source of the default.
            profile_targets = profile_targets._replace(default_name=logged_run.target)
    notices = invocation.pairing_notices(manifest, results)
    reader = CheckReader(manifest, settings, project_dir)
    environment = Environment(
        project=reader.project_name,
        location=nodes.location_of_project(manifest, reader.project_name),
        target=str(arguments.target or ""),
        default_target=profile_targets.default_name,
    )

    test_checks = reader.test_checks(results)
    freshness = FreshnessResults(sources, manifest, log, environment.target_name)
    freshness_checks = reader.freshness_checks(freshness)
    notices += unused_dimension_notices(settings, test_checks)
    if freshness_checks:
        notices += freshness.notices(ended_at)
    notices += var_notices(settings, manifest, arguments)

    unfit_reason = invocation.unfit_for_history_reason(manifest, results)
    alerts = invocation.out_of_date_alerts_from_log(
        log,
        project_dir or artifacts_dir.parent,
        artifacts_dir,
        results,
        sources if freshness_checks else None,
    )
    if unfit_reason == OTHER_TARGET:
        alerts.append("manifest.json and run_results.json are of different targets. Run the tests again.")
    run = Run(
        project=reader.project_name,
        assets=dict(sorted(reader.assets.items())),
        checks=test_checks + freshness_checks,
        paused=reader.paused_checks(),
        graph=nodes.read_graph(manifest, reader.asset_nodes, reader.assets),
        code=ArtifactCode(artifacts_dir, manifest, results),
        command=command,
        invocation_id=invocation_id,
        at=ended_at,
        dbt_version=results.metadata.dbt_version,
        adapter=manifest.metadata.adapter_type,
        notices=tuple(notices),
        out_of_date_alerts=tuple(alerts),
        builds=read_builds(manifest, results, ended_at),
        unseen_outcomes=UnseenRuns(manifest, log, invocation_id, environment.target_name).outcomes,
        read_configs=cache(partial(_read_configs, artifacts_dir)),
        environment=environment,
        options=targets.dbt_options(arguments),
        unfit_reason=unfit_reason,
        freshness=freshness.invocation if freshness_checks else None,
        foreign_freshness_id=freshness.foreign_invocation_id,
        unproven_source_ids=freshness.unproven_source_ids(manifest),
    )
    # With several targets, a pass in sources.json may be about another target's tables.
    if run.unproven_source_ids and profile_targets.are_several:
        run = without_unproven_passes(run)
    return run, settings


def read_project(artifacts_dir: Path, settings: Settings) -> Run:
    """Return the assets and checks of manifest.json alone. No check has a result."""
    manifest = files.load(artifacts_dir, files.MANIFEST)
    no_results = RunResults(Metadata(), [])
    reader = CheckReader(manifest, settings, None)
    checks = reader.test_checks(no_results)
    checks += reader.freshness_checks(FreshnessResults(None, manifest, DbtLog(), ""))
    return Run(
        project=reader.project_name,
        assets=reader.assets,
        checks=checks,
        paused=reader.paused_checks(),
        graph=nodes.read_graph(manifest, reader.asset_nodes, reader.assets),
        code=ArtifactCode(artifacts_dir, manifest, no_results),
        adapter=manifest.metadata.adapter_type,
        builds=read_builds(manifest, no_results, None),
        read_configs=cache(partial(_read_configs, artifacts_dir)),
        environment=Environment(
            reader.project_name, nodes.location_of_project(manifest, reader.project_name)
        ),
    )


def _read_configs(artifacts_dir: Path) -> dict[str, dict[str, Any]]:
    manifest = files.load(artifacts_dir, files.CONFIGURED_NODES)
    return {
        node_id: node.config or {} for node_id, node in (manifest.nodes | (manifest.sources or {})).items()
    }


def read_last_options(artifacts_dir: Path) -> tuple[str | None, DbtOptions]:
    """Return the --target and the other options of the invocation that wrote run_results.json."""
    arguments = files.load(artifacts_dir, files.RUN_RESULTS).args or InvocationArguments()
    return arguments.target, targets.dbt_options(arguments)


def read_dq_relations(artifacts_dir: Path) -> dict[str, str]:
    """Return the relation of each enabled model of dq's package, by the model's name."""
    return {
        node.name: node.relation_name
        for node in files.load(artifacts_dir, files.MANIFEST).nodes.values()
        if node.package_name == nodes.DQ_PACKAGE and node.resource_type == "model" and node.relation_name
    }
