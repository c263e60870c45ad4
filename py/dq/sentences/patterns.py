"""A small notation for wordings, and the matcher that finds them in a sentence.

    at least            these words, in any letter case
    (never | no longer) one of these
    [always | only]     one of these, or nothing
    '(' '|'             a symbol that is otherwise part of the notation
    ^                   the start of the sentence
    $are                any wording of the rule "are"
    <number>            the same, and its meaning is passed to the builder as the argument `number`
    <low:number>        the same, as the argument `low`

A rule has many wordings, and the matcher follows all that fit. Each match has a doubt: 0 if its words can
mean nothing else, and more for each guess. A rule must not start with itself.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TypeVar

from dq.sentences.records import Column, Table
from dq.sentences.tokens import Sentence

# These bound the work on a sentence. Ordinary ones stay far below them.
MAX_DEPTH = 40
MAX_MEANINGS_OF_SPAN = 8

_START = "the start of the sentence"
_NOTATION = re.compile(r"'\S'|<[a-z_:]+>|[()\[\]|]|[^\s()\[\]|]+")


class Match(NamedTuple):
    # The position after the last token that matched.
    end: int
    meaning: Any
    doubt: int = 0


class _Reference(NamedTuple):
    rule: str
    argument: str | None


class _Choice(NamedTuple):
    """Sequences of words, references and further choices, by their first word. None stands for any other."""

    sequences: dict[str | None, list["_Sequence"]]


_Sequence = tuple[str | _Reference | _Choice, ...]
_Partial = tuple[int, dict[str, Any], int]
Scanner = Callable[["Parser", int], Iterable[Match]]
_Function = TypeVar("_Function", bound=Callable[..., Any])


def _compile(notation: Iterator[str]) -> list[_Sequence]:
    """Return the alternatives up to the next closing bracket."""
    alternatives: list[list[str | _Reference | _Choice]] = [[]]
    for part in notation:
        if part in (")", "]"):
            break
        if part == "|":
            alternatives.append([])
        elif part in ("(", "["):
            sequences = defaultdict(list)
            for sequence in _compile(notation) + ([()] if part == "[" else []):
                sequences[_first_word(sequence)].append(sequence)
            alternatives[-1].append(_Choice(dict(sequences)))
        elif re.fullmatch(r"\$[a-z_]+", part):
            alternatives[-1].append(_Reference(part[1:], None))
        elif re.fullmatch(r"<[a-z_:]+>", part):
            argument, _, rule = part[1:-1].partition(":")
            alternatives[-1].append(_Reference(rule or argument, argument))
        else:
            alternatives[-1].append(
                part[1] if re.fullmatch(r"'\S'", part) else _START if part == "^" else part
            )
    return [tuple(sequence) for sequence in alternatives]


def _first_word(sequence: _Sequence) -> str | None:
    return sequence[0] if sequence and isinstance(sequence[0], str) and sequence[0] != _START else None


class _Wording(NamedTuple):
    sequence: _Sequence
    build: Callable[..., Any]
    doubt: int


class Grammar:
    def __init__(self) -> None:
        # The keys are a rule's name and a wording's first word.
        self.wordings: dict[tuple[str, str | None], list[_Wording]] = defaultdict(list)
        self.scanners: dict[str, list[Scanner]] = defaultdict(list)

    def rule(self, name: str, *patterns: str, doubt: int = 0) -> Callable[[_Function], _Function]:
        """Add wordings to a rule. The decorated builder returns their meaning, or None to reject a match."""

        def add(build: _Function) -> _Function:
            for pattern in patterns:
                for sequence in _compile(iter(_NOTATION.findall(pattern))):
                    self.wordings[name, _first_word(sequence)].append(_Wording(sequence, build, doubt))
            return build

        return add

    def means(self, name: str, meaning: Any, *patterns: str, doubt: int = 0) -> None:
        """Add wordings that always have the same meaning."""
        self.rule(name, *patterns, doubt=doubt)(lambda: meaning)

    def words(self, name: str, *patterns: str) -> None:
        """Add wordings that have no meaning of their own."""
        self.means(name, True, *patterns)

    def passes_on(self, name: str, *patterns: str, doubt: int = 0) -> None:
        """Add wordings whose meaning is that of their one argument."""
        self.rule(name, *patterns, doubt=doubt)(lambda **arguments: next(iter(arguments.values())))

    def scanner(self, name: str) -> Callable[[Scanner], Scanner]:
        """Add a function that looks at the tokens itself, for what the notation cannot say."""

        def add(scan: Scanner) -> Scanner:
            self.scanners[name].append(scan)
            return scan

        return add


# The modules in grammar/ fill this in.
ENGLISH = Grammar()


class Parser:
    """Matches one sentence. `column` is the one that it describes, or None if it is about the table."""

    def __init__(self, sentence: Sentence, table: Table, column: Column | None) -> None:
        self.sentence = sentence
        self.tokens = sentence.tokens
        self.table = table
        self.column = column
        self._words = [token.word for token in sentence.tokens] + [""]
        self._matches: dict[tuple[str, int], list[Match]] = {}
        self._depth = 0

    def match(self, rule: str, position: int) -> list[Match]:
        """Return each way to read the tokens from the position on as the rule, the least doubtful first."""
        if (rule, position) not in self._matches:
            if self._depth > MAX_DEPTH:
                return []
            self._depth += 1
            self._matches[rule, position] = _best_of_each_span(self._find_matches(rule, position))
            self._depth -= 1
        return self._matches[rule, position]

    def _find_matches(self, rule: str, position: int) -> Iterator[Match]:
        for first_word in (self._words[position], None):
            for sequence, build, own_doubt in ENGLISH.wordings.get((rule, first_word), ()):
                for end, arguments, doubt in self._follow(sequence, (position, {}, own_doubt)):
                    if (meaning := build(**arguments)) is not None:
                        yield Match(end, meaning, doubt)
        for scan in ENGLISH.scanners.get(rule, ()):
            yield from scan(self, position)

    def _follow(self, sequence: _Sequence, start: _Partial) -> list[_Partial]:
        """Return the position, the arguments and the doubt after each way to match the sequence."""
        partials = [start]
        for part in sequence:
            advanced: list[_Partial] = []
            for position, arguments, doubt in partials:
                if part == _START:
                    advanced += [(position, arguments, doubt)] * (position == 0)
                elif isinstance(part, str):
                    if self._words[position] == part:
                        advanced.append((position + 1, arguments, doubt))
                elif isinstance(part, _Reference):
                    for match in self.match(part.rule, position):
                        new_argument = {part.argument: match.meaning} if part.argument else {}
                        advanced.append((match.end, arguments | new_argument, doubt + match.doubt))
                else:
                    for first_word in (self._words[position], None):
                        for alternative in part.sequences.get(first_word, ()):
                            advanced += self._follow(alternative, (position, arguments, doubt))
            if not (partials := advanced):
                break
        return partials


def _best_of_each_span(matches: Iterable[Match]) -> list[Match]:
    meanings_by_end: dict[int, list[Any]] = defaultdict(list)
    best = []
    for match in sorted(matches, key=lambda match: match.doubt):
        meanings = meanings_by_end[match.end]
        if len(meanings) < MAX_MEANINGS_OF_SPAN and match.meaning not in meanings:
            meanings.append(match.meaning)
            best.append(match)
    return best
