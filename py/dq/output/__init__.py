"""Writes scorecards, trends and verdicts as terminal text, JSON, CSV and the formats that CI systems read."""
