{# Return the check for tests/generic/historical_stability.sql. kernel/check.sql explains checks and `scope`. #}
{% macro check_historical_stability(
    model, column_name, metric, warning, failure, evaluate,
    timestamp_column, bucket, timezone, delay_hours, lookback, direction, exclude_dates, group_by
) %}
    {% set scope = dq.new_scope('historical_stability', model) %}
    {% if dq.match_whole('(missing|nulls?)_(share|rate|ratio|pct|percentage)|nulls?_percent', metric | string | trim | lower) %}
        {% do dq.reject(scope, '`metric` is ' ~ metric ~ '. The share of missing values is called missing_percent.') %}
    {% endif %}
    {% set metric = dq.read_choice(scope, 'metric', metric, ['row_count', 'sum', 'average', 'distinct_count', 'unique_count', 'missing_count', 'missing_percent']) %}
    {% set limits = dq.metric_limits(scope, 'z', [('failure', failure, 'failed', 'above'), ('warning', warning, 'warning', 'above')]) %}
    {% do dq.require_order(scope, 'warning', warning, 'failure', failure) %}
    {% set default_direction = 'spike' if metric.startswith('missing') else 'both' %}
    {% set bucket = dq.read_choice(scope, 'bucket', bucket, ['hour', 'day', 'week']) %}
    {% set column = none if metric == 'row_count' else dq.find_column(scope, column_name) %}
    {% set group_keys = dq.group_keys(scope, group_by) %}
    {% if metric in ('sum', 'average') %}
        {% do dq.require_kind(scope, column, ('exact', 'numeric', 'real', 'double'), ('a sum' if metric == 'sum' else 'an average') ~ ' needs numbers') %}
    {% endif %}

    {#- The query only measures. The check's judge sets the limits and the verdict, and it alone reads these keys. -#}
    {% set check = dq.table_check(scope, none, 'count(*)', 'z', [], evaluate) %}
    {% do check.update({
        'evaluate': evaluate is true or dq.read_flag(scope, 'evaluate', evaluate),
        'metric': metric,
        'is_additive': metric not in ('average', 'missing_percent'),
        'user_limits': limits,
        'direction': default_direction if direction is none else dq.read_choice(scope, 'direction', direction, ['drop', 'spike', 'both']),
        'zone_name': dq.read_timezone(scope, timezone),
        'excluded_dates': dq.read_excluded_dates(scope, exclude_dates),
    }) %}

    {% if timestamp_column is not none %}
        {% if timestamp_column is not string or not timestamp_column.strip() %}
            {% do dq.reject(scope, '`timestamp_column` is ' ~ tojson(timestamp_column) ~ '. Give the name of one column, such as created_at.') %}
        {% endif %}
        {% set time_column = dq.find_column(scope, timestamp_column) %}
        {% do dq.require_kind(scope, time_column, scope.dialect.seconds_of, '`timestamp_column` needs a date or a timestamp') %}
        {% if time_column.kind == 'date' and bucket == 'hour' %}
            {% do dq.reject(scope, '`bucket` is hour, but the column ' ~ time_column.name ~ ' holds dates. Give day or week, or a column of timestamps.') %}
        {% endif %}
        {% set calendar = dq.bucket_calendar(scope, bucket, check.zone_name, delay_hours, lookback, check.excluded_dates) %}
        {% if scope.measurable and time_column.kind != 'unknown' %}
            {% do dq.measure_buckets(scope, check, calendar, time_column, column, group_keys) %}
        {% else %}
            {% do check.update({
                'own_scan': '(select 1 as one from ' ~ scope.source ~ ' where 1 = 0) dq_nothing',
                'guards': {},
                'unjudged': 'the type of `timestamp_column` cannot be looked up on an ephemeral model or inside a struct',
                'cannot_find_bad_rows': true,
            }) %}
        {% endif %}
        {% do return(check) %}
    {% endif %}

    {% for argument, is_set in (('bucket', bucket != 'day'), ('delay_hours', delay_hours | string != '0'), ('lookback', lookback is not none)) if is_set %}
        {% do dq.reject(scope, '`' ~ argument ~ '` needs `timestamp_column`. Name the column that says when each row arrived.') %}
    {% endfor %}
    {% if metric == 'row_count' %}
        {% do check.update({'guards': {}}) %}
    {% else %}
        {% do dq.set_column_metric(scope, check, metric, column) %}
    {% endif %}
    {% set history = dq.find_baseline(scope) %}
    {% do check.update({
        'findings': 'select ' ~ check.aggregates.metric_value ~ ' as ' ~ metric ~ ' from ' ~ (check.own_scan or check.source),
        'judge': dq.judge_stability,
        'history': history,
    }) %}
    {% if group_keys %}
        {#- The history may hold no group's name, so only the number of groups can be compared with earlier runs. -#}
        {% set keys_sql, shown_keys = group_keys | map(attribute='sql') | join(', '), [] %}
        {% for key in group_keys %}
            {% do shown_keys.append(key.sql ~ ' as ' ~ dq.quote_name(scope, key.name.replace('.', '_'))) %}
        {% endfor %}
        {% set groups_sql = '(select count(*) as row_count from ' ~ scope.source ~ ' group by ' ~ keys_sql ~ ') dq_groups' %}
        {% do check.aggregates.update({'group_count': 'coalesce(max(dq__group_count), 0)'}) %}
        {% do check.update({
            'own_scan': (check.own_scan or check.source) ~ ' cross join (select count(*) as dq__group_count from ' ~ groups_sql ~ ') dq_group_total',
            'extras': ['group_count'],
            'findings': 'select ' ~ shown_keys | join(', ') ~ ', count(*) as row_count from ' ~ scope.source ~ ' group by ' ~ keys_sql,
        }) %}
    {% endif %}
    {% if history.why_not %}
        {% set hint = '. With `timestamp_column`, this check needs no history' if history.why_not == dq.how_to_turn_on() else '' %}
        {% do check.update({'unjudged': history.why_not ~ hint}) %}
    {% endif %}
    {% do return(check) %}
{% endmacro %}


{# Change the check's aggregates so that they measure one of a column's metrics instead of the row count. #}
{% macro set_column_metric(scope, check, metric, column) %}
    {% if metric == 'missing_count' %}
        {% do check.aggregates.update({'metric_value': scope.dialect.count_where.format(condition=dq.is_missing_sql(scope, column))}) %}
    {% elif metric == 'missing_percent' %}
        {% set missing_count = scope.dialect.count_where.format(condition=dq.is_missing_sql(scope, column)) %}
        {% do check.aggregates.update({'metric_value': 'cast(' ~ missing_count ~ ' as ' ~ scope.dialect.types.double ~ ') * 100 / nullif(count(*), 0)'}) %}
    {% elif metric == 'sum' %}
        {#- No values have the sum 0, which is judged. The sum of one value is that value, which stays in the warehouse. -#}
        {% do check.update({'guards': {}}) %}
        {% do check.aggregates.update({
            'rows_scanned': 'count(' ~ column.sql ~ ')',
            'metric_value': 'case when count(' ~ column.sql ~ ') <> 1 then coalesce(sum(cast(' ~ column.sql ~ ' as ' ~ scope.dialect.types.double ~ ')), 0) end',
        }) %}
    {% elif metric == 'average' %}
        {% do check.aggregates.update({
            'rows_scanned': 'count(' ~ column.sql ~ ')',
            'metric_value': 'case when count(' ~ column.sql ~ ') <> 1 then avg(cast(' ~ column.sql ~ ' as ' ~ scope.dialect.types.double ~ ')) end',
        }) %}
    {% else %}
        {#-
            A column that has become all null has 0 distinct values. That must be judged, so only an empty table is
            no_data.
        -#}
        {% do check.update({
            'own_scan': '(select count(' ~ column.sql ~ ') as copies from ' ~ scope.source ~ ' group by ' ~ dq.group_key_sql(scope, column) ~ ') dq_keys',
            'guards': {'no_data': {'when': 'all_keys = 0'}},
        }) %}
        {% do check.aggregates.update({
            'rows_scanned': 'coalesce(sum(copies), 0)',
            'metric_value': 'count(case when copies ' ~ ('>' if metric == 'distinct_count' else '') ~ '= 1 then 1 end)',
            'all_keys': 'count(*)',
        }) %}
    {% endif %}
{% endmacro %}


{#
    Compare the measured value with the forecast from earlier runs. This replaces the measurement's metric with the
    absolute z-score and sets its verdict, and gives the check its limits, details and baseline row.
#}
{% macro judge_stability(check, measured) %}
    {% set actual = measured.metric_value %}
    {% do measured.update({'metric_value': none}) %}
    {% if measured.verdict == 'no_data' or 'series' not in check.history %}
        {% do return(none) %}
    {% elif actual is none or actual | abs > 1.0e100 %}
        {% set is_one_value = check.metric in ('sum', 'average') and measured.rows_scanned == 1 %}
        {% do check.update({'unjudged': 'the ' ~ check.metric ~ ' of one value would reveal it' if is_one_value else 'the ' ~ check.metric ~ ' is not a finite number'}) %}
        {% do return(none) %}
    {% endif %}
    {% set instant = dq.micros_of(dq.read_moment('now').utc) // 1000000 %}
    {% set clock = instant + dq.utc_offset(check.zone_name, instant) %}
    {% if dq.is_excluded(dq.datetime_of(clock), check.excluded_dates) %}
        {% do check.update({'details': {'metric': check.metric, 'actual': actual}, 'unjudged': 'today is in `exclude_dates`'}) %}
        {% do return(none) %}
    {% endif %}
    {% do check.update({
        'details': {'metric': check.metric, 'actual': actual},
        'baseline': {'series': check.history.series, 'kind': 'measured', 'value': actual, 'columns': none},
    }) %}

    {% if 'group_count' in measured.extras %}
        {#- A run that lost groups records the number that it expected, so that the loss never becomes normal. -#}
        {% set group_count = measured.extras.group_count | string | int %}
        {% set earlier_counts = (check.history.rows | map(attribute='columns') | select | map('int') | list)[:7] %}
        {% set lost_count = [earlier_counts | min - group_count, 0] | max if earlier_counts | length >= 3 and check.direction != 'spike' else 0 %}
        {% do check.details.update({'groups': group_count + lost_count, 'bad_groups': lost_count, 'lost_groups': lost_count}) %}
        {% do check.baseline.update({'columns': (group_count + lost_count) | string}) %}
    {% endif %}

    {% set rows = [] %}
    {% for row in check.history.rows %}
        {% if not (check.excluded_dates and dq.is_excluded(dq.datetime_of(clock - row.seconds_ago), check.excluded_dates)) %}
            {% do rows.append(row) %}
        {% endif %}
    {% endfor %}
    {% set baseline = dq.stability_points(rows, check.metric) %}
    {% if baseline.points | length < 3 %}
        {% do check.update({'unjudged': check.history.why_not or 'too little history: ' ~ baseline.points | length ~ ' of 3 earlier runs'}) %}
        {#- The user has accepted the new level. This detail ends the check's open issue (see history/trail.sql). -#}
        {% if 'accepted' in check.history.rows | map(attribute='kind') %}
            {% do check.details.update({'accepted': true}) %}
        {% endif %}
        {% do return(none) %}
    {% endif %}

    {% set is_daily = baseline.step == 'day' %}
    {% do baseline.update({'date': dq.datetime_of(clock), 'row_count': measured.rows_scanned, 'range_count': 27 if is_daily else 0}) %}
    {% set comparison = dq.judge_value(baseline, actual, check.direction, check.user_limits) %}
    {% do check.details.update(comparison.details) %}
    {% if is_daily %}
        {#- The days of an ongoing fault are shown too, although the forecast leaves them out. -#}
        {% set values, ranges, buckets = {0: actual}, {0: (comparison.details.expected_min, comparison.details.expected_max)}, [] %}
        {% for row in rows | rejectattr('kind', 'eq', 'accepted') | selectattr('is_nearest') | selectattr('days_ago', 'gt', 0) %}
            {% do values.update({row.days_ago: row.value}) %}
        {% endfor %}
        {% for age, expected_min, expected_max in comparison.ranges %}
            {% do ranges.update({age: (expected_min, expected_max)}) %}
        {% endfor %}
        {% for age in (values | sort)[:28] | reverse %}
            {% do buckets.append(dq.bucket_details(dq.datetime_of(clock - age * 86400).strftime('%Y-%m-%d'), values[age], ranges.get(age))) %}
        {% endfor %}
        {% do check.details.update({'bucket': 'day', 'buckets': buckets}) %}
    {% endif %}
    {% do measured.update({'metric_value': comparison.details.z_score | abs}) %}
    {% if check.evaluate %}
        {% do check.update({'limits': comparison.limits}) %}
        {% set worst_verdict = check.user_limits[0].result if check.user_limits else 'failed' %}
        {% do measured.update({'verdict': worst_verdict if check.details.get('lost_groups') else comparison.verdict}) %}
        {% do check.baseline.update({'kind': 'measured' if measured.verdict == 'passed' else 'flagged'}) %}
    {% endif %}
{% endmacro %}
