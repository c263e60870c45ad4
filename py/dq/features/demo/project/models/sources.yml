sources:
  - name: raw
    schema: raw
    tables:
      - name: customers
        description: People with an account in the shop. One row per customer.
        config:
          meta: {owner: growth, dq_not_applicable: [integrity]}
          loaded_at_field: loaded_at
          freshness:
            warn_after: {count: 12, period: hour}
        columns:
          - name: customer_id
            description: The number of the customer's account.
            data_tests:
              - unique: {config: {meta: {severity: critical}}}
              - not_null
          - name: full_name
            description: The name on the delivery address.
            data_tests:
              - dq.completeness:
                  arguments: {group_by: [country]}
          - name: email
            description: The address to which receipts are sent.
            data_tests:
              - dq.completeness:
                  arguments: {warning: 2%, failure: 10%}
              - dq.regex:
                  arguments: {pattern: '^[^@\s]+@[^@\s]+\.[a-z]+$', warning: 0, failure: 1%}
                  config: {where: "trim(email) <> ''"}
          - name: country
            description: The country of the delivery address.
            config:
              meta: {classification: public}
            data_tests:
              - dq.possible_values:
                  arguments: {values: [DE, ES, FR, GB, NL], failure: 0.5%}
          - name: created_at
            description: When the account was opened.
            config:
              meta: {timezone: UTC}
          - name: loaded_at
            description: When this row reached the warehouse.
            config:
              meta: {timezone: UTC}

      - name: products
        description: The articles that sellers offer in the shop. One row per product.
        config:
          meta: {owner: catalogue, dq_not_applicable: [integrity, timeliness]}
        columns:
          - name: product_id
            description: The number of the article in the catalogue. Primary key.
          - name: sku
            description: The code on the shelf label.
          - name: product_name
            description: The title shown in the shop.
          - name: category
            description: The aisle of the shop. One of `kitchen`, `garden`, `office` or `toys`.
            config:
              meta: {classification: public}
          - name: list_price
            description: What one piece costs before any discount.
            config:
              meta: {unit: EUR, classification: public}

      - name: orders
        description: Baskets that customers have confirmed. One row per order.
        config:
          meta: {owner: checkout}
        data_tests:
          - dq.row_count:
              arguments: {min: 30000}
          - dq.schema_compliance
        columns:
          - name: order_id
            description: The number on the customer's receipt. Never null.
            data_tests:
              - dq.uniqueness: {config: {meta: {severity: critical}}}
              - not_null
          - name: customer_id
            description: The customer who placed the order.
            data_tests:
              - dq.referential_integrity:
                  arguments: {to: "source('raw', 'customers')", field: customer_id, failure: 0.1%}
                  config: {meta: {severity: high}}
          - name: status
            description: How far the parcel has come.
            config:
              meta: {classification: public}
            data_tests:
              - accepted_values:
                  arguments: {values: [placed, shipped, delivered, returned]}
          - name: coupon_code
            data_tests:
              - dq.regex:
                  arguments: {pattern: '^[A-Z0-9]{6}$'}
          - name: ordered_at
            description: When the customer confirmed the basket.
            config:
              meta: {timezone: UTC}
            data_tests:
              - dq.freshness:
                  arguments: {warning: 6, failure: 24}

      - name: order_items
        description: The lines of the orders.
        config:
          meta: {owner: checkout, dq_not_applicable: [timeliness]}
        columns:
          - name: order_item_id
            description: The number of the line. Primary key.
            data_tests:
              - dq.uniqueness: {config: {meta: {severity: critical}}}
          - name: order_id
            description: The order that the line belongs to.
            data_tests:
              - relationships:
                  arguments: {to: "source('raw', 'orders')", field: order_id}
                  config: {meta: {severity: high}}
          - name: product_id
            description: The article that was bought.
            data_tests:
              - dq.referential_integrity:
                  arguments: {to: "source('raw', 'products')", field: product_id}
          - name: quantity
            description: The number of pieces.
            config:
              meta: {classification: public}
            data_tests:
              - dq.range:
                  arguments: {min: 1, max: 100}
          - name: unit_price
            description: What one piece cost when it was ordered.
            config:
              meta: {unit: EUR}
            data_tests:
              - dq.completeness:
                  arguments: {failure: 0}

      - name: payments
        description: Charges that the payment provider has confirmed. One row per payment.
        config:
          meta: {owner: finance}
          tags: [finance]
        data_tests:
          - dq.historical_stability
        columns:
          - name: payment_id
            description: The provider's number for the charge. Never null.
            data_tests:
              - unique
          - name: order_id
            description: The order that was paid.
            data_tests:
              - dq.uniqueness: {config: {meta: {severity: critical}}}
          - name: method
            description: How the customer paid.
            config:
              meta: {classification: public}
            data_tests:
              - dq.possible_values:
                  arguments: {values: [card, paypal, transfer]}
          - name: amount
            description: What the customer was charged.
            config:
              meta: {unit: EUR}
            data_tests:
              - dq.range:
                  arguments: {min: 0}
                  config: {meta: {severity: high}}
          - name: paid_at
            description: When the provider confirmed the charge.
            config:
              meta: {timezone: UTC}
            data_tests:
              - dq.freshness:
                  arguments: {warning: 6, failure: 24}
                  config: {meta: {severity: high}}
