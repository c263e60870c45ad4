"""Pure functions from a Run to scores, coverage, issues and the gate's verdict. Start with `scorecard`."""
