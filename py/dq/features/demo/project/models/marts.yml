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
        description: The customer who placed the order.
        constraints: [{type: not_null}]
      - name: status
        data_type: varchar
        description: How far the parcel has come.
      - name: ordered_at
        data_type: timestamp
        description: When the customer confirmed the basket.
        config:
          meta: {timezone: UTC}
      - name: total
        data_type: decimal(38, 2)
        description: The value of the order's lines.
        config:
          meta: {unit: EUR}
      - name: categories
        data_type: bigint
      - name: paid
        data_type: decimal(38, 2)
        description: The sum of the order's charges in `raw.payments`.
        config:
          meta: {unit: EUR}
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
    description: The shop's own income by day. One row per order_date.
    time_spine: {standard_granularity_column: order_date}
    config:
      meta: {owner: finance, dq_not_applicable: [integrity]}
      tags: [finance]
    columns:
      - name: order_date
        description: The day on which the orders were placed.
        granularity: day
        data_tests:
          - unique
          - dq.freshness:
              arguments: {failure: 24}
      - name: orders
        description: The number of orders placed on that day.
      - name: revenue
        description: The commission that the shop earned.
        config:
          meta: {unit: EUR}

  - name: customer_value
    description: Customers with their purchases. One row per customer.
    config:
      meta: {owner: growth}
    columns:
      - name: customer_id
        description: The number of the customer's account.
      - name: country
        description: The country of the delivery address.
      - name: orders
        description: The number of orders that the customer has placed.
      - name: lifetime_value
        description: What the customer has paid so far. Never negative.
        config:
          meta: {unit: EUR}

  - name: receipts
    description: The receipt that a customer gets for an order.
    config:
      meta: {owner: checkout}
    columns:
      - name: order_number
        description: The order that the receipt is for.
        data_tests: [unique]
      - name: method
        description: How the customer paid.
      - name: amount
        description: What the customer was charged.
        config:
          meta: {unit: EUR}
      - name: paid_at
        description: When the provider confirmed the charge.
        config:
          meta: {timezone: UTC}

  - name: payouts
    description: The charge that is settled with the seller of an order, two weeks after it was paid.
    config:
      meta: {owner: finance}
      tags: [finance]
    columns:
      - name: order_number
        description: The order whose seller is paid.
        data_tests: [unique]
      - name: amount
        description: What the customer was charged.
        config:
          meta: {unit: EUR}
      - name: due_on
        description: The day on which the seller is paid.

exposures:
  - name: revenue_dashboard
    type: dashboard
    owner: {name: finance}
    depends_on: [ref('daily_revenue')]

  - name: loyalty_mailing
    type: application
    owner: {name: growth}
    depends_on: [ref('customer_value')]
