"""A scorecard as text, JSON or CSV."""
