"""Decides for `dq gate` whether a scorecard is good enough.

Start with verdict.py, which runs the functions in conditions.py. The user may give a baseline, which is a
scorecard that was saved earlier. baseline.py holds its records, and comparison.py finds what has changed.
"""
