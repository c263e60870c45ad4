models:
  - name: order_totals
    description: An order with what was paid for it.
    config:
      contract: {enforced: true}
      meta: {owner: finance, grain: one row per order}
      tags: [finance]
    columns:
      - name: order_id
        data_type: bigint
        description: The number on the customer's receipt.
        data_tests: [unique, not_null]
      - name: customer_id
        data_type: integer
        constraints: [{type: not_null}]
      - name: status
        data_type: varchar
      - name: ordered_at
        data_type: timestamp
        description: When the customer confirmed the basket.
        config:
          meta: {timezone: UTC}
      - name: total
        data_type: decimal(38, 2)
      - name: categories
        data_type: bigint
      - name: paid
        data_type: decimal(38, 2)
        data_tests:
          - dq.historical_stability:
              arguments: {metric: missing_percent, timestamp_column: ordered_at}
      - name: net_amount
        data_type: decimal(12, 2)
        description: What was paid, without VAT.
        config:
          meta: {unit: EUR, gotcha: Most of it goes to the seller. For the shop's own income use the metric.}
      - name: take_rate
        data_type: decimal(4, 2)
        description: The shop's commission, as a fraction of the net amount.

  - name: daily_revenue
    time_spine: {standard_granularity_column: order_date}
    config:
      meta: {owner: finance, dq_not_applicable: [integrity]}
      tags: [finance]
    columns:
      - name: order_date
        granularity: day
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

  - name: receipts
    description: The receipt that a customer gets for an order.
    config:
      meta: {owner: checkout}
    columns:
      - name: order_number
        data_tests: [unique]

  - name: payouts
    description: The charge that is settled with the seller of an order, two weeks after it was paid.
    config:
      meta: {owner: finance}
      tags: [finance]
    columns:
      - name: order_number
        data_tests: [unique]

exposures:
  - name: revenue_dashboard
    type: dashboard
    owner: {name: finance}
    depends_on: [ref('daily_revenue')]

  - name: loyalty_mailing
    type: application
    owner: {name: growth}
    depends_on: [ref('customer_value')]
