"""Reads SQL that nobody has reviewed, and accepts only what is known to be harmless.

The text must pass twice. First its characters: without comments and unusual quoting, sqlglot and the
warehouse agree on what is code and what is a string. Then its tree: every node must be of a listed kind.
"""

import re
from collections.abc import Collection, Iterator

from sqlglot import exp

from dq.model.errors import DqError
from dq.model.words import shorten
from dq.project.sql_dialects import parse_statement

_MAX_LENGTH = 10_000
_ADAPTERS_WITH_BACKTICKS = ("bigquery", "databricks", "glue", "spark")
_PLAIN_CHARACTERS = re.compile(r"[\w \t\r\n(),.+\-*/%<>=!|:~\[\]^]*")

# The names of sqlglot's classes. A subclass does not count, as it may do more than its parent.
_SAFE_SYNTAX = """
    Add Alias All And Any Array AtTimeZone Between Boolean Bracket CTE Case Cast Column DPipe DataType
    DataTypeParam Distinct Div EQ Escape Except Exists Filter From GT GTE Group Having ILike Identifier If
    IgnoreNulls In IntDiv Intersect Interval Is Join JSONPath JSONPathKey JSONPathRoot JSONPathSubscript LT
    LTE Like Limit Literal Mod Mul NEQ Neg Not Null NullSafeEQ NullSafeNEQ Or Order Ordered Paren Qualify
    RawString Select SimilarTo Slice Star Sub Subquery Table TableAlias TryCast Tuple Union Var WeekStart
    Where Window WindowSpec With WithinGroup Xor
"""
_SAFE_FUNCTIONS = """
    Abs Ceil Coalesce Exp Floor Greatest IsInf IsNan Least Ln Log Nullif Nvl2 Pow Round SafeDivide Sign Sqrt
    Trunc Ascii Concat ConcatWs Contains EndsWith Initcap Left Length Levenshtein Lower MD5 RegexpCount
    RegexpExtract RegexpFullMatch RegexpILike RegexpLike RegexpReplace Replace Reverse Right Split SplitPart
    StartsWith StrPosition Substring Translate Trim Upper ArrayContains ArraySize JSONExtract
    JSONExtractScalar AddMonths ConvertTimezone CurrentDate CurrentDatetime CurrentTime CurrentTimestamp Date
    DateAdd DateDiff DateFromParts DateSub DateTrunc Datetime DatetimeAdd DatetimeDiff DatetimeSub
    DatetimeTrunc Day DayOfMonth DayOfWeek DayOfWeekIso DayOfYear Dayname Extract Hour LastDay Localtimestamp
    Minute Month MonthsBetween Quarter Second StrToDate StrToTime Time TimeToStr TimeToUnix Timestamp
    TimestampAdd TimestampDiff TimestampSub TimestampTrunc ToChar TsOrDsAdd TsOrDsToDate TsOrDsToTimestamp
    UnixToTime Week WeekOfYear Year Avg Count CountIf LogicalAnd LogicalOr Max Median Min PercentileCont
    PercentileDisc Stddev StddevPop StddevSamp Sum Variance DenseRank FirstValue Lag LastValue Lead Rank
    RowNumber
"""
_SAFE_NODES = frozenset(f"{_SAFE_SYNTAX} {_SAFE_FUNCTIONS}".split())
# Harmless functions for which sqlglot has no class in some dialect.
_SAFE_FUNCTION_NAMES = """
    age btrim cardinality date_part datepart every isfinite isodow make_date now num_nonnulls num_nulls
    octet_length regexp_matches strlen try_strptime weekday
"""
# Some dialects read the unit in a call such as datediff(day, a, b) as a column.
_DATE_PARTS = ("year", "quarter", "month", "week", "day", "hour", "minute", "second")
# Without quotes or a table before them, these words are functions that tell of the connection.
_SESSION_WORD = re.compile(r"(?i)current_(?:catalog|database|path|role|schema)|(\w+_)?user")


class UnsafeSql(DqError):
    """Says why some SQL may not run. The message completes a sentence that starts with the field's name."""


def read_query(sql: str, adapter: str) -> exp.Expr:
    """Return the tree of one read-only query. Its tables and columns are still to be checked."""
    tree = _read(sql, adapter)
    if not isinstance(tree, exp.Select):
        raise UnsafeSql("is not one SELECT.")
    return tree


def read_condition(sql: str, adapter: str) -> exp.Expr:
    """Return the tree of one expression on a row. Its columns are still to be checked."""
    tree = _read(sql, adapter)
    if tree.find(exp.Query, exp.Table) or isinstance(tree, exp.Alias):
        raise UnsafeSql("is not one condition on a row. For a subquery, use custom_query.")
    return tree


def _read(sql: str, adapter: str) -> exp.Expr:
    _require_plain_text(sql, adapter)
    tree = parse_statement(sql, adapter)
    if tree is None:
        raise UnsafeSql(f"cannot be read as SQL for {adapter}.")
    for node in tree.walk():
        if not _is_safe(node):
            name = node.name if isinstance(node, exp.Anonymous) else node.key
            raise UnsafeSql(f"uses {shorten(name, 40)}, which dq does not know to be safe.")
    return tree


def _require_plain_text(sql: str, adapter: str) -> None:
    if len(sql) > _MAX_LENGTH:
        raise UnsafeSql(f"is longer than {_MAX_LENGTH:,} characters.")
    has_backticks = adapter in _ADAPTERS_WITH_BACKTICKS
    # Engines differ in whether a backslash escapes a quote, and in whether three quotes open a string.
    if re.search(r"""\\['"`]|\x00""", sql) or (has_backticks and re.search("'''|\"\"\"", sql)):
        raise UnsafeSql("escapes a quote in a way that engines read differently.")
    code = re.sub("'[^']*'|\"[^\"]*\"" + ("|`[^`]*`" if has_backticks else ""), " ", sql)
    if re.search(r"--|/\*|//", code):
        raise UnsafeSql("has a comment or //. Leave it out.")
    if odd_characters := _PLAIN_CHARACTERS.sub("", code):
        raise UnsafeSql(f"has {odd_characters[0]!r} outside a string. Give one plain piece of SQL.")


def _is_safe(node: exp.Expr) -> bool:
    if isinstance(node, exp.Anonymous):
        return isinstance(node.this, str) and node.name.lower() in _SAFE_FUNCTION_NAMES.split()
    if isinstance(node, exp.DataType) and node.this == exp.DataType.Type.USERDEFINED:
        return False
    # These arguments make a query endless, rename its columns by position, or change what * stands for.
    if isinstance(node, exp.With | exp.TableAlias):
        return not node.args.get("recursive") and not node.args.get("columns")
    if isinstance(node, exp.Star):
        return not any(node.args.values())
    return type(node).__name__ in _SAFE_NODES


def outside_tables(query: exp.Expr) -> Iterator[exp.Table]:
    """Yield the tables that a query reads, apart from its own CTEs."""
    for table in query.find_all(exp.Table):
        if not all(isinstance(part, exp.Identifier) and "start" in part.meta for part in table.parts):
            raise UnsafeSql("reads from something that is not a table's name.")
        if len(table.parts) > 1 or table.this.quoted or table.name.lower() not in _visible_ctes(table):
            yield table


def _visible_ctes(node: exp.Expr) -> Iterator[str]:
    """Yield the names of the CTEs that a node can read. A CTE sees only those that come before it."""
    while parent := node.parent:
        ctes = []
        if isinstance(parent, exp.With):
            ctes = parent.expressions[: node.index]
        elif isinstance(parent, exp.Query) and not isinstance(node, exp.With):
            ctes = parent.ctes
        yield from (cte.alias.lower() for cte in ctes if not cte.args["alias"].this.quoted)
        node = parent


def require_known_columns(tree: exp.Expr, table_columns: Collection[str]) -> None:
    """Refuse any name that is not a column's, since an engine may take it for a function or a whole row.

    `table_columns` has the names of the columns of all the tables that are read, in lower case.
    """
    known_names = {*table_columns, *_DATE_PARTS, *(alias.alias.lower() for alias in tree.find_all(exp.Alias))}
    for column in tree.find_all(exp.Column):
        name = column.name.lower()
        is_bare_word = not column.table and not column.this.args.get("quoted")
        if is_bare_word and _SESSION_WORD.fullmatch(name) and (name == "user" or name not in table_columns):
            raise UnsafeSql(f"uses {name}, which can mean the connection's. Quote it if it is a column.")
        if not column.is_star and name not in known_names:
            raise UnsafeSql(f"uses {shorten(column.name, 40)}, which is not a column.")
