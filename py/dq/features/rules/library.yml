templates:
  - name: not_null
    version: 1
    description: The column has no null.
    column_types: [any]
    checks: [{type: completeness, empty_is_missing: false}]
    thresholds: {failure: 0}

  - name: primary_key
    version: 1
    description: The column is a key. Every row has a value, and no value repeats.
    column_types: [any]
    checks: [{type: uniqueness}, {type: completeness}]
    thresholds: {failure: 0}

  - name: email
    version: 1
    description: Every value is an email address.
    column_types: [text]
    checks: [{type: data_class, class: email}]
    thresholds: {failure: 0}

  - name: uk_postcode
    version: 1
    description: Every value is a UK postcode.
    column_types: [text]
    checks: [{type: data_class, class: uk_postcode}]
    thresholds: {failure: 0}

  - name: value_range
    version: 1
    description: Every value lies in a range, with one bound or both.
    column_types: [number, date]
    parameters: [min, max]
    checks: [{type: range}]
    thresholds: {failure: 0}

  - name: daily_freshness
    version: 1
    description: The newest value is at most a day old. It warns after 24 hours, and fails after 48.
    column_types: [date]
    parameters: [timezone]
    checks: [{type: freshness}]
    thresholds: {warning: 24, failure: 48}

  - name: minimum_rows
    version: 1
    description: The table has a minimum number of rows, by default 1.
    column_types: [table]
    parameters: [min]
    checks: [{type: row_count}]
    thresholds: {failure: 1}

  - name: schema_compliance
    version: 1
    description: The columns and their types are the accepted ones.
    column_types: [table]
    checks: [{type: schema_compliance}]
    thresholds: {failure: 0}
