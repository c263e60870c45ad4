"""The `dq report` command."""

from pathlib import Path
from typing import Unpack

import click

from dq.cli import options, printing
from dq.cli.scoring import ScorecardOptions, score_from_options, scorecard_options


@click.command(cls=options.TakesSelectors)
@scorecard_options
@options.error_messages
@options.format_("html")
@click.option(
    "--output",
    "-o",
    type=options.OUTPUT_FILE,
    help="The file to write; by default dq_report.html beside dbt's artifacts.",
)
def report(
    error_messages: bool = False,
    format_: str = "html",
    output: Path | None = None,
    **score_options: Unpack[ScorecardOptions],
) -> None:
    """Write the scorecard as one HTML file, and print its path.

    The file opens from disk with no network, and holds no value from your data.
    """
    from dq.features.report.html import to_html
    from dq.features.report.past import read_daily_history

    scored_run = score_from_options(score_options, shows_database_messages=error_messages)
    past_days = read_daily_history(scored_run.card, scored_run.history_file, scored_run.settings.max_age)
    output = output or scored_run.target_path / "dq_report.html"
    printing.emit_page(to_html(scored_run.card, past_days), output)
