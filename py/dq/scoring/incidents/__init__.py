"""Groups the issues and the broken builds by their likely cause. docs/incidents.md gives the rules."""
