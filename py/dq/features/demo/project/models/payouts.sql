select order_number, amount, cast(paid_at as date) + 14 as due_on
from {{ ref('receipts') }}
