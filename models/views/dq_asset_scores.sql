-- A score for every asset. It is null if none of the asset's checks was scored.
{{ dq.configure_history_model() }}

with {{ dq.moments_sql(daily=false) }},

broken as (
    {{ dq.broken_builds_sql('runs', dq.history_ref('dq_result_log')) }}
)

select
    moments.environment,
    assets.asset_id,
    assets.asset_label,
    assets.asset_kind,
    {{ dq.tally_sql() }},
    broken.reason as build_problem
from moments
join {{ dq.history_ref('dq_asset_log') }} assets on assets.catalog_id = moments.catalog_id
left join {{ dq.history_ref('dq_latest_results') }} latest
    on latest.environment = moments.environment and latest.asset_id = assets.asset_id
left join broken on broken.environment = moments.environment and broken.node_id = assets.asset_id
group by moments.environment, assets.asset_id, assets.asset_label, assets.asset_kind, broken.reason
