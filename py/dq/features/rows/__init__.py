"""The rows that a check finds bad."""
