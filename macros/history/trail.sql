{#
    Reads each check's results up to each of the `moments`, as read_trail in py/dq/history/standing.py does.
    It gives the CTEs `checks`, `results` and `readings`, which meet on `trail`.

    The moments are put among the results, so that one pass of window functions serves every day.
#}
{% macro trail_sql() -%}
    {%- set so_far = 'order by run_micros, is_moment rows between unbounded preceding and current row' -%}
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
    select distinct check_key from {{ dq.whole('dq_check_log') }}
),

-- A check's key changes when a second check that asks the same is added. Its trail does not.
checks as (
    select logged.*, coalesce(twins.check_key, logged.check_key) as trail
    from {{ dq.whole('dq_check_log') }} logged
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
    from {{ dq.whole('dq_result_log') }} logged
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
        max(case when effect in ({{ effects }}) then run_micros else 0 end) over (partition by environment, trail {{ so_far }}) as {{ name }}_micros,
        {%- endfor %}
        max(case when effect <> 'skipped' then run_micros else 0 end) over (partition by environment, trail {{ so_far }}) as ran_micros,
        max(case when is_moment = 0 then run_micros else 0 end) over (partition by environment, trail {{ so_far }}) as selected_micros
    from steps_of_trails
),

streaks as (
    select
        marks.*,
        min(case when effect = 'issue' or (effect = 'empty table' and rows_micros > off_micros) then run_at end)
            over (partition by environment, trail, ended_micros {{ so_far }}) as began_at,
        min(case when effect = 'empty table' and rows_micros > off_micros then run_at end)
            over (partition by environment, trail, rows_micros {{ so_far }}) as emptied_at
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
