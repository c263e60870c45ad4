models:
  - name: dq_run_log
    description: A row for each recorded dbt invocation. Results count only once their run is here.
    columns:
      - &invocation_id {name: invocation_id, description: dbt's invocation_id of the run.}
      - {name: history_format, description: The version of these tables' format.}
      - {name: environment, description: The project and the target's schema. The views keep environments apart.}
      - {name: project_name, description: The name of the dbt project.}
      - {name: tested_schema, description: "The target's schema as inferred from the manifest, which dq history pull matches with the artifacts."}
      - {name: target_name, description: The name of the dbt target.}
      - {name: command, description: "The dbt command: test, build or source freshness. It is run if the invocation recorded only builds."}
      - {name: run_at, description: "When the run ended, in UTC."}
      - {name: run_date, description: "The day on which the run ended, in UTC."}
      - {name: run_micros, description: "When the run ended, in microseconds since 1970."}
      - &catalog_id {name: catalog_id, description: "The id of a catalog, which is one version of the project's assets and checks. It is the invocation_id of the run that first recorded it."}
      - {name: catalog_digest, description: "A hash of the catalog, by which a later run recognises it."}

  - name: dq_asset_log
    description: The project's assets, written again whenever its assets or checks change.
    columns:
      - *catalog_id
      - &asset_id {name: asset_id, description: "dbt's unique_id of the model, seed, snapshot or source."}
      - {name: asset_label, description: "The asset's name, with its source or version."}
      - {name: asset_kind, description: "model, seed, snapshot or source."}
      - {name: not_applicable, description: "The dimensions that do not apply, with marks that the view dq_coverage reads as reasons and as assets that are one table."}

  - name: dq_check_log
    description: The project's checks, written again whenever its assets or checks change.
    columns:
      - *catalog_id
      - &check_key {name: check_key, description: "The key that identifies the check in the history. It survives a change of thresholds, severity or dimension."}
      - &check_version {name: check_version, description: A hash that changes with any edit to the check that could change its result.}
      - {name: check_id, description: "dbt's unique_id of the test, or of the source for its freshness."}
      - {name: check_name, description: dbt's name for the test.}
      - {name: test_type, description: "The generic test, as package.name. Null for a singular test."}
      - *asset_id
      - {name: column_name, description: "The column that is checked, if there is one."}
      - {name: dimension, description: One of the seven dimensions. Null or unclassified for a check that has none.}
      - {name: severity, description: "critical, high, medium or low."}
      - {name: is_scored, description: False if meta.scored keeps the check out of scores.}

  - name: dq_result_log
    description: A row for each check that a run selected. A build that fails, or that ends a failure, also has a row. Its check_key is the node's unique_id, and its unit is build.
    columns:
      - *invocation_id
      - *check_key
      - *check_version
      - {name: result, description: "passed, warning, failed, error, no_data or not_evaluated."}
      - {name: reason, description: "For a result that counts as not checked, the reason. Otherwise null."}
      - {name: rows_scanned, description: "The number of rows judged. For another package's test, null unless it shared a scan under dq run or dq build."}
      - {name: failed_rows, description: "The number of bad rows. For another package's test, null unless it shared a scan under dq run or dq build."}
      - {name: metric, description: The measured value that was compared with the thresholds.}
      - {name: unit, description: "The unit of the metric: rows, percent, hours, value, z, columns, or dbt's own failures."}
      - {name: extra, description: "JSON with the thresholds and, for a monitor, what it compared."}

  - name: dq_baseline_log
    description: The earlier metrics and accepted schemas that historical_stability and schema_compliance compare with.
    columns:
      - {name: series, description: The key of the monitored metric or table schema.}
      - {name: kind, description: "measured for a normal value, flagged for one that warned or failed, or accepted for a new baseline. Rows before the last accepted one are ignored."}
      - *invocation_id
      - {name: recorded_micros, description: "When the row was recorded, in microseconds since 1970."}
      - {name: measured_value, description: "The metric's value, or 1 for a schema whose types have their sizes."}
      - {name: accepted_columns, description: "JSON with the type of each column, or the number of groups for historical_stability with group_by."}
