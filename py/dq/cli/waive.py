"""The `dq waive` command."""

from typing import Unpack

import click

from dq.cli import options, printing
from dq.cli.scoring import ScorecardOptions, score_from_options
from dq.model.words import printable


@click.command()
@click.argument("check_or_incident")
@click.option("--reason", required=True, metavar="TEXT", help="Why the issue is acceptable for now.")
@click.option("--until", required=True, metavar="DATE", help="The last day, in UTC, such as 2030-01-31.")
@options.project_dir
@options.target_path
@options.no_history
@options.history_path
def waive(check_or_incident: str, reason: str, until: str, **score_options: Unpack[ScorecardOptions]) -> None:
    """Accept a known issue until a date, by writing a waiver into dq.yml.

    Name a check as for `dq rows`, or an incident by the id that `dq score --show incidents` gives. A waived
    issue passes the gate, leaves "Fix first" and stays quiet in alerts. It still counts in the score, and
    comes back when the waiver expires or the issue gets much worse.
    """
    from dq.features.waive import command

    terms = command.read_terms(reason, until)
    scored_run = score_from_options(score_options, shows_database_messages=False)
    lines = command.waive(scored_run, check_or_incident, terms)
    printing.emit("".join(printable(line) + "\n" for line in lines), None)
