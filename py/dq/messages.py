"""A database's error message can quote the data, in any form. So one is passed on only if its kind cannot."""

import re

from msgspec.structs import replace

from dq.records import Outcome, Run
from dq.words import shorten

# Lines that dbt wraps around the database's message.
WRAPPING = re.compile(
    r"^\s*((\w+ )?Error( in test .*)?|compiled (code|Code|SQL) at .*|> (in|called by) .*|LINE \d+:.*|\^+)\s*$"
)
# dq's own messages, and those about the query's text, from DuckDB, PostgreSQL and Spark.
HARMLESS = re.compile(
    r"dq\.\w+: |it could not run|(Binder|Catalog|Parser) Error: |permission denied for |syntax error at "
    r"|(column|relation|schema|function|operator) .{0,200}does not exist"
    r"|\[(UNRESOLVED_\w+|TABLE_OR_VIEW_NOT_FOUND|PARSE_SYNTAX_ERROR)\b"
)
KIND = re.compile(r"\[[A-Z_.]+\]|([A-Z][A-Za-z]+ ){1,3}Error\b|invalid input syntax|division by zero")
WITHHELD = "; the message is in dbt's log, as it can quote the data"


def error_reason(message: object) -> str:
    lines = [line.strip() for line in str(message or "")[:5000].splitlines() if not WRAPPING.match(line)]
    return shorten(" ".join(filter(None, lines)), 1000) or "it could not run, and dbt gave no message"


def without_values(message: str) -> str:
    if HARMLESS.match(message):
        return message
    kind = KIND.match(message)
    return (kind[0] if kind else "it failed to run") + WITHHELD


def reason_of(error: Exception, *, may_quote: bool = False) -> str:
    """For a query of dq's own, which no log keeps. One that read no row `may_quote`."""
    head, _, rest = str(error).partition("\n")
    message = error_reason(rest if re.match(r"\w+ Error in ", head) else error)
    return shorten(message if may_quote else without_values(message), 400).replace(
        WITHHELD, "; the message is withheld, as it can quote the data"
    )


def safe_outcome(outcome: Outcome) -> Outcome:
    """Return the outcome without any message that could quote the data."""
    if outcome.result != "error":
        return outcome
    return replace(outcome, reason=without_values(outcome.reason or ""))


def without_messages(run: Run) -> Run:
    checks = [
        replace(
            check, outcome=safe_outcome(check.outcome), attempt=check.attempt and safe_outcome(check.attempt)
        )
        if check.last_attempt.result == "error"
        else check
        for check in run.checks
    ]
    return replace(run, checks=checks)
