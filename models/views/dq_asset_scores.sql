-- A score for every asset. It is null if none of the asset's checks was scored.
{{ dq.configure_history_model() }}

with {{ dq.moments_sql(daily=false) }},

{{ dq.assets_sql() }},

broken as (
    {{ dq.broken_builds_sql('runs', dq.history_ref('dq_result_log')) }}
)

select
    assets.environment,
    assets.asset_id,
    assets.asset_label,
    assets.asset_kind,
    {{ dq.tally_sql() }},
    broken.reason as build_problem,
    cast(
        sum(count(case when is_issue then 1 end)) over (partition by assets.environment, assets.table_key)
        - count(case when is_issue then 1 end) as integer
    ) as same_table_issues
from assets
left join {{ dq.history_ref('dq_latest_results') }} latest
    on latest.environment = assets.environment and latest.asset_id = assets.asset_id
left join broken on broken.environment = assets.environment and broken.node_id = assets.asset_id
group by assets.environment, assets.asset_id, assets.asset_label, assets.asset_kind, assets.table_key, broken.reason
