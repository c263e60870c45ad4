"""Decides which values may leave the warehouse. docs/privacy.md has the rules."""
