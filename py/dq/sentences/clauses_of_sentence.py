"""Goes through one sentence from left to right, and picks the reading of each clause.

The grammar says what some words can mean. This module looks at the words around them, to decide whether they
are said of the column at all, whether something limits them, and how certain that is.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from dq.sentences import cues, mentions
from dq.sentences.grammar.clauses import Clause, Condition
from dq.sentences.grammar.lists import Listed
from dq.sentences.patterns import ENGLISH, Match, Parser
from dq.sentences.predicates import AnyOf, Compare, Missing, OneOf, Predicate, Present, Truth
from dq.sentences.records import CERTAINTIES, Statement

_WORDS_FOR_SCALES = mentions.stems("score rating percent rank scale number integer value grade level index")


@ENGLISH.scanner("aside")
def scan_aside(parser: Parser, start: int) -> Iterator[Match]:
    """Match words such as "for the contact" or "for privacy reasons", which only look like a condition."""
    words = list(
        takewhile(lambda word: word not in cues.BREAKS, (token.word for token in parser.tokens[start:]))
    )
    if not 2 < len(words) <= 4 or words[0] not in ("for", "in", "on", "from"):
        return
    is_one_thing = words[1] in ("the", "this", "that", "its", "our") and not words[-1].endswith("s")
    names_rows = any(parser.match("state", position) for position in range(start, start + len(words)))
    if words[-1] in ("reasons", "purposes") or (
        is_one_thing
        and not names_rows
        and not {"first", "last", "rest", "old", "new", "top", "root", "current"} & set(words)
    ):
        yield Match(start + len(words), True)


class ReadClause(NamedTuple):
    clause: Clause
    start: int
    end: int
    doubt: int
    # True if a condition or an exception that dq could not read goes with it.
    is_limited: bool
    # Another reading that is as good, if there is one.
    rival: Clause | None = None

    @property
    def is_for_some_rows(self) -> bool:
        return bool(self.clause.condition or self.is_limited or self.clause.claim.verb.is_permission)

    def statements(self, excerpt: str) -> list[Statement]:
        return [
            replace(
                statement,
                certainty=CERTAINTIES[min(2, max(self.doubt, CERTAINTIES.index(statement.certainty)))],
                is_limited=self.is_limited or statement.is_limited,
                excerpt=excerpt,
            )
            for statement in self.clause.statements
        ]


class SentenceReader:
    def __init__(self, parser: Parser) -> None:
        self._parser = parser
        self._words = [token.word for token in parser.tokens]
        # The positions of the tokens that were read, or that claim nothing.
        self.settled: set[int] = set()
        # The words since the start of the clause that no rule has read.
        self._lead: list[str] = []
        # A condition at the start of the sentence holds for all its clauses.
        self._opening_condition: Condition | None = None
        self._has_unread_opening = False
        self._is_after_other_subject = False

    def clauses(self) -> Iterator[ReadClause]:
        position = 0
        while position < len(self._words):
            if read := self._best_clause(position):
                yield read
                self.settled.update(range(read.start, read.end))
                if read.clause.condition and self._opens_with_condition(read.start):
                    self._opening_condition = read.clause.condition
                is_adjective = read.clause.claim.form == "adjective"
                self._lead = self._lead if is_adjective else []
                position = self._skip_remark(read)
            elif self._parser.match("hedge", position):
                end = self._end_of_hedge(position)
                self.settled.update(range(position, end))
                position = end
            else:
                self._pass_over(position)
                position += 1

    def _opens_with_condition(self, position: int) -> bool:
        is_first = position == 0 or self._words[position - 1] == ";"
        return is_first and self._words[position] in cues.OPENING_CONDITIONS

    def _pass_over(self, position: int) -> None:
        word = self._words[position]
        if (
            self._opens_with_condition(position)
            and not self._parser.match("everywhere", position)
            and not self._parser.match("if_present", position)
        ):
            self._has_unread_opening = True
        if word == ";":
            self._opening_condition, self._has_unread_opening = None, False
        is_in_subclause = not (cues.OTHER_SUBJECTS | cues.RELATIVE_WORDS).isdisjoint(self._lead)
        if word in cues.BREAKS:
            self._is_after_other_subject = word == "," and self._ends_with_other_column(position)
            self._lead = []
        elif word in cues.LINKS and not self._lead:
            pass
        elif (
            word == "meaning"
            or self._words[position - 1 : position + 1]
            in (
                ["so", "that"],
                ["such", "that"],
                ["which", "means"],
            )
            or (word == "so" and self._words[position + 1 : position + 2] in (["this"], ["it"], ["there"]))
        ):
            self._lead = []
        elif word in ("and", "but", "so") and (not is_in_subclause or self._starts_rule(position + 1)):
            # "Fees and taxes" is one phrase, but "set at checkout and never null" has two.
            self._lead = [] if self._starts_rule(position + 1) else [*self._lead, word]
        else:
            self._lead.append(word)

    def _starts_rule(self, position: int) -> bool:
        verbs = self._parser.match("verb", position)
        return any(match.meaning.is_strong for match in verbs) or bool(
            self._parser.match("assertion", position)
        )

    def _ends_with_other_column(self, end: int) -> bool:
        name = self._parser.tokens[end - 1].text.lower() if end else ""
        return "unlike" in self._lead or ("_" in name and name != (self._parser.column or ("",))[0].lower())

    def _end_of_hedge(self, start: int) -> int:
        """Return where the hedged part ends: with its brackets, at a semicolon, or before a firm rule."""
        depth = 0
        for position in range(start + 1, len(self._words)):
            word = self._words[position]
            depth += {"(": 1, ")": -1}.get(word, 0)
            is_firm = self._starts_rule(position + 1) or self._parser.sentence.word_at(position + 1) in (
                "nothing",
                "none",
                "no",
            )
            is_before_rule = word in (",", "but", "and", "-") and is_firm
            if depth < 0 or word == ";" or is_before_rule:
                return position
        return len(self._words)

    def _skip_remark(self, read: ReadClause) -> int:
        """Return the position after the clause and its reason, or after all of "may be null for guests"."""
        link = read.end + (self._parser.sentence.word_at(read.end) == ",")
        if read.clause.statements and self._parser.sentence.word_at(link) not in ("because", "as", "since"):
            return read.end
        ends = (
            end
            for end in range(link + bool(read.clause.statements), len(self._words))
            if self._words[end] in cues.BREAKS | {"but"}
        )
        end = next(ends, len(self._words))
        self.settled.update(range(read.end, end))
        return end

    def _best_clause(self, start: int) -> ReadClause | None:
        candidates = [
            read for match in self._parser.match("clause", start) if (read := self._place(match, start))
        ]
        if not candidates:
            return None
        best = max(candidates, key=_rank)
        # An adjective holds whatever follows its noun.
        for read in candidates:
            if read.clause.claim.form == "adjective" and read.clause.statements == best.clause.statements:
                best = (
                    best._replace(is_limited=read.is_limited, doubt=read.doubt) if best.is_limited else best
                )
        rivals = (
            read.clause
            for read in candidates
            if _rank(read) == _rank(best) and _are_about_other_columns(read.clause, best.clause)
        )
        return best._replace(rival=next(rivals, None))

    def _place(self, match: Match, start: int) -> ReadClause | None:
        """Return the match as a clause of the sentence, or None if the words around it rule that out."""
        clause: Clause = match.meaning
        doubt_before, doubt_after = self._doubt_before(clause, start), self._doubt_after(clause, match.end)
        if doubt_before is None or doubt_after is None or match.end == start:
            return None
        is_followed_by_condition = self._is_followed_by_condition(clause, match.end)
        if clause.claim.form == "answer" and not (clause.condition or is_followed_by_condition):
            return None
        if not self._is_about_described_column(clause) and not clause.claim.verb.is_strong:
            return None
        if self._opening_condition and not clause.condition:
            where = self._opening_condition.sql
            clause = clause._replace(
                statements=tuple(replace(statement, where=where) for statement in clause.statements)
            )
        has_exception = not cues.EXCEPTIONS.isdisjoint(self._words[match.end :]) or self._is_taken_back(
            match.end
        )
        is_limited = self._has_unread_opening or is_followed_by_condition or has_exception
        return ReadClause(clause, start, match.end, match.doubt + doubt_before + doubt_after, is_limited)

    def _is_about_described_column(self, clause: Clause) -> bool:
        column = self._parser.column
        return (
            column is None
            or clause.claim.subject is None
            or not clause.statements
            or any(
                column.name in statement.columns or column.sql in f"{statement.arguments} {statement.where}"
                for statement in clause.statements
            )
        )

    def _doubt_before(self, clause: Clause, start: int) -> int | None:
        claim, lead = clause.claim, [word for word in self._lead if word not in ("the", "a", "an")]
        if lead and lead[-1] in ("which", "that") and claim.form == "verb" and not claim.is_named:
            if self._is_after_other_subject or not (claim.verb.is_strong or len(lead) == 1):
                return None
            return 1 if len(lead) == 1 else 2
        if not lead:
            return 0
        # Of a text column, "whether it is 'a' or 'b'" lists the values.
        if (
            isinstance(claim.predicate, Listed)
            and lead[0] == "whether"
            and lead[-1] in ("is", "was", "are", "were")
        ):
            return 1 if claim.subject and claim.subject.kind == "text" else None
        if claim.form in ("alone", "answer") or not cues.OTHER_SUBJECTS.isdisjoint(lead):
            return None
        is_in_subclause = not (cues.RELATIVE_WORDS | cues.PAST).isdisjoint(lead)
        if claim.subject is None:
            return None if cues.PAST & set(lead) or {"source", "upstream", "into", "least"} & set(lead) else 0
        is_plain = not is_in_subclause and cues.PREPOSITIONS.isdisjoint(lead)
        own_stems = mentions.stems(claim.subject.column.name) if claim.subject.column else frozenset()
        lead_stems = mentions.stems(" ".join(lead))
        names_column = bool(lead_stems & (own_stems | _WORDS_FOR_SCALES))
        if claim.form == "verb":
            has_other_column = any("_" in word for word in lead)
            if is_in_subclause or has_other_column or self._words[start] == "not":
                return None
            if claim.verb.is_strong:
                return 1 if names_column or clause.condition else 2
            # "The days that the customer is given" makes no claim about nulls.
            is_common_wording = isinstance(claim.predicate, Present | Missing | OneOf | Truth) or _is_value(
                claim.predicate
            )
            return None if is_common_wording and not (names_column and is_plain) else 2
        if claim.form == "loose":
            return 0 if is_plain and names_column else 2
        return 0 if is_plain else 1 if claim.form == "phrase" else 2

    def _doubt_after(self, clause: Clause, end: int) -> int | None:
        word = self._parser.sentence.word_at(end)
        if word is None or not clause.statements:
            return 0
        if clause.claim.form == "adjective":
            # "The 15-character version is not stored here" has a subject of its own.
            rest = set(
                takewhile(lambda later: later not in cues.BREAKS | cues.RELATIVE_WORDS, self._words[end:])
            )
            return (
                2
                if clause.claim.subject
                and rest & {"is", "are", "means"}
                and clause.statements[0].topic == "format"
                else 0
            )
        if self._parser.sentence.is_joined(end) and word not in cues.BREAKS:
            return None
        if word == "and" and clause.claim.form == "alone" and not self._parser.match("clause", end + 1):
            return 2 if isinstance(clause.claim.predicate, Compare) else 0
        if word in cues.BREAKS | cues.LINKS or self._is_followed_by_condition(clause, end):
            return 0
        if self._parser.match("aside", end) and clause.claim.form != "answer":
            return 1
        if word in cues.REASONS | cues.EXCEPTIONS | {"where", "with"}:
            return None if clause.claim.form in ("alone", "answer") and word in ("by", "as", "with") else 0
        if clause.claim.form in ("alone", "answer") or isinstance(clause.claim.predicate, Listed):
            return None
        return 1 if clause.claim.form == "phrase" or clause.claim.verb.is_strong else 2

    def _is_followed_by_condition(self, clause: Clause, end: int) -> bool:
        """Return whether words such as "for guests" or "or some other value" follow, and were not read."""
        position = end + (self._parser.sentence.word_at(end) in (",", "("))
        position += self._parser.sentence.word_at(position) == "but"
        word = self._parser.sentence.word_at(position)
        predicate = clause.claim.predicate
        if clause.claim.form == "adjective":
            return False
        # In "positive, or zero if nothing was sold", the condition belongs to the last value alone.
        if isinstance(predicate, AnyOf) and word != "or" and not clause.condition:
            return (
                not (_is_value(predicate.predicates[-1]) or isinstance(predicate.predicates[-1], Missing))
                and word in cues.CONDITIONS
            )
        if clause.condition and position == end and word not in (None, *cues.BREAKS, *cues.REASONS):
            # The condition goes on, unless the next clause starts here.
            is_about_others = not {"otherwise", "rest", "other", "others"}.isdisjoint(self._words[end:])
            starts_clause = word in cues.LINKS and (is_about_others or self._parser.match("clause", end + 1))
            return word not in ("but", "so") and not starts_clause
        if word in ("where", "with") and self._parser.match("amount", position + 1):
            return False
        if word in ("in", "with", "from", "on", "after", "before", "since") and position > end:
            return False
        if clause.claim.form in ("phrase", "loose") and word in ("in", "with", "from", "on", "for"):
            return False
        if word in ("in", "with") and self._parser.match("unit", position + 1):
            return False
        if self._parser.match("aside", position):
            return False
        return word in cues.CONDITIONS or word in ("only", "or", "unless")

    def _is_taken_back(self, end: int) -> bool:
        """Return whether a "but" follows that starts no further rule, as in "should be unique but isn't"."""
        buts = (position for position in range(end, len(self._words)) if self._words[position] == "but")
        return any(not self._parser.match("clause", position + 1) for position in buts)


def _is_value(predicate: Predicate) -> bool:
    return (
        isinstance(predicate, Compare) and predicate.operator == "=" and predicate.other.literal is not None
    )


def _rank(read: ReadClause) -> tuple[int, int, int, bool]:
    condition = read.clause.condition
    return read.end, -read.doubt, len(read.clause.statements), bool(condition and condition.is_by_value)


def _are_about_other_columns(first: Clause, second: Clause) -> bool:
    """Return whether two readings differ only in the columns that they take the words for."""

    def shape(clause: Clause) -> list[tuple[str, str, bool]]:
        return [
            (statement.topic, statement.check, statement.where is None) for statement in clause.statements
        ]

    def columns(clause: Clause) -> set[str]:
        sql = " ".join(
            f"{' '.join(statement.columns)} {statement.arguments.get('expression', '')} {statement.where}"
            for statement in clause.statements
        )
        return {
            word for word in sql.replace("(", " ").replace(")", " ").replace(",", " ").split() if "_" in word
        }

    return shape(first) == shape(second) and columns(first) != columns(second)
