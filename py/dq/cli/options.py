"""Options that several commands share, under dbt's names."""

import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar

import click

from dq.model.errors import DqError

if TYPE_CHECKING:
    from rich.text import Text

    from dq.dbt import Connection

F = TypeVar("F", bound=Callable[..., Any])

_LISTS = ("--select", "-s", "--exclude")


class TakesSelectors(click.Command):
    """Reads `--select a b` as dbt does."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelled_out: list[str] = []
        option = None
        for arg in args:
            if arg.startswith("-"):
                option = name if (name := arg.partition("=")[0]) in _LISTS else None
            elif option and spelled_out[-1] != option:
                spelled_out.append(option)
            spelled_out.append(arg)
        return super().parse_args(ctx, spelled_out)


class GroupTakesSelectors(TakesSelectors, click.Group):
    pass


def _dbt_path(name: str, text: str) -> Callable[[F], F]:
    variable = name.upper().replace("-", "_")
    return click.option(
        f"--{name}",
        type=click.Path(path_type=Path),
        envvar=[f"DBT_ENGINE_{variable}", f"DBT_{variable}"],
        help=f"{text} Also DBT_{variable}.",
    )


def project_dir(command: F) -> F:
    return _dbt_path("project-dir", "The dbt project; by default the one you are in.")(command)


def target_path(command: F) -> F:
    return _dbt_path("target-path", "The folder with dbt's artifacts; by default the project's.")(command)


def no_history(command: F) -> F:
    return click.option("--no-history", is_flag=True, help="Neither read nor write the local history.")(
        command
    )


def history_path(command: F) -> F:
    return click.option(
        "--history-path",
        type=click.Path(path_type=Path),
        envvar="DQ_HISTORY_PATH",
        help="The history's file, or a folder for it; by default .dq in the project. Also DQ_HISTORY_PATH.",
    )(command)


class Dbt(TypedDict):
    project_dir: Path | None
    target_path: Path | None
    profiles_dir: Path | None
    profile: str | None
    target: str | None
    vars: str | None


def connection(command: F) -> F:
    """The options of `Dbt`. dbt reads its own variables for --profile and --target."""
    for option in (
        click.option("--vars", metavar="YAML", help="As for dbt."),
        click.option("--target", "-t", help="As for dbt."),
        click.option("--profile", help="As for dbt."),
        _dbt_path("profiles-dir", "The folder with profiles.yml."),
        target_path,
        project_dir,
    ):
        command = option(command)
    return command


def connection_of(given: Dbt, *, needs_project: bool = True) -> "Connection":
    from dq.config.paths import locate, require_project
    from dq.dbt import Connection

    folder = require_project(given["project_dir"]) if needs_project else given["project_dir"]
    project, artifacts = locate(folder, given["target_path"])
    return Connection(
        project, artifacts, given["profiles_dir"], given["profile"], given["target"], given["vars"]
    )


def choice(*values: str) -> "click.Choice[str]":
    return click.Choice(values, case_sensitive=False)


def format_(*formats: str) -> Callable[[F], F]:
    return click.option("--format", "format_", type=choice(*formats), default=formats[0], show_default=True)


def selectors(command: F) -> F:
    select = click.option(
        "--select",
        "-s",
        multiple=True,
        metavar="SELECTOR...",
        help="Only these: a name, tag:NAME or path:FOLDER.",
    )
    exclude = click.option("--exclude", multiple=True, metavar="SELECTOR...", help="Leave these out.")
    return select(exclude(command))


def sample_rows(command: F) -> F:
    return click.option(
        "--sample-rows",
        type=click.IntRange(0),
        help="Read values from about this many rows of a larger table; 0 for all. [default: 100000]",
    )(command)


def error_messages(command: F) -> F:
    text = "Include the database's own messages, which can quote the data. A terminal shows them anyway."
    return click.option("--error-messages", is_flag=True, help=text)(command)


def shows_messages(asked: bool, format_: str, path: Path | None) -> bool:
    """Text that is piped or redirected ends up in a file or a CI log, so only a terminal counts."""
    return asked or (format_ == "text" and is_terminal(path) and sys.stderr.isatty())


def values(command: F) -> F:
    text = "Show values from the rows, and the bounds of numbers and dates. Personal columns stay withheld."
    return click.option("--values", "shows_values", is_flag=True, help=text)(command)


def baseline(command: F) -> F:
    kind = click.Path(path_type=Path, dir_okay=False)
    return click.option("--baseline", type=kind, help="A saved JSON scorecard to compare with.")(command)


def output(command: F) -> F:
    kind = click.Path(path_type=Path, dir_okay=False, allow_dash=True)
    return click.option("--output", "-o", type=kind, help="Write to this file, not to stdout.")(command)


def refuse_to_replace(baseline: Path | None, output: Path | None) -> None:
    if baseline and output and baseline.resolve() == output.resolve():
        raise click.UsageError(
            "--output would replace the baseline. `dq score --format json` saves a new one."
        )


def is_stdout(path: Path | None) -> bool:
    return path is None or str(path) == "-"


def is_terminal(path: Path | None) -> bool:
    return is_stdout(path) and sys.stdout.isatty()


def emit(content: str | bytes, path: Path | None) -> None:
    data = content.encode(errors="replace") if isinstance(content, str) else content
    if path is None or is_stdout(path):
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
        return

    from dq.config.atomic import write_whole

    if path.name in ("manifest.json", "run_results.json", "sources.json"):
        raise DqError(f"--output {path} would replace one of dbt's artifacts. Choose another name.")
    write_whole(path, data)


def emit_lines(lines: "Callable[[int], Iterable[Text]]", path: Path | None) -> None:
    """`lines` takes the width."""
    from dq.output.terminal import render, screen

    emit(render(lines(screen(is_terminal(path))[0]), is_terminal(path)), path)


def report_unread(reasons: Mapping[str, str], tables: int) -> None:
    """It is an error only if no table was read."""
    from dq.model.words import printable, shorten

    if len(reasons) == tables > 0:
        label, reason = next(iter(reasons.items()))
        raise DqError(f"No table could be read. If they are not built, run `dbt run`. {label}: {reason}")
    if reasons:
        names = printable(shorten(", ".join(reasons), 200))
        click.echo(f"{len(reasons)} of {tables} tables could not be read: {names}", err=True)
