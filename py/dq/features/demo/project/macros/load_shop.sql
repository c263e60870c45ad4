{# Generate the five raw tables. Only their timestamps differ between runs. README.md lists the planted faults. #}
{% macro load_shop() %}
{% call statement('load', auto_begin=false) %}
create schema if not exists raw;

-- A repeatable stand-in for random(): a whole number from 0 to size - 1.
create or replace temp macro pick(id, salt, size) as cast(md5_number_lower(salt || id) % size as integer);
create or replace temp macro hours_ago(hours) as timezone('UTC', now()) - to_seconds(cast(hours * 3600 as bigint));

create or replace table raw.customers as
with people as (
    select
        id,
        ['Ada', 'Ben', 'Chloé', 'Dev', 'Elif', 'Femi', 'Greta', 'Hugo', 'Ines', 'Jun'][1 + pick(id, 'first', 10)] as first_name,
        ['Abara', 'Berg', 'Costa', 'Dubois', 'Evans', 'Fischer', 'Gupta', 'Hall'][1 + pick(id, 'last', 8)] as last_name
    from range(1, 8001) ids(id)
)
select
    id as customer_id,
    first_name || ' ' || last_name as full_name,
    lower(strip_accents(first_name) || '.' || last_name) || id || ['@example.com', '@example.org'][1 + id % 2] as email,
    ['GB', 'GB', 'GB', 'DE', 'DE', 'FR', 'NL', 'ES'][1 + pick(id, 'country', 8)] as country,
    hours_ago(24 * 365 + pick(id, 'joined', 24 * 700)) as created_at,
    hours_ago(2) as loaded_at
from people;

create or replace table raw.products as
select
    id as product_id,
    printf('%s-%05d', ['KT', 'GA', 'OF', 'TO'][1 + id % 4], 1000 + id * 7) as sku,
    ['Oak', 'Steel', 'Linen', 'Bamboo', 'Copper'][1 + pick(id, 'material', 5)] || ' '
        || ['bowl', 'planter', 'desk tray', 'puzzle'][1 + id % 4] as product_name,
    ['kitchen', 'garden', 'office', 'toys'][1 + id % 4] as category,
    cast(3.99 + pick(id, 'price', 12) * pick(id, 'tier', 9) as decimal(10, 2)) as list_price
from range(1, 401) ids(id);

create or replace table raw.order_items as
with lines as (
    -- One to four lines an order.
    select order_id, line, row_number() over (order by order_id, line) as id
    from range(1, 40001) orders(order_id), range(1, 5) places(line)
    where line <= 1 + order_id * 7 % 4
)
select
    id as order_item_id,
    order_id,
    product_id,
    [1, 1, 1, 1, 2, 2, 3, 5][1 + pick(id, 'quantity', 8)] as quantity,
    list_price as unit_price
from lines
join raw.products on product_id = 1 + pick(id, 'product', 400)
order by id;

create or replace table raw.orders as
select
    id as order_id,
    1 + pick(id, 'customer', 8000) as customer_id,
    case
        when id > 39800 then 'placed'
        when id > 39400 then 'shipped'
        when pick(id, 'status', 25) = 0 then 'returned'
        else 'delivered'
    end as status,
    cast(null as varchar) as coupon_code,
    hours_ago(1 + (40000 - id) * 0.219) as ordered_at
from range(1, 40001) ids(id);

-- Fault: the payment feed stopped 30 hours ago.
create or replace table raw.payments as
select
    order_id as payment_id,
    order_id,
    ['card', 'card', 'card', 'paypal', 'transfer'][1 + pick(order_id, 'method', 5)] as method,
    cast(sum(quantity * unit_price) as decimal(10, 2)) as amount,
    ordered_at as paid_at
from raw.orders
join raw.order_items using (order_id)
where order_id <= 39867
group by all
order by order_id;

-- The other faults.
insert into raw.payments select payment_id + 100000, order_id, method, amount, paid_at from raw.payments where order_id % 1000 = 7;
update raw.orders set customer_id = 900000 + order_id where order_id % 320 = 0;
update raw.orders set status = 'Delivered' where order_id % 1000 = 13;
update raw.order_items set quantity = -quantity where order_item_id % 4000 = 21;
update raw.customers set email = case when customer_id % 50 = 0 then null else ' ' end where customer_id % 25 = 0;
update raw.customers set email = replace(email, '@', ' at ') where customer_id % 200 = 3;
update raw.customers set full_name = null where country = 'ES' and customer_id % 6 = 0;
update raw.customers set country = 'UK' where customer_id % 500 = 1;
{% endcall %}
{% endmacro %}
