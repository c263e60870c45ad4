"""The one writer of users' YAML. It leaves every byte outside its edits as it was."""
