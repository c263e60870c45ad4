"""Goes through one sentence from left to right, and picks the reading of each clause."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from dq.sentences import cues, surroundings
from dq.sentences.grammar.clauses import Clause
from dq.sentences.grammar.conditions import Condition
from dq.sentences.grammar.lists import Listed
from dq.sentences.patterns import ENGLISH, Match, Parser
from dq.sentences.predicates import Missing
from dq.sentences.records import CERTAINTIES, Statement
from dq.sentences.surroundings import Doubt

# A new clause starts after these, even in the middle of a definition.
ENGLISH.words("consequence", "meaning [that] | (so | such) that | which means [that] | so")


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

    @property
    def least_doubt(self) -> int:
        """The doubt of the surest statement, which may be more than that of the words."""
        doubts = (CERTAINTIES.index(statement.certainty) for statement in self.clause.statements)
        return max(self.doubt, min(doubts, default=0))

    @property
    def rank(self) -> tuple[int, int, int, bool]:
        """The best reading is the longest, and then the least doubtful."""
        condition = self.clause.condition
        return (
            self.end,
            -self.least_doubt,
            len(self.clause.statements),
            bool(condition and condition.is_by_value),
        )

    def statements(self, excerpt: str) -> list[Statement]:
        return [
            replace(
                statement,
                certainty=CERTAINTIES[
                    min(Doubt.STRONG, max(self.doubt, CERTAINTIES.index(statement.certainty)))
                ],
                is_limited=self.is_limited or statement.is_limited,
                excerpt=excerpt,
                has_verb=self.clause.claim.form == "verb",
            )
            for statement in self.clause.statements
        ]


class SentenceReader:
    def __init__(self, parser: Parser, *, is_definition: bool) -> None:
        """`is_definition` is true for the first sentence of a description."""
        self._parser = parser
        self._is_definition = is_definition
        self._sentence = parser.sentence
        self._words = parser.sentence.words()
        # The positions of the tokens that were read, or that claim nothing.
        self.settled: set[int] = set()
        # The words since the start of the clause that no rule has read.
        self._lead: list[str] = []
        # A condition at the start of the sentence holds for all its clauses, whether dq can read it or not.
        self._opening_condition: Condition | None = None
        self._has_unread_opening = False

    def clauses(self) -> Iterator[ReadClause]:
        position = 0
        while position < len(self._words):
            if read := self._best_clause(position):
                yield read
                if read.clause.condition and self._opens_with_condition(position):
                    self._opening_condition = read.clause.condition
                if read.clause.claim.form != "adjective":
                    self._lead = []
                end = self._end_of_remark(read)
                self.settled.update(range(position, end))
            elif hedges := self._parser.match("hedge", position):
                end = self._end_of_hedge(hedges[0].end)
                self.settled.update(range(position, end))
            else:
                end = self._pass_over(position)
            position = end

    def _opens_with_condition(self, position: int) -> bool:
        is_first = position == 0 or self._words[position - 1] == ";"
        is_idle = self._parser.match("everywhere", position) or self._parser.match("if_present", position)
        return is_first and self._words[position] in cues.OPENING_CONDITIONS and not is_idle

    def _pass_over(self, position: int) -> int:
        """Note a word that starts no clause, and return the next position."""
        word = self._words[position]
        # "When the order shipped" is how a definition starts.
        starts_definition = (
            self._is_definition and position == 0 and self._parser.column and word in ("when", "where")
        )
        self._has_unread_opening |= self._opens_with_condition(position) and not starts_definition
        if word == ";":
            self._opening_condition, self._has_unread_opening = None, False
        if consequences := self._parser.match("consequence", position):
            self._lead = []
            return max(match.end for match in consequences)
        if word == "," and self._sentence.word_at(position + 1) == "which" and self._is_about_other_column():
            self._lead = ["unlike"]
        elif word in cues.BREAKS or (
            word in cues.LINKS and (not self._lead or self._starts_rule(position + 1))
        ):
            # "Fees and taxes" is one phrase, but "set at checkout and never null" has two.
            self._lead = []
        else:
            self._lead.append(word)
        # The comma of "March 1, 2023" starts no clause.
        return max((match.end for match in self._parser.match("date", position)), default=position + 1)

    def _is_about_other_column(self) -> bool:
        return "unlike" in self._lead or any("_" in word for word in self._lead[-1:])

    def _starts_rule(self, position: int) -> bool:
        has_strong_verb = any(match.meaning.is_strong for match in self._parser.match("verb", position))
        return has_strong_verb or bool(self._parser.match("assertion", position))

    def _end_of_hedge(self, start: int) -> int:
        """Return where the hedged part ends: with its brackets or its clause, or before a rule."""
        depth = 0
        for position in range(start, len(self._words)):
            word = self._words[position]
            depth += {"(": 1, ")": -1}.get(word, 0)
            is_before_rule = word in (",", "but", "and", "-") and self._may_start_claim(position + 1)
            if depth < 0 or word == ";" or (word == ":" and position > start + 1) or is_before_rule:
                return position
        return len(self._words)

    def _may_start_claim(self, position: int) -> bool:
        """Return whether more follows than further examples."""
        if self._starts_rule(position) or self._sentence.word_at(position) in (
            "nothing",
            "none",
            "no",
            "one",
        ):
            return True
        claims = (
            match.meaning.claim
            for match in self._parser.match("clause", position)
            if match.meaning.statements
        )
        return any(
            claim.form in ("alone", "verb") and not isinstance(claim.predicate, Listed) for claim in claims
        )

    def _end_of_remark(self, read: ReadClause) -> int:
        """Return the position after the clause and its reason, or after all of "may be null for guests"."""
        start = read.end
        if read.clause.statements:
            start += self._sentence.word_at(start) == ","
            if self._sentence.word_at(start) not in ("because", "as", "since"):
                return read.end
        stops = (
            end for end in range(start, len(self._words)) if self._words[end] in cues.BREAKS | {"but", "and"}
        )
        end = next(stops, len(self._words))
        has_rule = not {"always", "never", "must", "between", "only"}.isdisjoint(self._words[start:end])
        return read.end if has_rule else end

    def _best_clause(self, start: int) -> ReadClause | None:
        readings = [
            read for match in self._parser.match("clause", start) if (read := self._place(match, start))
        ]
        if not readings:
            return None
        best = max(readings, key=lambda read: read.rank)
        for read in readings:
            # An adjective holds whatever follows its noun.
            if (
                best.is_limited
                and read.clause.claim.form == "adjective"
                and read.clause.statements == best.clause.statements
            ):
                best = best._replace(is_limited=read.is_limited, doubt=read.doubt)
        rivals = (
            read.clause
            for read in readings
            if read.rank == best.rank and self._are_rivals(read.clause, best.clause)
        )
        return best._replace(rival=next(rivals, None))

    def _place(self, match: Match, start: int) -> ReadClause | None:
        """Return the match as a clause of the sentence, or None if the words around it rule that out."""
        parser, end = self._parser, match.end
        clause: Clause = match.meaning
        doubt = match.doubt + surroundings.doubt_of(parser, clause, self._lead, start, end)
        if doubt >= Doubt.RULED_OUT or end == start or self._is_aside_on_other_subject(clause, start, end):
            return None
        has_unread_condition = surroundings.is_followed_by_condition(parser, clause, end)
        if clause.claim.form == "answer" and not (clause.condition or has_unread_condition):
            return None
        is_off_topic = (
            parser.column and clause.statements and parser.column.name not in self._column_names(clause)
        )
        # "Null until there is a decision" says nothing of a column called decision.
        is_circular = (
            parser.column
            and clause.condition
            and isinstance(clause.claim.predicate, Missing)
            and clause.condition.sql.count(parser.column.sql)
            and len(self._column_names(clause)) == 1
        )
        if is_circular or (is_off_topic and not clause.claim.verb.is_strong):
            return None
        if self._opening_condition and not clause.condition:
            where = self._opening_condition.sql
            clause = clause._replace(
                statements=tuple(replace(statement, where=where) for statement in clause.statements)
            )
        is_limited = (
            self._has_unread_opening or has_unread_condition or surroundings.is_taken_back(parser, end)
        )
        return ReadClause(clause, start, end, doubt, is_limited)

    def _is_aside_on_other_subject(self, clause: Clause, start: int, end: int) -> bool:
        """A later sentence may have a subject of its own, as in "Older batches, prefixed B23, are gone"."""
        has_own_subject = not self._is_definition and not self.settled.issuperset(range(start))
        is_before_verb = not {"is", "are", "have", "were", "was"}.isdisjoint(self._words[end : end + 2])
        is_in_its_predicate = (
            bool(self._lead)
            and clause.claim.form == "adjective"
            and not {"send", "use", "have", "are"}.isdisjoint(self._lead)
        )
        is_some_of_values = isinstance(clause.claim.predicate, Listed) and self._lead[-2:] in (
            ["are", "on"],
            ["are", "in"],
        )
        return (
            has_own_subject
            and clause.claim.form != "verb"
            and (is_before_verb or is_in_its_predicate or is_some_of_values)
        )

    def _column_names(self, clause: Clause) -> set[str]:
        return {
            name for statement in clause.statements for name in statement.columns_read(self._parser.table)
        }

    def _are_rivals(self, first: Clause, second: Clause) -> bool:
        """Return whether two readings differ only in the columns that they take the words for."""
        first_checks, second_checks = (
            [statement.check for statement in clause.statements] for clause in (first, second)
        )
        return first_checks == second_checks and self._column_names(first) != self._column_names(second)
