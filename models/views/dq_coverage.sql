-- Whether each dimension of each asset is covered by a check, is a gap, or does not apply.
{{ dq.configure_history_model() }}

with {{ dq.moments_sql(daily=false) }},

dimensions as (
    {{ dq.dimensions_sql() }}
)

select
    moments.environment,
    assets.asset_id,
    assets.asset_label,
    dimensions.dimension,
    case
        when assets.not_applicable like '%' || dimensions.dimension || '%' then 'not applicable'
        when count(checks.check_key) > 0 then 'covered'
        else 'gap'
    end as state,
    count(checks.check_key) as checks
from moments
join {{ dq.history_ref('dq_asset_log') }} assets on assets.catalog_id = moments.catalog_id
cross join dimensions
left join {{ dq.history_ref('dq_check_log') }} checks
    on checks.catalog_id = moments.catalog_id and checks.asset_id = assets.asset_id and checks.dimension = dimensions.dimension
group by moments.environment, assets.asset_id, assets.asset_label, assets.not_applicable, dimensions.dimension
