-- The checks with a standing warning or failure, or whose table was emptied.
{{ config(materialized='view') }}

with test_runs as (
    select environment, run_at, row_number() over (partition by environment order by run_micros desc) as recency
    from {{ dq.whole('dq_run_log') }}
    where command in ('test', 'build')
)

select
    latest.*,
    case when not latest.is_scored then 0 when latest.result = 'warning' then 0.5 else 1 end * latest.weight as weight_lost,
    case when latest.since <= test_runs.run_at then 'ongoing' else 'new' end as state
from {{ dq.whole('dq_latest_results') }} latest
left join test_runs on test_runs.environment = latest.environment and test_runs.recency = 2
where latest.is_issue
