"""Works out what a dictionary's entry claims. Nothing here runs a query.

An entry (see records.py) describes one column or table. Its fields are texts such as `type` and `unit`, and
its prose is its description and notes. entry_claims.py gathers the claims that a check can test, with
the help of dq.sentences. The other modules read claims that are compared with the project instead.
"""
