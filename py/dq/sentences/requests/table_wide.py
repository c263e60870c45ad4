"""Requests about the table's size and its age."""

from collections.abc import Iterator
from decimal import Decimal

from dq.model import names
from dq.sentences import terms
from dq.sentences.grammar.claims import Verb
from dq.sentences.grammar.conditions import Condition
from dq.sentences.patterns import ENGLISH, Match, Parser
from dq.sentences.predicates import AllOf, AnyOf, Between, Compare, Predicate
from dq.sentences.records import TIME_KINDS, Statement
from dq.sentences.terms import Term

Statements = tuple[Statement, ...]

# The size

ENGLISH.words(
    "table",
    "[the | this | our] [$row | $noun] (table | dataset | model | feed | data | file | list) | it | this",
    "(the | this | our) (catalog | catalogue | roster | mart | register | report | view | extract) | we",
)


@ENGLISH.scanner("table")
def scan_name_of_table(parser: Parser, start: int) -> Iterator[Match]:
    if parser.sentence.span(start, start + 1).strip("`").lower() == parser.table.name.lower():
        yield Match(start + 1, True)


def _bounds_of(predicate: Predicate) -> dict[str, int] | None:
    """Return the arguments of row_count for a predicate on the number of rows."""
    if isinstance(predicate, Between):
        predicate = AllOf((Compare(">=", predicate.low), Compare("<=", predicate.high)))
    if isinstance(predicate, AllOf):
        parts = list(map(_bounds_of, predicate.predicates))
        return {end: bound for part in parts for end, bound in (part or {}).items()} if all(parts) else None
    if not isinstance(predicate, Compare) or not (predicate.other.literal or "").isdecimal():
        return None
    count = int(predicate.other.sql)
    bounds = {">=": {"min": count}, ">": {"min": count + 1}, "<=": {"max": count}, "<": {"max": count - 1}}
    return (bounds | {"=": {"min": count, "max": count}}).get(predicate.operator)


def _row_count(predicate: Predicate, row_sets: Condition | None = None) -> Statements | None:
    bounds = _bounds_of(predicate)
    text = " and ".join(
        f"at {'least' if end == 'min' else 'most'} {count} rows" for end, count in (bounds or {}).items()
    )
    return (
        (Statement("volume", "row_count", (), text, bounds, row_sets and row_sets.sql),) if bounds else None
    )


ENGLISH.passes_on("number_of_rows", "<quality>")
ENGLISH.rule("number_of_rows", "exactly <amount>")(lambda amount: Compare("=", terms.of_number(amount)))
ENGLISH.rule("number_of_rows", "<first:quality> (and | but) <second:quality>")(
    lambda first, second: AllOf((first, second))
)
ENGLISH.rule("number_of_rows", "<first:quality> or <second:quality>")(
    lambda first, second: AnyOf((first, second))
)
ENGLISH.rule("number_of_rows", "<amount> <operator:or_beyond>")(
    lambda amount, operator: Compare(operator, terms.of_number(amount))
)
_ROWS = "<predicate:number_of_rows> ($any_row | <row_sets>) [$in_table]"
ENGLISH.words(
    "row_count", "[the] [total] (row count | (number | count) of $any_row | $row count) [$in_table]"
)
ENGLISH.words("holds", "$have | be | see | get | expect | fall | drop | go | grow [to] | shrink [to]")


@ENGLISH.rule(
    "table_size",
    f"($table | there) [<verb:modal>] ($holds | is | are) {_ROWS}",
    f"[(i | we) [always]] expect [to (see | have)] {_ROWS}",
    "$row_count <verb> <predicate:predicates>",
    f"{_ROWS} [[are | is] (expected | required | needed)]",
)
def size(
    predicate: Predicate, verb: Verb | None = None, row_sets: Condition | None = None
) -> tuple[Predicate, Condition | None]:
    return predicate.negated() if verb and verb.is_negated else predicate, row_sets


ENGLISH.rule("table_size", "$table <verb> empty")(lambda verb: size(Compare("<", terms.of_number(1)), verb))
ENGLISH.rule(
    "table_size", "($table | there) [<verb:modal>] ($have | be) [some | any] (rows | data) [in $table]"
)(lambda verb=None: size(Compare(">=", terms.of_number(1)), verb))
ENGLISH.rule("table_size", f"$table (drops | falls | shrinks | grows | goes) [to] {_ROWS}")(size)
ENGLISH.rule("table_size", "$table $have no (rows | data)")(lambda: size(Compare("<", terms.of_number(1))))
ENGLISH.rule("table_size", "$table [<verb:modal>] $holds <amount> $any_row <operator:or_beyond>")(
    lambda amount, operator, verb=None: size(Compare(operator, terms.of_number(amount)), verb)
)
ENGLISH.rule("table_size", f"we (need | want) {_ROWS}")(size)
ENGLISH.rule("statements", "<size:table_size>")(lambda size: _row_count(*size))
ENGLISH.rule("statements", "$alert_if <size:table_size>")(lambda size: _row_count(size[0].negated(), size[1]))

# The age

_HOURS_BY_UNIT = {"minute": Decimal(1) / 60, "hour": Decimal(1), "day": Decimal(24), "week": Decimal(168)}
_LOAD_TIME_WORDS = (
    "load(ed)? sync(ed)? etl ingest(ed|ion)? refresh(ed)? insert(ed)? extract(ed)? (im|ex)port(ed)?"
)


@ENGLISH.rule("hours", "<number>", "<unit:time_unit>")
def hours_of(number: Term | None = None, unit: str | None = None) -> Decimal | None:
    hours = _HOURS_BY_UNIT.get(unit or (terms.time_unit_of(number) if number else None) or "")
    return hours and round(hours * (Decimal(number.sql) if number else 1), 4)


ENGLISH.means("frequency", Decimal(24), "daily | every day | nightly | every night | once a day")
ENGLISH.means("frequency", Decimal(1), "hourly")
ENGLISH.passes_on("frequency", "[at least] [once] every <hours>", "at least once (a | an | per) <hours>")


@ENGLISH.scanner("load_time")
def scan_load_time(parser: Parser, start: int) -> Iterator[Match]:
    """Match no words, for each column that may be the time at which a row was loaded."""
    times = [column for column in parser.table.columns if column.kind in TIME_KINDS]
    for words in (_LOAD_TIME_WORDS, "updated? modified", "received"):
        if columns := [column for column in times if names.contains_any_phrase(column.name, words)]:
            yield from (Match(start, terms.of_column(column)) for column in columns)
            return


ENGLISH.words(
    "loaded",
    "loaded | synced | refreshed | updated | run | ran | ingested | landed | arrived | received | come in",
    "came in | imported | added | succeeded | extracted | exported | inserted | written | built | rebuilt",
)
ENGLISH.words("newest", "[the] (latest | newest | most recent | last | max)")
ENGLISH.words(
    "load",
    "$table | a file",
    "[the] [last | latest | warehouse | data] (sync | load | etl | refresh | feed | pipeline | job | import)",
    "[new | fresh] (data | rows | $row) | something | $row data | $noun data",
)
ENGLISH.passes_on("whose_age", "$load <load_time>", "$newest <mention>", "<load_time> $newest $any_row")
ENGLISH.rule("whose_age", "<mention>")(
    lambda mention: (
        mention
        if mention.column and names.contains_any_phrase(mention.column.name, _LOAD_TIME_WORDS + " updated")
        else None
    )
)
ENGLISH.words("old", "old | stale | behind | ago | out of date | late")
ENGLISH.words("recent", "(in | within | from | during | for) [the] [last | past]")
ENGLISH.passes_on(
    "young",
    "($less than | under | within | no more than | at most | no older than | newer than | fresher than"
    " | fresh (to | within)) <hours> [$old | of now]",
    "[been] [$loaded] $recent <hours>",
)
ENGLISH.passes_on(
    "stale",
    "(more than | over | older than | staler than | stale (for | by) [more than | over]"
    " | behind by more than) <hours> [$old]",
)
ENGLISH.words("by_column", "[,] (going by | based on | according to | using | by | judging by)")


def _freshness(whose_age: Term, hours: Decimal, mention: Term | None = None) -> Statements | None:
    column = (mention or whose_age).column
    if not column or column.kind not in TIME_KINDS:
        return None
    limit = f"{hours.normalize():f}"
    return (
        Statement("freshness", "freshness", (column.name,), f"at most {limit} hours old", tolerance=limit),
    )


ENGLISH.words("affirmed", "[$must] [$always] [$be | have | has]")
ENGLISH.words("denied", "$cannot ($be | get) | (is | are) never")
ENGLISH.words(
    "not_loaded",
    "(has | have | is | are | was | were | does | do | did) not [been]"
    " ($loaded | load | sync | refresh | update)",
)
ENGLISH.rule(
    "statements",
    "<whose_age> ($affirmed <hours:young> | $denied <hours:stale>) [$by_column <mention>]",
    "<whose_age> $affirmed ($loaded | load | loads | sync | syncs | refresh | refreshes | update | updates"
    " | arrive | land) <hours:frequency>",
    "$alert_if <whose_age> ($be <hours:stale>"
    " | $not_loaded ($recent | $recent (over | more than)) <hours>) [$by_column <mention>]",
    "$alert_if (nothing | no [new] (data | $any_row)) <whose_age:load_time> [$was] $loaded $recent"
    " [over | more than] <hours>",
    "$alert_if (there (is | are | has been | have been) | we (get | have | see)) no new (data | $any_row)"
    " <whose_age:load_time> $recent <hours>",
    "$alert_if <whose_age> (has been | is | goes | stays) (silent | quiet | idle) for [over | more than]"
    " <hours>",
    "$table is stale (if | when) (nothing | no [new] (data | $any_row)) <whose_age:load_time> [$was] $loaded"
    " $recent <hours>",
    "$table is stale (if | when) <whose_age> $be <hours:stale>",
    "<whose_age> $affirmed (show | have | hold) (data | rows | values) <hours:young>",
    "$table is stale after <hours> <whose_age:load_time>",
    "<whose_age> (can | may) be (<hours> old at most | (at most | up to) <hours> old)",
    "<whose_age> $affirmed a (value | timestamp | row) <hours:young>",
    "we $affirmed $loaded (something | [new] (data | $any_row)) <whose_age:load_time> <hours:young>",
    "(we | there) $affirmed [get | see | receive] (new | fresh) (data | $any_row) <whose_age:load_time>"
    " (<hours:young> | <hours:frequency>)",
)(_freshness)
