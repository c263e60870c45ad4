{#
    Delete the old runs of every environment (a project on one target schema) from the history:

        dbt run-operation dq.prune_history --args '{keep_days: 400}'

    An environment always keeps its last run of tests. While a check's warning, failure or error, or a failed build, is
    unresolved, it also keeps the run that last judged it, and all later runs. The baselines of historical_stability
    and schema_compliance keep their accepted rows and their last 60 days. trail.sql and views.sql define the CTEs.
#}
{% macro prune_history(keep_days=400, dry_run=false) %}
    {% set scope = {'name': 'prune_history', 'dialect': dq.load_dialect()} %}
    {% if keep_days is not integer or keep_days < 1 %}
        {% do dq.reject(scope, '`keep_days` is ' ~ keep_days ~ '. Give a whole number of days, 1 or more.') %}
    {% endif %}
    {% set logs = {} %}
    {% for short_name in ('run', 'asset', 'check', 'result', 'baseline') %}
        {% set relation = dq.find_log('dq_' ~ short_name ~ '_log') %}
        {% set problem = dq.why_unwritable(scope, 'dq_' ~ short_name ~ '_log', relation) if relation else dq.why_no_tables() %}
        {% if problem %}
            {% do dq.reject(scope, problem) %}
        {% endif %}
        {% do logs.update({short_name: relation}) %}
    {% endfor %}

    {% set micros_per_day = 86400000000 %}
    {% set today_micros = dq.micros_of(dq.read_moment('now').utc) // micros_per_day * micros_per_day %}
    {% set cutoff_micros = today_micros - (keep_days - 1) * micros_per_day %}
    {% set query %}
        with {{ dq.moments_sql(daily=false) }},
        {{ dq.trail_sql() }},
        needed as (
            select environment, tested_micros as micros from moments
            union all
            select environment, rows_micros from readings where issue_micros is not null
            union all
            select environment, error_micros from readings where error_micros > 0 and error_micros = latest_micros
            union all
            select broken.environment, broken.run_micros
            from ({{ dq.broken_builds_sql('runs', logs.result) }}) broken
            join ends on ends.environment = broken.environment
            join runs on runs.environment = ends.environment and runs.run_micros = ends.run_micros
            join {{ logs.asset }} assets on assets.catalog_id = runs.catalog_id and assets.asset_id = broken.node_id
        ),
        limits as (
            select environment, min(micros) as micros from needed group by environment
        )
        select runs.environment, max(limits.micros), count(case when runs.run_micros < limits.micros then 1 end), count(*)
        from runs
        join limits on limits.environment = runs.environment
        where runs.run_micros < {{ cutoff_micros }}
        group by runs.environment
    {% endset %}
    {% set delete_conditions = [] %}
    {% set counts = namespace(deleted=0, old=0) %}
    {% for environment, first_needed_micros, deletable_runs, old_runs in adapter.execute(query, fetch=true)[1].rows %}
        {% do delete_conditions.append('(environment = ' ~ dq.quote_text(scope, environment) ~ ' and run_micros < ' ~ [first_needed_micros | int, cutoff_micros] | min ~ ')') %}
        {% set counts.deleted = counts.deleted + deletable_runs | int %}
        {% set counts.old = counts.old + old_runs | int %}
    {% endfor %}

    {% if counts.deleted and not dq.read_flag(scope, 'dry_run', dry_run) %}
        {#-
            Rows are selected through their runs, which are deleted last, so that a hook that is writing at the same
            time loses nothing.
        -#}
        {% set is_old = '(' ~ delete_conditions | join(' or ') ~ ')' %}
        {% set is_unused_catalog = 'catalog_id in (select catalog_id from ' ~ logs.run ~ ' group by catalog_id having min(case when ' ~ is_old ~ ' then 1 else 0 end) = 1)' %}
        {% for short_name, condition in (
            ('result', 'invocation_id in (select invocation_id from ' ~ logs.run ~ ' where ' ~ is_old ~ ')'),
            ('check', is_unused_catalog),
            ('asset', is_unused_catalog),
            ('baseline', "kind <> 'accepted' and recorded_micros < " ~ [cutoff_micros, today_micros - 60 * micros_per_day] | min),
            ('run', is_old),
        ) %}
            {% do adapter.execute('delete from ' ~ logs[short_name] ~ ' where ' ~ condition, auto_begin=true) %}
        {% endfor %}
        {% do adapter.commit() %}
    {% endif %}
    {% set verb = 'Would delete' if dq.read_flag(scope, 'dry_run', dry_run) else 'Deleted' %}
    {% set noun = 'run' if counts.deleted == 1 else 'runs' %}
    {% do log(verb ~ ' ' ~ counts.deleted ~ ' ' ~ noun ~ ' from the warehouse.', info=true) %}
    {% if counts.old > counts.deleted %}
        {% do log('Kept ' ~ (counts.old - counts.deleted) ~ ' more, to preserve the last run and each issue that has not been judged since.', info=true) %}
    {% endif %}
{% endmacro %}
