"""From a project's YAML, or from a legacy file, to entries."""
