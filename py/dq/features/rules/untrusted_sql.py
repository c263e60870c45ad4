"""Reads SQL that nobody has reviewed, and accepts only what is known to be harmless.

The text must pass twice. First its characters: without comments and unusual quoting, sqlglot and the
warehouse agree on what is code and what is a string. Then its tree: every node must be of a listed kind.
"""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import pairwise

from sqlglot import Dialect, TokenType, exp

from dq.model.errors import DqError
from dq.model.words import shorten
from dq.project.sql_dialects import dialect_name

_MAX_LENGTH = 10_000
_ADAPTERS_WITH_BACKTICKS = ("bigquery", "databricks", "glue", "spark")
_PLAIN_CHARACTERS = re.compile(r"[\w \t\r\n(),.+\-*/%<>=!|:~\[\]^]*")

# The names of sqlglot's classes. A subclass does not count, as it may do more than its parent.
_SAFE_SYNTAX = """
    Add Alias All And Any Array AtTimeZone Between Boolean Bracket CTE Case Cast Column CurrentDate
    CurrentDatetime CurrentTime CurrentTimestamp DPipe DataType DataTypeParam DayOfWeek DayOfYear Distinct Div
    EQ Escape Except Exists Extract Filter From GT GTE Group Having ILike Identifier If IgnoreNulls In IntDiv
    Intersect Interval Is JSONExtract JSONExtractScalar JSONPath JSONPathKey JSONPathRoot JSONPathSubscript
    Join LT LTE Like Limit Literal Localtimestamp Mod Mul NEQ Neg Not Null NullSafeEQ NullSafeNEQ Or Order
    Ordered Paren Pow Qualify RawString RegexpFullMatch RegexpILike RegexpLike Select SimilarTo Slice Star Sub
    Subquery Substring Table TableAlias Trim TryCast Tuple Union Var Where Window WindowSpec With WithinGroup
"""
_SAFE_FUNCTIONS = """
    abs ceil ceiling coalesce div exp floor greatest iff ifnull is_inf is_nan isfinite isinf isnan least ln
    log log10 mod nullif num_nonnulls num_nulls nvl nvl2 pow power round safe_divide sign sqrt trunc truncate

    ascii btrim char_length character_length charindex concat concat_ws contains ends_with endswith initcap
    instr left len length levenshtein locate lower lpad ltrim md5 octet_length position regexp_contains
    regexp_count regexp_extract regexp_full_match regexp_like regexp_matches regexp_replace regexp_substr
    replace reverse right rlike rpad rtrim split split_part starts_with startswith string_split strlen strpos
    substr translate upper

    array_contains array_length array_size cardinality json_extract json_extract_scalar json_extract_string
    json_value list_contains size

    add_months age at_timezone convert_timezone current_date current_datetime current_timestamp date date_add
    date_diff date_format date_part date_sub date_trunc dateadd datediff datepart datetime datetime_add
    datetime_diff datetime_sub datetime_trunc day day_of_week dayname dayofmonth dayofweek dayofweekiso
    dayofyear epoch format_date from_utc_timestamp getdate hour isodow last_day make_date minute month
    months_between now parse_date quarter second strftime strptime time timestamp timestamp_add timestamp_diff
    timestamp_sub timestamp_trunc timestampadd timestampdiff to_char to_date to_timestamp to_unixtime today
    try_strptime try_to_date try_to_timestamp unix_timestamp week weekday weekofyear year

    avg bool_and bool_or count count_if countif dense_rank every first_value lag last_value lead logical_and
    logical_or max median min percentile_cont percentile_disc rank row_number stddev stddev_pop stddev_samp
    sum variance
"""
_SAFE_CLASS_NAMES = frozenset(_SAFE_SYNTAX.split())
_SAFE_FUNCTION_NAMES = frozenset(_SAFE_FUNCTIONS.split())
# sqlglot counts these words as functions, but the brackets after them have a grammar of their own.
_SYNTAX_WORDS = re.compile(
    "(?i)and|or|case|if|exists|filter|i?like|array|(try_|safe_)?cast|extract|substring|trim"
)
# No name in SQL starts like this, so sqlglot knows no such function.
_CALL_PREFIX = "call of "
# The unit in a call such as datediff(day, a, b) is read as a column.
_DATE_PARTS = ("year", "quarter", "month", "week", "isoweek", "day", "dayofweek", "hour", "minute", "second")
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
    tree = _parse_keeping_calls(sql, adapter)
    for node in tree.walk():
        if not _is_safe(node):
            name = function_name(node) or node.key
            raise UnsafeSql(f"uses {shorten(name, 40)}, which dq does not know to be safe.")
    return tree


def _parse_keeping_calls(sql: str, adapter: str) -> exp.Expr:
    """Parse SQL so that each call keeps its name and all its arguments.

    When sqlglot knows a function, it drops the arguments that it does not expect, and the warehouse would run
    those unchecked.
    """
    dialect = Dialect.get_or_raise(dialect_name(adapter))
    parser = dialect.parser()
    tree = None
    # On rare SQL, sqlglot fails with errors that are not its own.
    with suppress(Exception):
        tokens = dialect.tokenize(sql)
        for index, (token, next_token) in enumerate(pairwise(tokens)):
            word = token.text.upper()
            is_type = index > 0 and tokens[index - 1].token_type in (TokenType.ALIAS, TokenType.DCOLON)
            is_known = word in parser.FUNCTIONS or word in parser.FUNCTION_PARSERS
            is_call = next_token.token_type == TokenType.L_PAREN and not is_type
            if is_call and is_known and not _SYNTAX_WORDS.fullmatch(word):
                token.text = _CALL_PREFIX + sql[token.start : token.end + 1]
                token.token_type = TokenType.VAR
        (tree,) = parser.parse(tokens, sql)
    if tree is None:
        raise UnsafeSql(f"cannot be read as SQL for {adapter}.")
    return tree


def function_name(node: exp.Expr) -> str | None:
    """Return the name of the function that a node calls in lower case, or None if it is no call."""
    return node.name.removeprefix(_CALL_PREFIX).lower() if isinstance(node, exp.Anonymous) else None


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
        return isinstance(node.this, str) and function_name(node) in _SAFE_FUNCTION_NAMES
    if isinstance(node, exp.DataType) and node.this == exp.DataType.Type.USERDEFINED:
        return False
    # These arguments make a query endless, rename its columns by position, or change what * stands for.
    if isinstance(node, exp.With | exp.TableAlias):
        return not node.args.get("recursive") and not node.args.get("columns")
    if isinstance(node, exp.Star):
        return not any(node.args.values())
    return type(node).__name__ in _SAFE_CLASS_NAMES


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
