"""The options that several commands share. Where dbt has the same option, it has dbt's name."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar

import click

from dq.features import environment

if TYPE_CHECKING:
    from dq.dbt.connection import Connection

CommandT = TypeVar("CommandT", bound=Callable[..., Any])

OUTPUT_FILE = click.Path(path_type=Path, dir_okay=False, allow_dash=True)
_SELECTOR_OPTIONS = ("--select", "-s", "--exclude")


class TakesSelectors(click.Command):
    """A command that reads `--select a b` as dbt does, as if it were `--select a --select b`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        expanded_args: list[str] = []
        # The option, such as --select, to which the next bare words belong.
        selector_option = None
        for arg in args:
            if arg.startswith("-"):
                option_name = arg.partition("=")[0]
                selector_option = option_name if option_name in _SELECTOR_OPTIONS else None
            elif selector_option and expanded_args[-1] != selector_option:
                expanded_args.append(selector_option)
            expanded_args.append(arg)
        return super().parse_args(ctx, expanded_args)


class GroupTakesSelectors(TakesSelectors, click.Group):
    """A group of commands whose own options include selectors."""


def combine(*decorators: Callable[[Any], Any]) -> Callable[[CommandT], CommandT]:
    """Return one decorator that adds all these options. The help lists them in this order."""

    def add_options(command: CommandT) -> CommandT:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return add_options


def choice(*values: str) -> "click.Choice[str]":
    return click.Choice(values, case_sensitive=False)


def format_(*formats: str) -> Callable[[CommandT], CommandT]:
    """Return a --format option whose default is the first of the formats."""
    return click.option(
        "--format",
        "format_",
        type=choice(*formats),
        default=formats[0],
        show_default=True,
        help="The format of the output.",
    )


def _path_option(name: str, env_vars: Sequence[str], help_text: str) -> Callable[[CommandT], CommandT]:
    return click.option(
        name,
        type=click.Path(path_type=Path),
        envvar=env_vars,
        help=f"{help_text} Also read from {env_vars[-1]}.",
    )


project_dir = _path_option(
    "--project-dir", environment.PROJECT_DIR_VARIABLES, "The dbt project; by default the one you are in."
)
target_path = _path_option(
    "--target-path",
    environment.TARGET_PATH_VARIABLES,
    "The folder with dbt's artifacts; by default the project's target folder.",
)
history_path = _path_option(
    "--history-path",
    environment.HISTORY_PATH_VARIABLES,
    "The file of the local history, or a folder for it; by default .dq in the project.",
)
no_history = click.option("--no-history", is_flag=True, help="Neither read nor write the local history.")
selectors = combine(
    click.option(
        "--select",
        "-s",
        multiple=True,
        metavar="SELECTOR...",
        help="Include only these assets or checks: a name, tag:NAME or path:FOLDER.",
    ),
    click.option("--exclude", multiple=True, metavar="SELECTOR...", help="Leave out these assets or checks."),
)
sample_rows = click.option(
    "--sample-rows",
    type=click.IntRange(0),
    help="Sample about this many rows of a larger table; 0 reads all rows. [default: 100000]",
)
error_messages = click.option(
    "--error-messages",
    is_flag=True,
    help="Include the database's own messages, which can quote the data. A terminal shows them anyway.",
)
values = click.option(
    "--values",
    "shows_values",
    is_flag=True,
    help="Show values from the rows, and the bounds of numbers and dates. Personal columns stay withheld.",
)
baseline = click.option(
    "--baseline",
    type=click.Path(path_type=Path, dir_okay=False),
    help="Compare with this scorecard, saved by `dq score --format json`.",
)
output = click.option("--output", "-o", type=OUTPUT_FILE, help="Write to this file, not to stdout.")

# dbt itself reads the environment variables for --profile and --target.
connection = combine(
    project_dir,
    target_path,
    _path_option("--profiles-dir", environment.PROFILES_DIR_VARIABLES, "The folder with profiles.yml."),
    click.option("--profile", help="The dbt profile to use; by default the project's."),
    click.option("--target", "-t", help="The target of the profile to use; by default the profile's."),
    click.option("--vars", metavar="YAML", help="Variables for the project, as for dbt."),
)


class ConnectionOptions(TypedDict):
    """The values of the `connection` options."""

    project_dir: Path | None
    target_path: Path | None
    profiles_dir: Path | None
    profile: str | None
    target: str | None
    vars: str | None


def connection_of(dbt_options: ConnectionOptions, *, needs_project: bool = True) -> "Connection":
    """Locate the project and its artifacts. With `needs_project=False`, artifacts alone are enough."""
    from dq.config.paths import locate, require_project
    from dq.dbt.connection import Connection

    folder = require_project(dbt_options["project_dir"]) if needs_project else dbt_options["project_dir"]
    project, artifacts = locate(folder, dbt_options["target_path"])
    return Connection(
        project,
        artifacts,
        profiles_dir=dbt_options["profiles_dir"],
        profile=dbt_options["profile"],
        target=dbt_options["target"],
        vars=dbt_options["vars"],
    )


def refuse_to_replace_baseline(baseline_path: Path | None, output_path: Path | None) -> None:
    if baseline_path and output_path and baseline_path.resolve() == output_path.resolve():
        raise click.UsageError(
            "--output would replace the baseline. `dq score --format json` saves a new one."
        )
