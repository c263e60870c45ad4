"""Keys, grain and references."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from dq.features.dictionary.claims.text import (
    HEDGE,
    Said,
    clauses,
    flag,
    is_limited,
    is_negated,
    is_of_another,
    sentences,
)
from dq.features.dictionary.records import Entry
from dq.model import names
from dq.warehouse.tables import Column

_PRIMARY = re.compile(r"(?i:\bprimary[ _]key\b)|\bPK\b|^(?i:pk|pri|primary)$")
_UNIQUE = re.compile(
    r"(?i)\bno two \w+ (share|have) (the same|an?|it|one)\b|\b(distinct|different) (for|in|on) (every"
    r"|each) (row|record)|"
    r"^(unique|uq|uk|uni)( key| values?| and .*)?$|\b(is|are|be|always|globally) unique\b"
    r"|\bunique(?= (per|within|across|for each|in)\b)"
    r"|\bno duplicates\b|\bnever (repeats|duplicated|repeated|reused)\b|^(not null|required)( and)? unique$"
)
_IDENTIFIES = re.compile(
    r"(?i)\bunique (?P<before>(?:[a-z]+ ){0,3}?)(?:identifier|id|key|number|code|reference)\b"
    r"(?: (?:for|of|assigned to|given to|identifying)(?P<after>.*))?|\buniquely identif(?:ies|ying)"
    r"(?P<object>.*)"
)
_ELSEWHERE = re.compile(r"(?i)\b(foreign|fk|references|refers|joins?|links?|matches|which table)\b")
_REPEATS = re.compile(r"(?i)\b(not|non)[- ]unique\b|\b(may|can) (repeat|be duplicated|contain duplicates)\b")
_ROW = "(?:row|record|line|entry|observation)"
_GRAIN = re.compile(
    rf"(?i)\b(?:(?:one|1|a|a single|single) {_ROW} (?:per|for (?:each|every))"
    rf"|(?:each|every|one|a) {_ROW}(?: (?:in|of) (?:the|this) \w+)? (?:is|represents|describes"
    r"|corresponds to) (?:an?|one)"
    rf"|(?:grain|granularity)(?: is| of this \w+ is|:|\s*=)(?! (?:one|1|a|each) {_ROW})"
    rf"|(?:unique (?:on|by|per)|keyed (?:on|by)))\s+(?P<rest>.+)"
)
_NAME = r"[`\"']?(?!the\b|an?\b)([A-Za-z_][\w.]*\w)[`\"']?"
_REFERENCE = re.compile(
    r"(?i)(?:(?P<firm>\b(?:foreign[ _]key|fk)\b:?\s*(?:(?:that|which) )?(?:to|into|on|for|referencing"
    r"|references|(?:pointing|linking|links|points) to|->|\u2192|(?<=:) ?)"
    r"|\bmust (?:exist in|match)|(?:^|(?<=[.;,(] )|(?<=\())references)|\b(?:references|refers to"
    r"|joins? (?:to|with|on)|links to|points to|matches)|->|\u2192)"
    rf"\s*(?:the |an? )?{_NAME}(?:\s*\(\s*(\w+)\s*\))?(?: (?:in|of|on|from)"
    rf" (?:the )?{_NAME})?(?P<table> table| model)?"
)
_ADJECTIVE = re.compile(
    r".{3,}(ed|ing)|the|an?|unique|distinct|single|individual|active|current|calendar|each|valid|known"
)
_KEY_WORDS = ("id", "key", "sk", "uuid", "code", "number", "no", "num", "name")


class Uniqueness(NamedTuple):
    said: Said
    # "primary": it is the key, or part of it. "within": unique only among some rows.
    # "identifies": it is the key of `subject`, which may be another table's. "elsewhere": it is.
    sort: Literal["primary", "unique", "within", "identifies", "elsewhere", "repeats"]
    subject: tuple[str, ...] = ()


class Reference(NamedTuple):
    said: Said
    # Each is a table, with its column if one is given. Empty for a bare "FK".
    readings: list[tuple[str, str | None]]
    # If not, it is a claim only where it names a table of the project.
    is_firm: bool


def uniqueness(entry: Entry) -> Uniqueness | None:
    """The strongest claim."""
    found = []
    for field in ("primary", "unique", "key"):
        said, answer = Said(field, entry.get(field)), flag(entry.get(field))
        # A number is the column's place in a composite key.
        if answer or (field == "primary" and answer is None and said.text.isdecimal()):
            found.append(Uniqueness(said, "unique" if field == "unique" else "primary"))
        elif field == "unique" and said.text:
            among = re.search(r"(?i)\b(?:per|within|for each) (.*)", said.text)
            found.append(
                Uniqueness(said, "repeats")
                if answer is False
                else Uniqueness(said, "within", _head(among[1] if among else ""))
            )
    for said, before, after in clauses(entry, "key", "primary", "unique", "type"):
        text = said.text
        if _REPEATS.search(text):
            found.append(Uniqueness(said, "repeats"))
        elif claim := _PRIMARY.search(text) or _UNIQUE.search(text) or _IDENTIFIES.search(text):
            lead, rest = text[: claim.start()], text[claim.end() :]
            if (
                is_negated(lead.replace("ot null", ""), len(lead))
                or HEDGE.search(text)
                or is_of_another(before + lead, entry.column)
            ):
                continue
            if claim.re is _PRIMARY and _ELSEWHERE.search(before) and lead.strip():
                continue
            is_partial = (
                re.match(r"(?i) (among|if|when|where|while|only|in each|for (?!each|every|all))", rest)
                and claim.re is _UNIQUE
            )
            limited = is_partial or is_limited(before + lead, rest + after)
            found.append(
                Uniqueness(said, "within")
                if limited and claim.re is not _PRIMARY
                else _read(said, claim, entry.column or "")
            )
    order = ("primary", "unique", "within", "identifies", "elsewhere", "repeats")
    return min(found, key=lambda each: order.index(each.sort), default=None)


def _read(said: Said, claim: re.Match[str], column: str) -> Uniqueness:
    before, after = said.text[: claim.start()], said.text[claim.end() :]
    if _ELSEWHERE.search(before) or re.match(
        r"(?i) (of|in|for) (the|an?) (linked|related|parent|other)\b", after
    ):
        return Uniqueness(said, "elsewhere")
    if claim.re is _PRIMARY:
        other = re.match(r"(?i) (?:of|in|from|for|on) (?!this|the table)(.*)", after)
        return Uniqueness(said, "identifies", _head(other[1])) if other else Uniqueness(said, "primary")
    # "A unique id for each order" is about orders. "Unique for each order" is about the rows of one order.
    rest = after if claim.re is _UNIQUE else said.text.replace("for each", "")
    if among := re.search(
        r"(?i)\b(?:within|per|for each|together with|in combination with)(?! (?:row|record|the table"
        r"|this))(.*)",
        rest,
    ):
        return Uniqueness(said, "within", _head(among[1]))
    if claim.re is _UNIQUE:
        owner = re.match(r"(?i)(?:the )?(?:id|identifier|code|key|number) (?:of|for) (.*)", before)
        return Uniqueness(said, "identifies", _head(owner[1])) if owner else Uniqueness(said, "unique")
    subject = _head(claim["after"] or claim["object"] or "") or _head(claim["before"] or "")
    own = tuple(each for each in names.words(column) if each not in _KEY_WORDS)
    return Uniqueness(said, "identifies", subject or own)


def _head(phrase: str) -> tuple[str, ...]:
    """ "each paid order in the shop" gives (order,)."""
    kept = re.split(
        r"(?i)\b(?:that|who|which|whose|where|when|with|in|on|at|from|as|of|since|to|across|table|model)\b|[.(:]",
        phrase + " ",
    )[0]
    words = list(names.words(kept))
    while len(words) > 1 and (_ADJECTIVE.fullmatch(words[0]) or words[0] in ("every", "this")):
        words.pop(0)
    cut = next(
        (
            place
            for place in range(1, len(words))
            if re.fullmatch(r".{3,}(ed|ing)|made|sent|sold|paid", words[place])
        ),
        None,
    )
    return tuple(names.singular(each) for each in words[:cut] if each not in ("the", "a", "an", "each"))


def is_about(subject: tuple[str, ...], table: str) -> bool:
    own = names.subject(table)
    return not subject or subject[-1] in ("row", "record", *own[-1:])


def grain(entry: Entry) -> tuple[Said, list[str]] | None:
    """What one row stands for, as phrases: "customer per day" gives two."""
    for said in (Said("grain", entry.get("grain")), *sentences(entry, "gotcha")):
        found = _GRAIN.search(said.text)
        if found and (
            is_negated(said.text, found.start())
            or re.search(
                r"(?i)\b(than|least|previously|was|source|upstream|into)\b", said.text[: found.start()]
            )
        ):
            continue
        # Of a column, "unique per order" says something else.
        if found and entry.column and re.match("(?i)unique|keyed", found[0]):
            continue
        if rest := found["rest"] if found else said.text if said.field == "grain" else "":
            rest = re.sub(
                r"(?i)^\(|^per |^by |(unique )?combination of |[- ]level\b| (pair|combination)\b", "", rest
            )
            rest = re.sub(r"(?i)\(((?:per|and) [^()]*)\)", r"\1", rest)
            rest = re.split(
                r"(?i)[.;:()]|\s[-\u2013\u2014]\s|,? (?:with|including|showing|that|which|who|where"
                r"|whether|so|even)\b",
                rest + " ",
            )[0]
            parts = re.split(
                r"(?i)\s*(?:[,+/&\u00d7]|\b(?:and|per|by|x|for (?:each|every)|(?:in|within|on|of|at|from)"
                r" (?:an?|each))\b)\s*",
                rest,
            )
            return said, [each.strip(" `") for each in parts if each.strip()]
    return None


def columns_for(phrase: str, table: str, columns: Sequence[Column]) -> list[Column]:
    """The columns that stand for a phrase of a grain. Empty unless there is no doubt."""
    by_words = {tuple(map(names.singular, names.words(each.name))): each for each in columns}
    whole, head = tuple(map(names.singular, names.words(phrase))), _head(phrase)
    is_own = bool(head) and head[-1:] == names.subject(table)[-1:]
    spellings = [*((*head, word) for word in _KEY_WORDS[:4]), *([("id",)] if is_own else []), head]
    spellings += ((*head, word) for word in _KEY_WORDS[4:])
    is_name = "_" in phrase
    for words in [whole] if is_name else [*spellings, whole]:
        if words in by_words:
            return [by_words[words]]
    if head in (("day",), ("date",), ("daily",)):
        alike = [each for each in columns if each.kind == "date"]
    elif head in (("week",), ("month",), ("quarter",), ("year",), ("hour",)):
        alike = [each for words, each in by_words.items() if head[0] in words]
    else:
        # "item" for order_item_id, or "line item" in a table of order_items.
        ends = [head, names.subject(table)] if is_own else [head]
        alike = [
            each
            for words, each in by_words.items()
            if names.is_identifier(each.name)
            and any(end and words[-len(end) - 1 : -1] == end for end in ends)
        ]
    return alike if len(alike) == 1 else []


def references(entry: Entry) -> Iterator[Reference]:
    for field in ("references", "foreign"):
        text = entry.get(field)
        if text and flag(text) is None:
            for table, column in re.findall(
                rf"{_NAME}(?:\s*\(\s*(\w+)\s*\))?", re.sub(r"(?i)\b(fk|to|references|table)\b", "", text)
            ):
                yield Reference(
                    Said(field, text), _readings(table, column or entry.get("referenced") or None), True
                )
    for said in sentences(entry, "key", "type"):
        for found in _REFERENCE.finditer(said.text):
            name, column, holder = found.group(2, 3, 4)
            if not is_negated(said.text, found.start()) and (
                (
                    re.match("(?i)join|references", found[0])
                    and re.match(r"$|[.,;)]", said.text[found.end() :])
                )
                or found["firm"]
                or found["table"]
                or column
                or "." in name
                or "_" in name
            ):
                readings = [*([(holder, name), (name, holder)] if holder else []), *_readings(name, column)]
                yield Reference(said, readings, bool(found["firm"]))
        if (bare := re.search(r"\bFK\b|(?i:\bforeign key\b)", said.text)) and not is_negated(
            said.text, bare.start()
        ):
            yield Reference(said, [], True)
    if flag(entry.get("foreign")):
        yield Reference(Said("foreign", entry.get("foreign")), [], True)


def _readings(name: str, column: str | None) -> list[tuple[str, str | None]]:
    """raw.customers is a table, and customers.id a column."""
    table, _, last = name.rpartition(".")
    return [(name, column)] if column or not table else [(table, last), (name, None)]
