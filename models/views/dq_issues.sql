-- The checks with a standing warning or failure, or whose table was emptied.
{{ dq.configure_history_model() }}

with test_runs as (
    select environment, run_at, row_number() over (partition by environment order by run_micros desc) as recency
    from {{ dq.history_ref('dq_run_log') }}
    where command in ('test', 'build')
)

select
    {#- A view can be replaced in place only if new columns come last. #}
    {%- for column_name in (
        'environment run_date check_key check_id check_name test_type asset_id asset_label column_name dimension severity is_scored weight'
        ~ ' result reason rows_scanned failed_rows metric unit extra measured_at invocation_id'
    ).split() %}
    latest.{{ column_name }},
    {%- endfor %}
    case when not latest.is_scored then 0 when latest.result = 'warning' then 0.5 else 1 end * latest.weight as weight_lost,
    latest.since,
    case when latest.since <= test_runs.run_at then 'ongoing' else 'new' end as state,
    latest.unjudged_reason
from {{ dq.history_ref('dq_latest_results') }} latest
left join test_runs on test_runs.environment = latest.environment and test_runs.recency = 2
where latest.is_issue
