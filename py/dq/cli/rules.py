"""The `dq rules` commands."""

import os
from pathlib import Path
from typing import Literal, Unpack

import click

from dq.cli import options, printing
from dq.model.errors import DqError
from dq.model.words import count, printable

_ruleset_options = options.combine(
    click.argument("files", nargs=-1, type=click.Path(exists=True, path_type=Path, resolve_path=True)),
    options.format_("text", "json"),
    options.output,
    options.error_messages,
    options.connection,
)


class _RulesetOptions(options.ConnectionOptions):
    files: tuple[Path, ...]
    format_: str
    output: Path | None
    error_messages: bool


@click.group()
def rules() -> None:
    """Turn a YAML file of a dataset's rules into dbt tests.

    Without FILES, the commands read every file in the project's rulesets folder.
    """


@rules.command()
@_ruleset_options
def validate(**ruleset_options: Unpack[_RulesetOptions]) -> None:
    """Check rulesets against the live columns, and list every problem."""
    _run_step("validate", ruleset_options)


@rules.command()
@_ruleset_options
def preview(**ruleset_options: Unpack[_RulesetOptions]) -> None:
    """Show the tests that `apply` would create, update and remove."""
    _run_step("preview", ruleset_options)


@rules.command()
@_ruleset_options
def apply(**ruleset_options: Unpack[_RulesetOptions]) -> None:
    """Write the rules as tests into the project's YAML.

    If any rule has a problem, nothing is written.
    """
    _run_step("apply", ruleset_options)


def _run_step(step: Literal["validate", "preview", "apply"], ruleset_options: _RulesetOptions) -> None:
    """Compare the rulesets with the project's tests. Only "apply" writes, and "validate" shows no changes."""
    from dq.features.rules import render
    from dq.features.rules.command import reconcile_rulesets

    format_, output = ruleset_options["format_"], ruleset_options["output"]
    rulesets, problems, changes, written_files = reconcile_rulesets(
        options.connection_of(ruleset_options),
        ruleset_options["files"],
        writes_yaml=step == "apply",
        shows_database_messages=printing.shows_database_messages(
            ruleset_options["error_messages"], format_, output
        ),
    )
    shown_changes = None if step == "validate" or problems else changes
    if format_ == "json":
        printing.emit(render.to_json(problems, shown_changes, written_files), output)
    elif problems:
        printing.emit("".join(printable(str(problem)) + "\n" for problem in problems), output)
    else:
        printing.emit_lines(lambda width: render.to_lines(rulesets, shown_changes, width), output)
    if problems:
        raise DqError(f"The rulesets have {count(len(problems), 'problem')}. Nothing was written.")
    if written_files:
        printing.notify(f"Wrote {', '.join(written_files)}. Next: `dbt test`, then `dq score --by ruleset`.")


@rules.command()
@click.argument("asset")
@click.argument("text", required=False)
@click.option(
    "--file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A file with a request on each line.",
)
@click.option("--apply", "applies", is_flag=True, help="Add the rules to the asset's ruleset, and apply it.")
@click.option(
    "--dry-run", is_flag=True, help="Print what would be sent to the language model, and send nothing."
)
@options.format_("text", "json")
@options.output
@options.error_messages
@options.connection
def propose(
    asset: str,
    text: str | None,
    file: Path | None,
    applies: bool,
    dry_run: bool,
    format_: str,
    output: Path | None,
    error_messages: bool,
    **connection_options: Unpack[options.ConnectionOptions],
) -> None:
    """Turn a request in plain words into rules for ASSET, and try them.

    TEXT is a sentence such as "an order never ships before it is placed", or the name of a file of them.
    Without it, dq proposes what the table most lacks.
    """
    from dq.features.propose import render, requests
    from dq.features.propose.command import open_proposer
    from dq.output.as_json import encode_json

    if applies and dry_run:
        raise click.UsageError("--dry-run writes nothing, so it does not go with --apply.")
    if text and not file and os.path.isfile(text):  # noqa: PTH113 (Path.is_file raises on a long text)
        file, text = Path(text), None
    if file and output and output.resolve() == file.resolve():
        raise click.UsageError(f"--output would replace {output}, which is read. Choose another name.")
    sentences = None
    if text is not None or file:
        sentences = requests.split_requests("\n".join([text or "", requests.read_file(file) if file else ""]))
        if not sentences:
            raise click.UsageError(
                "There is no request. Give a sentence, or none to see what the table lacks."
            )
    with open_proposer(
        options.connection_of(connection_options),
        asset,
        shows_database_messages=printing.shows_database_messages(error_messages, format_, output),
    ) as proposer:
        if dry_run:
            printing.emit(encode_json({"requests": proposer.requests_for_model(sentences or [])}), output)
            return
        proposals = proposer.propose(sentences, applies=applies)
    if format_ == "json":
        printing.emit(render.to_json(proposals), output)
    else:
        printing.emit_lines(lambda width: render.to_lines(proposals, width), output)
    if proposals.written_files:
        printing.notify(
            f"Wrote {', '.join(proposals.written_files)}. Next: `dbt test`, then `dq score --by ruleset`."
        )
    if proposals.endpoint_failure:
        raise DqError(proposals.endpoint_failure)


@rules.command()
@click.argument("words", nargs=-1)
@click.option("--dimension", help="List only the templates of this dimension.")
@click.option(
    "--column-type", help="List only the templates for text, number, date or boolean, or for a whole table."
)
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

    wanted_dimension = read_dimension(dimension, "--dimension") if dimension else None
    templates = Library(project_folder(project_dir)).search(words, wanted_dimension, column_type)
    if format_ == "json":
        printing.emit(render.templates_to_json(templates), output)
    else:
        printing.emit_lines(lambda width: render.templates_to_lines(templates, width), output)


@rules.command()
@options.output
def schema(output: Path | None) -> None:
    """Print the JSON Schema of a ruleset, for completion in an editor."""
    from dq.features.rules.schema import json_schema

    printing.emit(json_schema(), output)
