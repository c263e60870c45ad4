models:
  - name: dq_run_log
    description: A row for each recorded dbt invocation. Results count only once their run is here.
    columns:
      - &invocation_id {name: invocation_id, description: dbt's id of the run.}
      - {name: history_format, description: The version of these tables' format.}
      - {name: environment, description: The project and the target's schema. The views keep environments apart.}
      - {name: project_name, description: The dbt project.}
      - {name: tested_schema, description: "That schema as the artifacts tell it, for dq history pull."}
      - {name: target_name, description: dbt's target.}
      - {name: command, description: "test, build or source freshness, or run if it has only the results of builds."}
      - {name: run_at, description: "When the run ended, in UTC."}
      - {name: run_date, description: "The calendar day, in UTC."}
      - {name: run_micros, description: "The same, in microseconds since 1970."}
      - &catalog_id {name: catalog_id, description: The run that first described this set of assets and checks.}
      - {name: catalog_digest, description: A hash of that set.}

  - name: dq_asset_log
    description: The project's assets, written again whenever its assets or checks change.
    columns:
      - *catalog_id
      - &asset_id {name: asset_id, description: "dbt's unique_id of the model, seed, snapshot or source."}
      - {name: asset_label, description: "The asset's name, with its source or version."}
      - {name: asset_kind, description: "model, seed, snapshot or source."}
      - {name: not_applicable, description: The dimensions in meta.dq_not_applicable.}

  - name: dq_check_log
    description: The project's checks, written again whenever its assets or checks change.
    columns:
      - *catalog_id
      - &check_key {name: check_key, description: "What history knows the check by. It survives a change of thresholds, severity or dimension."}
      - &check_version {name: check_version, description: Changes with anything that could change the verdict.}
      - {name: check_id, description: "dbt's unique_id of the test, or of the source for its freshness."}
      - {name: check_name, description: dbt's name for the test.}
      - {name: test_type, description: "The generic test, as package.name. Null for a singular test."}
      - *asset_id
      - {name: column_name, description: "The column that is checked, if there is one."}
      - {name: dimension, description: One of the seven dimensions. Null or unclassified for a check that has none.}
      - {name: severity, description: "critical, high, medium or low."}
      - {name: is_scored, description: False if meta.scored keeps the check out of scores.}

  - name: dq_result_log
    description: A row for each check that a run selected. A build that fails, or that ends a failure, has one too, with dbt's id of the node as its check_key and the unit build.
    columns:
      - *invocation_id
      - *check_key
      - *check_version
      - {name: result, description: "passed, warning, failed, error, no_data or not_evaluated."}
      - {name: reason, description: Why there is no verdict.}
      - {name: rows_scanned, description: The rows judged. Null for other packages' tests.}
      - {name: failed_rows, description: The bad rows. Null for other packages' tests.}
      - {name: metric, description: What the thresholds were compared with.}
      - {name: unit, description: "Of the metric: rows, percent, hours, value, z, columns, or dbt's own failures."}
      - {name: extra, description: "JSON with the thresholds and, for a monitor, what it compared."}

  - name: dq_baseline_log
    description: What historical_stability and schema_compliance compare with.
    columns:
      - {name: series, description: The metric or the table's schema.}
      - {name: kind, description: "measured, flagged if the value warned or failed, or accepted. Rows before the last accepted one no longer count."}
      - *invocation_id
      - {name: recorded_micros, description: "When, in microseconds since 1970."}
      - {name: measured_value, description: The metric's value.}
      - {name: accepted_columns, description: JSON with the type of each column.}
