"""Lets descriptions overrule guesses, on the described column and on those that it is copied from or to."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from dq import sentences
from dq.features.suggest.column_paths import ColumnPaths, Columns
from dq.features.suggest.from_descriptions import DescribedColumn, stated_values
from dq.features.suggest.records import Candidate, Priority

_MENTIONS_NEGATIVES = re.compile(r"\b(negative|below zero|less than zero)\b", re.IGNORECASE)
_DENIES_NEGATIVES = re.compile(
    r"(\b(non|not|never|no|cannot)|n't)[ -](\w+ ){0,2}(negative|below zero|less than zero)", re.IGNORECASE
)
_UPPER_CASE_WORD = re.compile(r"\b[A-Z][A-Z_]+\b")


def _allows_nulls(reading: sentences.Reading) -> bool:
    return any(allowance.of == "nulls" for allowance in reading.allowances) or any(
        statement.topic == "nullability" and (statement.where or statement.is_limited)
        for statement in reading.statements
    )


def _allows_duplicates(reading: sentences.Reading) -> bool:
    return any(allowance.of == "duplicates" for allowance in reading.allowances)


def _allows_negatives(description: str) -> bool:
    return bool(_MENTIONS_NEGATIVES.search(_DENIES_NEGATIVES.sub("", description)))


class Allowances:
    """What the descriptions say that a column may hold."""

    def __init__(self, paths: ColumnPaths, columns: Iterable[DescribedColumn]) -> None:
        self._paths = paths
        self._described = {
            Columns(paths.table_of(column.asset_id), (column.name.lower(),)): column for column in columns
        }
        # For a column and a type of check: the described columns that it is copied to, itself included.
        self._described_copies: dict[tuple[Columns, str], list[DescribedColumn]] = defaultdict(list)
        for start, column in self._described.items():
            for check in ("completeness", "uniqueness", "range", "possible_values"):
                for origin in paths.with_origins(start, check):
                    self._described_copies[origin, check].append(column)

    def apply(self, candidate: Candidate) -> Iterator[Candidate]:
        """Yield what takes a candidate's place: itself, a corrected one or nothing."""
        if candidate.origin != "profile" or not candidate.column:
            yield candidate
        elif candidate.check == "completeness":
            if not any(_allows_nulls(column.reading) for column in self._about(candidate, "completeness")):
                yield candidate
        elif candidate.check == "uniqueness":
            if not any(_allows_duplicates(column.reading) for column in self._about(candidate, "uniqueness")):
                yield candidate
        elif candidate.check == "range":
            yield from self._corrected_range(candidate)
        elif candidate.check in ("possible_values", "suspect_values"):
            yield from self._corrected_lists(candidate)
        else:
            yield candidate

    def _about(self, candidate: Candidate, check: str) -> list[DescribedColumn]:
        """Return the described columns that hold the same values as the candidate's."""
        start = self._paths.columns_of(candidate)
        # A model may remove the duplicates or the nulls of its parent, so a key heeds only its own words.
        origins = [] if candidate.is_key else self._paths.with_origins(start, check)[1:]
        upstream = [self._described[origin] for origin in origins if origin in self._described]
        return self._described_copies.get((start, check), []) + upstream

    def _corrected_range(self, candidate: Candidate) -> Iterator[Candidate]:
        # A sum of amounts that may be negative may be negative too.
        inputs = self._paths.inputs_of(self._paths.columns_of(candidate))
        columns = self._about(candidate, "range") + [
            self._described[column] for column in inputs if column in self._described
        ]
        may_be_negative = any(_allows_negatives(column.description) for column in columns)
        if candidate.arguments.get("min") != 0 or not may_be_negative:
            yield candidate
        elif limit := candidate.arguments.get("max"):
            evidence = "it is described as sometimes negative, and a larger size would point to a wrong unit"
            yield replace(candidate, arguments={"min": -limit, "max": limit}, evidence=evidence)

    def _corrected_lists(self, candidate: Candidate) -> Iterator[Candidate]:
        """Yield each described list before the guess, which stays only if the data refutes them."""
        columns = self._about(candidate, "possible_values")
        # A described list is of text, and a guessed one may be of numbers.
        is_text = all(isinstance(value, str) for value in candidate.arguments.get("values", ()))
        for column in columns if is_text else ():
            for values, evidence in stated_values(column.reading):
                yield replace(
                    candidate,
                    check="possible_values",
                    arguments={"values": values},
                    origin="description",
                    evidence=evidence,
                    priority=max(candidate.priority, Priority.HIGH),
                    max_bad_share=0,
                )
        # A sentence that dq cannot read may still name today's codes, and others beside them.
        listed = set(candidate.arguments.get("values", ()))
        for column in columns if listed else ():
            if listed < (codes := set(_UPPER_CASE_WORD.findall(column.description))):
                evidence = "the description names these codes"
                candidate = replace(candidate, arguments={"values": sorted(codes)}, evidence=evidence)
        yield candidate
