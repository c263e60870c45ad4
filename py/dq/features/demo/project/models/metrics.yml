semantic_models:
  - name: orders
    model: ref('order_totals')
    defaults: {agg_time_dimension: ordered_at}
    entities:
      - {name: order_id, type: primary}
    dimensions:
      - {name: ordered_at, type: time, type_params: {time_granularity: day}}
    measures:
      - {name: commission, agg: sum, expr: net_amount * take_rate}

metrics:
  - name: revenue
    label: Revenue
    type: simple
    type_params: {measure: commission}
