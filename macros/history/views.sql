{# SQL that the views share. It must give the same results as py/dq/history/standing.py and py/dq/scoring/tally.py. #}

{#
    Return the relation of one of the package's models, for use in place of ref().

    Under `dbt build --empty` or --sample, a plain ref() adds a filter, and the view would hide the history. A
    project's own ref() may also take no package, or point away from the tables that the hook writes.
#}
{% macro history_ref(model_name) %}
    {% if execute and (flags.WHICH in ('run-operation', 'freshness') or model.resource_type == 'operation') %}
        {% do return(dq.find_log(model_name)) %}
    {% endif %}
    {% do return(builtins.ref('dq', model_name).render()) %}
{% endmacro %}


{#
    Refill the views that a project-wide +materialized has turned into tables. dbt builds them before the on-run-end hook
    records the run, so they would otherwise show the previous run as the latest.
#}
{% macro refresh_view_tables(scope) %}
    {% set latest_results = dq.find_log('dq_latest_results') %}
    {% if not latest_results or not latest_results.is_table or dq.why_not_ours('dq_latest_results', latest_results) %}
        {% do return('') %}
    {% elif 'is_issue' not in adapter.get_columns_in_relation(latest_results) | map(attribute='name') | map('lower') %}
        {% do log("dq's views are tables of an earlier release, and were not refilled. Run `dbt run --select package:dq`.", info=true) %}
        {% do return('') %}
    {% endif %}
    {% for short_name in ('latest_results', 'issues', 'asset_scores', 'dimension_scores', 'daily_scores', 'coverage') %}
        {% set table = dq.find_log('dq_' ~ short_name) %}
        {% if table and table.is_table and not dq.why_unwritable(scope, 'dq_' ~ short_name, table) %}
            {#- A table of an earlier release may lack the view's last columns. -#}
            {% set columns = adapter.get_columns_in_relation(table) | map(attribute='name') | join(', ') %}
            {% set view_sql = render(graph.nodes['model.dq.dq_' ~ short_name].raw_code) %}
            {% do adapter.execute('truncate table ' ~ table, auto_begin=true) %}
            {% do adapter.execute('insert into ' ~ table ~ ' select ' ~ columns ~ ' from (\n' ~ view_sql ~ '\n) dq_view') %}
            {% do adapter.commit() %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{#
    Return the CTEs `runs`, `ends` and `moments`. A moment is a run as of which the views report: the last run of each
    environment (a project on one target schema) or, with `daily`, of each of its days.

    A moment's `tested_micros` is the time of the last run of tests. A pass from before `oldest_micros`, which is
    max_age_days earlier, has expired.
#}
{% macro moments_sql(daily) -%}
    {%- set max_age_days = dq.read_settings().get('max_age_days') -%}
runs as (
    select * from {{ dq.history_ref('dq_run_log') }}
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
        ends.tested_micros - {{ (7 if max_age_days is none else max_age_days | int) * 86400000000 }} as oldest_micros
    from ends
    join runs on runs.environment = ends.environment and runs.run_micros = ends.run_micros
    where ends.tested_micros is not null
)
{%- endmacro %}


{#
    Return the CTE `assets`, which has a row for each asset at each moment. Assets that are one table share a
    `table_key`, and all but one of them are aliases. coverage.sql explains the text that says so.
#}
{% macro assets_sql() -%}
assets as (
    select
        moments.environment,
        logged.catalog_id,
        logged.asset_id,
        logged.asset_label,
        logged.asset_kind,
        logged.not_applicable,
        case when substring(logged.not_applicable, 1, 6) in ('table:', 'alias:') then substring(logged.not_applicable, 7, 16) else logged.asset_id end as table_key,
        coalesce(logged.not_applicable, '') like 'alias:%' as is_alias
    from moments
    join {{ dq.history_ref('dq_asset_log') }} logged on logged.catalog_id = moments.catalog_id
)
{%- endmacro %}


{#
    Return CTEs that end in `standing`, which has a row for each check that existed at each moment, with the result
    that stands (see trail.sql). In its joins, `shown` is that result, and `attempt` is a later one, such as a skip,
    that did not end the issue.
#}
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
    left join {{ dq.history_ref('dq_asset_log') }} assets
        on assets.catalog_id = moments.catalog_id and assets.asset_id = checks.asset_id
    left join results shown
        on shown.environment = moments.environment
        and shown.trail = checks.trail
        and shown.run_micros = coalesce(readings.issue_micros, readings.latest_micros)
        -- Issues and errors stand however old they are. A pass does not count once its check has changed.
        and (readings.issue_micros is not null or shown.effect = 'error' or shown.run_micros >= moments.oldest_micros)
        and (shown.result <> 'passed' or shown.check_version = checks.check_version)
    left join results attempt
        on attempt.environment = moments.environment
        and attempt.trail = checks.trail
        and attempt.run_micros = readings.latest_micros
        and attempt.run_micros > readings.issue_micros
)
{%- endmacro %}


{#
    Return the select list for the score and the counts of a group of rows from `standing`. A warning earns half its
    weight, so the sums are in halves, which keeps the rounding exact. Only a group with no issue scores 100.
#}
{% macro tally_sql() -%}
    {%- set is_counted = "is_scored and (result = 'passed' or is_issue)" -%}
    {%- set earned = "sum(case when " ~ is_counted ~ " then weight * case result when 'passed' then 2 when 'warning' then 1 else 0 end end)" -%}
    {%- set possible = 'sum(case when ' ~ is_counted ~ ' then weight * 2 end)' -%}
    {%- set two_hundred = dq.load_dialect().divisor.format(number=200) if execute else 200 -%}
    {%- set rounded = 'cast(floor((' ~ two_hundred ~ ' * ' ~ earned ~ ' + ' ~ possible ~ ') / (2 * ' ~ possible ~ ')) as integer)' -%}
    case when {{ rounded }} = 100 and {{ earned }} < {{ possible }} then 99 else {{ rounded }} end as score,
    count(result) as checks,
    count(case when {{ is_counted }} then 1 end) as scored,
    count(case when result = 'passed' then 1 end) as passed,
    count(case when result = 'warning' then 1 end) as warning,
    count(case when result = 'failed' then 1 end) as failed,
    count(case when result in ('error', 'no_data', 'not_evaluated') then 1 end) as not_checked
{%- endmacro %}


{# Return a query with one row for each of the seven dimensions. #}
{% macro dimensions_sql() -%}
    {%- for dimension in ('accuracy', 'completeness', 'consistency', 'integrity', 'timeliness', 'uniqueness', 'validity') -%}
    select '{{ dimension }}' as dimension{{ '\n    union all ' if not loop.last }}
    {%- endfor -%}
{%- endmacro %}
