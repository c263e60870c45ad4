"""Lists of values, such as "one of a, b or c", "Y/N" and "'new' (not sent yet) or 'sent'"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from dq.sentences import terms
from dq.sentences.grammar.items import Item, after_brackets, follows_stored_value
from dq.sentences.patterns import ENGLISH, Match, Parser
from dq.sentences.predicates import Flag, OneOf, Predicate
from dq.sentences.records import Certainty, Statement
from dq.sentences.terms import Term

_WORDS_FOR_NO_VALUE = ("null", "nulls", "blank", "empty", "missing")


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
        stored = subject.column.values if subject.column else ()
        # A bare word takes the spelling of the stored values, even if it is not among them.
        restyle = str.upper if stored and all(map(str.isupper, stored)) else str
        # In "Yes or No", the first capital is not only that of the sentence.
        keeps_capitals = any(item.is_exact and item.text.istitle() for item in self.items)
        values = (
            item.text
            if item.is_exact or (keeps_capitals and item.text.istitle())
            else terms.stored_spelling(subject, item.text) or restyle(item.text)
            for item in self.items
        )
        return OneOf(tuple(dict.fromkeys(values)), self.is_open)

    def _certainty(self, subject: Term) -> Certainty | None:
        stored_count = sum(bool(terms.stored_spelling(subject, item.text)) for item in self.items)
        is_flag = all(terms.parse_flag(item.text) is not None for item in self.items)
        if self.is_introduced or subject.kind != "text" or stored_count == len(self.items):
            return "certain"
        if self.is_quoted and stored_count:
            return "certain"
        has_few_values = subject.column is not None and bool(subject.column.values)
        if is_flag or (self.is_quoted and has_few_values) or stored_count:
            return "likely"
        return None

    def sql(self, subject: Term) -> str | None:
        return self._one_of(subject).sql(subject) if self._certainty(subject) else None

    def statements(self, subject: Term) -> list[Statement]:
        certainty = self._certainty(subject)
        if not certainty or not self.items:
            return []
        return [
            replace(statement, certainty=certainty) for statement in self._one_of(subject).statements(subject)
        ]


ENGLISH.words("list_separator", ", [or | and] | or | and | / | '|' | ->")
ENGLISH.words(
    "and_more",
    ", say $clause_end",
    "[,] (and | or) [$the] [$noun] [of] (others | more)",
    "[,] (etc [.] | ... | and so (on | forth) | (and | or) similar | among others"
    " | and the like | and (a few | many | several) (more | others))",
)


@ENGLISH.scanner("items")
def scan_items(parser: Parser, start: int) -> Iterator[Match]:
    sentence = parser.sentence
    if follows_stored_value(parser, start):
        return
    items: list[Item] = []
    position = end = start
    is_quoted, is_last = True, False
    while True:
        is_stored = bool(parser.match("stored_value", position))
        if items and sentence.word_at(position) in _WORDS_FOR_NO_VALUE and not is_stored:
            end = position + 1
        elif matches := parser.match("item", position):
            is_bare = parser.tokens[matches[0].end - 1].kind != "quoted"
            # A list of quoted values does not go on with the words of the sentence.
            if is_bare and is_quoted and items and not is_stored:
                break
            items.append(matches[0].meaning)
            is_quoted, end = is_quoted and not is_bare, matches[0].end
        else:
            break
        end = after_brackets(parser, end)
        if and_more := parser.match("and_more", end):
            yield Match(max(match.end for match in and_more), Listed(tuple(items), True, is_quoted))
            return
        position = max((match.end for match in parser.match("list_separator", end)), default=end)
        separator = sentence.word_at(position - 1)
        if position == end or (is_last and separator != "or"):
            break
        is_last = separator in ("or", "and")
    if items:
        yield Match(
            end, Listed(tuple(items), False, is_quoted, ends_with_and="and" in sentence.words(start, end))
        )


@ENGLISH.scanner("predicate")
@ENGLISH.scanner("loose_phrase")
def scan_range_of_letters(parser: Parser, start: int) -> Iterator[Match]:
    """Match a range such as "A-G" or "letters from A (best) to G"."""
    start += parser.sentence.word_at(start) in ("letter", "letters")
    start += parser.sentence.word_at(start) == "from"
    if not re.fullmatch("[A-Z]", parser.sentence.span(start, start + 1)):
        return
    for end in range(start + 2, start + 8):
        written = parser.sentence.span(start, end)
        if match := re.fullmatch(r"([A-Z])(?: \([^()]*\))?(?: ?- ?| to | through )([A-Z])", written):
            letters = map(chr, range(ord(match[1]), ord(match[2]) + 1))
            yield Match(
                after_brackets(parser, end), Listed(tuple(Item(letter, is_exact=True) for letter in letters))
            )


ENGLISH.passes_on("list", "<items> $time_unit", "<items>", "'(' <items> ')'", "{ <items> }")


@ENGLISH.rule("list", "'[' <items> ']'")
def list_in_square_brackets(items: Listed) -> Listed | None:
    is_interval = len(items.items) == 2 and all(terms.NUMBER.fullmatch(item.text) for item in items.items)
    return None if is_interval else items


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
    "in ([the] (set | list) <list> | { <list:items> })",
)
@ENGLISH.rule(
    "action",
    "(takes | take | $have) [on] [only] (the values | values | one of [$these] | $count [possible] values)"
    " [: | - | ,] <list>",
)
def introduced_list(list: Listed) -> Listed | None:
    # "One of three values:" introduces a list that follows in bullets.
    return replace(list, is_introduced=True) if len(list.items) > 1 or list.is_quoted else None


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
    # "Won or not" names one value.
    return list if len(list.items) > 1 and list.items[-1].text.lower() != "not" else None


ENGLISH.rule("loose_phrase", "<list> [,] and (nothing else | no others | no other $noun)")(bare_list)


@ENGLISH.rule("loose_phrase", "[either] <list:items>")
def list_in_definition(list: Listed) -> Listed | None:
    return None if list.ends_with_and else bare_list(list)


@ENGLISH.rule(
    "examples",
    "[$valid_values] (e.g. | ex : | i.e. [.] | such as | for example | for instance | like"
    " | including | include | includes"
    " | examples [are | include]) [[,] but [are | is] not limited to] [, | :] <list>",
)
def examples(list: Listed) -> Listed | None:
    # A capital letter may be that of a name, as in "such as Visa".
    items = tuple(
        item._replace(is_exact=item.is_exact and (list.is_quoted or not item.text.istitle()))
        for item in list.items
    )
    return replace(list, items=items, is_open=True) if len(items) > 1 else None


ENGLISH.rule("word_value", "<stored_value>")(lambda stored_value: OneOf((stored_value,), must_be_stored=True))


@ENGLISH.scanner("word_value")
def scan_code(parser: Parser, start: int) -> Iterator[Match]:
    """Match a value such as EUR, which looks like one even if the table does not hold it."""
    text = parser.sentence.span(start, start + 1)
    if re.fullmatch(r"(?!NULL|TRUE|FALSE|UTC|GMT)[A-Z]{2,}\w*", text):
        yield Match(start + 1, OneOf((text,)), doubt=1)


@ENGLISH.rule(
    "adjective",
    "(boolean | binary | bool) [flag | indicator] | (dummy | indicator | dichotomous) variable",
    "^ [a] (flag | indicator) (for | indicating | that | whether | showing | to)",
)
def flag() -> Flag:
    return Flag()


@ENGLISH.rule("adjective", "^ [a | the] <first:stored_value> / <second:stored_value> $noun")
def pair_of_values(first: str, second: str) -> Listed:
    """Read "Pass/fail outcome"."""
    return Listed((Item(first, is_exact=False), Item(second, is_exact=False)))


@ENGLISH.rule("adjective", "<items> (flag | indicator | marker | field | value | boolean)")
def spelled_flag(items: Listed) -> Listed | None:
    is_pair = len(items.items) == 2 and all(terms.parse_flag(item.text) is not None for item in items.items)
    return items if is_pair else None
