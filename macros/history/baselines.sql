{#
    Macros for the baselines that the two monitors, historical_stability and schema_compliance, compare with. The rows
    of dq_baseline_log are grouped into series: one for each monitored metric or table schema. A row's `kind` is
    'measured', 'flagged' if its value warned or failed, or 'accepted' if it starts a new baseline.
#}

{#
    Return the baseline of the test that is rendering, as {why_not, series, rows}. `why_not` is the reason why there
    is no baseline, or none. If this run cannot be recorded either, it is the only key.

    `rows` are the series' rows from read_baselines. The on-run-end hook adds this run's row afterwards, so a run is
    never part of its own baseline.
#}
{% macro find_baseline(scope) %}
    {% if not scope.measurable %}
        {% do return({'why_not': 'an ephemeral model cannot be measured while its tests render'}) %}
    {% elif graph.nodes.get('model.dq.dq_baseline_log', {'config': {}}).config.get('materialized', 'ephemeral') == 'ephemeral' %}
        {% do return({'why_not': dq.how_to_turn_on()}) %}
    {% elif not dq.is_real_run() %}
        {% do return({'why_not': 'dbt ran with --empty or --sample'}) %}
    {% endif %}
    {% set cache_key = 'dq baselines ' ~ invocation_id %}
    {% if cache_key not in graph %}
        {% set baseline_log = dq.find_log('dq_baseline_log') %}
        {% do graph.update({cache_key: dq.read_baselines(baseline_log) if baseline_log and not dq.why_not_ours('dq_baseline_log', baseline_log) else none}) %}
    {% endif %}
    {% set series = dq.series_of(model) %}
    {#- Return the series even without the tables, since `dbt build` may create them before the hook runs. -#}
    {% set why_not = 'there is no history in the warehouse yet; `dbt run --select package:dq` builds its tables' if graph[cache_key] is none else none %}
    {% do return({'why_not': why_not, 'series': series, 'rows': (graph[cache_key] or {}).get(series, [])}) %}
{% endmacro %}


{#
    Return the key of a monitor's series. An accepted schema belongs to the table, whichever test checks it. A metric
    starts a new series when its check is renamed or measures something else.
#}
{% macro series_of(test) %}
    {% set asset = dq.asset_of(test) %}
    {% set metadata = test.test_metadata %}
    {% if metadata.name == 'schema_compliance' %}
        {% do return(dq.key_of(asset, 'accepted schema')) %}
    {% elif metadata.name == 'row_count' %}
        {#- The number of groups belongs to the table too, as a `where` does not change it. -#}
        {% do return(dq.key_of(asset, 'groups by ' ~ dq.in_ascii(tojson(dq.read_list(metadata.kwargs.get('group_by')) | map('lower') | sort | list)))) %}
    {% endif %}
    {% set metric = metadata.kwargs.get('metric', 'row_count') | string | trim | lower %}
    {#- A filter may be rendered with the day's date in it, which must not start a new series every day. -#}
    {% set undated_filter = modules.re.sub('\\d{4}-?\\d\\d-?\\d\\d[\\d:.T +-]*', '', test.config.get('where') or '') %}
    {% set definition = [metric, metadata.kwargs.get('column_name') if metric != 'row_count' else none, undated_filter.split()] %}
    {% do definition.extend(dq.read_list(metadata.kwargs.get('group_by'))) %}
    {% set custom_name = '' if modules.re.match('dq_(source_)?historical_stability_', test.name) else test.name %}
    {% do return(dq.key_of(asset, custom_name ~ dq.in_ascii(tojson(definition)))) %}
{% endmacro %}


{#
    Return {series: rows} for all series from one query. The rows start with the newest, and go back no further than
    the series' last accepted row. They are the last 28 of each kind and, for each of the last 63 days, the row
    nearest to the current time of day (`is_nearest`). `hours_off` is a row's distance from that time of day.

    A day starts four hours before the current time of day. A job may therefore start early, and a rerun in the
    evening still counts as today's.
#}
{% macro read_baselines(baseline_log) %}
    {% set micros_per_day = 86400000000 %}
    {% set divisor = dq.load_dialect().divisor %}
    {% set elapsed = '(' ~ dq.micros_of(dq.read_moment('now').utc) ~ ' - recorded_micros)' %}
    {% set query %}
        select series, kind, days_ago, nearness, abs({{ elapsed }} - days_ago * {{ micros_per_day }}) / {{ divisor.format(number=micros_per_day // 24) }} as hours_off, measured_value, accepted_columns,
            floor({{ elapsed }} / {{ divisor.format(number=1000000) }}) as seconds_ago
        from (
            select
                dq_aged.*,
                row_number() over (partition by series, kind order by recorded_micros desc) as recency,
                dense_rank() over (partition by series order by days_ago) as day_rank,
                row_number() over (partition by series, days_ago order by abs({{ elapsed }} - days_ago * {{ micros_per_day }})) as nearness
            from (
                select
                    dq_log.*,
                    cast(floor(({{ elapsed }} + {{ micros_per_day // 6 }}) / {{ divisor.format(number=micros_per_day) }}) as bigint) as days_ago,
                    max(case when kind = 'accepted' then recorded_micros end) over (partition by series) as accepted_micros
                from {{ baseline_log }} dq_log
            ) dq_aged
            where recorded_micros >= coalesce(accepted_micros, 0)
        ) dq_ranked
        where recency <= 28 or (nearness = 1 and day_rank <= 64)
        order by series, recorded_micros desc
    {% endset %}
    {% set rows_by_series = {} %}
    {% for series, kind, days_ago, nearness, hours_off, value, columns, seconds_ago in adapter.execute(query, fetch=true)[1].rows %}
        {% do rows_by_series.setdefault(series, []).append({
            'kind': kind, 'days_ago': days_ago | int, 'is_nearest': nearness == 1, 'hours_off': hours_off | string | float,
            'value': none if value is none else value | float, 'columns': columns, 'seconds_ago': seconds_ago | string | float | int,
        }) %}
    {% endfor %}
    {% do return(rows_by_series) %}
{% endmacro %}


{#
    Accept a table's current columns, or a metric's current level, as the new baseline:

        dbt run-operation dq.accept_changes --args '{checks: [orders]}'

    Each of `checks` is a test's name or unique_id, or the name of an asset that has a schema_compliance check.
#}
{% macro accept_changes(checks) %}
    {% set scope = {'name': 'accept_changes', 'dialect': dq.load_dialect()} %}
    {% for name in dq.read_list(checks) %}
        {% for test in dq.monitors_named(name) if test.test_metadata.kwargs.get('timestamp_column') %}
            {% do dq.reject(scope, test.name ~ ' takes its past from `timestamp_column`, so it has no baseline, and nothing was accepted.'
                ~ ' Add an unusual day to its `exclude_dates`. For a lasting change, waive the check until it has learnt the new level, or give it a `where` that keeps only the rows since the change.') %}
        {% endfor %}
    {% endfor %}
    {% set baseline_log = dq.find_log('dq_baseline_log') %}
    {% set problem = dq.why_unwritable(scope, 'dq_baseline_log', baseline_log) if baseline_log else dq.why_no_tables() %}
    {% if problem %}
        {% do dq.reject(scope, problem) %}
    {% endif %}
    {% set earlier_rows = dq.read_baselines(baseline_log) %}
    {% set new_rows, messages = {}, {} %}
    {% for name in dq.read_list(checks) %}
        {% for test in dq.monitors_named(name) %}
            {% set asset = dq.asset_of(test) %}
            {% set series = dq.series_of(test) %}
            {% set columns = none %}
            {% set change = 'its level from now on; ' ~ test.name ~ ' starts a new baseline' %}
            {% if test.test_metadata.name == 'row_count' %}
                {% set change = 'its number of groups, as the next run counts them' %}
            {% elif test.test_metadata.name == 'schema_compliance' %}
                {% if not asset.relation_name %}
                    {% do dq.reject(scope, asset.name ~ ' is ephemeral, so it has no columns to accept.') %}
                {% endif %}
                {% set columns = dq.declared_columns(scope, asset.relation_name) %}
                {% set change_lists = [] %}
                {% set drift = dq.schema_drift(dq.accepted_types(scope, earlier_rows[series][0], asset.relation_name, columns), columns) if series in earlier_rows else {} %}
                {% for kind, changed_columns in drift.items() if changed_columns %}
                    {% do change_lists.append(kind ~ ': ' ~ changed_columns | join(', ', attribute='column')) %}
                {% endfor %}
                {% set change = change_lists | join('; ') or 'its columns, which ' ~ ('have not changed' if series in earlier_rows else 'become the baseline') %}
            {% endif %}
            {% set now_micros = dq.micros_of(dq.read_moment('now').utc) %}
            {% do new_rows.update({series: [series, 'accepted', invocation_id, now_micros, 1 if columns else none, tojson(columns) if columns else none]}) %}
            {% do messages.update({series: 'Accepted for ' ~ dq.label_of(asset) ~ ': ' ~ change ~ '.'}) %}
        {% else %}
            {% do dq.reject(scope, name ~ ' is neither a schema_compliance or historical_stability check, nor an asset with a schema_compliance check. Nothing was accepted.') %}
        {% endfor %}
    {% endfor %}
    {% if new_rows %}
        {% do dq.append_rows(scope, 'dq_baseline_log', baseline_log, new_rows.values()) %}
        {% do adapter.commit() %}
    {% endif %}
    {% for message in messages.values() %}
        {% do log(message, info=true) %}
    {% endfor %}
{% endmacro %}


{#
    Return the monitors' test nodes with this name or unique_id, and the schema_compliance tests of the asset with
    this name.
#}
{% macro monitors_named(name) %}
    {% set monitors = [] %}
    {% for test in graph.nodes.values() if test.get('test_metadata') and test.test_metadata.namespace == 'dq' %}
        {% set check_name = test.test_metadata.name %}
        {% set counts_groups = check_name == 'row_count' and test.test_metadata.kwargs.get('group_by') %}
        {% if ((counts_groups or check_name in ('schema_compliance', 'historical_stability')) and name in (test.name, test.unique_id))
            or (check_name == 'schema_compliance' and name == dq.label_of(dq.asset_of(test))) %}
            {% do monitors.append(test) %}
        {% endif %}
    {% endfor %}
    {% do return(monitors) %}
{% endmacro %}
