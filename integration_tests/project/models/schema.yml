groups:
  - name: sales
    owner: {name: Sales data}

sources:
  - name: shop
    schema: "{{ target.schema }}_raw"
    tables:
      - name: orders
        config:
          loaded_at_field: loaded_at
          freshness:
            warn_after: {count: 1, period: hour}
            error_after: {count: 1, period: day}
        columns:
          - name: id
            data_tests:
              - not_null: {name: on_a_source}
          - name: customer_id
            data_tests:
              - relationships:
                  name: source_to_model
                  arguments: {to: ref('customers'), field: id}
      - name: lines
        columns:
          - name: order_id
            data_tests:
              - relationships:
                  name: source_to_source
                  arguments: {to: "source('shop', 'orders')", field: id}

seeds:
  - name: people
    data_tests:
      - dq.row_count: {name: on_a_seed, arguments: {min: 1}}

snapshots:
  - name: people_history
    data_tests:
      - dq.uniqueness: {name: on_a_snapshot, arguments: {columns: [id, dbt_valid_from]}}

models:
  - name: customers
    config:
      meta: {owner: growth}
      tags: [core]
    columns:
      - name: id
        data_tests:
          - accepted_range: {name: own_test}
          - unique: {name: switched_off, config: {enabled: false}}
          - dq.range: {name: shadowed_passes, arguments: {max: 3, failure: 1}}
          - dq.range: {name: shadowed_warns, arguments: {max: 3, warning: 0}}
          - dq.range: {name: shadowed_fails, arguments: {max: 2}, config: {severity: warn}}
      - name: name
        data_tests:
          - dq.completeness: {name: default_from_a_var}
          - dq.regex:
              name: own_meta
              arguments: {pattern: '^[A-Z]'}
              config: {meta: {dimension: Accuracy, severity: critical}}
          - dq.regex:
              name: no_dimension
              arguments: {pattern: '[a-z]$'}
              config: {meta: {dimension: null}}
      - name: referrer_id
        data_tests:
          - relationships:
              name: model_to_itself
              arguments: {to: ref('customers'), field: id}

  - name: named
    columns:
      - name: fullName
        data_tests:
          - dq.completeness: {name: on_a_view, arguments: {warning: 0}}
      - name: "{{ var('column', 'id') }}"
        data_tests:
          - dq.uniqueness: {name: maybe_misspelt}

  - name: orders
    config: {group: sales}
    latest_version: 2
    versions:
      - v: 1
      - v: 2
        data_tests:
          - relationships:
              name: model_to_model
              arguments: {column_name: customer_id, to: ref('customers'), field: id}
      - {v: 0.1, defined_in: orders_draft}

  - name: retired
    columns:
      - name: id
        data_tests:
          - not_null: {name: on_a_disabled_model}

unit_tests:
  - name: referrers
    model: customers
    given:
      - {input: ref('people'), rows: [{id: 2}]}
    expect:
      rows: [{referrer_id: 1}]

exposures:
  - name: dashboard
    type: dashboard
    owner: {name: growth}
    depends_on: [ref('named')]
