"""The smallest terms: a column, a number, a date and a quoted text."""

import calendar
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from decimal import Decimal

from dq.model import names
from dq.sentences import mentions, terms
from dq.sentences.patterns import ENGLISH, Match, Parser
from dq.sentences.terms import Term

_NUMBERS_BY_WORD = {
    word: number
    for number, word in enumerate(
        [
            "zero",
            "one",
            "two",
            "three",
            "four",
            "five",
            "six",
            "seven",
            "eight",
            "nine",
            "ten",
            "eleven",
            "twelve",
            "thirteen",
            "fourteen",
            "fifteen",
            "sixteen",
            "seventeen",
            "eighteen",
            "nineteen",
            "twenty",
        ]
    )
} | {
    "thirty": 30,
    "forty": 40,
    "fifty": 50,
    "sixty": 60,
    "seventy": 70,
    "eighty": 80,
    "ninety": 90,
    "hundred": 100,
}
_FACTORS_BY_WORD = {"k": 10**3, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_MONTHS_BY_NAME = {
    name.lower(): number
    for month_names in (calendar.month_name, calendar.month_abbr)
    for number, name in enumerate(month_names)
    if name
}
# These count the parts of a value, so that "at most 5 digits" is no bound on the value itself.
LENGTH_WORDS = "digits? decimals? places? char(acter)?s? letters? words? dp"


@ENGLISH.scanner("column")
def scan_column(parser: Parser, start: int) -> Iterator[Match]:
    if start < len(parser.tokens) and parser.tokens[start].kind == "quoted":
        if column := mentions.columns_by_name(parser.table).get(parser.tokens[start].text.lower()):
            yield Match(start + 1, terms.of_column(column))
        return
    words: list[str] = []
    for end, token in enumerate(parser.tokens[start : start + mentions.MAX_WORDS], start + 1):
        if token.kind not in ("word", "number") or (token.kind == "number" and not words):
            return
        table_name, _, name = token.word.rpartition(".")
        words.append(name if table_name == parser.table.name.lower() else token.word)
        for column, doubt in mentions.columns_meant(parser.table, words):
            yield Match(end, terms.of_column(column), doubt)


@ENGLISH.scanner("exact_column")
def scan_exact_column(parser: Parser, start: int) -> Iterator[Match]:
    """Match a column's name that cannot be an ordinary word: it has an underscore, or is quoted."""
    if start < len(parser.tokens) and (
        "_" in parser.tokens[start].text or parser.tokens[start].kind == "quoted"
    ):
        yield from (match for match in parser.match("column", start) if match.end == start + 1)


ENGLISH.words("the", "the | its | their | this | that | those | a | an")
ENGLISH.words("noun_for_column", "column | field | value | values | attribute")
ENGLISH.passes_on(
    "mention",
    "[$the] [(column | field | value of | value in) [the]] <column> [$noun_for_column]",
    "$the $noun '(' <exact_column> ')'",
    "[$the] <exact_column> (date | time | timestamp | amount | flag)",
    "[$the] $row <column> [$noun_for_column]",
    "[$the] <column> (of | on | for) ($the | each | every) $row",
)


@ENGLISH.scanner("row")
def scan_row(parser: Parser, start: int) -> Iterator[Match]:
    """Match a word for the table's rows, such as "orders", "order item" or "record"."""
    row_words = mentions.stems(" ".join(names.row_subject(parser.table.name)))
    for end, token in enumerate(parser.tokens[start : start + 3], start + 1):
        if token.kind != "word" or "_" in token.word:
            return
        if names.singular(token.word) in ("row", "record", "entry", "rec") or token.word == "ones":
            yield Match(end, True)
            return
        if mentions.stem(token.word) not in row_words:
            return
        yield Match(end, True)


@ENGLISH.scanner("count")
def scan_count(parser: Parser, start: int) -> Iterator[Match]:
    """Match a small whole number, in digits or as a word."""
    word = parser.sentence.word_at(start) or ""
    if word in _NUMBERS_BY_WORD:
        yield Match(start + 1, _NUMBERS_BY_WORD[word])
    # The 3 of "3G" counts nothing.
    elif re.fullmatch("[0-9]{1,4}", word) and not re.match(
        "[0-9]+[A-Z]", parser.sentence.span(start, start + 2)
    ):
        yield Match(start + 1, int(word))


@ENGLISH.scanner("amount")
def scan_amount(parser: Parser, position: int) -> Iterator[Match]:
    """Match a number with its sign and its currency symbol, such as -5, $1,000.50, 10k or zero."""
    sentence, sign = parser.sentence, 1
    if sentence.word_at(position) in ("-", "+", "minus", "negative"):
        is_symbol = parser.tokens[position].kind == "symbol"
        if is_symbol and not sentence.is_joined(position + 1):
            return
        sign = 1 if sentence.word_at(position) == "+" else -1
        position += 1
    position += sentence.word_at(position) in ("$", "€", "£", "usd", "eur", "gbp")
    word = sentence.word_at(position)
    if word in _NUMBERS_BY_WORD and sentence.word_at(position + 1) != "of":
        amount = Decimal(_NUMBERS_BY_WORD[word or ""])
    elif word and terms.NUMBER.fullmatch(word.replace(",", "")):
        amount = Decimal(word.replace(",", ""))
    else:
        return
    factor = _FACTORS_BY_WORD.get(sentence.word_at(position + 1) or "")
    if sentence.word_at(position + 1) == "m" and not mentions.is_word_of_number(parser.table, "m"):
        # It is millions, unless the table measures something in metres or minutes.
        factor = None if mentions.is_word_of_number(parser.table, "minute") else 10**6
    end = position + (2 if factor else 1)
    if factor and sentence.word_at(end) in _NUMBERS_BY_WORD:
        return
    yield Match(end, sign * amount * (factor or 1) + 0)


@ENGLISH.scanner("unit")
def scan_unit(parser: Parser, start: int) -> Iterator[Match]:
    """Match the word after a number that says what it counts: a unit, or a word of a column's name."""
    word = parser.sentence.word_at(start)
    if not word or word in mentions.GRAMMAR_WORDS or names.contains_any_phrase(word, LENGTH_WORDS):
        return
    if word in ("%", "percent", "pct"):
        yield Match(start + 1, "%")
    elif word in ("°", "€", "$"):
        yield Match(start + 1 + (parser.sentence.word_at(start + 1) in ("c", "f")), word)
    elif "_" not in word and (names.is_unit(word) or mentions.is_word_of_number(parser.table, word)):
        yield Match(start + 1, names.singular(word))


@ENGLISH.rule("number", "<amount> [[calendar | whole | full] <unit>]")
def number(amount: Decimal, unit: str | None = None) -> Term:
    return terms.of_number(amount, unit)


@ENGLISH.rule("number", "(a | an) <unit>")
def one_unit_of_time(unit: str) -> Term | None:
    return terms.of_number(1, unit) if unit in terms.TIME_UNITS else None


@ENGLISH.scanner("month")
def scan_month(parser: Parser, start: int) -> Iterator[Match]:
    if month := _MONTHS_BY_NAME.get(parser.sentence.word_at(start) or ""):
        yield Match(start + 1, month)


@ENGLISH.scanner("day")
def scan_day(parser: Parser, start: int) -> Iterator[Match]:
    digits = (parser.sentence.word_at(start) or "").rstrip("stndrh")
    if digits.isascii() and digits.isdecimal() and len(digits) <= 2:
        yield Match(start + 1, int(digits))


@ENGLISH.rule("date", "[the] <day> [of] <month> [,] <year:count>", "<month> <day> [,] <year:count>")
def written_date(year: int, month: int, day: int) -> Term | None:
    with suppress(ValueError):
        return terms.of_date(date(year, month, day).isoformat()) if year >= 1000 else None
    return None


@ENGLISH.scanner("date")
def scan_date(parser: Parser, start: int) -> Iterator[Match]:
    if start < len(parser.tokens) and terms.DATE.fullmatch(parser.tokens[start].text):
        with suppress(ValueError):
            yield Match(start + 1, terms.of_date(date.fromisoformat(parser.tokens[start].text).isoformat()))


@ENGLISH.scanner("quoted")
def scan_quoted(parser: Parser, start: int) -> Iterator[Match]:
    if start < len(parser.tokens) and parser.tokens[start].kind == "quoted":
        yield Match(start + 1, parser.tokens[start].text)


@ENGLISH.scanner("literal")
def scan_quoted_literal(parser: Parser, start: int) -> Iterator[Match]:
    for end, text, _ in parser.match("quoted", start):
        is_in_backticks = parser.sentence.text[parser.tokens[start].start] == "`"
        if is_in_backticks and terms.NUMBER.fullmatch(text):
            yield Match(end, Term(text, "number", literal=text))
        elif not text.startswith("^") and not (
            is_in_backticks and text.lower() in mentions.columns_by_name(parser.table)
        ):
            yield Match(end, terms.of_text(text))


@ENGLISH.scanner("literal")
def scan_code_of_digits(parser: Parser, start: int) -> Iterator[Match]:
    """Match a code such as 02, whose leading zero counts."""
    if re.fullmatch("0[0-9]+", word := parser.sentence.word_at(start) or ""):
        yield Match(start + 1, terms.of_text(word))


ENGLISH.passes_on(
    "literal", "<number>", "<date>", "(the | a) <number> (floor | cap | limit | minimum | maximum | ceiling)"
)
ENGLISH.means("moment", Term("current_date", "date"), "today [date] | [the] current date | current_date")
ENGLISH.means("moment", Term("current_timestamp", "timestamp"), "now | [the] current (time | timestamp)")
