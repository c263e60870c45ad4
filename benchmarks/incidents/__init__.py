"""Measures how well dq groups issues into incidents, and what the grouping costs."""
