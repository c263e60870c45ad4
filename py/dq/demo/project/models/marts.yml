models:
  - name: order_totals
    config:
      meta: {owner: finance}
      tags: [finance]
    columns:
      - name: order_id
        data_tests: [unique, not_null]
      - name: customer_id
      - name: status
      - name: ordered_at

  - name: daily_revenue
    config:
      meta: {owner: finance, dq_not_applicable: [integrity]}
      tags: [finance]
    columns:
      - name: order_date
        data_tests:
          - unique
          - dq.freshness:
              arguments: {failure: 24}

  - name: customer_value
    config:
      meta: {owner: growth}
    columns:
      - name: customer_id
      - name: country

exposures:
  - name: revenue_dashboard
    type: dashboard
    owner: {name: finance}
    depends_on: [ref('daily_revenue')]

  - name: loyalty_mailing
    type: application
    owner: {name: growth}
    depends_on: [ref('customer_value')]
