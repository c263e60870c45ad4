"""Reads a whole description. Its sentences bear on each other: one may give an exception to another."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from dq.sentences import cues, grammar, terms  # noqa: F401
from dq.sentences.clauses_of_sentence import ReadClause, SentenceReader
from dq.sentences.explained_values import explained_values
from dq.sentences.grammar.keys import Repeats
from dq.sentences.grammar.lists import Item, Listed
from dq.sentences.patterns import Parser
from dq.sentences.predicates import Allowed, Between, Compare, Missing, OneOf
from dq.sentences.records import Allowance, Column, Reading, Statement, Table, Unread
from dq.sentences.tokens import split_sentences

NOT_UNDERSTOOD = "dq could not read it"


def read(text: str, table: Table, column: Column | None = None) -> Reading:
    """Return what a text claims about a column of the table, or with no column about the table itself."""
    parsers = [Parser(sentence, table, column) for sentence in split_sentences(text)]
    reading = Reading([], [], [])
    read_clauses: list[ReadClause] = []
    explained: list[tuple[Item, str]] = []
    leftovers = []
    for parser in parsers:
        sentence = parser.sentence
        values = list(explained_values(parser)) if column else []
        explained += [(value.item, sentence.text) for value in values]
        reader = SentenceReader(parser)
        # What a bullet says after its value is about that value.
        is_about_value = sentence.is_bullet and values and values[0].start == 0
        for clause in [] if is_about_value else reader.clauses():
            if clause.rival:
                meanings = (" and ".join(map(_in_words, meant.statements)) for meant in (clause.clause, clause.rival))
                reading.unread.append(Unread(sentence.text, f"it could mean {', or '.join(meanings)}"))
                continue
            read_clauses.append(clause)
            reading.statements.extend(clause.statements(sentence.text))
            reading.allowances.extend(_allowances(clause, sentence.text))
        if sentence.word_at(0) in cues.EXCEPTIONS:
            reading.statements[:] = [replace(statement, is_limited=True) for statement in reading.statements]
        leftovers.append((parser, reader.settled, values))

    has_list = False
    if column:
        statements = _with_exceptions(reading.statements, read_clauses, column, [item for item, _ in explained])
        reading.statements[:], has_list = _with_explained_values(statements, explained, column, parsers)
    for parser, settled, values in leftovers:
        if has_list:
            settled.update(position for value in values for position in range(value.start, value.end))
        tokens = [token for position, token in enumerate(parser.tokens) if position not in settled]
        if cues.looks_like_claim(tokens, table, column):
            reason = "dq could not read all of it" if settled else NOT_UNDERSTOOD
            reading.unread.append(Unread(parser.sentence.text, reason))
    reading.statements[:] = _without_repeats(reading.statements)
    return reading


def _in_words(statement: Statement) -> str:
    subject = "" if statement.topic in ("formula", "order", "grain") else f"{', '.join(statement.columns)}: "
    return subject + statement.text + (f" where {statement.where}" if statement.where else "")


def _allowances(read: ReadClause, excerpt: str) -> Iterator[Allowance]:
    claim = read.clause.claim
    if isinstance(claim.predicate, Allowed):
        yield Allowance(claim.predicate.of, excerpt)
    elif isinstance(claim.predicate, Missing) and (claim.verb.is_permission or read.is_limited or read.clause.condition):
        yield Allowance("nulls", excerpt)
    elif isinstance(claim.predicate, Repeats):
        yield Allowance("duplicates", excerpt)


def _with_exceptions(
    statements: list[Statement], read_clauses: Sequence[ReadClause], column: Column, explained: Sequence[Item]
) -> list[Statement]:
    """Apply what other clauses take back: "1 to 5. 99 if not answered", or "Required. Null for guests"."""
    subject = terms.of_column(column)
    special_values = [item.text for item in explained]
    excepted_topics = set()
    for read in read_clauses:
        claim = read.clause.claim
        is_for_some_rows = read.clause.condition or read.is_limited or claim.verb.is_permission
        if claim.subject != subject or not is_for_some_rows:
            continue
        if isinstance(claim.predicate, Compare) and claim.predicate.operator == "=":
            special_values += filter(None, [claim.predicate.other.literal])
            excepted_topics |= set() if claim.predicate.other.literal else {"formula"}
        elif isinstance(claim.predicate, Missing):
            excepted_topics.add("nullability")
        elif claim.verb.is_permission and not claim.predicate.is_allowance:
            excepted_topics |= {statement.topic for statement in claim.statements()}

    def excepted(statement: Statement) -> Statement:
        if statement.where or statement.is_limited or statement.columns != (column.name,):
            return statement
        if statement.topic in excepted_topics:
            return replace(statement, is_limited=True)
        if statement.topic in ("nullability", "value_set", "grain"):
            return statement
        values = tuple(value for value in dict.fromkeys(special_values) if _may_break(statement, value, subject))
        is_special = OneOf(values).sql(subject) if values else None
        return replace(statement, where=f"not ({is_special})") if is_special else statement

    return list(map(excepted, statements))


def _may_break(statement: Statement, value: str, subject: terms.Term) -> bool:
    if terms.literal_sql(subject, value) is None:
        return False
    if statement.check != "range" or subject.kind != "number":
        return True
    low, high = (Decimal(statement.arguments.get(end, value)) for end in ("min", "max"))
    return not low <= Decimal(value) <= high


def _with_explained_values(
    statements: list[Statement], explained: Sequence[tuple[Item, str]], column: Column, parsers: Sequence[Parser]
) -> tuple[list[Statement], bool]:
    """Add the list that the explained values make, or add them to a list. Also return whether either was done."""
    subject = terms.of_column(column)
    items = tuple(dict.fromkeys(item for item, _ in explained))
    is_own_list = lambda statement: statement.check == "possible_values" and statement.columns == (column.name,) and not statement.where  # noqa: E731
    lists = [statement for statement in statements if is_own_list(statement) and not statement.is_limited]
    if lists:
        extra = [value for statement in Listed(items, is_introduced=True).statements(subject) for value in statement.arguments["values"]] if items else []
        return [
            replace(statement, arguments={"values": list(dict.fromkeys([*statement.arguments["values"], *extra]))}) if statement in lists else statement
            for statement in statements
        ], True
    has_bounds = any(statement.topic in ("range", "formula", "unit") and not statement.is_limited for statement in statements)
    if len(items) < 2 or has_bounds:
        return statements, has_bounds
    excerpt = " ".join(dict.fromkeys(sentence for _, sentence in explained))
    numbers = sorted(Decimal(item.text) for item in items if terms.NUMBER.fullmatch(item.text))
    if column.kind == "number" and len(numbers) == 2 and numbers[0] >= 0 and 1 < numbers[1] - numbers[0] <= 100:
        # "1 = worst, 5 = best" names the ends of a scale.
        scale = Between(terms.of_number(numbers[0]), terms.of_number(numbers[1])).statements(subject)
        return statements + [replace(statement, certainty="possible", excerpt=excerpt) for statement in scale], True
    words = {token.word for parser in parsers for token in parser.tokens}
    is_open = not words.isdisjoint(("include", "includes", "including", "etc", "others", "common", "examples", "e.g.", "..."))
    listed = Listed(items, is_open).statements(subject)
    is_sure = column.kind != "number" or "otherwise" in words or "else" in words
    listed = [replace(statement, excerpt=excerpt, certainty=statement.certainty if is_sure else "possible") for statement in listed]
    # The list says more than "'Y' for members" does by itself.
    kept = [statement for statement in statements if not (listed and statement.is_limited and statement.topic == "value_set")]
    return kept + listed, bool(listed)


def _without_repeats(statements: list[Statement]) -> list[Statement]:
    """Of several statements with the same check, keep the most certain."""
    certainties = ("certain", "likely", "possible")
    ranked = sorted(statements, key=lambda statement: (statement.is_limited, certainties.index(statement.certainty), not statement.is_primary_key))
    best: dict[str, Statement] = {}
    for statement in ranked:
        best.setdefault(f"{statement.check} {statement.columns} {statement.arguments} {statement.where} {statement.obstacle}", statement)
    return [statement for statement in statements if any(statement is kept for kept in best.values())]
