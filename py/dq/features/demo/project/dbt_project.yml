name: shop
version: 1.0.0
profile: shop

flags:
  send_anonymous_usage_stats: false
  require_generic_test_arguments_property: true

vars:
  dq_history: true

models:
  dq:
    +schema: dq
  shop:
    +materialized: table
