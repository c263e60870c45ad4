"""Claims about keys: that values are unique, what one row stands for, and which table a column refers to."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from dq.model import names
from dq.sentences import nouns
from dq.sentences.patterns import ENGLISH, Match, Parser
from dq.sentences.predicates import Allowed, Predicate, on_column
from dq.sentences.records import Certainty, Column, Parent, Statement, Table
from dq.sentences.terms import Term
from dq.sentences.tokens import word_set


class Things(NamedTuple):
    """The things that rows are grouped by, such as "customer and day"."""

    phrases: tuple[str, ...]
    # Empty unless dq found a column for every phrase.
    columns: tuple[Column, ...]
    # True if the words mean the table's own rows, as "order" does in a table of orders.
    are_rows: bool
    # True if they name the table's own key, as order_id does there.
    is_own_key: bool = False
    # True for "a + b", which surely means both together.
    is_sum: bool = False


def _key_statement(columns: tuple[str, ...], text: str) -> Statement:
    return Statement("uniqueness", "uniqueness", tuple(dict.fromkeys(columns)), text)


@dataclass(frozen=True)
class Unique(Predicate):
    is_exhaustive = True
    within: Things | None = None

    def statements(self, subject: Term) -> list[Statement]:
        if not subject.column:
            return []
        statement = _key_statement((subject.column.name,), "unique")
        if not self.within or self.within.are_rows:
            return [statement]
        text = f"unique for each {' and '.join(self.within.phrases)}"
        if not self.within.columns:
            return [replace(statement, text=text, is_limited=True)]
        if self.within.columns == (subject.column,):
            return Identifies(self.within).statements(subject)
        return [_key_statement((*(column.name for column in self.within.columns), subject.column.name), text)]

    def negated(self) -> Predicate:
        return Allowed("duplicates")


@dataclass(frozen=True)
class Repeats(Predicate):
    within: Things | None = None

    def negated(self) -> Predicate:
        return Unique(self.within)


@dataclass(frozen=True)
class Identifies(Predicate):
    """The column is the key of some thing. It must be unique only if the table's rows are such things."""

    thing: Things | None
    table_name: str = ""

    def statements(self, subject: Term) -> list[Statement]:
        if not subject.column:
            return []
        noun_in_name = nouns.noun_of_key(subject.column.name)
        is_own_key = self.thing.are_rows if self.thing else nouns.means_row_of(noun_in_name, self.table_name)
        certainty: Certainty = "certain" if is_own_key else "possible"
        return [replace(_key_statement((subject.column.name,), "unique"), certainty=certainty)]


@dataclass(frozen=True)
class PrimaryKey(Predicate):
    is_part: bool = False

    def statements(self, subject: Term) -> list[Statement]:
        required = on_column(
            subject, "nullability", "completeness", "never null, as a primary key", empty_is_missing=False
        )
        unique = [
            replace(key, is_primary_key=True, is_limited=self.is_part) for key in Unique().statements(subject)
        ]
        return [*unique, *required]


@dataclass(frozen=True)
class Grain(Predicate):
    """A claim about the table, which needs no subject."""

    things: Things
    is_primary_key: bool = False
    certainty: Certainty = "certain"

    def statements(self, subject: Term) -> list[Statement]:
        columns = tuple(column.name for column in self.things.columns)
        if self.is_primary_key:
            statement = _key_statement(
                columns, f"the primary key is {', '.join(columns or self.things.phrases)}"
            )
        else:
            statement = Statement(
                "grain", "uniqueness", columns, f"one row per {' and '.join(self.things.phrases)}"
            )
        if not columns:
            obstacle = "dq cannot tell which columns that means; name them, as in `one row per order_id`"
            return [replace(statement, check="", obstacle=obstacle)]
        return [replace(statement, certainty=self.certainty, is_primary_key=self.is_primary_key)]


ENGLISH.words(
    "next_thing",
    "[,] (and | per | and per) | , | + | / | & | * | x | by",
    "(for | in | within | on | of | at | from) (each | every)",
    "(in | within | on | of | at | from) (a | an | one) | for one",
    "'(' (per | and) | plus | (in combination | together | combined | along) with",
)
_WORDS_AFTER_THINGS = word_set(
    """with including showing that which who where whether so even is are must should can will may form forms
    make makes together uniquely combination pair level grain but except unless when if while once has
    have like there appears appear no not twice cannot never"""
)
_MAX_KEY_COLUMNS = 8


@ENGLISH.scanner("things")
def scan_things(parser: Parser, start: int) -> Iterator[Match]:
    sentence, table = parser.sentence, parser.table
    end = position = start + (sentence.word_at(start) == "(")
    columns_by_phrase: dict[str, Column | None] = {}
    while len(columns_by_phrase) < _MAX_KEY_COLUMNS:
        phrase_end = _end_of_phrase(parser, position)
        phrase = sentence.span(position, phrase_end).replace("`", "")
        column = nouns.column_for_phrase(phrase, table) if phrase else None
        # After a comma, the sentence may go on with something else.
        is_in_list = sentence.word_at(position - 1) != "," or sentence.word_at(phrase_end) in (
            "and",
            "per",
            ")",
        )
        if not phrase or not (column or is_in_list):
            break
        columns_by_phrase[phrase], end = column, phrase_end
        if not (separators := parser.match("next_thing", end)):
            break
        position = max(match.end for match in separators)
    if not columns_by_phrase:
        return
    # In "one row per account (`crm_id`)", the brackets name the key.
    for named in parser.match("things", end) if sentence.word_at(end) == "(" else []:
        if (
            named.meaning.columns
            and not sentence.is_joined(named.end)
            and parser.match("exact_column", end + 1)
        ):
            yield named
            return
    end += "(" in sentence.words(start, end) and sentence.word_at(end) == ")"
    phrases, columns = tuple(columns_by_phrase), list(columns_by_phrase.values())
    known_columns = tuple(dict.fromkeys(filter(None, columns))) if all(columns) else ()
    is_single = len(phrases) == 1
    is_elsewhere = re.search(r"(?i)\b(linked|related|parent|other|another|original)\b| in \w+_", phrases[0])
    are_rows = is_single and not is_elsewhere and nouns.means_row_of(nouns.main_noun(phrases[0]), table.name)
    is_own_key = is_single and any(
        nouns.means_row_of(nouns.noun_of_key(key.name), table.name) for key in known_columns
    )
    yield Match(
        end, Things(phrases, known_columns, are_rows, is_own_key, is_sum="+" in sentence.words(start, end))
    )


def _end_of_phrase(parser: Parser, start: int) -> int:
    for end, token in enumerate(parser.tokens[start:], start):
        is_next_thing = end > start and parser.match("next_thing", end)
        if token.kind == "symbol" or token.word in _WORDS_AFTER_THINGS or is_next_thing:
            return end
    return len(parser.tokens)


@ENGLISH.scanner("table_name")
def scan_table_name(parser: Parser, start: int) -> Iterator[Match]:
    """Match no words, to tell a builder which table the sentence is about."""
    yield Match(start, parser.table.name)


# Unique values

ENGLISH.words(
    "whole_table",
    "(across | in | within | throughout | over) [the | this | all] [whole | entire]"
    " (table | model | dataset | rows | records | warehouse | system)",
    "globally | overall",
)
ENGLISH.words(
    "within",
    "per | within [each | a | an | the | its | any] [given | single | same]",
    "(for | in | on | to | inside) (each | every | a | an | any | the same) [given | single]",
    "[together | when combined | in combination | combined] with",
)
ENGLISH.passes_on("group", "[only] $within <things>")
ENGLISH.rule(
    "predicate",
    "[globally] (unique | distinct | uq) [values | key]"
    " [$whole_table | across $thing_word | across all $thing_word | <group>]",
)(lambda group=None: Unique(group))
ENGLISH.rule("predicate", "(different | differs) (for | in | on) (each | every) <things>")(
    lambda things: Unique() if things.are_rows else None
)
ENGLISH.rule(
    "predicate",
    "(duplicated | repeated | reused | re used | recycled | reissued"
    " | shared [(between | by | across) [two] $thing_word] | (used | issued | assigned)"
    " (twice | more than once)) [$whole_table | <group>]",
)(lambda group=None: Repeats(group))
ENGLISH.words(
    "duplicates",
    "duplicates | dupes | dups | repeats",
    "(duplicate | duplicated | repeated) (values | entries | $thing_word)",
)
ENGLISH.words(
    "appear", "appear | appears | occur | occurs | show up | shows up | [is | are] (listed | used | issued)"
)
ENGLISH.rule(
    "action",
    "(repeat | repeats | $appear (twice | more than once) | $have [any] $duplicates)"
    " [$whole_table | <group>]",
)(lambda group=None: Repeats(group))


@ENGLISH.rule(
    "action",
    "[only] $appear [only | exactly | just | at most] once [only] [$whole_table | <group>]",
    "$have no $duplicates [<group>]",
)
@ENGLISH.rule(
    "assertion",
    "(no | without) $duplicates [are] [allowed | permitted | exist | expected] [$whole_table | <group>]",
    "$duplicates $forbidden [<group>]",
    "no (two | 2) $thing_word [<group>] [can | may | will | should | ever] (share | have | use | get)"
    " (the same [$noun] | (a | an) $noun | it | one | this [$noun]) [<group>]",
    "no $thing_word $appear (twice | more than once)",
    "(each | every) (value | $noun) [only] $appear [only | exactly | just | at most] once [only]"
    " [$whole_table | <group>]",
    "$every_row (has | gets | receives) ((its | their) own | a (different | distinct | unique)) [$noun]",
    "two $thing_word [<group>] (can not | never | may not | must not) (share | have | use | get)"
    " (the same [$noun] | (a | an) $noun | it | one) [<group>]",
)
def unique(group: Things | None = None) -> Unique:
    return Unique(group)


ENGLISH.means("predicate", Allowed("duplicates"), "non unique")
ENGLISH.means("predicate", Unique(), "one of a kind")
ENGLISH.means("action", Unique(), "(identifies | identify) (exactly | only | just) one $row")
ENGLISH.means(
    "predicate", Unique(), "[a | the] (natural | candidate | business | alternate) key [$this_table]"
)
ENGLISH.rule("predicate", "(one to one | 1 : 1) with <things>")(
    lambda things: Unique() if things.are_rows or things.is_own_key else None
)
ENGLISH.words("identifier", "identifier | id | key | number | code | reference | ref | token | hash | handle")


@ENGLISH.rule(
    "adjective",
    "unique [$noun] $identifier [(for | of | assigned to | given to | identifying | per) <things>]"
    " <table_name>",
    "uniquely (identifies | identifying | identify) <things> <table_name>",
)
def identifier_of(table_name: str, things: Things | None = None) -> Identifies:
    return Identifies(things, table_name)


@ENGLISH.rule(
    "adjective",
    "unique [$noun] $identifier [(for | of) ($the | each) $noun] (within | per)"
    " [each | a | an | the | its] <things>",
)
def identifier_within(things: Things) -> Unique:
    return Unique(things)


ENGLISH.rule("adjective", "^ [a | the] unique $noun <table_name>", doubt=1)(
    lambda table_name: Identifies(None, table_name)
)
ENGLISH.means(
    "predicate",
    Unique(),
    "[a | the] unique $identifier [(for | of) (this | the | each) (row | record)] $clause_end",
    doubt=1,
)
ENGLISH.words("primary_key", "primary key | primary_key | pk")
ENGLISH.words(
    "this_table", "(of | for | on | in) (this | the) (table | model | view | dataset | row | record)"
)
ENGLISH.means(
    "predicate",
    PrimaryKey(),
    "[the | a] [table | model] [surrogate | natural | unique] $primary_key [$this_table]",
    "[the] key $this_table",
    "the grain [$this_table]",
)
ENGLISH.means("phrase", PrimaryKey(), "(as | and) [the] $primary_key [$this_table]")
ENGLISH.means(
    "predicate",
    PrimaryKey(is_part=True),
    "[one | first | second] (part | half) of [the | a] [composite | compound] $primary_key",
)
ENGLISH.rule("predicate", "[the] $primary_key (of | for | in) [the] <things>")(
    lambda things: PrimaryKey() if things.are_rows else Identifies(things)
)
ENGLISH.rule("adjective", "^ [the | a] surrogate key <table_name>", doubt=1)(
    lambda table_name: Identifies(None, table_name)
)
ENGLISH.rule(
    "assertion",
    "[together | combined | along | in combination] with <things> [,] [it | this]"
    " [forms | form | makes up | is] [the | a] [composite | compound | natural]"
    " ($primary_key | [unique] key | unique | grain) [$this_table]",
    "[together | combined | along | in combination] with <things> [,] [it | this] [uniquely] identifies"
    " $the $thing_word [uniquely]",
    "[forms | is] [the | a] [composite | compound] ($primary_key | [unique] key)"
    " [together | along | in combination] with <things>",
)(lambda things: Unique(things._replace(are_rows=False)))

# The grain

ENGLISH.words(
    "one_row",
    "[exactly | precisely | only | at most | just] (one | 1 | a | a single | single) [unique]"
    " (row | record | rec | line | entry | observation)",
)
ENGLISH.words("combination", "[unique | distinct] (combination | pair | pairing | tuple) [of]")


@ENGLISH.rule(
    "table_claim",
    "[(the grain | grain | granularity) [$this_table] (is | : | =)] $one_row (per | for (each | every))"
    " [$combination] <things>",
    "(grain | granularity) [$this_table] (is | : | =) [per | by] <things>",
    "at [the] <things> (grain | level)",
)
def grain(things: Things) -> Grain | None:
    return None if re.match(r"(?i)(one|1|a|each) (row|record)", things.phrases[0]) else Grain(things)


@ENGLISH.rule(
    "table_claim",
    "(each | every | one | a) (row | record | line | entry) [$this_table]"
    " (is | represents | describes | corresponds to | =) (a | an | one) [$combination] <things>",
)
def meaning_of_row(things: Things) -> Grain:
    """Two rows may each stand for a caption and yet have the same text, so only ids are sure to be a key."""
    is_sure = all(names.is_identifier(column.name) or column.kind == "date" for column in things.columns)
    return Grain(things, certainty="certain" if is_sure else "possible")


ENGLISH.rule(
    "table_claim",
    "[exactly | only | at most | just] (one | a single) $row (per | for (each | every)) <things>",
)(grain)


@ENGLISH.rule(
    "table_claim",
    "(each | every | a | an) <first:things> [can | may] (has | have) $one_row"
    " (per | by | for (each | every)) <second:things>",
    "(each | every | a | an) <first:things> [can | may] $appear [only | exactly | at most | no more than]"
    " once (per | in each) <second:things>",
)
def one_row_for_both(first: Things, second: Things) -> Grain:
    columns = first.columns + second.columns if first.columns and second.columns else ()
    return Grain(Things(first.phrases + second.phrases, columns, are_rows=False))


@ENGLISH.rule("table_claim", "per <things>", doubt=2)
def summed_per(things: Things) -> Grain | None:
    return Grain(things) if len(things.columns) > 1 else None


@ENGLISH.rule(
    "table_claim",
    "(each | every) <things> (is | are) (reported | listed | included | present | stored | represented)"
    " [only | exactly | just] once",
    "<things> (is | are) [a | the] [natural | unique | composite] key [$this_table]",
    "(unique | keyed | deduplicated | deduped | uniquely identified) (on | by) [the] [$combination] <things>",
    "[the | each] $combination <things> [must be | is | should be] [always] unique",
    "[the | each] <things> (together | combination | pair) (must be | is | are | should be) [always] unique",
    "[the | each] <things> (must be | is | are | should be) [always] unique together",
    "(each | every | a | an) <things> [combination | pair] $appear [only | exactly | just | at most] once",
)
def unique_combination(things: Things) -> Grain | None:
    return Grain(things) if things.columns else None


@ENGLISH.rule(
    "table_claim",
    "[the] [composite | compound | natural] ($primary_key | unique key | key) [$this_table] (is | : | =)"
    " [the] [$combination] <things>",
    "<things> [together] (form | forms | make up | is | are) the [composite | compound] $primary_key",
    "[the] $combination <things> (forms | is) the [composite | compound] $primary_key",
    "<things> [together] uniquely (identify | identifies) ($the | each) $row",
)
def stated_key(things: Things) -> Grain | None:
    return Grain(things, is_primary_key=True) if things.columns else None


# References


@dataclass(frozen=True)
class Refers(Predicate):
    # None if the words name no table of the project.
    parent: Parent | None
    key_name: str | None = None
    is_own_table: bool = False

    def statements(self, subject: Term) -> list[Statement]:
        if not subject.column:
            return []
        parent = self.parent
        text = f"refers to {parent.label if parent else 'another table'}"
        statement = Statement("reference", "", (subject.column.name,), text, parent=parent)
        if not parent:
            return [replace(statement, obstacle="it names no table of this project")]
        if parent.column_names is None:
            return [replace(statement, obstacle=f"{parent.label} cannot be read")]
        conventional = [
            f"{'_'.join(names.row_subject(parent.name))}_{suffix}" for suffix in ("id", "key", "code")
        ]
        own_name = [] if self.is_own_table else [subject.column.name]
        spellings = {name.lower(): name for name in parent.column_names}
        last_word_key = f"{names.row_subject(parent.name)[-1]}_id"
        candidates = (
            [self.key_name]
            if self.key_name
            else [*own_name, conventional[0], "id", last_word_key, *conventional[1:]]
        )
        key = next((spellings[name.lower()] for name in candidates if name.lower() in spellings), None)
        if not key:
            unknown_key = f"dq cannot tell the key of {parent.label}; write TABLE.COLUMN"
            reason = f"{parent.label} has no column {self.key_name}" if self.key_name else unknown_key
            return [replace(statement, obstacle=reason, arguments={"field": self.key_name})]
        return [
            replace(statement, check="referential_integrity", arguments={"to": parent.call, "field": key})
        ]


def _find(table: Table, name: str, key_name: str | None) -> Refers | None:
    parent = table.find_parent(name)
    return parent and Refers(parent, key_name, is_own_table=parent.name == table.name)


@ENGLISH.scanner("named_parent")
def scan_named_parent(parser: Parser, start: int) -> Iterator[Match]:
    """Match "shops", "order items", "raw.shops" or "shops.id"."""
    for end, token in enumerate(parser.tokens[start : start + 3], start + 1):
        if token.kind not in ("word", "quoted") or token.word in ("the", "a", "an", "table", "model"):
            return
        name = token.text if end == start + 1 else parser.sentence.span(start, end)
        qualifier, _, last_part = name.rpartition(".")
        # customers.id is a column, but raw.customers is a table.
        if refers := (qualifier and _find(parser.table, qualifier, last_part)) or _find(
            parser.table, name, None
        ):
            yield Match(end, refers)


@ENGLISH.scanner("own_table")
def scan_table_itself(parser: Parser, start: int) -> Iterator[Match]:
    """Match no words, for a reference to the table that the sentence is about."""
    if refers := _find(parser.table, parser.table.name, None):
        yield Match(start, refers)


ENGLISH.passes_on("parent_table", "(this | the) [same] (table | model | dimension | dataset) <own_table>")


@ENGLISH.scanner("name")
def scan_name(parser: Parser, start: int) -> Iterator[Match]:
    if start < len(parser.tokens) and parser.tokens[start].kind in ("word", "quoted"):
        yield Match(start + 1, parser.tokens[start].text)


ENGLISH.passes_on(
    "parent_table",
    "[the] [table | model] <named_parent> [table | model | dimension | seed | source]",
    "[{ {] ref '(' <named_parent> ')' [} }]",
)
ENGLISH.passes_on(
    "parent",
    "[(a | an | one | the) [valid | existing | matching | known] [$thing_word] (in | of | from)]"
    " <parent_table>",
)


@ENGLISH.rule(
    "parent",
    "<parent_table> ('(' [field | column] <name> ')' | . <name> | (on | via | by | using) <name>)",
    "[the | a | an | another] [valid | existing] <name> [column | field] (in | of | on | from)"
    " <parent_table>",
)
def parent_with_key(parent_table: Refers, name: str) -> Refers | None:
    column_names = parent_table.parent and parent_table.parent.column_names
    return (
        replace(parent_table, key_name=name) if name.lower() in map(str.lower, column_names or ()) else None
    )


ENGLISH.words("foreign_key", "[a | the] (foreign key | foreign_key | fk)")
ENGLISH.words(
    "refers_to",
    "[self] (references | reference)",
    "(refers | refer | points | point | links | link | maps | map | resolves | resolve | corresponds"
    " | correspond) [back] to",
    "(joins | join) [back] (to | with | on | onto)",
    "(exists | exist | appears | appear) in | matches | match",
    "$have a (match | [matching | corresponding] $thing_word) in",
)
ENGLISH.passes_on(
    "phrase",
    "$foreign_key [that | which] [: | to | into | on | for | of | referencing | (pointing | linking) to"
    " | -> | $refers_to] <parent>",
    "(referencing | ->) <parent>",
)
ENGLISH.passes_on("action", "$refers_to <parent>")
ENGLISH.passes_on(
    "phrase", "(validated | checked | looked up) (against | in) <parent>", "lookup [: | in | to] <parent>"
)
ENGLISH.passes_on(
    "predicate",
    "[can be] (present | found | listed | existing) in <parent>",
    "(a | an) (valid | existing | known) $thing_word (in | from) <parent>",
    "join key (to | for) <parent>",
)
ENGLISH.passes_on(
    "noun_complement",
    "[one of [the] $thing_word] in <parent>",
    "(a | an) (valid | existing | known) <parent>",
)
ENGLISH.means("adjective", Refers(None), "$foreign_key")
