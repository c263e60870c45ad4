"""Finds the columns that some words may mean: "ticket id" is ticket_id, and "it ships" is shipped_at."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from dq.model import names
from dq.sentences.records import TIME_KINDS, Column, Table
from dq.sentences.terms import spoken, units_differ
from dq.sentences.tokens import word_set

MAX_WORDS = 6

# Each group's words stand for its first one.
_SYNONYM_GROUPS = """
    quantity qty | amount amt | number num no nr nbr | date dt | timestamp ts datetime
    percent pct percentage | previous prev prior | current curr cur | pick pickup | drop dropoff | total tot
    employee emp | department dept | appointment appt | reference ref | estimate est | original orig
    schedule sched | temperature temp | message msg | balance bal | manager mgr | code cd | product prod
    withdraw withdrawn | take taken | write written | give given | enrol enroll | flag flg | insure insurance
    id identifier | count cnt | average avg | minimum min | maximum max | description desc | address addr
    pay paid | birth born dob | death die died | send sent | sale sell sold | spend spent | start begin began
    lose lost | win won | leave left | buy bought | admit admission | submit submission | resolve resolution
    receive receipt | renew renewal | expire expiry | end finish | latitude lat | longitude lon lng
    passenger pax | square sq | foot feet ft | destination dest | postal post | vehicle veh
    minute mins | second sec secs | hour hr hrs | customer cust | account acct | transaction txn
    """
_MAIN_WORD = {
    word: group.split()[0] for group in re.split(r"[|\n]", _SYNONYM_GROUPS) for word in group.split()
}
# Names often hold these in place of a longer word that starts with them.
_ABBREVIATIONS = word_set(
    """acc act adj admin alloc alt amort app appr arr auth avail bill calc cap cat cert chem coll comm comp
    conf config conv corr cred cum dec del dep dept dest dev diag diam diff dir disc dist doc dup dur
    eff elig emp env equip eval exp ext fin freq gen gov hist hosp imp inc info init insp inst int inv
    lang lic loc maint man mat med mem mod mort nom occ op opt org out part perf pol pop pos pref prem
    pres prim prin prob proc prog proj prom prop prov pub purch qual rec ref reg rel rem rep req res
    resp ret rev sal sec seq serv ship spec stat sub subj supp sys tech tel term tot trans util val var
    ver vol"""
)
_ENDING = re.compile(r"(?<=\w{3})(?:(?:at)?(?:ion|ing|ed|e)|ment|ure|al|y|ied)$")


def _shorten(word: str) -> str:
    if word.endswith("ee"):
        return word
    return re.sub(r"(\w)\1$", r"\1", _ENDING.sub("", word).removesuffix("e") if len(word) > 3 else word)


_MAIN_STEM = {_shorten(word): _shorten(main_word) for word, main_word in _MAIN_WORD.items() if len(word) > 4}

# People leave these words of a name out, or add them, without meaning another column.
_TIME_WORDS = "at on date time timestamp utc day moment dttm up"
_NUMBER_WORDS = """amount number count n total value usd eur gbp cents dollars kg g km m cm mile kwh
    minute second hour day ms percent score"""
# People say "gross weight" for gross_kg, and "the demurrage charge" for demurrage_usd.
_UNITS_BY_MEASURES = {
    "weight mass": "kg g gram lb ton tonne oz",
    "charge cost price fee": "usd eur gbp cents dollars amount",
    "distance length": "km mile m cm mm ft",
    "duration time length": "ms second minute hour day",
    "energy consumption reading": "kwh",
    "size": "ft m cm mm",
    "volume": "litre liter l ml m3 gallon",
    "rate share level content": "percent",
}
FILLER_WORDS = word_set(
    "the a an its their this that of column field it is are was were has have been got gets"
)
# No name starts or ends with one of these, unless it is spelled out in full.
GRAMMAR_WORDS = word_set(
    """and or but not no never always only must should can may will be if when whenever where while unless
    until once except than then to from for in on at by with as per plus minus times between before after
    above below over under each every all any which who whether so because there otherwise else null up"""
)


@cache
def stem(word: str) -> str:
    """Return what "ship", "ships", "shipped" and "shipment" have in common."""
    word = _MAIN_WORD.get(word) or _MAIN_WORD.get(names.singular(word)) or names.singular(word)
    shortened = _shorten(word)
    return _MAIN_STEM.get(shortened, shortened)


def stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, names.split_words(text)))


_FILLERS = stems(" ".join(FILLER_WORDS))
_OPTIONAL_STEMS_BY_KIND = {
    "date": stems(_TIME_WORDS),
    "timestamp": stems(_TIME_WORDS),
    "number": stems(f"{_NUMBER_WORDS} flag"),
    "text": stems("code name flag address number"),
    "boolean": stems("flag"),
}


class _Name(NamedTuple):
    column: Column
    words: tuple[str, ...]
    stems: frozenset[str]
    # The stems that may be added or left out.
    optional: frozenset[str]


@lru_cache(maxsize=16)
def _names_by_stem(table: Table) -> dict[str, list[_Name]]:
    row_stems = stems(" ".join(names.row_subject(table.name)))
    index: dict[str, list[_Name]] = {}
    for column in table.columns:
        optional = _OPTIONAL_STEMS_BY_KIND.get(column.kind, frozenset()) | row_stems
        for measures, units in _UNITS_BY_MEASURES.items():
            if column.kind == "number" and stems(units) & stems(column.name):
                optional |= stems(measures) | (stems(units) & stems(column.name))
        name = _Name(column, names.singular_words(column.name), stems(column.name) - _FILLERS, optional)
        for name_stem in stems(column.name):
            index.setdefault(name_stem, []).append(name)
    return index


@lru_cache(maxsize=16)
def columns_by_name(table: Table) -> dict[str, Column]:
    return {column.name.lower(): column for column in table.columns}


@lru_cache(maxsize=16)
def columns_by_value(table: Table) -> dict[str, list[Column]]:
    """Return the columns that hold each stored value, as it is spoken."""
    index: dict[str, list[Column]] = {}
    for column in table.columns:
        for value in dict.fromkeys(map(spoken, column.values)):
            index.setdefault(value, []).append(column)
    return index


def is_word_of_number(table: Table, word: str) -> bool:
    """Return whether the word is in the name of a numeric column, as "seats" is in seat_count."""
    return any(name.column.kind == "number" for name in _names_by_stem(table).get(stem(word), ()))


def _said_stems(table: Table, words: Sequence[str]) -> frozenset[str]:
    """Return the words' stems. One that no name has may be abbreviated there, as "language" is in lang."""
    known = _names_by_stem(table)
    said = set()
    for word in names.split_words(" ".join(words)):
        prefixes = (word[:length] for length in range(len(word) - 3, 2, -1))
        abbreviations = (
            stem(prefix) for prefix in prefixes if prefix in _ABBREVIATIONS and stem(prefix) in known
        )
        said.add(stem(word) if stem(word) in known else next(abbreviations, stem(word)))
    return frozenset(said)


def columns_meant(table: Table, words: Sequence[str]) -> list[tuple[Column, int]]:
    """Return the columns that fit the words best, each with the doubt of that guess."""
    for name in (words[0], words[0].removesuffix("s")) if len(words) == 1 else ():
        if column := columns_by_name(table).get(name.lower()):
            return [(column, 0)]
    # A name with an underscore is meant exactly.
    if any("_" in word for word in words):
        return []
    scored = sorted(_scored_names(table, words), key=lambda pair: pair[1])
    if scored and scored[0][1] == 0:
        return [(scored[0][0], 0)]
    # "Claim number" is claim_no, even if claimed_amt fits without its last word.
    said = _said_stems(table, words) - _FILLERS
    if same := [column for column, distance in scored if distance == 2 and stems(column.name) == said]:
        return [(column, 0) for column in same]
    return [(column, distance // 3) for column, distance in scored if distance // 2 == scored[0][1] // 2]


def _scored_names(table: Table, words: Sequence[str]) -> Iterator[tuple[Column, int]]:
    """Yield the columns that the words may mean, each with its distance from them."""
    singular_words = names.singular_words(" ".join(words))
    has_loose_end = words[0] == "flag" or (
        words[0] in GRAMMAR_WORDS or words[-1] in GRAMMAR_WORDS or words[-1] in ("is", "are", "of")
    )
    said = _said_stems(table, words) - _FILLERS
    row_stems = stems(" ".join(names.row_subject(table.name)))
    index = _names_by_stem(table)
    for name in {name.column.name: name for word in said for name in index.get(word, ())}.values():
        if name.words == singular_words:
            yield name.column, 0
        elif (
            (has_loose_end and words[-1] not in name.words[1:-1])
            or not (said - name.stems) <= name.optional
            or units_differ(name.column.name, " ".join(words))
        ):
            continue
        elif not (name.stems - said) - name.optional:
            # "The order" alone is a row, and "the date" alone is a guess.
            shared = (said & name.stems) - name.optional
            if shared or said == name.stems:
                yield name.column, 2
            elif len(said) > 1 or not said <= row_stems:
                yield name.column, 2 if len(said & name.stems) > 1 or len(said) > 1 else 4
        elif (said & name.stems) - name.optional or (said < name.stems and not said & row_stems):
            unsaid = name.stems - said - name.optional
            yield name.column, 4 if unsaid == {"id"} else 6


def event_columns(table: Table, verb_words: Sequence[str]) -> list[Column]:
    """Return the dates and timestamps that are named after an event: shipped_at for "ships"."""
    said = _said_stems(table, verb_words)
    row_stems = stems(" ".join(names.row_subject(table.name)))
    times = [column for column in table.columns if column.kind in TIME_KINDS]

    def named(wanted: frozenset[str]) -> list[Column]:
        events = {column: stems(column.name) - _OPTIONAL_STEMS_BY_KIND["date"] for column in times}
        return [column for column, event in events.items() if wanted in (event, event - row_stems)] or [
            column for column, event in events.items() if wanted and wanted < event
        ]

    if columns := named(said):
        return columns
    # A row begins when it is placed, made or opened.
    if said <= stems("placed made created opened raised"):
        return named(stems("created")) or named(row_stems) or named(stems("opened"))
    return []


def flag_columns(table: Table, words: Sequence[str]) -> list[Column]:
    """Return the flags that are named after a state: is_gift for "gifts"."""
    said = stems(" ".join(words))
    row_stems = stems(" ".join(names.row_subject(table.name)))
    flags = []
    for name in _names_by_stem(table).get(min(said, default=""), ()):
        is_flag = name.column.kind == "boolean" or name.words[0] in ("is", "has") or name.words[-1] == "flag"
        state = name.stems - stems("flag")
        if is_flag and said in (state, state - row_stems):
            flags.append(name.column)
    return flags
