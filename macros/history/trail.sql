{#
    Return the CTEs that work out which result of each check stands at each of the `moments`, the runs as of which the
    views report (see views.sql). They follow the same rule as read_trail in py/dq/history/standing.py: a warning, a
    failure or an emptied table opens an issue, which stands through later skips and errors until a result ends it.

    A trail is one check's results in the order of their runs. The column `trail` identifies it, and stays the same
    when the check's key changes because a second check with the same definition is added. Other queries read three of
    the CTEs, and join them on that column:

    checks    The rows of dq_check_log.
    results   The rows of dq_result_log, each with its run's time and its `effect` on an issue.
    readings  One row for each check at each moment. `issue_micros` is the time of the result that is its open
              issue, or null, and `began_at` is when that issue began. `latest_micros` is the time of its latest
              result, where a skip after an error does not count. `rows_micros` and `error_micros` are the
              times of its last verdict on rows and of its last error, or 0.

    The moments are sorted in among the results, so that one pass of window functions serves every day.
#}
{% macro trail_sql() -%}
    {%- set running_frame = 'order by run_micros, is_moment rows between unbounded preceding and current row' -%}
    {%- set effects_by_name = {
        'decided': "'passed', 'passed on rows', 'issue', 'switched off'",
        'ended': "'passed', 'passed on rows', 'switched off'",
        'off': "'switched off'",
        'rows': "'passed on rows', 'issue'",
        'empty': "'empty table'",
        'filtered': "'no data'",
        'error': "'error'",
    } -%}
check_keys as (
    select distinct check_key from {{ dq.history_ref('dq_check_log') }}
),

-- A check's key changes when a second check of its type is added to its column. Its trail stays the same.
checks as (
    select logged.*, coalesce(twins.check_key, logged.check_key) as trail
    from {{ dq.history_ref('dq_check_log') }} logged
    left join check_keys twins
        on twins.check_key = substring({{ dbt.hash("logged.check_key || '|' || logged.check_id") }}, 1, 16)
),

results as (
    select
        runs.environment,
        runs.run_at,
        runs.run_micros,
        checks.trail,
        logged.*,
        case
            when logged.result in ('warning', 'failed') then 'issue'
            when logged.result = 'passed' and (checks.test_type like 'dq.%' or logged.extra like '%"had_rows"%') then 'passed on rows'
            when logged.result = 'passed' then 'passed'
            when logged.result = 'no_data' and logged.extra like '%"unfiltered"%' then 'empty table'
            when logged.result = 'no_data' then 'no data'
            when logged.result = 'error' or logged.extra like '%"inconclusive"%' then 'error'
            when logged.reason in ('no threshold is set', 'evaluate is false') or logged.extra like '%"accepted"%' then 'switched off'
            when logged.reason = 'skipped by dbt' then 'skipped'
            else 'not evaluated'
        end as effect
    from {{ dq.history_ref('dq_result_log') }} logged
    join runs on runs.invocation_id = logged.invocation_id
    join checks on checks.catalog_id = runs.catalog_id and checks.check_key = logged.check_key
),

steps_of_trails as (
    select environment, trail, run_micros, run_at, effect, 0 as is_moment from results
    union all
    select moments.environment, checks.trail, moments.run_micros, null, null, 1
    from moments
    join checks on checks.catalog_id = moments.catalog_id
),

-- Each of these is the time of the last result of its kind, or 0.
marks as (
    select
        steps_of_trails.*,
        {%- for name, effects in effects_by_name.items() %}
        max(case when effect in ({{ effects }}) then run_micros else 0 end) over (partition by environment, trail {{ running_frame }}) as {{ name }}_micros,
        {%- endfor %}
        max(case when effect <> 'skipped' then run_micros else 0 end) over (partition by environment, trail {{ running_frame }}) as ran_micros,
        max(case when is_moment = 0 then run_micros else 0 end) over (partition by environment, trail {{ running_frame }}) as selected_micros
    from steps_of_trails
),

streaks as (
    select
        marks.*,
        min(case when effect = 'issue' or (effect = 'empty table' and rows_micros > off_micros) then run_at end)
            over (partition by environment, trail, ended_micros {{ running_frame }}) as began_at,
        min(case when effect = 'empty table' and rows_micros > off_micros then run_at end)
            over (partition by environment, trail, rows_micros {{ running_frame }}) as emptied_at
    from marks
),

readings as (
    select
        environment,
        trail,
        run_micros,
        case when began_at is null or emptied_at < began_at then emptied_at else began_at end as began_at,
        rows_micros,
        error_micros,
        case when error_micros > 0 and error_micros = ran_micros then error_micros else selected_micros end as latest_micros,
        case
            when empty_micros > rows_micros and empty_micros > filtered_micros and rows_micros > off_micros then empty_micros
            when decided_micros > ended_micros then decided_micros
        end as issue_micros
    from streaks
    where is_moment = 1
)
{%- endmacro %}
