"""The `dq dictionary` commands."""

import sys
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, NotRequired, Unpack

import click

from dq.cli import options, printing
from dq.model.errors import DqError

if TYPE_CHECKING:
    from dq.features.dictionary.command import DictionarySession

# Paths are resolved at once, since a dbt session may change the working directory.
_DICTIONARY_FILE = click.Path(exists=True, dir_okay=False, path_type=Path, resolve_path=True)
_BASELINE_FILE = click.Path(dir_okay=False, path_type=Path, resolve_path=True)
_BASELINE_HELP = "The file of columns and types; by default dictionary_baseline.json in the project."

_session_options = options.combine(options.selectors, options.error_messages, options.connection)
_audit_options = options.combine(
    click.option(
        "--map",
        "header_pairs",
        multiple=True,
        metavar="FIELD=HEADER",
        help="Say which header of FILE holds a field, such as column=Feld. It can be repeated.",
    ),
    options.format_("text", "json"),
    options.output,
    options.history_path,
    options.values,
    _session_options,
)


class _SessionOptions(options.ConnectionOptions):
    """The values of `_session_options`, and of the options that only some commands have."""

    select: tuple[str, ...]
    exclude: tuple[str, ...]
    error_messages: bool
    shows_values: NotRequired[bool]
    history_path: NotRequired[Path | None]


def _open_session(
    session_options: _SessionOptions, format_: str, output: Path | None
) -> "AbstractContextManager[DictionarySession]":
    from dq.features.dictionary.command import open_dictionary_session

    return open_dictionary_session(
        options.connection_of(session_options),
        session_options["select"],
        session_options["exclude"],
        session_options.get("history_path"),
        shows_values=session_options.get("shows_values", False),
        shows_database_messages=printing.shows_database_messages(
            session_options["error_messages"], format_, output
        ),
    )


def _refuse_to_replace_input(output: Path | None, *inputs: Path | None) -> None:
    if output and output.resolve() in inputs:
        raise click.UsageError(f"--output would replace {output}, which is read. Choose another name.")


def _refuse_map_without_file(file: Path | None, header_pairs: tuple[str, ...]) -> None:
    if header_pairs and not file:
        raise click.UsageError("--map is for the headers of a FILE. Give a FILE, or leave out --map.")


@click.group()
def dictionary() -> None:
    """Test a data dictionary against the warehouse, or generate one.

    The dictionary is the project's YAML, or a FILE in CSV, XLSX or Markdown.
    """


@dictionary.command("audit", cls=options.TakesSelectors)
@click.argument("file", required=False, type=_DICTIONARY_FILE)
@click.option(
    "--with-model",
    is_flag=True,
    help="Have the language model in dq.yml read the untested sentences. You must confirm what it finds.",
)
@click.option("--dry-run", is_flag=True, help="Print what --with-model would send, and send nothing.")
@_audit_options
def audit_dictionary(
    file: Path | None,
    with_model: bool,
    dry_run: bool,
    header_pairs: tuple[str, ...],
    format_: str,
    output: Path | None,
    **session_options: Unpack[_SessionOptions],
) -> None:
    """Test each of the dictionary's claims against the data.

    The audit also says which claims could not be tested. It exits 0 whatever it finds.
    """
    from dq.features.dictionary import render
    from dq.output.as_json import encode_json

    _refuse_to_replace_input(output, file)
    _refuse_map_without_file(file, header_pairs)
    if dry_run and not with_model:
        raise click.UsageError("--dry-run shows what --with-model would send. Give both, or neither.")
    endpoint_failure = None
    with _open_session(session_options, format_, output) as session:
        if with_model:
            from dq.features.dictionary import model_reading
            from dq.features.language_model.translator import require_model

            require_model(session.workspace)
        audit = session.audit(file, header_pairs)
        if dry_run:
            printing.emit(encode_json({"requests": model_reading.requests_for(audit)}), output)
            return
        if with_model:
            audit, endpoint_failure = model_reading.read_with_model(audit)
    if format_ == "json":
        printing.emit(render.audit_to_json(audit), output)
    else:
        printing.emit_lines(lambda width: render.audit_to_lines(audit, session.workspace, width), output)
    printing.report_unread(audit.unread, len(audit.dictionary.entries))
    if endpoint_failure:
        raise DqError(endpoint_failure)


@dictionary.command("baseline", cls=options.TakesSelectors)
@click.option("--baseline", "--output", "-o", "baseline_path", type=_BASELINE_FILE, help=_BASELINE_HELP)
@_session_options
def record_baseline(baseline_path: Path | None, **session_options: Unpack[_SessionOptions]) -> None:
    """Record the columns and their types in a file.

    Commit the file: `dq dictionary gate` compares the warehouse with it.
    """
    with _open_session(session_options, "text", None) as session:
        baseline_path = baseline_path or session.default_baseline_path
        unread_tables = session.record_baseline(baseline_path)
    printing.report_unread(unread_tables, len(session.assets))
    click.echo(baseline_path)


@dictionary.command("gate", cls=options.TakesSelectors)
@click.argument("file", required=False, type=_DICTIONARY_FILE)
@click.option("--baseline", "baseline_path", type=_BASELINE_FILE, help=_BASELINE_HELP)
@_audit_options
def gate_dictionary(
    file: Path | None,
    baseline_path: Path | None,
    header_pairs: tuple[str, ...],
    format_: str,
    output: Path | None,
    **session_options: Unpack[_SessionOptions],
) -> None:
    """Exit 1 if the dictionary and the warehouse disagree.

    The gate fails on a blocking finding, a removed or retyped column, or a table that cannot be read.
    """
    from dq.features.dictionary import render

    _refuse_map_without_file(file, header_pairs)
    with _open_session(session_options, format_, output) as session:
        verdict, audit = session.run_gate(file, header_pairs, baseline_path)
    _refuse_to_replace_input(output, file, baseline_path or session.default_baseline_path)
    if format_ == "json":
        printing.emit(render.verdict_to_json(verdict, audit), output)
    else:
        printing.emit_lines(lambda _: render.verdict_to_lines(verdict, audit, session.workspace), output)
    sys.exit(0 if verdict.passed else 1)


@dictionary.command("build", cls=options.TakesSelectors)
@options.format_("html", "json")
@click.option(
    "--output",
    "-o",
    type=options.OUTPUT_FILE,
    help="The file to write. By default, HTML goes to dq_dictionary.html beside dbt's artifacts, "
    "and JSON to stdout.",
)
@options.history_path
@options.values
@_session_options
def build_dictionary(format_: str, output: Path | None, **session_options: Unpack[_SessionOptions]) -> None:
    """Generate the dictionary as one HTML file, and as JSON."""
    from dq.features.dictionary.build import describe
    from dq.features.dictionary.page.html import to_html
    from dq.output.as_json import encode_json

    with _open_session(session_options, format_, output) as session:
        audit = session.audit()
        document = describe(audit, session.warehouse)
    printing.report_unread(audit.unread, len(session.assets))
    if format_ == "json":
        printing.emit(encode_json(document), output)
        return
    if output is None:
        output = session.target_path / "dq_dictionary.html"
        printing.emit(encode_json(document), output.with_suffix(".json"))
    is_partial = bool(session_options["select"] or session_options["exclude"])
    printing.emit_page(to_html(document, is_partial=is_partial), output)


@dictionary.command("import", cls=options.TakesSelectors)
@click.argument("file", type=_DICTIONARY_FILE)
@click.option("--dry-run", is_flag=True, help="Say what would be imported, and write nothing.")
@_audit_options
def import_dictionary(
    file: Path,
    dry_run: bool,
    header_pairs: tuple[str, ...],
    format_: str,
    output: Path | None,
    **session_options: Unpack[_SessionOptions],
) -> None:
    """Copy a file's definitions into the project's YAML.

    The file is audited first, and definitions that the audit speaks against are left out.
    """
    from dq.features.dictionary import render

    _refuse_to_replace_input(output, file)
    with _open_session(session_options, format_, output) as session:
        audit = session.audit(file, header_pairs, for_import=True)
        # If no table could be read, this raises before anything is written.
        printing.report_unread(audit.unread, len(audit.dictionary.entries))
        definitions, written_files = session.import_definitions(audit, dry_run=dry_run)
    if format_ == "json":
        printing.emit(render.import_to_json(definitions, audit, written_files), output)
    else:
        printing.emit_lines(lambda _: render.import_to_lines(definitions, audit, session.workspace), output)
    printing.notify(f"Wrote {', '.join(written_files)}." if written_files else "Nothing was written.")
