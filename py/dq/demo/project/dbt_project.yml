name: shop
version: 1.0.0
profile: shop

flags:
  send_anonymous_usage_stats: false
  require_generic_test_arguments_property: true

models:
  shop:
    +materialized: table
