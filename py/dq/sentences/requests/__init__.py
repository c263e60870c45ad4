"""Reads a request for a rule, such as "cancelled orders need a reason", with the grammar of descriptions.

A request is about the table, so it names its columns, and often has the rows as its subject. Importing a
module adds its wordings:

    rows.py         what rows have and do
    measures.py     bounds whose verb or unit names the column
    faults.py       what to flag
    table_wide.py   the table's size and age
    tolerances.py   shares of rows
    presence.py, uniqueness.py, values.py and bounds.py
                    other ways to ask for one kind of rule
    wordings.py     the whole sentence

reader.py picks one reading. If there is none, it tries again without the words of idle_words.py.
objections.py refuses risky readings, and qualifiers.py joins a request with a condition outside it.
"""

from dq.sentences.requests import (
    bounds,
    faults,
    measures,
    presence,
    rows,
    table_wide,
    tolerances,
    uniqueness,
    values,
    wordings,
)

__all__ = [
    "bounds",
    "faults",
    "measures",
    "presence",
    "rows",
    "table_wide",
    "tolerances",
    "uniqueness",
    "values",
    "wordings",
]
