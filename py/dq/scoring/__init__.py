"""Pure functions from a Run to scores, coverage, issues and the gate's verdict. Start with scorecard.py.

model/records.py defines the terms: asset, check, dimension, severity, verdict and issue.
"""
