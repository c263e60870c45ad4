from pathlib import Path
from typing import Unpack

import click

from dq.cli import options
from dq.cli.scoring import Given, score_last_run, scorecard_options


@click.command(cls=options.TakesSelectors)
@scorecard_options
@options.error_messages
@options.format_("html")
@click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path, dir_okay=False, allow_dash=True),
    help="The file to write; by default dq_report.html beside dbt's artifacts.",
)
def report(
    error_messages: bool = False, format_: str = "html", output: Path | None = None, **given: Unpack[Given]
) -> None:
    """Write the scorecard as one HTML file, and print its path.

    It opens from disk with no network, and holds no value from your data.
    """
    from dq.features.report.html import to_html
    from dq.features.report.past import read_past

    card, settings, _, target, history = score_last_run(given, shows_messages=error_messages)
    output = output or target / "dq_report.html"
    options.emit(to_html(card, read_past(card, history, settings.max_age)), output)
    if not options.is_stdout(output):
        click.echo(output.absolute())
