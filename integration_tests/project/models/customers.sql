select id, name, nullif(id - 1, 0) as referrer_id from {{ ref('people') }}
