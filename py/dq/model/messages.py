"""A database's error message can quote the data, in any form, even as the name of a column.

So dq says in its own words what kind of error it was. The message itself goes only to a terminal, or
where the user asks for it with --error-messages. macros/history/outcomes.sql does the same for the hook.
"""

import re

from msgspec.structs import replace

from dq.model.records import Outcome, Run
from dq.model.words import shorten

# Lines that dbt wraps around the database's message.
WRAPPING = re.compile(
    r"^\s*((\w+ )?Error( in (test|macro) .*)?|compiled (code|Code|SQL) at .*|> (in|called by) .*"
    r"|LINE \d+:.*|\^+)\s*$"
)
# dq's macros put only what the user wrote, and names from the project, into their messages.
OWN_MESSAGE = re.compile(r"dq\.\w+: |it could not run")
# The first pattern that fits a message in lower case gives its kind.
KINDS = {
    "a conversion error": r"conversion error|could not (convert|cast)|invalid input (syntax|value)"
    r"|cast_invalid|is not recognized|bad \w+ value|out of range|overflow",
    "a missing column": r"unresolved_column|invalid identifier|unrecognized name|have a column named"
    r"|column (\S+|\W.{0,80}\W) (does not exist|not found|referenced that exists)",
    "a missing function, or a wrong type for one": r"(function|operator) .{0,200}does not exist"
    r"|no function matches|no matching signature|unresolved_routine|datatype_mismatch|cannot compare",
    "a missing table, schema or file": r"table_or_view_not_found|schema_not_found|no files found"
    r"|not found: (table|dataset)|(table|relation|schema|object|catalog) .{0,200}does not exist",
    "a permission error": r"permission denied|access denied|insufficient privileges|read-only",
    "a syntax error": r"syntax.error|parser error",
    "an invalid regular expression": r"regular expression|invalid_parameter_value.pattern|missing [)\]]",
    "a division by zero": r"division by zero|divide_by_zero",
    "a lack of memory or time": r"out of memory|timeout|timed out|resources exceeded",
    "a connection error": r"could not connect|connection (refused|to server)|could not set lock",
}
# Errors of these kinds are about one name, which is said if the project has it.
NAMING_KINDS = ("a missing column", "a missing table, schema or file", "a permission error")
# Of `schema`.`table`, it takes the last part.
NAME = re.compile(
    r"""(?:`[^`]{1,80}`\.){0,2}["'`]([^"'`\n]{1,80})["'`]|(?:with name|column|for \w+|name:) ([\w.]+)"""
)
# A custom query must give these columns, so an error may name them although the project does not.
OWN_NAMES = ("rows_scanned", "failed_rows", "metric_value")
SUGGESTIONS = re.compile("Candidate bindings|Did you mean|HINT:|DETAIL:")
UNKNOWN_KIND = "it failed to run"
WITHHELD = "; the message is in dbt's log, as it can quote the data"

# The package of dq 0.1.0 listed a table's columns after this.
_LIST_OF_COLUMNS = re.compile(r"(?<=\.) Use one of: .*")


def error_message(message: object) -> str:
    """Return the database's or the macro's own words, on one line."""
    lines = [line.strip() for line in str(message or "")[:5000].splitlines() if not WRAPPING.match(line)]
    return shorten(" ".join(filter(None, lines)), 1000) or "it could not run, and dbt gave no message"


def safe_reason(message: str, project_text: str = "") -> str:
    """Return what may be stored or passed on. It names only what `project_text` has as a whole word."""
    if OWN_MESSAGE.match(message) or message.endswith(WITHHELD):
        return _LIST_OF_COLUMNS.sub("", message) if ": there is no column " in message else message
    message = SUGGESTIONS.split(message)[0]
    kind = next(
        (kind for kind, pattern in KINDS.items() if re.search(pattern, message.lower())), UNKNOWN_KIND
    )
    for match in NAME.finditer(message) if kind in NAMING_KINDS else ():
        name = (match[1] or match[2]).rpartition(".")[2].lower()
        if name in OWN_NAMES or (
            name and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", project_text.lower())
        ):
            return f"{kind}: {name}{WITHHELD}"
    return kind + WITHHELD


def kind_of_error(message: object) -> str:
    """Return the safe reason without its pointer to dbt's log, for a command that keeps none."""
    return safe_reason(error_message(message)).removesuffix(WITHHELD)


def error_outcome(message: object, project_text: str = "") -> Outcome:
    words = error_message(message)
    return Outcome("error", safe_reason(words, project_text), message=words)


def reason_of(error: Exception, project_text: str = "", *, with_message: bool = False) -> str:
    """Say why a query of dq's own failed. No log keeps the message of such a query."""
    head, _, rest = str(error).partition("\n")
    message = error_message(rest if re.match(r"\w+ Error in ", head) else error)
    reason = message if with_message else safe_reason(message, project_text)
    return shorten(reason, 400).replace(WITHHELD, "; --error-messages shows the database's message")


def with_messages(run: Run) -> Run:
    """Return the run with each error's own message as its reason."""

    def in_full(outcome: Outcome) -> Outcome:
        return replace(outcome, reason=outcome.message) if outcome.message else outcome

    checks = [
        replace(check, outcome=in_full(check.outcome), attempt=check.attempt and in_full(check.attempt))
        if check.last_attempt.message
        else check
        for check in run.checks
    ]
    return replace(run, checks=checks)
