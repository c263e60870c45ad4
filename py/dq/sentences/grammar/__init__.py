"""The wordings that dq reads. Importing a module adds its rules to ENGLISH; ../patterns.py has the notation.

A clause is a claim with an optional condition, and a claim is a subject, a verb and a predicate:

    for refunds,    the amount    is never    above zero
    <condition>     <subject>     <verb>      <predicate>

Most modules add to three rules. A `predicate` follows a verb or stands alone ("above zero"). An `action` has
its own verb ("exceeds zero"). A `phrase` may also stand inside a definition ("on a scale of 1 to 5").
"""

from dq.sentences.grammar import (
    claims,
    clauses,
    comparisons,
    conditions,
    formats,
    formulas,
    keys,
    lists,
    literals,
)

__all__ = [
    "claims",
    "clauses",
    "comparisons",
    "conditions",
    "formats",
    "formulas",
    "keys",
    "lists",
    "literals",
]
