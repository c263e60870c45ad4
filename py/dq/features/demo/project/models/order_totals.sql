with items as (
    select order_id, sum(quantity * unit_price) as total, count(distinct category) as categories
    from {{ source('raw', 'order_items') }}
    left join {{ source('raw', 'products') }} using (product_id)
    group by order_id
),

payments as (
    select order_id, sum(amount) as paid
    from {{ source('raw', 'payments') }}
    group by order_id
)

select
    order_id, customer_id, status, ordered_at, total, categories, paid,
    cast(paid / 1.2 as decimal(12, 2)) as net_amount,
    cast(case when total >= 200 then 0.12 else 0.15 end as decimal(4, 2)) as take_rate
from {{ source('raw', 'orders') }}
left join items using (order_id)
left join payments using (order_id)
