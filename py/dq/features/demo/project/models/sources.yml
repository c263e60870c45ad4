sources:
  - name: raw
    schema: raw
    tables:
      - name: customers
        config:
          meta: {owner: growth, dq_not_applicable: [integrity]}
          loaded_at_field: loaded_at
          freshness:
            warn_after: {count: 12, period: hour}
        columns:
          - name: customer_id
            data_tests:
              - unique: {config: {meta: {severity: critical}}}
              - not_null
          - name: full_name
            data_tests:
              - dq.completeness:
                  arguments: {group_by: [country]}
          - name: email
            data_tests:
              - dq.completeness:
                  arguments: {warning: 2%, failure: 10%}
              - dq.regex:
                  arguments: {pattern: '^[^@\s]+@[^@\s]+\.[a-z]+$', warning: 0, failure: 1%}
                  config: {where: "trim(email) <> ''"}
          - name: country
            data_tests:
              - dq.possible_values:
                  arguments: {values: [DE, ES, FR, GB, NL], failure: 0.5%}

      - name: products
        config:
          meta: {owner: catalogue, dq_not_applicable: [integrity, timeliness]}
        columns:
          - name: product_id
          - name: sku
          - name: category
          - name: list_price

      - name: orders
        config:
          meta: {owner: checkout}
        data_tests:
          - dq.row_count:
              arguments: {min: 30000}
          - dq.schema_compliance
        columns:
          - name: order_id
            data_tests:
              - dq.uniqueness: {config: {meta: {severity: critical}}}
              - not_null
          - name: customer_id
            data_tests:
              - dq.referential_integrity:
                  arguments: {to: "source('raw', 'customers')", field: customer_id, failure: 0.1%}
                  config: {meta: {severity: high}}
          - name: status
            data_tests:
              - accepted_values:
                  arguments: {values: [placed, shipped, delivered, returned]}
          - name: coupon_code
            data_tests:
              - dq.regex:
                  arguments: {pattern: '^[A-Z0-9]{6}$'}
          - name: ordered_at
            data_tests:
              - dq.freshness:
                  arguments: {warning: 6, failure: 24}

      - name: order_items
        config:
          meta: {owner: checkout, dq_not_applicable: [timeliness]}
        columns:
          - name: order_item_id
            data_tests:
              - dq.uniqueness: {config: {meta: {severity: critical}}}
          - name: order_id
            data_tests:
              - relationships:
                  arguments: {to: "source('raw', 'orders')", field: order_id}
                  config: {meta: {severity: high}}
          - name: product_id
            data_tests:
              - dq.referential_integrity:
                  arguments: {to: "source('raw', 'products')", field: product_id}
          - name: quantity
            data_tests:
              - dq.range:
                  arguments: {min: 1, max: 100}
          - name: unit_price
            data_tests:
              - dq.completeness:
                  arguments: {failure: 0}

      - name: payments
        config:
          meta: {owner: finance}
          tags: [finance]
        data_tests:
          - dq.historical_stability
        columns:
          - name: payment_id
            data_tests:
              - unique
          - name: order_id
            data_tests:
              - dq.uniqueness: {config: {meta: {severity: critical}}}
          - name: method
            data_tests:
              - dq.possible_values:
                  arguments: {values: [card, paypal, transfer]}
          - name: amount
            data_tests:
              - dq.range:
                  arguments: {min: 0}
                  config: {meta: {severity: high}}
          - name: paid_at
            data_tests:
              - dq.freshness:
                  arguments: {warning: 6, failure: 24}
                  config: {meta: {severity: high}}
