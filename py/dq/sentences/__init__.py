"""Reads plain English about a table, such as "never ships before it is ordered", as dq's checks.

`read` takes a description, and `read_request` a request for a rule. They run no query, and report
a sentence that they cannot read.

tokens.py      splits a text into sentences, and those into tokens.
patterns.py    matches tokens with a grammar, and explains the grammar's notation.
grammar/       holds the wordings, with one file for each kind of claim.
mentions.py    finds the column that some words mean.
terms.py       has the things that are compared: columns, literals and formulas.
predicates.py  has what is said of a term, and turns that into checks.
reader.py      reads a whole description. For that, clauses_of_sentence.py picks each clause's reading,
               surroundings.py decides how certain it is, unread_claims.py tells whether what is left
               may be a claim, and guesses.py tries that.
requests/      adds the wordings of requests, and reads those.
cues.py        has the words which show that a clause is hedged, limited, or about something else.
"""

from dq.sentences.reader import read
from dq.sentences.records import Column, Parent, Reading, Statement, Table
from dq.sentences.requests.qualifiers import with_qualifiers
from dq.sentences.requests.reader import read_request

__all__ = ["Column", "Parent", "Reading", "Statement", "Table", "read", "read_request", "with_qualifiers"]
