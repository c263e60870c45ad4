import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, NotRequired, Unpack

import click

from dq.cli import options

if TYPE_CHECKING:
    from dq.dbt import Session
    from dq.features.dictionary.audit import Audit
    from dq.features.dictionary.records import Dictionary
    from dq.model.records import Asset
    from dq.project.workspace import Workspace
    from dq.warehouse.tables import Warehouse

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path, resolve_path=True)
_BASELINE = click.Path(dir_okay=False, path_type=Path, resolve_path=True)
_USUAL = "By default dictionary_baseline.json in the project."


class _DictionaryOptions(options.Dbt):
    select: tuple[str, ...]
    exclude: tuple[str, ...]
    error_messages: bool
    shows_values: NotRequired[bool]


class _Work(NamedTuple):
    session: "Session"
    workspace: "Workspace"
    warehouse: "Warehouse"
    assets: list["Asset"]
    is_all: bool
    shows_values: bool

    def read(self, file: Path | None = None, pairs: tuple[str, ...] = ()) -> "Dictionary":
        from dq.features.dictionary.reading.from_yaml import read_yaml
        from dq.features.dictionary.reading.headers import read_mapping
        from dq.features.dictionary.reading.matching import read_file

        if file:
            return read_file(file, read_mapping(pairs), self.workspace, None if self.is_all else self.assets)
        if pairs:
            raise click.UsageError("--map is for the headers of a FILE.")
        return read_yaml(self.workspace, self.assets)

    def audit(self, dictionary: "Dictionary") -> "Audit":
        from dq.features.dictionary.audit import audit

        return audit(
            dictionary, self.workspace, self.warehouse, self.session.artifacts, shows_values=self.shows_values
        )


@contextmanager
def _working(given: _DictionaryOptions, format_: str, output: Path | None) -> Iterator[_Work]:
    from dq.dbt import open_session
    from dq.project.workspace import read_workspace
    from dq.warehouse.tables import open_warehouse

    with open_session(options.connection_of(given)) as session:
        workspace = read_workspace(session.project, session.artifacts)
        assets = workspace.selected(given["select"], given["exclude"])
        shows_messages = options.shows_messages(given["error_messages"], format_, output)
        with open_warehouse(session, shows_messages=shows_messages) as warehouse:
            is_all = not given["select"] and not given["exclude"]
            yield _Work(session, workspace, warehouse, assets, is_all, given.get("shows_values", False))


def _shared(command: options.F) -> options.F:
    return options.selectors(options.error_messages(options.connection(command)))


def _reads_file(command: options.F) -> options.F:
    text = "Which header holds a field, such as column=Feld. It can be repeated."
    mapping = click.option("--map", "pairs", multiple=True, metavar="FIELD=HEADER", help=text)
    return mapping(options.format_("text", "json")(options.output(options.values(_shared(command)))))


def _keep(output: Path | None, *inputs: Path | None) -> None:
    if output and output.resolve() in inputs:
        raise click.UsageError(f"--output would replace {output}, which is read. Choose another name.")


@click.group()
def dictionary() -> None:
    """Test a data dictionary against the warehouse, and generate its replacement.

    The dictionary is the project's YAML, or a FILE in CSV, XLSX or Markdown.
    """


@dictionary.command(cls=options.TakesSelectors)
@click.argument("file", required=False, type=_FILE)
@_reads_file
def audit(
    file: Path | None,
    pairs: tuple[str, ...],
    format_: str,
    output: Path | None,
    **given: Unpack[_DictionaryOptions],
) -> None:
    """Test each claim, and say which could not be tested. It exits 0 whatever it finds."""
    from dq.features.dictionary import render

    _keep(output, file)
    with _working(given, format_, output) as work:
        found = work.audit(work.read(file, pairs))
    if format_ == "json":
        options.emit(render.audit_to_json(found), output)
    else:
        options.emit_lines(lambda width: render.audit_to_lines(found, work.workspace, width), output)
    options.report_unread(found.unread, len(found.dictionary.entries))


@dictionary.command(cls=options.TakesSelectors)
@click.option("--baseline", "--output", "-o", "path", type=_BASELINE, help=_USUAL)
@_shared
def baseline(path: Path | None, **given: Unpack[_DictionaryOptions]) -> None:
    """Record the columns and their types, for the gate to compare with. Commit the file."""
    from dq.features.dictionary import drift

    with _working(given, "text", None) as work:
        path = path or work.workspace.folder / drift.FILE
        unread = drift.record(path, work.workspace, work.warehouse, work.assets, is_all=work.is_all)
    options.report_unread(unread, len(work.assets))
    click.echo(path)


@dictionary.command(cls=options.TakesSelectors)
@click.argument("file", required=False, type=_FILE)
@click.option("--baseline", "path", type=_BASELINE, help=_USUAL)
@_reads_file
def gate(
    file: Path | None,
    path: Path | None,
    pairs: tuple[str, ...],
    format_: str,
    output: Path | None,
    **given: Unpack[_DictionaryOptions],
) -> None:
    """Exit 1 on a blocking finding, a removed or retyped column, or a table that cannot be read."""
    from dq.features.dictionary import drift, render

    with _working(given, format_, output) as work:
        usual = work.workspace.folder / drift.FILE
        accepted = (
            drift.read_baseline(path or usual, work.warehouse.adapter) if path or usual.exists() else None
        )
        found = work.audit(work.read(file, pairs))
        verdict = drift.judge(
            found, accepted, work.workspace, work.warehouse, work.assets, is_all=work.is_all
        )
    _keep(output, file, path or usual)
    if format_ == "json":
        options.emit(render.verdict_to_json(verdict, found), output)
    else:
        options.emit_lines(lambda _: render.verdict_to_lines(verdict, found, work.workspace), output)
    sys.exit(0 if verdict.passed else 1)


@dictionary.command(cls=options.TakesSelectors)
@options.format_("html", "json")
@click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path, dir_okay=False, allow_dash=True),
    help="By default, HTML goes to dq_dictionary.html beside dbt's artifacts, and JSON to stdout.",
)
@options.history_path
@options.values
@_shared
def build(
    format_: str, output: Path | None, history_path: Path | None, **given: Unpack[_DictionaryOptions]
) -> None:
    """Generate the dictionary: one HTML file, and the same as JSON."""
    from dq.config.paths import history_file
    from dq.features.dictionary.build import describe, to_html
    from dq.history.latest import latest_of_project
    from dq.output.as_json import write_json

    connection = options.connection_of(given)
    artifacts, history = (
        connection.target_path.absolute(),
        history_file(connection.project, history_path).absolute(),
    )
    with _working(given, format_, output) as work:
        found = work.audit(work.read())
        run = latest_of_project(
            work.workspace.run,
            work.workspace.settings,
            work.session.project,
            artifacts,
            history,
            work.session.target,
        )
        described = describe(found, work.warehouse, run)
    options.report_unread(found.unread, len(work.assets))
    if format_ == "json":
        options.emit(write_json(described), output)
        return
    if output is None:
        output = artifacts / "dq_dictionary.html"
        options.emit(write_json(described), output.with_suffix(".json"))
    options.emit(to_html(described), output)
    if not options.is_stdout(output):
        click.echo(output.absolute())


@dictionary.command("import", cls=options.TakesSelectors)
@click.argument("file", type=_FILE)
@click.option("--dry-run", is_flag=True, help="Say what would be imported, and write nothing.")
@_reads_file
def import_(
    file: Path,
    dry_run: bool,
    pairs: tuple[str, ...],
    format_: str,
    output: Path | None,
    **given: Unpack[_DictionaryOptions],
) -> None:
    """Carry a file's definitions into the project's YAML, but for those that the audit speaks against."""
    from dq.features.dictionary import render
    from dq.features.dictionary.importing import carry, descriptions_apart
    from dq.model.words import printable
    from dq.project.writer.writer import Writer

    _keep(output, file)
    with _working(given, format_, output) as work:
        found = work.audit(descriptions_apart(work.read(file, pairs)))
        options.report_unread(found.unread, len(found.dictionary.entries))
        writer = Writer(work.session, work.workspace)
        carried = carry(found, writer)
        files = [] if dry_run else writer.commit()
    if format_ == "json":
        options.emit(render.import_to_json(carried, found, files), output)
    else:
        options.emit_lines(lambda _: render.import_to_lines(carried, found, work.workspace), output)
    click.echo(printable(f"Wrote {', '.join(files)}." if files else "Nothing was written."), err=True)
