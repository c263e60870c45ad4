"""Lists of values."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dq.features.dictionary.claims.text import HEDGE, Said, sentences
from dq.features.dictionary.records import Entry
from dq.model import names

MOST_VALUES = 1_000

_OPEN = re.compile(
    r"(?i)\b(includ(es?|ing)|e\.?g\b|such as|for (example|instance)|examples?|etc\b|like|among|common|sample|"
    r"and (so on|more|others)|or others|some of|not limited)|\.\.\.|\u2026"
)
_LEAD = re.compile(
    r"(?i)\b(?:one of(?: the following| these)?(?: values)?|either|enum|"
    r"(?:(?:allowed|possible|valid|accepted|permitted|expected|the) )?(?:values?|options|codes)(?= ?:"
    r"| are| is| include| can be)"
    r"(?: are| is| include| can be)?|(?P<weak>(?:can|may|must) (?:only )?be|takes the values?"
    r"|e\.g\.,?|such as|is always))\s*:?\s*"
)
_QUOTED = [
    re.compile(each) for each in (r'"([^"]{1,80})"', r"(?<!\w)'([^']{1,80})'(?!\w)", r"`([^`]{1,80})`")
]
_CODED = re.compile(
    r"(?:^|(?<=[,;:(.\n])|(?<= or)|(?<= and))\s*(-?[\w.]{1,30})\s*(?<![<>!=])(?:=(?!=)"
    r"|\bfor\b(?= [a-z])|(?<=\d):|(?<=\d )-\s)\s*[^\W\d]"
)
_CASES = re.compile(
    r"(?i)(?:^|[,;.:(] ?|\b(?:and|or) )(yes|no|true|false|y|n|0|1)(?= (?:if|when|otherwise|means)\b)"
)
_FLAG = re.compile(
    r"(?i)(?<![\w/])(y/n|yes/no|true/false|t/f|0/1|1/0|yes or no|true or false|y or n)(?![\w/])"
)
_BULLET = re.compile(
    r"(?m)^[ \t]*(?:[-*] +|\| *)[`*'\"]*([^\n:|`*'\"=(]{1,40}?)[`*'\"]*(?: *[:|=(]| [-\u2013\u2014] |$)"
)
_SEPARATORS = (r"\n", r";", r"\|", r",\s*(?:or |and )?|\s+or\s+", r"\s*/\s*")
_REMARK = re.compile(
    r"(?i)(any|free|text|string|numeric|number|integer|date|various|n/?a|none|see)( .*)?", re.S
)
_NO_VALUE = re.compile(r"(?i)null|blank|empty|missing|etc\.?|\.\.\.|\u2026|-+|")


class Values(NamedTuple):
    said: Said
    values: list[str]
    # There may be others.
    is_open: bool
    # If not, it may be a list of something else, and the data must say.
    is_firm: bool


def listed_values(entry: Entry) -> list[Values]:
    """The list of its field, and the likeliest one of its prose."""
    found = [
        *_from_field(entry),
        *sorted(_from_prose(entry), key=lambda each: (not each.is_firm, -len(each.values)))[:1],
    ]
    return list({frozenset(each.values): each for each in reversed(found) if each.values}.values())


def _cleaned(items: list[str]) -> list[str]:
    bare = (re.sub(r"""^(['"`])(.*)\1$""", r"\2", each.strip()) for each in items)
    return [each for each in dict.fromkeys(bare) if not _NO_VALUE.fullmatch(each)]


def _code(item: str, *, in_prose: bool = False) -> str:
    """ "A = active" gives A. A value may have brackets, but a code with its meaning in them is short."""
    item = re.sub(r"^\s*[-*\u2022]\s+", "", item)
    item = re.split(
        r"\s*(?<![<>])=\s*(?=\S)|:\s|(?<=^\w) [-\u2013] (?=\D)|(?<=^\w\w) [-\u2013] (?=\D)", item.strip()
    )[0]
    return re.sub(r"^(\S{1,3}) for .*" if in_prose else r"^(\w{1,3}|['\"].*['\"]) \(.*\)$", r"\1", item)


def _split(text: str) -> list[str]:
    # A separator inside brackets or quotes is none.
    hidden = re.sub(
        r"""\([^()]*\)|"[^"]*"|(?<!\w)'[^']*'(?!\w)|(?i:\bn/a\b)""", lambda found: "x" * len(found[0]), text
    )
    for separator in _SEPARATORS:
        if cuts := [each.span() for each in re.finditer(separator, hidden)]:
            ends = [0, *(at for cut in cuts for at in cut), len(text)]
            return [text[start:end] for start, end in zip(ends[::2], ends[1::2], strict=True)]
    return [text]


def _from_field(entry: Entry) -> Iterator[Values]:
    cells = entry.values or re.findall(r"(?is)^enum\s*\((.+)\)", entry.get("type"))
    said = Said("values", ", ".join(cells))
    if entry.is_listed:
        yield Values(said, list(dict.fromkeys(cells)), False, True)
    elif len(cells) > 1:
        # A table inside the table has a header of its own.
        is_header = {*names.words(cells[0])} - {*names.words(entry.column or "")} in (
            {"name"},
            {"value"},
            {"code"},
        )
        is_open = any(re.fullmatch(r"(?i)etc\.?|\.\.\.|\u2026", each) for each in cells)
        yield Values(said, _cleaned([_code(each) for each in cells[is_header:]]), is_open, True)
    elif cells:
        text = re.sub(r"(?i)^(e\.?g\.?|for example|such as|one of|either|examples?)[:,]? ", "", cells[0])
        items = _cleaned(
            [
                _code(each)
                for each in _split(re.sub(r"^[\[{(](.*)[\]})]$|(?<=\S) etc\.?$|\.\.\.$", r"\1", text))
            ]
        )
        # One item is as likely to be a remark or a range.
        is_remark = _REMARK.fullmatch(text) or (
            len(items) == 1 and re.search(r"[\s<>]|\d ?[-\u2013]|\.\.", text)
        )
        yield Values(said, items, bool(_OPEN.search(cells[0])), not is_remark)


def _items(text: str) -> list[str]:
    """Of a list that runs to the end of the text. Empty if it reads as a sentence."""
    text = re.sub(
        r"(?i),? (etc|and so on|and others|and more|among others)\b.*|[.\u2026]+$", "", text.strip()
    )
    text = re.sub(r"(?<=\S) \([^()]*\)", "", text)
    text = re.split(
        r"; (?=\w+ \w+ )|\s[\u2013\u2014]\s|,? (?:depending|based|as|which|where|with|when|if)\b", text
    )[0]
    text = re.sub(r"^[\[{(](.*)[\]})]$", r"\1", text.strip())
    if text.count(")") > text.count("("):
        text = text[: text.rindex(")")]
    parts = _split(re.sub(r"(,[^,]*?) and (?=[^,]*$)", r"\1, ", text))
    items = _cleaned([_code(each, in_prose=True) for each in parts])
    are_values = all(
        len(each.split()) <= 4 and not re.match(r"(an?|the|in|with\w*) ", each) for each in items
    )
    return items if len(items) > 1 and are_values else []


def _from_prose(entry: Entry) -> Iterator[Values]:
    for field in ("description", "notes"):
        text = entry.get(field).translate(str.maketrans("\u2018\u2019\u201c\u201d", "''\"\""))
        text = re.sub(r"[^\S\n]*\n\s*", "\n", re.sub(r"[^\S\n]+", " ", text))
        said, is_open = Said(field, text), bool(_OPEN.search(text) or HEDGE.search(text))
        # These may run over several sentences or lines.
        bullets = _BULLET.findall(re.sub(r"(?m)^.*\n[ \t]*\|? *:?-{3}.*$", "", text))
        quoted = max(([each.rstrip(",") for each in pattern.findall(text)] for pattern in _QUOTED), key=len)
        codes, cases = _CODED.findall(text), _CASES.findall(text)
        for items in (quoted, bullets, codes, cases):
            if len(items := _cleaned(items)) > 1:
                # "1 = worst, 5 = best" names the ends of a scale.
                has_gap = (
                    items == codes
                    and all(map(str.isdecimal, items))
                    and len(items) == 2
                    and abs(int(items[0]) - int(items[1])) > 1
                )
                has_gap |= items == quoted and bool(re.search(r"""['"`] ?(to|through|-) ?['"`]""", text))
                is_firm = items == bullets and re.search(r"(?im)\b(values|one of)[\w ]{0,20}:$", text)
                yield Values(said, items, is_open or has_gap, bool(is_firm))

    for said in sentences(entry):
        text = said.text
        is_open = bool(_OPEN.search(text) or HEDGE.search(text))
        if only := re.search(r"""(?i)(?:^|[,;] |\bis )always ['"`]([^'"`]+)['"`]\.?$""", text):
            yield Values(said, [only[1]], False, True)
        lead = _LEAD.search(text)
        is_aside = lead and re.search(r"(?i)\b(not|never|if|when|where|except)\b", text[: lead.start()][-30:])
        if (
            lead
            and not is_aside
            and (items := _items(re.sub(r"^(\S+) and (?=\S+$)", r"\1, ", text[lead.end() :])))
        ):
            yield Values(said, items, is_open, not lead["weak"] and lead[0].strip().lower() != "either")
        parts = [
            text.partition(": ")[2],
            *re.findall(r"\(([^()]*(?:\([^()]*\)[^()]*)*)\)", text),
            text.partition(" - ")[2],
            "" if lead else text,
        ]
        for part in (*parts, *_FLAG.findall(text)):
            if items := _items(part):
                yield Values(said, items, is_open, False)
                break
