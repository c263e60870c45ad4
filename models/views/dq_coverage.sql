-- Whether each dimension of each asset is covered by a check, is a gap, or does not apply. A table that is several
-- assets is counted under one of them, with the checks of all.
{{ dq.configure_history_model() }}

with {{ dq.moments_sql(daily=false) }},

{{ dq.assets_sql() }},

dimensions as (
    {{ dq.dimensions_sql() }}
),

check_counts as (
    select assets.environment, assets.table_key, checks.dimension, count(*) as check_count
    from assets
    join {{ dq.history_ref('dq_check_log') }} checks
        on checks.catalog_id = assets.catalog_id and checks.asset_id = assets.asset_id
    group by assets.environment, assets.table_key, checks.dimension
),

cells as (
    select
        assets.environment,
        assets.asset_id,
        assets.asset_label,
        dimensions.dimension,
        coalesce(check_counts.check_count, 0) as check_count,
        case
            when assets.is_alias then 'it is counted under the same table, ' || main_assets.asset_label
            when assets.not_applicable like '%' || dimensions.dimension || ':seed%' then 'it is a seed, which changes only with its file'
            when assets.not_applicable like '%' || dimensions.dimension || ':from-seeds%' then 'all its rows come from seeds'
            when assets.not_applicable like '%' || dimensions.dimension || '%' then 'meta.dq_not_applicable lists it'
        end as not_applicable_reason,
        case when assets.is_alias then main_assets.asset_id end as counted_under
    from assets
    cross join dimensions
    join assets main_assets
        on main_assets.environment = assets.environment and main_assets.table_key = assets.table_key and not main_assets.is_alias
    left join check_counts
        on check_counts.environment = assets.environment
        and check_counts.table_key = assets.table_key
        and check_counts.dimension = dimensions.dimension
        and not assets.is_alias
)

select
    environment,
    asset_id,
    asset_label,
    dimension,
    case
        when not_applicable_reason is not null then 'not applicable'
        when check_count > 0 then 'covered'
        else 'gap'
    end as state,
    check_count as checks,
    not_applicable_reason,
    counted_under
from cells
