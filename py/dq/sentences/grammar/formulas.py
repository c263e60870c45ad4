"""Terms that are computed from a row, in symbols, in words or in SQL."""

from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal

import sqlglot
from sqlglot import exp

from dq.model import names
from dq.sentences import mentions, terms
from dq.sentences.patterns import ENGLISH, Match, Parser
from dq.sentences.records import SQL_DIALECT, TIME_KINDS
from dq.sentences.terms import Term

Chain = tuple[Term | str, ...]

ENGLISH.means("operator", "+", "+ | plus | added to | increased by | [and] [then] add")
ENGLISH.means(
    "operator",
    "-",
    "- | minus | less | net of | reduced by | [and] [then] (subtract | deduct | take (away | off))",
)
ENGLISH.means("operator", "*", "* | x | times | [and] [then] (multiplied | multiply) [it] (by | with)")
ENGLISH.means("operator", "/", "/ | [and] [then] (divided | divide) [it] by")
ENGLISH.means("operator", "/", "over", doubt=1)
ENGLISH.scanner("operator")(
    lambda parser, start: [Match(start + 1, "||")] if parser.sentence.word_at(start) == "||" else []
)

ENGLISH.passes_on("factor", "[any] <mention>", "<literal>", "<moment>", "<event>", "<sql>")


@ENGLISH.rule("factor", "'(' <term> ')'")
def bracketed(term: Term) -> Term | None:
    return term if term.is_formula else None


@ENGLISH.rule("chain", "<factor> [[,] <operator> <chain>]")
def chain_of_factors(factor: Term, operator: str = "", chain: Chain = ()) -> Chain:
    return (factor, operator, *chain) if chain else (factor,)


@ENGLISH.rule("chain", "<factor> [,] <operator> <mention> (and | ,) <addends>")
def chain_with_one_operator(
    factor: Term, operator: str, mention: Term, addends: tuple[Term, ...]
) -> Chain | None:
    """Read "gross minus tax and fees"."""
    rest = [part for addend in (mention, *addends) for part in (operator, addend)]
    return (factor, *rest) if operator in ("+", "-") else None


@ENGLISH.rule("bare_term", "<chain>")
def folded(chain: Chain) -> Term | None:
    term = terms.fold(chain)
    return term if term and (term.literal is not None or term.reads_row) else None


@ENGLISH.rule("addends", "<mention> [(, | and | , and | plus | + | &) <addends>]")
def list_of_columns(mention: Term, addends: tuple[Term, ...] = ()) -> tuple[Term, ...]:
    return (mention, *addends)


def _joined(operator: str, operands: tuple[Term, ...]) -> Term | None:
    chain = [part for operand in operands for part in (operator, operand)][1:]
    return terms.fold(chain) if len(operands) > 1 else None


@ENGLISH.rule(
    "factor",
    "[the] (sum | total | addition) of <addends>",
    "(made up | composed) of <addends>",
    "(adding | summing) [up | together] <addends>",
    "<addends> (added | summed) [up | together]",
    "<addends> (combined | together)",
)
def sum_of(addends: tuple[Term, ...]) -> Term | None:
    return _joined("+", addends)


@ENGLISH.rule(
    "factor", "[the] product of <addends>", "multiplying <addends>", "<addends> multiplied [together]"
)
def product_of(addends: tuple[Term, ...]) -> Term | None:
    return _joined("*", addends)


@ENGLISH.rule("factor", "[the] (average | mean | midpoint) (of | between) <addends>")
def average_of(addends: tuple[Term, ...]) -> Term | None:
    total = _joined("+", addends)
    return total and terms.combine(total, "/", terms.of_number(len(addends)))


ENGLISH.means(
    "extreme", "greatest", "greater | greatest | larger | largest | higher | later | latest | max | maximum"
)
ENGLISH.means("extreme", "least", "lesser | smaller | smallest | lower | earlier | earliest | min | minimum")


@ENGLISH.rule(
    "factor",
    "[the] <extreme> of <first:factor> (and | or) <second:factor>",
    "<first:mention> or <second:factor> [,] whichever (is | comes) <extreme>",
)
def extreme_of(extreme: str, first: Term, second: Term) -> Term | None:
    return Term(f"{extreme}({first.sql}, {second.sql})", first.kind) if first.kind == second.kind else None


@ENGLISH.rule(
    "factor",
    "[the] (difference | gap | spread) (between | of) <first:factor> and <second:factor>"
    " [[,] in <unit:time_unit>]",
    doubt=1,
)
def difference_of(first: Term, second: Term, unit: str | None = None) -> Term | None:
    """The words do not say which is taken from which, so the result is compared without its sign."""
    difference = terms.time_between(first, second, unit) if unit else terms.combine(first, "-", second)
    return difference and difference._replace(
        sql=f"abs({difference.sql})", has_operator=False, is_unsigned=True
    )


@ENGLISH.rule(
    "bare_term",
    "(subtracting | deducting | taking | subtract | take) <right:factor> (from | off) <left:factor>",
    "<right:factor> (subtracted | deducted | taken) from <left:factor>",
    "<left:factor> (after | with) [subtracting | deducting] <right:factor> [is | are | has been] "
    "(subtracted | deducted | removed | taken off)",
    "<left:factor> after (subtracting | deducting | taking off) <right:factor>",
)
def remainder(left: Term, right: Term) -> Term | None:
    return terms.combine(left, "-", right)


@ENGLISH.rule(
    "bare_term",
    "[the] ratio (of | between) <left:factor> (to | and) <right:factor>",
    "(dividing | divide) <left:factor> by <right:factor>",
    "<left:mention> as a (share | fraction | proportion) of <right:factor>",
)
def ratio(left: Term, right: Term) -> Term | None:
    return terms.combine(left, "/", right)


ENGLISH.rule("bare_term", "(multiplying | multiply) <left:factor> (by | with | for) <right:factor>")(
    lambda left, right: terms.combine(left, "*", right)
)
ENGLISH.rule("bare_term", "(adding | add) <right:factor> to <left:factor>")(
    lambda left, right: terms.combine(left, "+", right)
)
ENGLISH.rule("bare_term", "<left:number> per <right:mention>")(
    lambda left, right: None if _is_identifier(right) else terms.combine(left, "*", right)
)
ENGLISH.rule("bare_term", "<left:mention> per <right:mention>", doubt=1)(
    lambda left, right: None if _is_identifier(right) else ratio(left, right)
)


def _is_identifier(term: Term) -> bool:
    return bool(term.column and names.is_identifier(term.column.name))


@ENGLISH.rule("bare_term", "<left:mention> as a (percentage | percent | %) of <right:factor>")
def percentage(left: Term, right: Term) -> Term | None:
    return terms.fold((terms.of_number(100), "*", left, "/", right))


ENGLISH.passes_on("share", "<number> of")
ENGLISH.means("share", terms.of_number(50, "%"), "half [of]")
ENGLISH.means("share", terms.of_number(25, "%"), "(a | one) quarter of")
ENGLISH.means("share", terms.of_number(200, "%"), "twice | double")


@ENGLISH.rule("factor", "<share> <mention>", "<share> '(' <mention:term> ')'")
def share_of(share: Term, mention: Term) -> Term | None:
    return terms.combine(mention, "*", share) if share.unit == "%" else None


@ENGLISH.scanner("time_unit")
def scan_time_unit(parser: Parser, start: int) -> Iterator[Match]:
    if unit := terms.time_unit_named(parser.sentence.word_at(start) or "_"):
        yield Match(start + 1, unit)


ENGLISH.words("whole", "whole | full | calendar | completed | complete | elapsed")
ENGLISH.words("elapsed", "elapsed | passed | that passed | spent | taken | it took | counted | measured")
ENGLISH.words("time_span", "[the] [elapsed] (time | duration | interval) [$elapsed]")
_SPAN = "(between <start:factor> and | from <start:factor> (to | until | till | through)) <end:factor>"


@ENGLISH.rule(
    "factor",
    f"[the] [(number | count) of | how many] [$whole] <unit:time_unit> [$elapsed] {_SPAN}",
    f"$time_span [in <unit:time_unit>] {_SPAN}",
    f"$time_span {_SPAN} [,] in [$whole] <unit:time_unit>",
    "<end:mention> (- | minus) <start:mention> [,] [expressed | measured] in [$whole] <unit:time_unit>",
    "(datediff | date_diff | timestampdiff) '(' <unit:datediff_unit> , <start:factor> , <end:factor> ')'",
    "(datediff | date_diff | timestamp_diff) '(' <end:factor> , <start:factor> , <unit:datediff_unit> ')'",
)
def time_between(start: Term, end: Term, unit: str | None = None) -> Term | None:
    return terms.time_between(start, end, unit)


ENGLISH.passes_on("datediff_unit", "<time_unit>")
ENGLISH.rule("datediff_unit", "<quoted>")(lambda quoted: terms.time_unit_named(quoted.lower()))
ENGLISH.means("direction", "+", "after | from | later than | following | past")
ENGLISH.means("direction", "-", "before | prior to | earlier than | ahead of")


@ENGLISH.rule("bare_term", "<duration:number> <direction> <moment:factor>")
@ENGLISH.rule("bare_term", "<duration:mention> [$time_unit] <direction> <moment:mention>")
def shifted_time(duration: Term, direction: str, moment: Term) -> Term | None:
    is_duration = moment.kind in TIME_KINDS and terms.time_unit_of(duration)
    shifted = terms.combine(moment, direction, duration) if is_duration else None
    return shifted and shifted._replace(is_in_words=True)


@ENGLISH.rule("bare_term", "the <unit:time_unit> <direction> <moment:mention>")
def next_time(unit: str, direction: str, moment: Term) -> Term | None:
    return shifted_time(terms.of_number(1, unit), direction, moment) if unit == "day" else None


ENGLISH.words("part_of", "[part | portion | component] (of | from) | (taken | extracted | derived) from")


@ENGLISH.rule(
    "factor",
    "[the] [calendar] (date | day) $part_of <mention>",
    "<mention> (cast | truncated | converted) (to | as) [a | the] (date | day)",
)
def date_of(mention: Term) -> Term | None:
    return Term(f"cast({mention.sql} as date)", "date") if mention.kind == "timestamp" else None


@ENGLISH.rule("factor", "[the] [calendar] <unit:time_unit> [number | of [the] day] $part_of <mention>")
def part_of_time(unit: str, mention: Term) -> Term | None:
    if mention.kind not in TIME_KINDS or unit not in ("year", "month", "hour"):
        return None
    return Term(f"extract({unit} from {mention.sql})", "number")


@ENGLISH.rule(
    "factor",
    "<mention> truncated to [the] [(start | first day) of (the | its)] <unit:time_unit>",
    "[the] (start | first day | first) of the <unit:time_unit> (of | containing | for) <mention>",
)
def start_of_period(unit: str, mention: Term) -> Term | None:
    if mention.kind not in TIME_KINDS or unit == "week":
        return None
    return Term(f"date_trunc({terms.quote(unit)}, {mention.sql})", "timestamp" if unit == "hour" else "date")


@ENGLISH.rule("factor", "[the] (length of | (number | count) of characters (in | of)) <mention>")
def length_of(mention: Term) -> Term | None:
    return Term(f"length({mention.sql})", "number") if mention.kind == "text" else None


ENGLISH.rule(
    "factor", "(<mention> | '(' <mention:term> ')') (squared | '^' 2 | * * 2)", "the square of <mention>"
)(lambda mention: terms.combine(mention, "*", mention))


_SECONDS_BY_UNIT = {"second": 1, "minute": 60, "hour": 3600, "day": 86400}


@ENGLISH.rule("bare_term", "<mention:exact_column> (expressed in | converted to) <unit:time_unit>")
def in_other_unit(mention: Term, unit: str) -> Term | None:
    old_size, new_size = _SECONDS_BY_UNIT.get(terms.time_unit_of(mention) or ""), _SECONDS_BY_UNIT.get(unit)
    if not old_size or not new_size or old_size >= new_size:
        return None
    converted = terms.combine(mention, "/", terms.of_number(new_size // old_size))
    return converted and converted._replace(tolerance=Decimal("0.5"))


@ENGLISH.rule("factor", "[the] absolute value of <factor>")
def absolute_value(factor: Term) -> Term | None:
    return Term(f"abs({factor.sql})", "number") if factor.kind == "number" else None


ENGLISH.means("end_of_text", "left", "first")
ENGLISH.means("end_of_text", "right", "last")


@ENGLISH.rule("factor", "[the] <end_of_text> <count> (characters | letters | digits | chars) of <mention>")
def part_of_text(end_of_text: str, count: int, mention: Term) -> Term | None:
    return Term(f"{end_of_text}({mention.sql}, {count})", "text") if mention.kind == "text" else None


@ENGLISH.rule(
    "factor",
    "[$the] <style:letter_case> [(version | copy | form) of] <mention>",
    "<mention> [,] [converted | forced | folded] [in | to] <style:letter_case>",
)
def in_letter_case(style: str, mention: Term) -> Term | None:
    is_possible = mention.kind == "text" and style in ("lower", "upper")
    return Term(f"{style}({mention.sql})", "text") if is_possible else None


ENGLISH.passes_on("glue", "[a | an] [single] <separator>")
ENGLISH.rule("glue", "<quoted>")(lambda quoted: None if any(map(str.isalnum, quoted)) else quoted)
ENGLISH.words("joined", "joined | concatenated | separated | combined | glued together")


@ENGLISH.rule(
    "bare_term",
    "[$the] [concatenation of] <addends> [,] $joined [together] (by | with) <glue>"
    " [in between | between them]",
    "[$the] [concatenation of] <addends> [,] with <glue> (in between | between [them])",
)
def concatenation(addends: tuple[Term, ...], glue: str) -> Term | None:
    return _joined("||", tuple(part for addend in addends for part in (terms.of_text(glue), addend))[1:])


@ENGLISH.rule(
    "bare_term",
    "<first:mention> (, | plus | +) [then] <glue> (, | and | plus | +) [and] [then] <second:mention>",
)
def glued_pair(first: Term, glue: str, second: Term) -> Term | None:
    return concatenation((first, second), glue)


ENGLISH.means(
    "decimals", 0, "[the nearest | a] [whole] (integer | number | unit | dollar | euro | minute | hour)"
)
ENGLISH.means("decimals", 2, "[the] [nearest] (cent | cents | penny | pence)")
ENGLISH.passes_on("decimals", "<count> (decimals | decimal [places | place] | dp | d.p | places | digits)")
ENGLISH.passes_on("term", "<bare_term>")


@ENGLISH.rule(
    "term",
    "<term:scaled> [,] [and] [then] (rounded | truncated) [[up | down] to <decimals>]",
    "<term:scaled> , (shown | given | stored | kept) (with | to) <decimals>",
    "<term:scaled> '(' rounded [up | down] [to <decimals>] ')'",
    "<term:scaled> [,] to <decimals>",
    "<term:scaled> , <decimals:decimal_places>",
)
def rounded(term: Term, decimals: int = 0) -> Term | None:
    is_possible = term.kind == "number" and term.literal is None
    return term._replace(tolerance=Decimal(1).scaleb(-decimals), column=None) if is_possible else None


ENGLISH.means("rounding", "ceil", "rounded up")
ENGLISH.means("rounding", "floor", "rounded down | floored")


@ENGLISH.rule("term", "<term:scaled> [,] [and] [then] <rounding> $clause_end")
def rounded_one_way(term: Term, rounding: str) -> Term | None:
    return Term(f"{rounding}({term.sql})", "number") if term.kind == "number" and term.is_formula else None


ENGLISH.passes_on("scaled", "<bare_term>", "<percent_term>")
ENGLISH.passes_on("term", "<percent_term>")


@ENGLISH.rule("percent_term", "<bare_term> [,] [expressed] (as a | in) (percentage | percent | %)")
def in_percent(bare_term: Term) -> Term | None:
    if "/" not in bare_term.sql:
        return None
    return bare_term if "100" in bare_term.sql else terms.combine(terms.of_number(100), "*", bare_term)


ENGLISH.means(
    "limit",
    "greatest",
    "floored at | [with a] (floor | minimum) (of | at) | but (never | not) (below | less than)",
)
ENGLISH.means("limit", "least", "capped at | [with a] (cap | maximum) of | up to [a maximum of]")


@ENGLISH.rule("term", "<bare_term> [,] [and] <limit> <number>", "<bare_term> '(' <limit> <number> ')'")
def limited_to(bare_term: Term, limit: str, number: Term) -> Term | None:
    if not bare_term.is_formula or bare_term.kind != "number":
        return None
    return bare_term._replace(sql=f"{limit}({bare_term.sql}, {number.sql})", has_operator=False)


@ENGLISH.scanner("event")
def scan_event(parser: Parser, start: int) -> Iterator[Match]:
    """Match the time of an event, such as "it is placed" or "the parcel was delivered"."""
    for subject_end, _, doubt in parser.match("event_subject", start):
        for end in (subject_end + 1, subject_end + 2):
            words = [token.word for token in parser.tokens[subject_end:end] if token.kind == "word"]
            if len(words) == end - subject_end and "_" not in "".join(words):
                for column in mentions.event_columns(parser.table, words):
                    yield Match(end, terms.of_column(column), doubt)


ENGLISH.words("was", "is | are | was | were | has | have | (has | have | had) been | gets | get | got")
ENGLISH.words(
    "event_subject",
    "[the (date | time | day | moment) [when | that]] (it | they | [$the] $row) [$was]",
    "being",
)
ENGLISH.means("event_subject", True, "[the (date | time | day | moment)] $the $noun $was", doubt=1)

# The functions that a sentence may call. They read only their own row.
_KNOWN_FUNCTIONS = (
    *(
        exp.Abs,
        exp.Case,
        exp.Cast,
        exp.Ceil,
        exp.Coalesce,
        exp.Concat,
        exp.ConcatWs,
        exp.DateTrunc,
        exp.Extract,
    ),
    *(exp.Floor, exp.Greatest, exp.If, exp.Least, exp.Left, exp.Length, exp.Lower, exp.MD5, exp.Month),
    *(exp.Nullif, exp.Pow, exp.Right, exp.Round, exp.SplitPart, exp.Sqrt, exp.Substring, exp.TimestampTrunc),
    *(exp.Trim, exp.Upper, exp.Year, exp.And, exp.Or, exp.Date),
)


@ENGLISH.scanner("sql")
def scan_sql(parser: Parser, start: int) -> Iterator[Match]:
    """Match a call such as round(a / b, 2), or a CASE expression, on the table's own columns."""
    sentence = parser.sentence
    is_call = sentence.word_at(start + 1) == "(" and sentence.is_joined(start + 1)
    if not is_call and (sentence.word_at(start), sentence.word_at(start + 1)) != ("case", "when"):
        return
    words = [token.word for token in parser.tokens[start : start + 200]]
    opening, closing = ("(", ")") if is_call else ("case", "end")
    for length in range(3, len(words) + 1):
        if words[length - 1] == closing and words[:length].count(opening) == words[:length].count(closing):
            if term := _sql_term(parser, sentence.span(start, start + length)):
                yield Match(start + length, term)
            return


def _sql_term(parser: Parser, sql: str) -> Term | None:
    with suppress(sqlglot.errors.SqlglotError, RecursionError):
        tree = sqlglot.parse_one(sql, read=SQL_DIALECT)
        has_unknown_call = any(not isinstance(call, _KNOWN_FUNCTIONS) for call in tree.find_all(exp.Func))
        if has_unknown_call or tree.find(exp.Query, exp.Window, exp.Star) or not tree.find(exp.Column):
            return None
        kinds = set()
        for reference in tree.find_all(exp.Column):
            column = mentions.columns_by_name(parser.table).get(reference.name.lower())
            if not column or reference.table:
                return None
            kinds.add(column.kind)
            reference.set("this", exp.to_identifier(column.name, quoted=column.sql != column.name))
        is_number = kinds == {"number"} and not tree.find(exp.Case, exp.If, exp.Concat, exp.MD5, exp.Cast)
        return Term(tree.sql(SQL_DIALECT), "number" if is_number else "any", is_inexact=is_number)
    return None


@ENGLISH.scanner("noun")
def scan_noun(parser: Parser, start: int) -> Iterator[Match]:
    """Match one or two words that may name a thing, though dq does not know it."""
    for end, token in enumerate(parser.tokens[start : start + 2], start + 1):
        is_noun = token.kind == "word" and names.split_words(token.word) == (token.word,)
        if not is_noun or token.word in mentions.GRAMMAR_WORDS or token.word in mentions.FILLER_WORDS:
            return
        yield Match(end, parser.sentence.span(start, end).lower())
