"""Decides for `dq gate` whether a scorecard is good enough.

`verdict` runs each of the `conditions` and applies the waivers. With a `baseline`, which is a scorecard that
was saved earlier, the conditions also see the `comparison` of the two.
"""
