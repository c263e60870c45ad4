"""From a Run to scores, coverage and issues. Nothing here reads or writes a file."""
