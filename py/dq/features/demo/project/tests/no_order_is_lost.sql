-- Every order is counted on exactly one day. It reads two models, so it belongs to no single asset.
select sum(orders) as orders
from {{ ref('daily_revenue') }}
having sum(orders) <> (select count(*) from {{ ref('order_totals') }})
