"""Whole-process timings, as ratios within one run. `scripts/bench` starts them."""
