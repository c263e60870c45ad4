"""Deciding whether a run_results.json can be scored with a manifest, and what to tell users about them."""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path, PurePath

from dq.config.paths import configured_target
from dq.dbt.artifacts.log import DbtLog
from dq.dbt.artifacts.log_of_dbt1 import BUILDING_COMMANDS
from dq.dbt.artifacts.omissions import is_of_dbt2
from dq.dbt.artifacts.outcomes import EMPTY_RUN_MESSAGE
from dq.dbt.artifacts.shapes import Artifact, Manifest, RunResults, SourcesArtifact
from dq.model.errors import DqError, NoResults
from dq.model.records import OTHER_TARGET, SAMPLED
from dq.model.words import count, shorten

_TESTING_COMMANDS = ("test", "build", "retry")
# dbt records only the last word of a command.
_FULL_COMMANDS = {"generate": "docs generate", "freshness": "source freshness"}
_BUILDING_COMMANDS = ("run", "seed", "snapshot")
_RUN_TESTS_HINT = (
    "Run `dbt test` or `dbt build`, then score before any other dbt command overwrites the file."
)


def generated_at(artifact: Artifact) -> datetime | None:
    """Return when dbt wrote the artifact, in UTC, or None if it does not say."""
    try:
        timestamp = datetime.fromisoformat(artifact.metadata.generated_at or "")
    except ValueError:
        return None
    return timestamp.astimezone(UTC) if timestamp.tzinfo else timestamp.replace(tzinfo=UTC)


def require_testing_command(results: RunResults) -> str | None:
    """Return the command that ran the tests, or None if the file does not name it.

    Raises NoResults if the command runs no tests.
    """
    args = results.args
    command = args and (args.which or (args.command if isinstance(args.command, str) else None))
    if command and command not in _TESTING_COMMANDS:
        full_command = shorten(_FULL_COMMANDS.get(command, command), 40)
        raise NoResults(
            f"run_results.json is from `dbt {full_command}`, which runs no tests. {_RUN_TESTS_HINT}"
        )
    if not command and results.results:
        # A command that only compiles gives every test the status "success".
        statuses = {result.status for result in results.results if result.unique_id.startswith("test.")}
        if statuses <= {"success"}:
            likely_source = "`dbt docs generate` or `dbt compile`" if statuses else "`dbt run` or the like"
            raise NoResults(
                f"run_results.json holds no result of any test, as after {likely_source}. {_RUN_TESTS_HINT}"
            )
    return command or None


def keep_only_true_results(results: RunResults) -> str | None:
    """Return the command, whatever it was. If it only compiled, drop its results, which all say "success"."""
    try:
        return require_testing_command(results)
    except NoResults:
        command = results.args.which if results.args else None
        if command not in _BUILDING_COMMANDS:
            results.results = []
        return command


def refuse_empty_run(results: RunResults) -> None:
    if results.args and results.args.empty:
        raise DqError(EMPTY_RUN_MESSAGE)


def pairing_notices(manifest: Manifest, results: RunResults) -> list[str]:
    """Return notices if the results do not match the manifest, or come from a retry or a sample.

    Raises DqError if the two artifacts belong to different projects.
    """
    unmatched_ids = [
        result.unique_id
        for result in results.results
        if result.unique_id not in manifest.nodes and result.unique_id.startswith("test.")
    ]
    if unmatched_ids:
        packages = {node.package_name for node in manifest.nodes.values()} | {manifest.metadata.project_name}
        test_prefixes = tuple(f"test.{package}." for package in packages)
        if not any(result.unique_id.startswith(test_prefixes) for result in results.results):
            example_id = shorten(unmatched_ids[0], 80)
            raise DqError(
                f"run_results.json is of another project than manifest.json ({example_id}). "
                "Run `dbt test` again, or copy both files from one run."
            )

    notices = []
    verb = "matches" if len(unmatched_ids) == 1 else "match"
    unmatched_phrase = f"{count(len(unmatched_ids), 'result')} {verb} no test"
    if manifest.metadata.invocation_id != results.metadata.invocation_id:
        manifest_at, results_at = generated_at(manifest), generated_at(results)
        is_manifest_later = manifest_at and results_at and manifest_at > results_at
        later_or_another = "a later" if is_manifest_later else "another"
        match_phrase = unmatched_phrase if unmatched_ids else "every result matches a test"
        notices.append(f"manifest.json is from {later_or_another} dbt invocation; {match_phrase}.")
    elif unmatched_ids:
        notices.append(f"{unmatched_phrase} in manifest.json.")
    if results.args and (results.args.invocation_command or "").split()[1:2] == ["retry"]:
        notices.append("This is `dbt retry`, which runs again only what did not succeed.")
    if results.args and results.args.sample:
        notices.append("dbt ran with --sample, so the checks saw only part of the data.")
    return notices


def unfit_for_history_reason(manifest: Manifest, results: RunResults) -> str | None:
    """Return why the results must not be recorded in dq's history of runs, or None if they may be."""
    if results.args and results.args.sample:
        return SAMPLED
    if not results.metadata.invocation_id or not generated_at(results):
        return "run_results.json has no id or no time"
    if manifest.metadata.invocation_id != results.metadata.invocation_id:
        # The history takes the schemas from the manifest, so the tests must have read those schemas.
        for result in results.results:
            test = manifest.nodes.get(result.unique_id)
            asset = test and manifest.nodes.get(test.attached_node or "")
            relation = asset and asset.relation_name
            sql = result.compiled_code or ""
            # The SQL has the table's name, but under another schema or database than the manifest's.
            if relation and relation not in sql and "." + relation.rpartition(".")[2] in sql:
                return OTHER_TARGET
    return None


def out_of_date_alerts_from_log(
    log: DbtLog, project_dir: Path, artifacts_dir: Path, results: RunResults, sources: SourcesArtifact | None
) -> list[str]:
    """Return a sentence for each sign that the artifacts are incomplete or not from dbt's last attempt."""
    logged_run = log.find(results.metadata.invocation_id)
    # Unlike dbt 1, dbt 2 may write run_results.json after an error while parsing.
    if is_of_dbt2(results) and (logged_run.has_crashed if logged_run else not results.results):
        return ["dbt ran no test, as after an error while parsing, so the results are out of date."]
    if not log.invocations:
        return []
    if logged_run and logged_run.was_interrupted:
        return ["dbt was interrupted, so run_results.json holds only a part of its run. Run it again."]

    def output_folder_name(target_path: object) -> str:
        """Return the name of the folder that dbt writes to. `target_path` is its --target-path, if any."""
        with suppress(DqError):
            return PurePath(str(target_path or configured_target(project_dir))).name
        return artifacts_dir.name

    if artifacts_dir.name not in (output_folder_name(results.args and results.args.target_path), "target"):
        # The artifacts were copied elsewhere, so later invocations did not try to replace them.
        return []

    alerts = []
    for file_name, artifact, writing_commands in (
        ("run_results.json", results, (*BUILDING_COMMANDS, "test")),
        ("sources.json", sources, ("freshness",)),
    ):
        if artifact is None:
            continue
        for later_run in reversed(log.after(artifact.metadata.invocation_id, generated_at(artifact))):
            command = later_run.command
            # A log without debug lines does not name the command.
            should_have_written = command in writing_commands or (command is None and later_run.has_crashed)
            if (
                should_have_written
                and not later_run.wrote_results
                and output_folder_name(later_run.target_path) == artifacts_dir.name
            ):
                full_command = f"`dbt {_FULL_COMMANDS.get(command, command)}`" if command else "dbt"
                alerts.append(
                    f"A later run of {full_command} left no results, so {file_name} is out of date. "
                    "dbt's log has the cause."
                )
                break
    return alerts
