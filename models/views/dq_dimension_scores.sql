-- A score for each of the seven dimensions, and one for the unclassified checks.
{{ dq.configure_history_model() }}

with {{ dq.moments_sql(daily=false) }},

dimensions as (
    {{ dq.dimensions_sql() }}
    union all select 'unclassified' as dimension
)

select
    moments.environment,
    dimensions.dimension,
    {{ dq.tally_sql() }}
from moments
cross join dimensions
left join {{ dq.history_ref('dq_latest_results') }} latest
    on latest.environment = moments.environment and coalesce(latest.dimension, 'unclassified') = dimensions.dimension
group by moments.environment, dimensions.dimension
