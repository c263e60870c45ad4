{# What historical_stability and schema_compliance compare with: the rows of dq_baseline_log, by series. #}

{#
    {why_not, series, rows} for the test that is rendering. `rows` are the series' own since it was last accepted,
    newest first. The hook adds this run's afterwards, so a run is never in its own baseline.
#}
{% macro find_baseline(scope) %}
    {% if not scope.measurable %}
        {% do return({'why_not': 'an ephemeral model cannot be measured while its tests render'}) %}
    {% elif graph.nodes.get('model.dq.dq_baseline_log', {'config': {}}).config.get('materialized', 'ephemeral') == 'ephemeral' %}
        {% do return({'why_not': dq.how_to_turn_on()}) %}
    {% elif not dq.is_real_run() %}
        {% do return({'why_not': 'dbt ran with --empty or --sample'}) %}
    {% endif %}
    {% set key = 'dq baselines ' ~ invocation_id %}
    {% if key not in graph %}
        {% set log = dq.find_log('dq_baseline_log') %}
        {% do graph.update({key: dq.read_baselines(log) if log and not dq.why_foreign('dq_baseline_log', log) else none}) %}
    {% endif %}
    {% set series = dq.series_of(model) %}
    {#- Under `dbt build`, the logs may be there by the time that the hook runs. -#}
    {% set why_not = 'there is no history in the warehouse yet; `dbt run --select package:dq` builds its tables' if graph[key] is none else none %}
    {% do return({'why_not': why_not, 'series': series, 'rows': (graph[key] or {}).get(series, [])}) %}
{% endmacro %}


{# An accepted schema belongs to the table. A metric's series ends when its check is renamed or measures something else. #}
{% macro series_of(test) %}
    {% set asset, generic = dq.subject_of(test), test.test_metadata %}
    {% if generic.name == 'schema_compliance' %}
        {% do return(dq.key_of(asset, 'accepted schema')) %}
    {% endif %}
    {% set metric = generic.kwargs.get('metric', 'row_count') | string | trim | lower %}
    {#- A filter may be rendered with the day's date in it. -#}
    {% set filter = modules.re.sub('\\d{4}-?\\d\\d-?\\d\\d[\\d:.T +-]*', '', test.config.get('where') or '') %}
    {% set asked = [metric, generic.kwargs.get('column_name') if metric != 'row_count' else none, filter.split()] %}
    {% set name = '' if modules.re.match('dq_(source_)?historical_stability_', test.name) else test.name %}
    {% do return(dq.key_of(asset, name ~ tojson(asked))) %}
{% endmacro %}


{#
    One query a run. It keeps a series' last 28 rows of each kind and, for each of its last 28 days, the one nearest to this
    time of day. A day starts four hours before this time, so a job may start early, and a rerun in the evening
    still counts as today's.
#}
{% macro read_baselines(log) %}
    {% set day = 86400000000 %}
    {% set elapsed = '(' ~ dq.micros_of(dq.read_moment('now').at) ~ ' - recorded_micros)' %}
    {% set query %}
        select series, kind, days_ago, nearness, abs({{ elapsed }} - days_ago * {{ day }}) / {{ day // 24 }}.0 as hours_off, measured_value, accepted_columns
        from (
            select
                dq_aged.*,
                row_number() over (partition by series, kind order by recorded_micros desc) as recency,
                dense_rank() over (partition by series order by days_ago) as day_rank,
                row_number() over (partition by series, days_ago order by abs({{ elapsed }} - days_ago * {{ day }})) as nearness
            from (
                select
                    dq_log.*,
                    cast(floor(({{ elapsed }} + {{ day // 6 }}) / {{ day }}.0) as bigint) as days_ago,
                    max(case when kind = 'accepted' then recorded_micros end) over (partition by series) as accepted_micros
                from {{ log }} dq_log
            ) dq_aged
            where recorded_micros >= coalesce(accepted_micros, 0)
        ) dq_ranked
        where recency <= 28 or (nearness = 1 and day_rank <= 29)
        order by series, recorded_micros desc
    {% endset %}
    {% set found = {} %}
    {% for series, kind, days_ago, nearness, hours_off, value, columns in adapter.execute(query, fetch=true)[1].rows %}
        {% do found.setdefault(series, []).append({
            'kind': kind, 'days_ago': days_ago | int, 'is_nearest': nearness == 1, 'hours_off': hours_off | float,
            'value': none if value is none else value | float, 'columns': columns,
        }) %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}


{#
    dbt run-operation dq.accept_changes --args '{checks: [orders]}'

    Each of `checks` is a test's name or id, or the name of an asset with a schema_compliance check.
#}
{% macro accept_changes(checks) %}
    {% set scope = {'name': 'accept_changes', 'dialect': dq.load_dialect()} %}
    {% set relation = dq.find_log('dq_baseline_log') %}
    {% set why = dq.why_unwritable(scope, 'dq_baseline_log', relation) if relation else dq.why_no_tables() %}
    {% if why %}
        {% do dq.reject(scope, why) %}
    {% endif %}
    {% set earlier = dq.read_baselines(relation) %}
    {% set rows, said = {}, {} %}
    {% for name in dq.read_list(checks) %}
        {% for test in dq.monitors_named(name) %}
            {% set asset, series = dq.subject_of(test), dq.series_of(test) %}
            {% set columns = none %}
            {% set change = 'its level from now on; ' ~ test.name ~ ' starts a new baseline' %}
            {% if test.test_metadata.name == 'schema_compliance' %}
                {% if not asset.relation_name %}
                    {% do dq.reject(scope, asset.name ~ ' is ephemeral, so it has no columns to accept.') %}
                {% endif %}
                {% set columns = dq.declared_columns(scope, asset.relation_name) %}
                {% set words = [] %}
                {% for kind, changed in (dq.schema_drift(fromjson(earlier[series][0].columns), columns) if series in earlier else {}).items() if changed %}
                    {% do words.append(kind ~ ': ' ~ changed | join(', ', 'column')) %}
                {% endfor %}
                {% set change = words | join('; ') or 'its columns, which ' ~ ('have not changed' if series in earlier else 'become the baseline') %}
            {% endif %}
            {% do rows.update({series: [series, 'accepted', invocation_id, dq.micros_of(dq.read_moment('now').at), none, tojson(columns) if columns else none]}) %}
            {% do said.update({series: 'Accepted for ' ~ dq.label_of(asset) ~ ': ' ~ change ~ '.'}) %}
        {% else %}
            {% do dq.reject(scope, name ~ ' is no schema_compliance or historical_stability check, and no asset with the first. Nothing was accepted.') %}
        {% endfor %}
    {% endfor %}
    {% if rows %}
        {% do dq.append_rows(scope, 'dq_baseline_log', relation, rows.values()) %}
        {% do adapter.commit() %}
    {% endif %}
    {% for line in said.values() %}
        {% do log(line, info=true) %}
    {% endfor %}
{% endmacro %}


{% macro monitors_named(name) %}
    {% set found = [] %}
    {% for test in graph.nodes.values() if test.get('test_metadata') and test.test_metadata.namespace == 'dq' %}
        {% set kind = test.test_metadata.name %}
        {% if (kind in ('schema_compliance', 'historical_stability') and name in (test.name, test.unique_id))
            or (kind == 'schema_compliance' and name == dq.label_of(dq.subject_of(test))) %}
            {% do found.append(test) %}
        {% endif %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}
