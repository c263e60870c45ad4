"""Groups the issues and the broken builds by their likely cause. docs/incidents.md gives the rules.

`faults` says what kind of fault each of them shows. `skips` and `upstream` look for another fault that
explains it, and `suspects` for a cause that no check shows. `grouping` runs them, and `summary` turns the
groups into the incidents of `records`, in the words of `wording`.
"""
