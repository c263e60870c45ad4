# These run the tools that scripts/lint installs, at the versions that CI uses.
repos:
  - repo: local
    hooks:
      - id: lint
        name: ruff, import-linter and mypy
        entry: scripts/lint
        language: script
        types_or: [python, toml]
        pass_filenames: false
