"""Runs the command line as `python -m dq`."""

from dq.cli import main

main(prog_name="dq")
