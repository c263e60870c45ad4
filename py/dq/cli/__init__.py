"""The `dq` command. Each command imports what it needs when it runs, to keep start-up short."""

from typing import Any

import click

from dq.cli.demo import demo
from dq.cli.dictionary import dictionary
from dq.cli.docs import docs
from dq.cli.gate import gate
from dq.cli.history import history
from dq.cli.init import init
from dq.cli.profile import profile
from dq.cli.report import report
from dq.cli.rows import rows
from dq.cli.rules import rules
from dq.cli.run import run
from dq.cli.score import score
from dq.cli.suggest import suggest
from dq.model.errors import DqError
from dq.model.words import printable


class _BadInput(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except DqError as error:
            raise _BadInput("\n".join(map(printable, str(error).split("\n")))) from error
        except OSError as error:
            raise _BadInput(printable(f"{error.filename or 'A file'}: {error.strerror}.")) from error


@click.group(
    cls=_Commands,
    commands=[score, run, report, gate, docs, history, rows, profile, suggest, rules, dictionary, init, demo],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="dbt-dq", prog_name="dq")
def main() -> None:
    """How good your dbt project's data is, what to fix first and what nobody checks."""
