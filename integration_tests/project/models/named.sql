{{ config(materialized='materialized_view' if target.type == 'postgres' else 'view') }}
select id, name as "fullName" from {{ ref('customers') }}
