"""The window of recent days that the history commands work on. Days are in UTC, and end with today."""

from datetime import UTC, date, datetime, time, timedelta

DEFAULT_DAYS = 30
MAX_DAYS = 3660


def last_days(days: int) -> list[date]:
    """Return the dates, oldest first."""
    today = datetime.now(UTC).date()
    return [today - timedelta(days=days_ago) for days_ago in reversed(range(days))]


def start_of_last_days(days: int) -> datetime:
    """Return the midnight with which the oldest day begins."""
    return datetime.combine(last_days(days)[0], time.min, UTC)
