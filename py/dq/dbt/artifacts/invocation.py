"""Whether a run's results can be scored against a manifest, and what to say about the pair."""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path, PurePath

from dq.config.paths import configured_target
from dq.dbt.artifacts.log import BUILDING_COMMANDS, Log
from dq.dbt.artifacts.outcomes import EMPTY_RUN
from dq.dbt.artifacts.shapes import Artifact, Manifest, RunResults, Sources
from dq.model.errors import DqError, NoResults
from dq.model.records import OTHER_TARGET, SAMPLED
from dq.model.words import count, shorten

_TESTING = ("test", "build", "retry")
_SPELLED = {"generate": "docs generate", "freshness": "source freshness"}
_FIX = "Run `dbt test` or `dbt build`, then score before any other dbt command overwrites the file."


def generated_at(artifact: Artifact) -> datetime | None:
    try:
        at = datetime.fromisoformat(artifact.metadata.generated_at or "")
    except ValueError:
        return None
    return at.astimezone(UTC) if at.tzinfo else at.replace(tzinfo=UTC)


def testing_command(results: RunResults) -> str | None:
    """The command that ran the tests, where the file says. Refuses the results of any other."""
    args = results.args
    command = args and (args.which or (args.command if isinstance(args.command, str) else None))
    if command and command not in _TESTING:
        spelled = shorten(_SPELLED.get(command, command), 40)
        raise NoResults(f"run_results.json is from `dbt {spelled}`, which runs no tests. {_FIX}")
    if args and args.empty:
        raise DqError(EMPTY_RUN)
    if not command and results.results:
        statuses = {each.status for each in results.results if each.unique_id.startswith("test.")}
        if statuses <= {"success"}:
            suspects = "`dbt docs generate` or `dbt compile`" if statuses else "`dbt run` or the like"
            raise NoResults(f"run_results.json holds no verdict on any test, as after {suspects}. {_FIX}")
    return command or None


def pair_notices(manifest: Manifest, results: RunResults) -> list[str]:
    """Refuses artifacts of two projects."""
    notices = []
    strays = [
        each.unique_id
        for each in results.results
        if each.unique_id not in manifest.nodes and each.unique_id.startswith("test.")
    ]
    if strays:
        packages = {node.package_name for node in manifest.nodes.values()} | {manifest.metadata.project_name}
        prefixes = tuple(f"test.{package}." for package in packages)
        if not any(each.unique_id.startswith(prefixes) for each in results.results):
            raise DqError(
                f"run_results.json is of another project than manifest.json ({shorten(strays[0], 80)}). "
                "Run `dbt test` again, or copy both files from one run."
            )
    unmatched = f"{count(len(strays), 'result')} {'matches' if len(strays) == 1 else 'match'} no test"
    if manifest.metadata.invocation_id != results.metadata.invocation_id:
        manifest_at, results_at = generated_at(manifest), generated_at(results)
        which = "a later" if manifest_at and results_at and manifest_at > results_at else "another"
        matching = unmatched if strays else "every result matches a test"
        notices.append(f"manifest.json is from {which} dbt invocation; {matching}.")
    elif strays:
        notices.append(f"{unmatched} in manifest.json.")
    if results.args and (results.args.invocation_command or "").split()[1:2] == ["retry"]:
        notices.append("This is `dbt retry`, which runs again only what did not succeed.")
    if results.args and results.args.sample:
        notices.append("dbt ran with --sample, so the checks saw only part of the data.")
    return notices


def unfit_for_history(manifest: Manifest, results: RunResults) -> str | None:
    if results.args and results.args.sample:
        return SAMPLED
    if not results.metadata.invocation_id or not generated_at(results):
        return "run_results.json has no id or no time"
    if manifest.metadata.invocation_id != results.metadata.invocation_id:
        # The schemas come from the manifest, so the tests must have read those.
        for result in results.results:
            test = manifest.nodes.get(result.unique_id)
            asset = test and manifest.nodes.get(test.attached_node or "")
            relation, code = asset and asset.relation_name, result.compiled_code or ""
            if relation and relation not in code and "." + relation.rpartition(".")[2] in code:
                return OTHER_TARGET
    return None


def doubts_from_log(
    log: Log, project: Path, target: Path, results: RunResults, sources: Sources | None
) -> list[str]:
    """Return a sentence for each sign that these artifacts are not those of dbt's last attempt."""
    if not log.invocations:
        return []
    own = log.find(results.metadata.invocation_id)
    if own and own.was_interrupted:
        return ["dbt was interrupted, so run_results.json holds only a part of its run. Run it again."]

    def folder_name(target_path: object) -> str:
        with suppress(DqError):
            return PurePath(str(target_path or configured_target(project))).name
        return target.name

    if target.name not in (folder_name(results.args and results.args.target_path), "target"):
        # These are saved artifacts, and later invocations did not try to replace them.
        return []

    doubts = []
    for name, artifact, commands in (
        ("run_results.json", results, (*BUILDING_COMMANDS, "test")),
        ("sources.json", sources, ("freshness",)),
    ):
        later = log.after(artifact.metadata.invocation_id, generated_at(artifact)) if artifact else []
        for attempt in reversed(later):
            # A log without debug lines does not name the command.
            is_attempt = attempt.command in commands or (attempt.command is None and attempt.has_crashed)
            if is_attempt and not attempt.left_results and folder_name(attempt.target_path) == target.name:
                command = (
                    f"`dbt {_SPELLED.get(attempt.command, attempt.command)}`" if attempt.command else "dbt"
                )
                doubts.append(
                    f"A later run of {command} left no results, so {name} is out of date. "
                    "dbt's log has the cause."
                )
                break
    return doubts
