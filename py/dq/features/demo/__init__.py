"""The demo: a generated shop warehouse with planted faults."""
