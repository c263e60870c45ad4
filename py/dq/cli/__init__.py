"""The `dq` command line: it reads options, calls `dq.features`, and prints what comes back.

Each command imports its feature only when it runs, which keeps start-up short.
"""

import sys
from typing import Any

import click

from dq.cli.alert import alert
from dq.cli.demo import demo
from dq.cli.dictionary import dictionary
from dq.cli.docs import docs
from dq.cli.gate import gate
from dq.cli.history import history
from dq.cli.init import init
from dq.cli.mcp import mcp
from dq.cli.printing import printable_lines
from dq.cli.profile import profile
from dq.cli.report import report
from dq.cli.rows import rows
from dq.cli.rules import rules
from dq.cli.run import build, run
from dq.cli.score import score
from dq.cli.suggest import suggest
from dq.cli.waive import waive
from dq.features.file_errors import explain_file_errors
from dq.model.errors import DqError

# Python and click would exit 1 on an error, but that code means that a check or a gate failed.
_ERROR_EXIT_CODE = 2


class _BadInput(click.ClickException):
    exit_code = _ERROR_EXIT_CODE


class _RootGroup(click.Group):
    """Exits 2 on any error: with a message for bad input, and with a traceback for a bug."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with explain_file_errors():
                return super().invoke(ctx)
        except DqError as error:
            raise _BadInput(printable_lines(str(error))) from error
        except KeyboardInterrupt:
            raise _BadInput("Interrupted.") from None

    def main(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().main(*args, **kwargs)
        except (click.ClickException, click.Abort, BrokenPipeError):
            # These are not bugs. They get here if the caller sets standalone_mode=False to handle them.
            raise
        except Exception:
            import traceback

            click.echo(printable_lines(traceback.format_exc()), err=True, nl=False)
            click.echo("Error: This is a bug in dq. Please report it with the traceback above.", err=True)
            sys.exit(_ERROR_EXIT_CODE)


@click.group(
    cls=_RootGroup,
    commands=[
        score,
        run,
        build,
        report,
        gate,
        waive,
        alert,
        docs,
        history,
        rows,
        profile,
        suggest,
        rules,
        dictionary,
        mcp,
        init,
        demo,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="dbt-dq", prog_name="dq")
def main() -> None:
    """See how good your dbt project's data is, what to fix first and what nobody checks.

    The exit code is 0 on success, 1 if a gate or a test that dq ran failed, and 2 on an error.
    """
