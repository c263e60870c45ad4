{# SQL that the views share. It gives what py/dq/history/standing.py and py/dq/scoring/tally.py give. #}

{#
    Not ref() alone: under `dbt build --empty` or --sample, that would build a view that hides the history.
    A project's own ref() may take no package, or point away from the tables that the hook writes.
#}
{% macro whole(name) %}
    {% do return(dq.find_log(name) if execute and (flags.WHICH == 'run-operation' or model.resource_type == 'operation') else builtins.ref('dq', name).render()) %}
{% endmacro %}


{# A project-wide +materialized turns the views into tables, which would show the run before as the latest. #}
{% macro refresh_view_tables(scope) %}
    {% set latest = dq.find_log('dq_latest_results') %}
    {% if not latest or not latest.is_table or dq.why_foreign('dq_latest_results', latest) %}
        {% do return('') %}
    {% elif 'is_issue' not in adapter.get_columns_in_relation(latest) | map(attribute='name') | map('lower') %}
        {% do log("dq's views are tables of an earlier release, and were not refilled. Run `dbt run --select package:dq`.", info=true) %}
        {% do return('') %}
    {% endif %}
    {% for name in ('latest_results', 'issues', 'asset_scores', 'dimension_scores', 'daily_scores', 'coverage') %}
        {% set table = dq.find_log('dq_' ~ name) %}
        {% if table and table.is_table and not dq.why_unwritable(scope, 'dq_' ~ name, table) %}
            {% do adapter.execute('truncate table ' ~ table, auto_begin=true) %}
            {% do adapter.execute('insert into ' ~ table ~ '\n' ~ render(graph.nodes['model.dq.dq_' ~ name].raw_code)) %}
            {% do adapter.commit() %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{#
    The last invocation of each environment, or of each of its days, as the CTE `moments`. A pass stands
    for max_age_days before the last run of tests.
#}
{% macro moments_sql(daily) -%}
    {%- set days = dq.read_settings().get('max_age_days') -%}
runs as (
    select * from {{ dq.whole('dq_run_log') }}
),

ends as (
    select
        environment,
        max(run_micros) as run_micros,
        max(case when command in ('test', 'build') then run_micros end) as tested_micros
    from runs
    group by environment{{ ', run_date' if daily }}
),

moments as (
    select
        runs.environment,
        runs.run_date,
        runs.catalog_id,
        runs.run_micros,
        ends.tested_micros,
        ends.tested_micros - {{ (7 if days is none else days | int) * 86400000000 }} as oldest_micros
    from ends
    join runs on runs.environment = ends.environment and runs.run_micros = ends.run_micros
    where ends.tested_micros is not null
)
{%- endmacro %}


{# Each check that existed at each moment, with the result that stands, as the CTE `standing`. #}
{% macro standing_sql(daily) -%}
    {%- set weights = {'critical': 5, 'high': 3, 'medium': 2, 'low': 1} -%}
    {%- for severity, weight in (dq.read_settings().get('weights') or {}).items() if severity | string | trim | lower in weights -%}
        {%- do weights.update({severity | trim | lower: weight | int}) -%}
    {%- endfor -%}
{{ dq.moments_sql(daily) }},

{{ dq.trail_sql() }},

standing as (
    select
        moments.environment,
        moments.run_date,
        checks.check_key,
        checks.check_id,
        checks.check_name,
        checks.test_type,
        checks.asset_id,
        assets.asset_label,
        checks.column_name,
        checks.dimension,
        checks.severity,
        checks.is_scored,
        case checks.severity {% for severity, weight in weights.items() %}when '{{ severity }}' then {{ weight }} {% endfor %}end as weight,
        coalesce(shown.result, 'not_evaluated') as result,
        case when shown.result is null then 'no recent result' else shown.reason end as reason,
        shown.rows_scanned,
        shown.failed_rows,
        shown.metric,
        shown.unit,
        shown.extra,
        shown.run_at as measured_at,
        shown.invocation_id,
        readings.issue_micros is not null as is_issue,
        case when readings.issue_micros is not null then readings.began_at end as since,
        coalesce(
            case when attempt.result = 'passed' then 'it passed under dbt, which does not count rows' else attempt.reason end,
            case when readings.issue_micros < moments.tested_micros and checks.check_id <> coalesce(checks.asset_id, '') then 'not selected in this run' end
        ) as unjudged_reason
    from moments
    join checks on checks.catalog_id = moments.catalog_id
    join readings
        on readings.environment = moments.environment and readings.run_micros = moments.run_micros and readings.trail = checks.trail
    left join {{ dq.whole('dq_asset_log') }} assets
        on assets.catalog_id = moments.catalog_id and assets.asset_id = checks.asset_id
    left join results shown
        on shown.environment = moments.environment
        and shown.trail = checks.trail
        and shown.run_micros = coalesce(readings.issue_micros, readings.latest_micros)
        -- Issues and errors never lapse. A pass is no proof for a check that has changed since.
        and (readings.issue_micros is not null or shown.effect = 'error' or shown.run_micros >= moments.oldest_micros)
        and (shown.result <> 'passed' or shown.check_version = checks.check_version)
    left join results attempt
        on attempt.environment = moments.environment
        and attempt.trail = checks.trail
        and attempt.run_micros = readings.latest_micros
        and attempt.run_micros > readings.issue_micros
)
{%- endmacro %}


{# The score and the counts of a group of results. In halves, so that rounding is exact. #}
{% macro tally_sql() -%}
    {%- set counts = "is_scored and (result = 'passed' or is_issue)" -%}
    {%- set earned = "sum(case when " ~ counts ~ " then weight * case result when 'passed' then 2 when 'warning' then 1 else 0 end end)" -%}
    {%- set possible = 'sum(case when ' ~ counts ~ ' then weight * 2 end)' -%}
    {%- set rounded = 'cast(floor((200.0 * ' ~ earned ~ ' + ' ~ possible ~ ') / (2 * ' ~ possible ~ ')) as integer)' -%}
    case when {{ rounded }} = 100 and {{ earned }} < {{ possible }} then 99 else {{ rounded }} end as score,
    count(result) as checks,
    count(case when {{ counts }} then 1 end) as scored,
    count(case when result = 'passed' then 1 end) as passed,
    count(case when result = 'warning' then 1 end) as warning,
    count(case when result = 'failed' then 1 end) as failed,
    count(case when result in ('error', 'no_data', 'not_evaluated') then 1 end) as not_checked
{%- endmacro %}


{% macro dimensions_sql() -%}
    {%- for name in ('accuracy', 'completeness', 'consistency', 'integrity', 'timeliness', 'uniqueness', 'validity') -%}
    select '{{ name }}' as dimension{{ '\n    union all ' if not loop.last }}
    {%- endfor -%}
{%- endmacro %}
