"""The one writer of users' YAML. It adds lines, and leaves every other byte as it was."""
