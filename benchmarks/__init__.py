"""Benchmarks of dq's speed and accuracy. `scripts/bench` runs them.

A benchmark is a function that takes an empty folder and yields a Verdict for each of its targets.
Most speed targets are ratios between whole processes of one run, so they depend little on the machine.
"""
