"""Lists of values, such as "one of a, b or c", "Y/N" and "'new' (not sent yet) or 'sent'"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from dq.sentences import mentions, terms
from dq.sentences.patterns import ENGLISH, Match, Parser
from dq.sentences.predicates import Flag, OneOf, Predicate
from dq.sentences.records import Certainty, Statement
from dq.sentences.terms import Term

MAX_WORDS_IN_VALUE = 4

_NOT_A_VALUE = ("null", "nulls", "blank", "empty", "missing")
# A bare value may start with these, as "in progress" does, though no other word of the grammar.
_FIRST_WORDS_OF_VALUES = ("in", "on", "not", "no", "at", "all", "under", "for", "up", "never", "always")
_INNER_WORDS_OF_VALUES = ("to", "of", "for", "up", "in")
_WORDS_AFTER_LIST = (
    "depending",
    "based",
    "according",
    "indicating",
    "respectively",
    "etc",
    "flag",
    "indicator",
    "like",
    "including",
    "include",
    "includes",
    "i.e.",
    "rather",
    "instead",
)


class Item(NamedTuple):
    text: str
    # False for a bare word, whose letter case may be that of the sentence and not of the value.
    is_exact: bool


@dataclass(frozen=True)
class Listed(Predicate):
    """A list. Unless words such as "one of" introduce it, stored values must show that it is the column's."""

    is_exhaustive = True
    items: tuple[Item, ...]
    is_open: bool = False
    is_quoted: bool = False
    is_introduced: bool = False
    # "a, b and c" names some values, where "a, b or c" names all.
    ends_with_and: bool = False

    def _one_of(self, subject: Term) -> OneOf:
        values = (
            item.text if item.is_exact else terms.stored_spelling(subject, item.text) or item.text
            for item in self.items
        )
        return OneOf(tuple(dict.fromkeys(values)), self.is_open)

    def _certainty(self, subject: Term) -> Certainty | None:
        stored_count = sum(bool(terms.stored_spelling(subject, item.text)) for item in self.items)
        is_flag = all(terms.parse_flag(item.text) is not None for item in self.items)
        if self.is_introduced or subject.kind != "text" or 2 * stored_count >= len(self.items):
            return "certain"
        has_few_values = subject.column is not None and bool(subject.column.values)
        if is_flag or (self.is_quoted and has_few_values) or stored_count:
            return "likely"
        return None

    def sql(self, subject: Term) -> str | None:
        return self._one_of(subject).sql(subject) if self._certainty(subject) else None

    def statements(self, subject: Term) -> list[Statement]:
        certainty = self._certainty(subject)
        if not certainty:
            return []
        return [
            replace(statement, certainty=certainty) for statement in self._one_of(subject).statements(subject)
        ]


def item_at(parser: Parser, start: int) -> Match | None:
    """Return the one value that starts at this token."""
    sentence, tokens = parser.sentence, parser.tokens
    if start >= len(tokens):
        return None
    if tokens[start].word in ("a", "an", "the") and (
        parser.match("quoted", start + 1) or _is_stored(parser, start + 1)
    ):
        return item_at(parser, start + 1)
    if tokens[start].kind == "quoted":
        return Match(start + 1, Item(tokens[start].text, is_exact=True))
    stored_end = _end_of_stored_value(parser, start)
    end = max(stored_end, _end_of_bare_value(parser, start))
    # "Shipped orders" goes on after the value, but "shipped late" may be another value.
    if start < stored_end < end and parser.match("row", stored_end):
        end = stored_end
    if end == start or (
        end > stored_end
        and tokens[start].word in mentions.columns_by_name(parser.table)
        and "_" in tokens[start].word
    ):
        return None
    # In "we take card, cash or cheque", the list starts later.
    if (
        end > stored_end
        and any(_end_of_stored_value(parser, later) == end for later in range(start + 1, end))
        and (start == 0 or sentence.word_at(start - 1) not in (",", "or", "and", "/", "|"))
    ):
        return None
    text = sentence.span(start, end)
    is_plain = text.islower() or (start == 0 and text[1:].islower())
    return Match(end, Item(text, is_exact=not is_plain))


def _end_of_stored_value(parser: Parser, start: int) -> int:
    stored = mentions.columns_by_value(parser.table)
    ends = range(min(start + 8, len(parser.tokens)), start, -1)
    return next((end for end in ends if terms.spoken(parser.sentence.span(start, end)) in stored), start)


def _end_of_bare_value(parser: Parser, start: int) -> int:
    sentence, tokens = parser.sentence, parser.tokens
    end = start + (tokens[start].word in ("-", "<", ">") and sentence.is_joined(start + 1))
    if end < len(tokens) and tokens[end].kind in ("number", "date"):
        end += 1
        # "1-5", "65+" and "4K" are each one value.
        while sentence.is_joined(end) and (
            tokens[end].kind in ("number", "word") or tokens[end].word in "-+%"
        ):
            end += 1
        return end
    for end in range(start, len(tokens) + 1):
        if end == len(tokens) or tokens[end].kind not in ("word", "number"):
            break
        token = tokens[end]
        is_code = (
            token.text.isupper()
            and token.word not in ("or", "and", "null")
            and (start > 0 or len(token.text) > 1 or end == 0)
        )
        is_allowed = token.word in (_FIRST_WORDS_OF_VALUES if end == start else _INNER_WORDS_OF_VALUES)
        is_grammar = token.word in mentions.GRAMMAR_WORDS or token.word in mentions.FILLER_WORDS
        if (
            token.word in _WORDS_AFTER_LIST
            or parser.match("hedge", end)
            or (is_grammar and not (is_code or sentence.is_joined(end) or (is_allowed and end == start)))
        ):
            break
    return end if end - start <= MAX_WORDS_IN_VALUE else start


def _after_brackets(parser: Parser, position: int) -> int:
    """Skip an explanation in brackets."""
    if parser.sentence.word_at(position) != "(":
        return position
    depth = 0
    for end, token in enumerate(parser.tokens[position:], position + 1):
        depth += {"(": 1, ")": -1}.get(token.word, 0)
        if depth == 0:
            return end
    return position


ENGLISH.words("list_separator", ", [or | and] | or | and | / | '|' | ->")
ENGLISH.words(
    "and_more",
    "[,] (etc [.] | ... | and so on | (and | or) (others | more | similar) | among others | and the like"
    " | and (a few | many | several) (more | others))",
)


@ENGLISH.scanner("items")
def scan_items(parser: Parser, start: int) -> Iterator[Match]:
    # A list that starts inside a longer one would lack that one's first values.
    if (
        start > 1
        and parser.sentence.word_at(start - 1) in (",", "/", "|", "->")
        and _follows_value(parser, start - 1)
    ):
        return
    items: list[Item] = []
    position = end = start
    is_quoted, is_last = True, False
    while True:
        if parser.sentence.word_at(position) in _NOT_A_VALUE and items and not _is_stored(parser, position):
            end = position + 1
        elif match := item_at(parser, position):
            is_bare = parser.tokens[position].kind != "quoted"
            # A list of quoted values does not go on with the words of the sentence.
            if is_bare and is_quoted and items and not _is_stored(parser, position):
                break
            items.append(match.meaning)
            is_quoted &= not is_bare
            end = match.end
        else:
            break
        end = _after_brackets(parser, end)
        if and_more := parser.match("and_more", end):
            yield Match(max(match.end for match in and_more), Listed(tuple(items), True, is_quoted))
            return
        separators = parser.match("list_separator", end)
        if not separators:
            break
        position = max(match.end for match in separators)
        has_conjunction = parser.sentence.word_at(position - 1) in ("or", "and")
        if is_last and parser.sentence.word_at(position - 1) != "or":
            break
        is_last = has_conjunction
    if items:
        ends_with_and = "and" in (token.word for token in parser.tokens[start:end])
        yield Match(end, Listed(tuple(items), False, is_quoted, ends_with_and=ends_with_and))


def _follows_value(parser: Parser, separator: int) -> bool:
    """Return whether a stored value, perhaps with an explanation in brackets, stands before the separator."""
    return (
        any(
            _is_stored(parser, start)
            and _after_brackets(parser, _end_of_stored_value(parser, start)) == separator
            for start in range(max(separator - 8, 0), separator)
        )
        and parser.column is not None
        and bool(parser.column.values)
    )


def _is_stored(parser: Parser, start: int) -> bool:
    return _end_of_stored_value(parser, start) > start


ENGLISH.passes_on("list", "<items>", "'(' <items> ')'", "'[' <items> ']'", "{ <items> }")
ENGLISH.words(
    "valid_values",
    "[the] [only] [allowed | allowable | possible | valid | accepted | acceptable | permitted | expected"
    " | supported] [$count] (values | value | options | codes | choices | levels | categories)",
)
ENGLISH.words("these", "[the following | these] [$count] [$noun]")


@ENGLISH.rule(
    "predicate",
    "[exactly] (one | any) of [$these] [: | -] <list>",
    "(restricted | limited | constrained) to [$these] [:] <list>",
    "enum [of | :] <list>",
    "in '(' <list:items> ')'",
    "in ([the] (set | list) <list> | { <list:items> } | '[' <list:items> ']')",
)
@ENGLISH.rule(
    "action",
    "(takes | take | $have) [on] [only] (the values | values | one of [$these] | $count [possible] values)"
    " [: | - | ,] <list>",
)
def introduced_list(list: Listed) -> Listed:
    return replace(list, is_introduced=True)


@ENGLISH.rule(
    "assertion",
    "$valid_values (are [only] [:] | : | = | can be | is) <list>",
    "only <list> (are | is) (allowed | valid | permitted | accepted | used | possible)",
    "only <list> (occur | appear)",
)
def list_of_valid_values(list: Listed) -> Listed | None:
    # "Values are in USD, net of tax" is no list.
    has_phrases = not list.is_quoted and any(" " in item.text for item in list.items)
    return None if len(list.items) < 2 else replace(list, is_introduced=not has_phrases)


@ENGLISH.rule("predicate", "[either | only] <list> [only | flag | indicator]")
@ENGLISH.rule("action", "(takes | take | $have | accepts | accept | allows) [only] <list> [only]")
def bare_list(list: Listed) -> Listed | None:
    return list if len(list.items) > 1 else None


ENGLISH.rule("loose_phrase", "<list> [,] and (nothing else | no others | no other $noun)")(bare_list)


@ENGLISH.rule("loose_phrase", "[either] <list>")
def list_in_definition(list: Listed) -> Listed | None:
    return None if list.ends_with_and else bare_list(list)


@ENGLISH.rule(
    "examples",
    "[$valid_values] (e.g. | such as | for example | for instance | like | including | include | includes"
    " | examples [are | include]) [[,] but [are | is] not limited to] [, | :] <list>",
)
def examples(list: Listed) -> Listed | None:
    # A capital letter may be that of a name, as in "such as Visa".
    items = tuple(
        item._replace(is_exact=item.is_exact and (list.is_quoted or not item.text.istitle()))
        for item in list.items
    )
    return replace(list, items=items, is_open=True) if len(items) > 1 else None


@ENGLISH.scanner("word_value")
def scan_word_value(parser: Parser, start: int) -> Iterator[Match]:
    """Match one value without quotes. It must be stored in the table, or look like a code."""
    end = _end_of_stored_value(parser, start)
    if end > start:
        yield Match(end, OneOf((parser.sentence.span(start, end),), must_be_stored=True))
    elif re.fullmatch(
        r"(?!NULL|TRUE|FALSE|UTC|GMT)[A-Z]{2,}\w*", text := parser.sentence.span(start, start + 1)
    ):
        yield Match(start + 1, OneOf((text,)), doubt=1)


@ENGLISH.rule(
    "adjective",
    "(boolean | binary | bool) [flag | indicator]",
    "^ [a] (flag | indicator) (for | indicating | that | whether | showing | to)",
)
def flag() -> Flag:
    return Flag()


@ENGLISH.rule("adjective", "<items> (flag | indicator | marker | field | value | boolean)")
def spelled_flag(items: Listed) -> Listed | None:
    is_pair = len(items.items) == 2 and all(terms.parse_flag(item.text) is not None for item in items.items)
    return items if is_pair else None
