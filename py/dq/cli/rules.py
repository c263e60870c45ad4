from pathlib import Path
from typing import Literal, Unpack

import click

from dq.cli import options


class _RulesOptions(options.Dbt):
    error_messages: bool


@click.group()
def rules() -> None:
    """Keep a dataset's rules in a YAML file, and make dbt tests of them.

    Without FILES, the commands read every file in the project's rulesets folder.
    """


def _takes_rulesets(command: options.F) -> options.F:
    files = click.argument("files", nargs=-1, type=click.Path(exists=True, path_type=Path, resolve_path=True))
    return files(
        options.format_("text", "json")(options.output(options.error_messages(options.connection(command))))
    )


@rules.command()
@_takes_rulesets
def validate(
    files: tuple[Path, ...], format_: str, output: Path | None, **given: Unpack[_RulesOptions]
) -> None:
    """Check rulesets against the live columns, and report every problem."""
    _reconcile("validate", files, format_, output, given)


@rules.command()
@_takes_rulesets
def preview(
    files: tuple[Path, ...], format_: str, output: Path | None, **given: Unpack[_RulesOptions]
) -> None:
    """Show the tests that `apply` would create, update and remove."""
    _reconcile("preview", files, format_, output, given)


@rules.command()
@_takes_rulesets
def apply(files: tuple[Path, ...], format_: str, output: Path | None, **given: Unpack[_RulesOptions]) -> None:
    """Write the rules as tests into the project's YAML, all or nothing."""
    _reconcile("apply", files, format_, output, given)


def _reconcile(
    step: Literal["validate", "preview", "apply"],
    files: tuple[Path, ...],
    format_: str,
    output: Path | None,
    given: _RulesOptions,
) -> None:
    from dq.dbt import open_session
    from dq.features.rules import render
    from dq.features.rules.plan import plan
    from dq.features.rules.validation import Validator, read_rulesets
    from dq.model.errors import DqError
    from dq.model.words import count, printable
    from dq.project.workspace import read_workspace
    from dq.project.writer.writer import Writer
    from dq.warehouse.tables import open_warehouse

    with open_session(options.connection_of(given)) as session:
        workspace = read_workspace(session.project, session.artifacts)
        rulesets = read_rulesets(workspace, files)
        shows_messages = options.shows_messages(given["error_messages"], format_, output)
        with open_warehouse(session, shows_messages=shows_messages) as warehouse:
            resolved = Validator(workspace, warehouse).resolve(rulesets)
        writer = Writer(session, workspace)
        changes = plan(workspace, writer, resolved, is_all=not files)
        problems = [problem for each in rulesets for problem in sorted(each.source.problems)]
        written = writer.commit() if step == "apply" and not problems else []

    shown = None if step == "validate" or problems else changes
    if format_ == "json":
        options.emit(render.to_json(problems, shown, written), output)
    elif problems:
        options.emit("".join(printable(str(each)) + "\n" for each in problems), output)
    else:
        options.emit_lines(lambda width: render.to_lines(resolved, shown, width), output)
    if problems:
        raise DqError(f"The rulesets have {count(len(problems), 'problem')}. Nothing was written.")
    if written:
        click.echo(
            printable(f"Wrote {', '.join(written)}. Next: `dbt test`, then `dq score --by ruleset`."),
            err=True,
        )


@rules.command()
@click.argument("words", nargs=-1)
@click.option("--dimension", help="Only templates of this dimension.")
@click.option("--column-type", help="Only those for text, number, date or boolean, or for a whole table.")
@options.format_("text", "json")
@options.output
@options.project_dir
def library(
    words: tuple[str, ...],
    dimension: str | None,
    column_type: str | None,
    format_: str,
    output: Path | None,
    project_dir: Path | None,
) -> None:
    """Search the templates that a rule can use."""
    from dq.config.paths import project_folder
    from dq.config.vocabulary import read_dimension
    from dq.features.rules import render
    from dq.features.rules.library import Library

    wanted = read_dimension(dimension, "--dimension") if dimension else None
    found = Library(project_folder(project_dir)).search(words, wanted, column_type)
    if format_ == "json":
        options.emit(render.templates_to_json(found), output)
    else:
        options.emit_lines(lambda width: render.templates_to_lines(found, width), output)


@rules.command()
@options.output
def schema(output: Path | None) -> None:
    """Print the JSON Schema of a ruleset, for completion in an editor."""
    from dq.features.rules.schema import json_schema

    options.emit(json_schema(), output)
