"""Sends a command's results to stdout or to the file of --output, and its notices to stderr."""

import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dq.model.errors import DqError
from dq.model.words import printable, shorten

if TYPE_CHECKING:
    from rich.text import Text

_DBT_ARTIFACTS = ("manifest.json", "run_results.json", "sources.json")


def is_stdout(output: Path | None) -> bool:
    return output is None or str(output) == "-"


def is_terminal(output: Path | None) -> bool:
    return is_stdout(output) and sys.stdout.isatty()


def shows_database_messages(has_error_messages_flag: bool, format_: str, output: Path | None) -> bool:
    """Return whether the output may hold the database's own messages, which can quote the data.

    Without --error-messages, only a terminal gets them: piped text ends up in a file or a CI log.
    """
    return has_error_messages_flag or (format_ == "text" and is_terminal(output) and sys.stderr.isatty())


def emit(content: str | bytes, output: Path | None) -> None:
    """Write the content as UTF-8 to the file of --output, or else to stdout."""
    encoded = content.encode(errors="replace") if isinstance(content, str) else content
    if output is None or is_stdout(output):
        sys.stdout.buffer.write(encoded)
        sys.stdout.buffer.flush()
        return

    from dq.config.atomic import write_atomically

    if output.name in _DBT_ARTIFACTS:
        raise DqError(f"--output {output} would replace one of dbt's artifacts. Choose another name.")
    write_atomically(output, encoded)


def emit_page(html: str, output: Path) -> None:
    """Write the report or the dictionary, link it with the other if that is beside it, and print its path."""
    from dq.output.page.companions import link_with_companion

    emit(html, output)
    if not is_stdout(output):
        link_with_companion(output)
        click.echo(output.absolute())


def emit_lines(lines_for_width: "Callable[[int], Iterable[Text]]", output: Path | None) -> None:
    """Write the lines that `lines_for_width` makes for the screen's width, in colour only on a terminal."""
    from dq.output.terminal import render, screen_size

    on_terminal = is_terminal(output)
    width, _ = screen_size(on_terminal)
    emit(render(lines_for_width(width), on_terminal), output)


def printable_lines(text: str) -> str:
    """Return the text with its line breaks, but with nothing else that a terminal would obey."""
    return "\n".join(map(printable, text.split("\n")))


def notify(message: str) -> None:
    """Print one line to stderr, without anything that a terminal or a CI runner would obey."""
    click.echo(printable(message), err=True)


def report_unread(reasons_by_table: Mapping[str, str], table_count: int) -> None:
    """Name the tables that could not be read, or raise DqError if that is all of them."""
    if not reasons_by_table:
        return
    if len(reasons_by_table) == table_count:
        table, reason = next(iter(reasons_by_table.items()))
        raise DqError(f"No table could be read. If they are not built, run `dbt run`. {table}: {reason}")
    tables = shorten(", ".join(reasons_by_table), 200)
    notify(f"{len(reasons_by_table)} of {table_count} tables could not be read: {tables}")
