"""The `dq gate` command."""

import sys
from pathlib import Path
from typing import Unpack

import click

from dq.cli import options, printing
from dq.cli.scoring import ScorecardOptions, score_from_options, scorecard_options


@click.command(cls=options.TakesSelectors)
@click.option(
    "--min-score",
    multiple=True,
    metavar="[NAME=]SCORE",
    help="Fail under this score: 90 for the project, validity=90 for a dimension, "
    "or orders=90 for each asset that a selector matches.",
)
@click.option(
    "--fail-on",
    metavar="SEVERITY",
    help="Fail only on failed checks of this severity or above: critical, high, medium, low or none. "
    "[default: any failure]",
)
@click.option(
    "--min-checked",
    metavar="PERCENT",
    help="Fail unless at least this share of the checks passed, warned or failed.",
)
@click.option(
    "--require",
    multiple=True,
    metavar="DIMENSION,...",
    help="Fail unless every asset has a check in each of these dimensions.",
)
@options.baseline
@click.option("--stale-after", metavar="HOURS", help="Fail on results older than this. [default: 24]")
@click.option(
    "--allow",
    multiple=True,
    metavar="WORD,...",
    help="Do not fail on these conditions: errors, nothing-scored, stale.",
)
@scorecard_options
@options.error_messages
@options.format_("text", "json")
@options.output
def gate(
    min_score: tuple[str, ...],
    fail_on: str | None,
    min_checked: str | None,
    require: tuple[str, ...],
    baseline: Path | None,
    stale_after: str | None,
    allow: tuple[str, ...],
    error_messages: bool,
    format_: str,
    output: Path | None,
    **score_options: Unpack[ScorecardOptions],
) -> None:
    """Exit 1 if the last run's quality is not good enough.

    By default the gate fails on a failed or errored check, a broken model, stale results, or a run in
    which nothing was scored. With --baseline, the failures that the baseline has pass, and a removed or
    loosened check fails. The options add to the `gate` section of dq.yml.
    """
    from dq.features.gate.request import GateRequest, run_gate
    from dq.output.terminal import render
    from dq.output.verdict import to_json, to_lines

    options.refuse_to_replace_baseline(baseline, output)
    request = GateRequest(
        min_scores=[_split_min_score(text) for text in min_score],
        fail_on=fail_on,
        min_checked=min_checked,
        require=require,
        baseline=baseline,
        stale_after_hours=stale_after,
        allow=allow,
    )
    shows_database_messages = printing.shows_database_messages(error_messages, format_, output)
    scored_run = score_from_options(score_options, shows_database_messages=shows_database_messages)
    verdict = run_gate(scored_run, request)

    if format_ == "json":
        printing.emit(to_json(verdict), output)
    else:
        printing.emit_lines(lambda _: to_lines(verdict), output)
    if not printing.is_stdout(output):
        # A CI log should show the outcome even when the details go to a file.
        *_, summary_line = to_lines(verdict)
        click.echo(render([summary_line], on_terminal=False), err=True, nl=False)
    sys.exit(0 if verdict.passed else 1)


def _split_min_score(text: str) -> tuple[str, str]:
    """Split `NAME=SCORE` in two. The name of a bare score is empty."""
    name, _, minimum = text.rpartition("=")
    return name, minimum
