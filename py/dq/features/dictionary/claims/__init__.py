"""Rules that read what a dictionary's entry claims. Nothing here runs a query.

An entry (see records.py) describes one column or table. Its fields are texts such as `type` and `unit`, and
its prose is its description and notes.
"""
