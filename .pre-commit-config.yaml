# The hooks use the tools in .venv, which any script in scripts/ installs at the versions that CI uses.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check --fix
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format
        language: system
        types: [python]
      - id: lint-imports
        name: the direction of imports
        entry: .venv/bin/lint-imports --no-logo
        language: system
        files: ^(py/dq/|pyproject\.toml)
        pass_filenames: false
      - id: mypy
        name: mypy
        entry: .venv/bin/mypy
        language: system
        files: ^(py/dq|benchmarks)/
        pass_filenames: false
