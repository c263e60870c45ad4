"""Readers that turn the project's YAML, or a legacy CSV, XLSX or Markdown file, into dictionary entries."""
