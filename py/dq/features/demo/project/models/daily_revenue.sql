select cast(ordered_at as date) as order_date, count(*) as orders, sum(net_amount * take_rate) as revenue
from {{ ref('order_totals') }}
group by order_date
