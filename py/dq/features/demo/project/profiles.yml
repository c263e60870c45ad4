shop:
  target: demo
  outputs:
    demo:
      type: duckdb
      path: shop.duckdb
      threads: 4
