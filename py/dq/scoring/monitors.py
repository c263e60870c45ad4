"""What historical_stability and schema_compliance found, in plain words."""

from typing import Any

from dq.model import words

MOST_COLUMNS = 8


def describe(details: dict[str, Any]) -> str | None:
    return _stability(details) if "actual" in details else _schema(details)


def _stability(details: dict[str, Any]) -> str | None:
    if details["actual"] is None:
        return None
    spread = details.get("standard_deviation")
    # Enough decimals to tell the figures apart.
    decimals = next(
        (each for each in range(6) if (spread or abs(details["actual"]) / 100) * 10**each >= 1), 6
    )

    def figure(name: str) -> str:
        return words.number(details[name], decimals=decimals)

    found = f"the {str(details.get('metric')).replace('_', ' ')} is {figure('actual')}"
    if spread is None:
        return found
    expected = f"{figure('expected_min')} to {figure('expected_max')}"
    return (
        f"{found}, expected {expected} (mean {figure('mean')}, deviation {figure('absolute_deviation')}, "
        f"standard deviation {figure('standard_deviation')}, z {words.number(details['z_score'])})"
    )


def _schema(details: dict[str, Any]) -> str:
    found = []
    for change in ("removed", "retyped", "added"):
        columns = [
            each["column"] + (f" ({each['was']} to {each['now']})" if change == "retyped" else "")
            for each in details.get(change, ())
        ]
        if columns:
            more = f" and {len(columns) - MOST_COLUMNS:,} more" if columns[MOST_COLUMNS:] else ""
            found.append(f"{change}: {', '.join(columns[:MOST_COLUMNS])}{more}")
    return "; ".join(found) or "the columns are the accepted ones"
