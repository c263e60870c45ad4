select id from {{ ref('customers') }} except select id from {{ ref('people') }}
