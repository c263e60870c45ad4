"""Measures how often historical_stability's defaults raise a false alarm, and catch a faulty load."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.verdicts import TargetVerdict, at_least, at_most
from harness.simulation import SHAPES, rates

TABLES_PER_SHAPE = 8
# Each has the daily noise, and the share of earlier days that were incidents.
SCENARIOS = [(0.05, 0.0), (0.05, 0.03), (0.1, 0.0)]


def measure(_folder: Path) -> Iterator[TargetVerdict]:
    for noise, incidents in SCENARIOS:
        print(f"noise {noise:.0%}, earlier incidents {incidents:.0%}")
        rates_by_shape = rates(SHAPES, TABLES_PER_SHAPE, noise, incidents, seed=2)
        for shape, percents in rates_by_shape.items():
            figures = (f"{name} {percent:5.1f}%" for name, percent in percents.items())
            print(f"  {shape:22}", *figures, sep="  ")
        most_false_failures = max(percents["false failures"] for percents in rates_by_shape.values())
        yield at_most("  false failures of the worst shape, in percent", most_false_failures, 2)
        if (noise, incidents) == SCENARIOS[0]:
            fewest_caught = min(percents["caught"] for percents in rates_by_shape.values())
            yield at_least("  faulty loads caught for the worst shape, in percent", fewest_caught, 95)
