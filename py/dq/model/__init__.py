"""The records that all layers share, the catalogue of known tests, errors and wording.

This layer imports no other. records.py is the place to start reading.
"""
