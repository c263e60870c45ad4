"""Turning a database's error message into a reason that is safe to store and to share.

A message can quote the data in any form, even as the name of a column, so dq says in its own words what
kind of error it was. The message itself goes only to a terminal, or where the user asks for it with
--error-messages. macros/history/outcomes.sql does the same for the on-run-end hook, with a copy of the
public constants below. scripts/reference generates that copy.
"""

import re

from msgspec.structs import replace

from dq.model.records import Outcome, Run
from dq.model.words import shorten

# What dbt wraps around a message: whole lines, and under dbt 2 also the start of the first one.
WRAPPING = re.compile(
    r"^\s*((\w+ )?Error( in (test|macro) .*)?|compiled (code|Code|SQL) at .*|> (in|called by) .*"
    r"|LINE \d+:.*|\^+|\(in .*:\d+:\d+\)|Error materializing test .*)\s*$"
    r"|^Failed to render SQL invalid operation: Compilation Error( for .*? from .*?)?: "
)
# The start of a message of dq's own. These are safe: they hold only what the user wrote in the project.
OWN_MESSAGE = re.compile(r"dq\.\w+: |it could not run")
_NO_PARTITION_FILTER = "can be used for partition elimination"
# The kinds of error, each with a pattern for the lower-cased message. The first that matches wins.
KINDS = {
    "a conversion error": r"conversion error|could not (convert|cast)|invalid input (syntax|value)"
    r"|cast_invalid|invalid_cast_argument|is not recognized|bad \w+ value|out of range|overflow"
    r"|failed to cast|out of representable range",
    "a missing column": r"unresolved_column|invalid identifier|unrecognized name|have a column named"
    r"|not found inside|column_not_found"
    r"|column (\S+|\W.{0,80}\W) (does not exist|not found|referenced that exists)",
    "a missing function, or a wrong type for one": r"(function|operator) .{0,200}does not exist"
    r"|no function matches|no matching signature|unresolved_routine|type_mismatch|cannot compare"
    r"|unknown function|invalid argument types|does not support \S+ argument type|function_not_found",
    "a missing table, schema or file": r"table_or_view_not_found|schema_not_found|no files found"
    r"|not found: (table|dataset)|(table|relation|schema|object|catalog) .{0,200}does not exist",
    "a permission error": r"permission denied|access denied|insufficient privileges|read-only",
    "a missing filter on a table's partitions": _NO_PARTITION_FILTER,
    "a syntax error": r"syntax.error|parser error",
    "an invalid regular expression": r"regular expression|invalid_parameter_value.pattern|missing [)\]]"
    r"|end pattern|char.class",
    "a division by zero": r"division by zero|divide_by_zero",
    "a lack of memory or time": r"out of memory|timeout|timed out|resources exceeded"
    r"|exceeded_\w+_limit",
    "a connection error": r"could not connect|connection (refused|to server)|could not set lock",
}
# These errors are about one named column or table. `safe_reason` may repeat that name.
NAMING_KINDS = ("a missing column", "a missing table, schema or file", "a permission error")
# Matches a name in a message. Of `schema`.`table`, it captures the last part. Trino's driver puts the
# whole message in quotes, which are skipped.
NAME = re.compile(
    r"""(?:message="[^"'`]{0,80})?(?:`[^`]{1,80}`\.){0,2}["'`]([^"'`\n]{1,80})["'`]"""
    r"""|(?:with name|column|for \w+|name:|Name) ([\w.]+)"""
)
# The columns that dq.custom_query expects from the user's SQL. These names are always safe to repeat.
OWN_NAMES = ("rows_scanned", "failed_rows", "metric_value")
# What follows these words is the database's guess at what was meant, and not about the error itself.
SUGGESTIONS = re.compile("Candidate bindings|Did you mean|HINT:|DETAIL:")
UNKNOWN_KIND = "it failed to run"
# The ending of every reason that stands in for a database's message.
WITHHELD = "; the message is in dbt's log, as it can quote the data"

# In version 0.1.0 of the dbt package, the message for a missing column ends with a list of the table's
# columns. Their names can be data, so the list is cut off.
_LIST_OF_COLUMNS = re.compile(r"(?<=\.) Use one of: .*")


def error_message(message: object) -> str:
    """Return the database's or the macro's message on one line, without the lines that dbt adds."""
    lines = [WRAPPING.sub("", line).strip() for line in str(message or "")[:5000].splitlines()]
    return shorten(" ".join(filter(None, lines)), 1000) or "it could not run, and dbt gave no message"


def safe_reason(message: str, project_text: str = "") -> str:
    """Return a reason for the error that may be stored or passed on.

    `project_text` is text that the user wrote, such as the test's definition. A name from the message is
    repeated only if it occurs there as a whole word, which shows that it is not data.
    """
    if OWN_MESSAGE.match(message) or message.endswith(WITHHELD):
        return _LIST_OF_COLUMNS.sub("", message) if ": there is no column " in message else message
    message = SUGGESTIONS.split(message)[0]
    kind = next(
        (kind for kind, pattern in KINDS.items() if re.search(pattern, message.lower())), UNKNOWN_KIND
    )
    if kind in NAMING_KINDS:
        for match in NAME.finditer(message):
            name = (match[1] or match[2]).rpartition(".")[2].lower()
            if name in OWN_NAMES or (
                name and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", project_text.lower())
            ):
                return f"{kind}: {name}{WITHHELD}"
    return kind + WITHHELD


def lacks_partition_filter(error: Exception) -> bool:
    """Return whether BigQuery refused a query because a table requires a filter on its partitions."""
    return _NO_PARTITION_FILTER in str(error)


def kind_of_error(message: object) -> str:
    """Return the safe reason without its pointer to dbt's log, for a command that writes no log."""
    return safe_reason(error_message(message)).removesuffix(WITHHELD)


def error_outcome(message: object, project_text: str = "") -> Outcome:
    """Return the outcome of a check that could not run, with both the safe reason and the message."""
    one_line = error_message(message)
    return Outcome("error", safe_reason(one_line, project_text), message=one_line)


def query_error_reason(error: Exception, project_text: str = "", *, with_message: bool = False) -> str:
    """Return why a query that dq ran itself failed.

    dbt does not log such a query's error, so the reason points to --error-messages instead of the log.
    """
    first_line, _, other_lines = str(error).partition("\n")
    message = error_message(other_lines if re.match(r"\w+ Error in ", first_line) else error)
    # A query can make the database's message end as a safe reason does.
    reason = message if with_message else safe_reason(message.replace(WITHHELD, "?"), project_text)
    return shorten(reason, 400).replace(WITHHELD, "; --error-messages shows the database's message")


def with_error_messages(run: Run) -> Run:
    """Return the run with the database's message in place of each error's safe reason."""

    def with_message(outcome: Outcome) -> Outcome:
        return replace(outcome, reason=outcome.message) if outcome.message else outcome

    checks = [
        replace(
            check, outcome=with_message(check.outcome), attempt=check.attempt and with_message(check.attempt)
        )
        if check.last_attempt.message
        else check
        for check in run.checks
    ]
    return replace(run, checks=checks)
