"""Reads the lists of allowed values that an entry gives, in its `values` field or in its prose.

An entry is what a data dictionary says about a column or table: named fields, and prose (see text.py).
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dq.features.dictionary.claims.text import HEDGE, PROSE_FIELDS, Excerpt, sentences, spans_between
from dq.features.dictionary.records import Entry
from dq.model import names

# Patterns for any list.

# "including", "e.g.", "etc.": the list need not be complete.
_OPEN_LIST_WORDING = re.compile(
    r"(?i)\b(includ(es?|ing)|e\.?g\b|such as|for (example|instance)|examples?|etc\b|like|among|common|sample|"
    r"and (so on|more|others)|or others|some of|not limited)|\.\.\.|\u2026"
)
# A list is split at the first of these that occurs in it.
_SEPARATORS = [
    re.compile(pattern) for pattern in (r"\n", r";", r"\|", r",\s*(?:or |and )?|\s+or\s+", r"\s*/\s*")
]
# Text in brackets or quotes, and "n/a": a separator inside it separates nothing.
_UNSPLITTABLE = re.compile(r"""\([^()]*\)|"[^"]*"|(?<!\w)'[^']*'(?!\w)|(?i:\bn/a\b)""")
_WRAPPED_IN_QUOTES = re.compile(r"""^(['"`])(.*)\1$""")
_NOT_A_VALUE = re.compile(r"(?i)null|blank|empty|missing|etc\.?|\.\.\.|\u2026|-+|")
_LEADING_BULLET = re.compile(r"^\s*[-*\u2022]\s+")
# What stands between the code and its meaning in "A = active", "A: active" and "A - active".
_MEANING_SEPARATOR = re.compile(
    r"\s*(?<![<>])=\s*(?=\S)|:\s|(?<=^\w) [-\u2013] (?=\D)|(?<=^\w\w) [-\u2013] (?=\D)"
)
# "A for active"
_CODE_FOR_MEANING = re.compile(r"^(\S{1,3}) for .*")
# "A (active)". The code must be short or quoted, because brackets can also be part of a value.
_CODE_WITH_BRACKETED_MEANING = re.compile(r"^(\w{1,3}|['\"].*['\"]) \(.*\)$")

# Patterns for the `values` field.

_ENUM_TYPE = re.compile(r"(?is)^enum\s*\((.+)\)")
_ET_CETERA = re.compile(r"(?i)etc\.?|\.\.\.|\u2026")
_CELL_INTRODUCTION = re.compile(r"(?i)^(e\.?g\.?|for example|such as|one of|either|examples?)[:,]? ")
_OUTER_BRACKETS_OR_ET_CETERA = re.compile(r"^[\[{(](.*)[\]})]$|(?<=\S) etc\.?$|\.\.\.$")
# "free text", "see the wiki"
_REMARK = re.compile(
    r"(?i)(any|free|text|string|numeric|number|integer|date|various|n/?a|none|see)( .*)?", re.S
)
# Several words, or "> 0", "1-5" or "1..5".
_PHRASE_OR_RANGE = re.compile(r"[\s<>]|\d ?[-\u2013]|\.\.")

# Patterns for a list whose values may be spread over several sentences or lines.

_TO_ASCII_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
_SPACES = re.compile(r"[^\S\n]+")
_PADDED_LINE_BREAK = re.compile(r"[^\S\n]*\n\s*")
_QUOTED_VALUE_BY_STYLE = [
    re.compile(pattern) for pattern in (r'"([^"]{1,80})"', r"(?<!\w)'([^']{1,80})'(?!\w)", r"`([^`]{1,80})`")
]
# The middle of "'a' to 'z'".
_RANGE_OF_QUOTED_VALUES = re.compile(r"""['"`] ?(to|through|-) ?['"`]""")
_MARKDOWN_TABLE_HEADER = re.compile(r"(?m)^.*\n[ \t]*\|? *:?-{3}.*$")
# The "new" in "- new: not sent yet", and in the table row "| new | not sent yet |".
_BULLETED_VALUE = re.compile(
    r"(?m)^[ \t]*(?:[-*] +|\| *)[`*'\"]*([^\n:|`*'\"=(]{1,40}?)[`*'\"]*(?: *[:|=(]| [-\u2013\u2014] |$)"
)
# A line that ends like "Possible values are:".
_BULLETS_INTRODUCTION = re.compile(r"(?im)\b(values|one of)[\w ]{0,20}:$")
# The codes in "1 = new, 2 = sent" and in "M for male, F for female".
_EXPLAINED_CODE = re.compile(
    r"(?:^|(?<=[,;:(.\n])|(?<= or)|(?<= and))\s*(-?[\w.]{1,30})\s*(?<![<>!=])(?:=(?!=)"
    r"|\bfor\b(?= [a-z])|(?<=\d):|(?<=\d )-\s)\s*[^\W\d]"
)
# The answers in "Yes if it was paid, No otherwise".
_EXPLAINED_ANSWER = re.compile(
    r"(?i)(?:^|[,;.:(] ?|\b(?:and|or) )(yes|no|true|false|y|n|0|1)(?= (?:if|when|otherwise|means)\b)"
)

# Patterns for a list within one sentence.

# "Always 'EUR'."
_CONSTANT_VALUE = re.compile(r"""(?i)(?:^|[,;] |\bis )always ['"`]([^'"`]+)['"`]\.?$""")
# "one of", "allowed values are". The group `weak` matches wording that can introduce other things too.
_LIST_INTRODUCTION = re.compile(
    r"(?i)\b(?:one of(?: the following| these)?(?: values)?|either|enum|"
    r"(?:(?:allowed|possible|valid|accepted|permitted|expected|the) )?(?:values?|options|codes)(?= ?:"
    r"| are| is| include| can be)"
    r"(?: are| is| include| can be)?|(?P<weak>(?:can|may|must) (?:only )?be|takes the values?"
    r"|e\.g\.,?|such as|is always))\s*:?\s*"
)
_NEGATION_OR_CONDITION = re.compile(r"(?i)\b(not|never|if|when|where|except)\b")
# The "a and " of "a and b".
_FIRST_OF_PAIR = re.compile(r"^(\S+) and (?=\S+$)")
# The ", b and " of "a, b and c".
_LAST_AND = re.compile(r"(,[^,]*?) and (?=[^,]*$)")
_BRACKETED_TEXT = re.compile(r"\(([^()]*(?:\([^()]*\)[^()]*)*)\)")
_YES_NO_PAIR = re.compile(
    r"(?i)(?<![\w/])(y/n|yes/no|true/false|t/f|0/1|1/0|yes or no|true or false|y or n)(?![\w/])"
)
_TRAILING_ET_CETERA = re.compile(r"(?i),? (etc|and so on|and others|and more|among others)\b.*|[.\u2026]+$")
_BRACKETED_ASIDE = re.compile(r"(?<=\S) \([^()]*\)")
# Where the sentence goes on after the list, as in "a or b, depending on the shop".
_END_OF_LIST = re.compile(
    r"; (?=\w+ \w+ )|\s[\u2013\u2014]\s|,? (?:depending|based|as|which|where|with|when|if)\b"
)
_OUTER_BRACKETS = re.compile(r"^[\[{(](.*)[\]})]$")
_ARTICLE_OR_PREPOSITION = re.compile(r"(an?|the|in|with\w*) ")


class ValueList(NamedTuple):
    excerpt: Excerpt
    values: list[str]
    # True if the column may hold other values too.
    is_open: bool
    # False if this may be a list of something other than the column's values. The data then decides.
    is_definite: bool


def value_lists(entry: Entry) -> list[ValueList]:
    """Return the likeliest list in the entry's prose and the list in its field.

    If both have the same values, return only the field's.
    """
    in_prose = [*_multiline_lists(entry), *_sentence_lists(entry)]
    in_prose.sort(key=lambda value_list: (not value_list.is_definite, -len(value_list.values)))
    candidates = [*in_prose[:1], _list_in_field(entry)]
    by_values = {
        frozenset(candidate.values): candidate for candidate in candidates if candidate and candidate.values
    }
    return list(by_values.values())


def _list_in_field(entry: Entry) -> ValueList | None:
    """Return the list in the entry's `values`, else the one in a type such as enum('a', 'b')."""
    cells = entry.values or _ENUM_TYPE.findall(entry.get("type"))
    excerpt = Excerpt("values", ", ".join(cells))
    if entry.has_parsed_values:
        return ValueList(excerpt, list(dict.fromkeys(cells)), is_open=False, is_definite=True)
    if not cells:
        return None
    if len(cells) == 1:
        return _list_in_one_cell(excerpt)

    # The values may be a small table inside the dictionary, with a header such as "Status code".
    header_words = set(names.split_words(cells[0])) - set(names.split_words(entry.column or ""))
    value_cells = cells[1:] if header_words in ({"name"}, {"value"}, {"code"}) else cells
    values = _clean([_strip_meaning(cell) for cell in value_cells])
    return ValueList(excerpt, values, is_open=any(map(_ET_CETERA.fullmatch, cells)), is_definite=True)


def _list_in_one_cell(cell: Excerpt) -> ValueList:
    text = _CELL_INTRODUCTION.sub("", cell.text)
    parts = _split_list(_OUTER_BRACKETS_OR_ET_CETERA.sub(r"\1", text))
    values = _clean([_strip_meaning(part) for part in parts])
    # A list of one is as likely to be a remark or a range as a value.
    is_remark = _REMARK.fullmatch(text) or (len(values) == 1 and _PHRASE_OR_RANGE.search(text))
    is_open = bool(_OPEN_LIST_WORDING.search(cell.text))
    return ValueList(cell, values, is_open, is_definite=not is_remark)


def _multiline_lists(entry: Entry) -> Iterator[ValueList]:
    """Yield the lists made of quoted values, bullets or explained codes from anywhere in the prose."""
    for field in PROSE_FIELDS:
        text = entry.get(field).translate(_TO_ASCII_QUOTES)
        text = _PADDED_LINE_BREAK.sub("\n", _SPACES.sub(" ", text))
        is_open = _sounds_incomplete(text)
        quoted_in_commonest_style = max((style.findall(text) for style in _QUOTED_VALUE_BY_STYLE), key=len)
        quoted = [value.rstrip(",") for value in quoted_in_commonest_style]
        bulleted = _BULLETED_VALUE.findall(_MARKDOWN_TABLE_HEADER.sub("", text))
        codes = _EXPLAINED_CODE.findall(text)
        answers = _EXPLAINED_ANSWER.findall(text)
        for raw_values in (quoted, bulleted, codes, answers):
            values = _clean(raw_values)
            if len(values) < 2:
                continue
            names_only_the_ends = (values == codes and _are_ends_of_scale(values)) or (
                values == quoted and bool(_RANGE_OF_QUOTED_VALUES.search(text))
            )
            is_definite = values == bulleted and bool(_BULLETS_INTRODUCTION.search(text))
            yield ValueList(Excerpt(field, text), values, is_open or names_only_the_ends, is_definite)


def _are_ends_of_scale(codes: list[str]) -> bool:
    """Return whether the codes are two numbers with a gap between them, as in "1 = worst, 5 = best"."""
    return len(codes) == 2 and all(map(str.isdecimal, codes)) and abs(int(codes[0]) - int(codes[1])) > 1


def _sentence_lists(entry: Entry) -> Iterator[ValueList]:
    """Yield the lists that lie within one sentence, such as "One of a, b or c" and "The kind (a/b/c)"."""
    for sentence in sentences(entry):
        text = sentence.text
        is_open = _sounds_incomplete(text)
        if constant := _CONSTANT_VALUE.search(text):
            yield ValueList(sentence, [constant[1]], is_open=False, is_definite=True)

        introduction = _LIST_INTRODUCTION.search(text)
        if introduction and not _NEGATION_OR_CONDITION.search(text[: introduction.start()][-30:]):
            list_text = _FIRST_OF_PAIR.sub(r"\1, ", text[introduction.end() :])
            if values := _parse_prose_list(list_text):
                is_definite = not introduction["weak"] and introduction[0].strip().lower() != "either"
                yield ValueList(sentence, values, is_open, is_definite)

        # A list that nothing introduces may stand in any of these parts of the sentence.
        likely_parts = [
            text.partition(": ")[2],
            *_BRACKETED_TEXT.findall(text),
            text.partition(" - ")[2],
            "" if introduction else text,
            *_YES_NO_PAIR.findall(text),
        ]
        for part in likely_parts:
            if values := _parse_prose_list(part):
                yield ValueList(sentence, values, is_open, is_definite=False)
                break


def _sounds_incomplete(text: str) -> bool:
    return bool(_OPEN_LIST_WORDING.search(text) or HEDGE.search(text))


def _parse_prose_list(text: str) -> list[str]:
    """Return the values of the list that the text starts with, or none if it reads like a sentence."""
    text = _TRAILING_ET_CETERA.sub("", text.strip())
    text = _BRACKETED_ASIDE.sub("", text)
    text = _END_OF_LIST.split(text)[0]
    text = _OUTER_BRACKETS.sub(r"\1", text.strip())
    if text.count(")") > text.count("("):
        text = text[: text.rindex(")")]
    parts = _split_list(_LAST_AND.sub(r"\1, ", text))
    values = _clean([_strip_meaning(part, in_prose=True) for part in parts])
    has_phrase = any(len(value.split()) > 4 or _ARTICLE_OR_PREPOSITION.match(value) for value in values)
    return values if len(values) > 1 and not has_phrase else []


def _split_list(text: str) -> list[str]:
    # Hide what must not be split behind filler of the same length, so that positions stay the same.
    masked = _UNSPLITTABLE.sub(lambda match: "x" * len(match[0]), text)
    for separator in _SEPARATORS:
        if matches := list(separator.finditer(masked)):
            return [text[start:end] for start, end in spans_between(matches, len(text))]
    return [text]


def _strip_meaning(text: str, *, in_prose: bool = False) -> str:
    """Return a listed value without its bullet or its explanation: "A = active" gives "A"."""
    code = _MEANING_SEPARATOR.split(_LEADING_BULLET.sub("", text).strip())[0]
    code_with_meaning = _CODE_FOR_MEANING if in_prose else _CODE_WITH_BRACKETED_MEANING
    return code_with_meaning.sub(r"\1", code)


def _clean(raw_values: list[str]) -> list[str]:
    """Unquote the values, and drop duplicates and words such as "null" and "etc."."""
    unquoted = (_WRAPPED_IN_QUOTES.sub(r"\2", value.strip()) for value in raw_values)
    return [value for value in dict.fromkeys(unquoted) if not _NOT_A_VALUE.fullmatch(value)]
