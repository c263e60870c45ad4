select customer_id, country, count(order_id) as orders, coalesce(sum(paid), 0) as lifetime_value
from {{ source('raw', 'customers') }}
left join {{ ref('order_totals') }} using (customer_id)
group by customer_id, country
