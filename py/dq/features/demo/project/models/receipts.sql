select order_id as order_number, method, amount, paid_at
from {{ source('raw', 'payments') }}
