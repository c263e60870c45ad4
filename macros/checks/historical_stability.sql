{% macro check_historical_stability(model, column_name, metric, warning, failure, evaluate) %}
    {% set scope = dq.new_scope('historical_stability', model) %}
    {% set metric = dq.read_choice(scope, 'metric', metric, ['row_count', 'average', 'distinct_count', 'unique_count', 'missing_count']) %}
    {% set limits = dq.metric_limits(scope, 'z', [('failure', failure, 'failed', 'above'), ('warning', warning, 'warning', 'above')]) %}
    {% do dq.require_order(scope, 'warning', warning, 'failure', failure) %}

    {#- The query only measures. judge_stability sets the limits and the verdict. -#}
    {% set check = dq.table_check(scope, none, 'count(*)', 'z', [], evaluate) %}
    {% if metric == 'row_count' %}
        {% do check.update({'guards': {}}) %}
    {% else %}
        {% do dq.measure_column(scope, check, metric, dq.find_column(scope, column_name)) %}
    {% endif %}
    {% set history = dq.find_baseline(scope) %}
    {% do check.update({'findings': 'select ' ~ check.aggregates.metric_value ~ ' as ' ~ metric ~ ' from ' ~ (check.own_scan or check.source)}) %}
    {% do check.update({'evaluate': evaluate is true or dq.read_flag(scope, 'evaluate', evaluate)}) %}
    {% do check.update({'metric': metric, 'given_limits': limits, 'history': history, 'judge': dq.judge_stability}) %}
    {% if history.why_not %}
        {% do check.update({'unjudged': history.why_not}) %}
    {% endif %}
    {% do return(check) %}
{% endmacro %}


{% macro measure_column(scope, check, metric, column) %}
    {% if metric == 'missing_count' %}
        {% do check.aggregates.update({'metric_value': scope.dialect.count_where.format(condition=dq.is_missing_sql(scope, column))}) %}
    {% elif metric == 'average' %}
        {% do dq.require_kind(scope, column, ('exact', 'numeric', 'real', 'double'), 'an average needs numbers') %}
        {% do check.aggregates.update({
            'rows_scanned': 'count(' ~ column.sql ~ ')',
            'metric_value': 'avg(cast(' ~ column.sql ~ ' as ' ~ scope.dialect.types.double ~ '))',
        }) %}
    {% else %}
        {#- A column that has turned all null has 0 distinct values, and that is the incident. -#}
        {% do check.update({
            'own_scan': '(select count(' ~ column.sql ~ ') as copies from ' ~ scope.source ~ ' group by ' ~ column.sql ~ ') dq_keys',
            'guards': {'no_data': {'when': 'all_keys = 0'}},
        }) %}
        {% do check.aggregates.update({
            'rows_scanned': 'coalesce(sum(copies), 0)',
            'metric_value': 'count(case when copies ' ~ ('>' if metric == 'distinct_count' else '') ~ '= 1 then 1 end)',
            'all_keys': 'count(*)',
        }) %}
    {% endif %}
{% endmacro %}


{% macro judge_stability(check, measured) %}
    {% set actual = measured.metric_value %}
    {% do measured.update({'metric_value': none}) %}
    {% if measured.verdict == 'no_data' or 'series' not in check.history %}
        {% do return(none) %}
    {% elif actual is none or actual | abs > 1.0e100 %}
        {% do check.update({'unjudged': 'the average is not a finite number'}) %}
        {% do return(none) %}
    {% endif %}
    {% do check.update({
        'details': {'metric': check.metric, 'actual': actual},
        'baseline': {'series': check.history.series, 'kind': 'measured', 'value': actual, 'columns': none},
    }) %}

    {% set past = dq.stability_points(check.history.rows, check.metric) %}
    {% if past.points | length < 3 %}
        {% do check.update({'unjudged': check.history.why_not or 'too little history: ' ~ past.points | length ~ ' of 3 earlier runs'}) %}
        {#- This ends the issue that the user accepted. -#}
        {% do check.details.update({'accepted': true} if 'accepted' in check.history.rows | map(attribute='kind') else {}) %}
        {% do return(none) %}
    {% endif %}

    {% set found = dq.compare(dq.forecast(past.points, check.metric, past.by_day, past.on_time), actual, check.given_limits) %}
    {% do check.details.update(found.details) %}
    {% do measured.update({'metric_value': found.details.z_score | abs}) %}
    {% if check.evaluate %}
        {% do check.update({'limits': found.limits}) %}
        {% do measured.update({'verdict': found.verdict}) %}
        {% do check.baseline.update({'kind': 'measured' if found.verdict == 'passed' else 'flagged'}) %}
    {% endif %}
{% endmacro %}


{#
    The points to forecast from: {points, by_day, on_time}. `rows` are a series' own, newest first.

    A value that warned or failed must not become normal by being seen again. So reruns of it never count, and
    the days of an ongoing fault stay a small minority until it has lasted for 14 of them.
    An empty table never becomes normal.
#}
{% macro stability_points(rows, metric) %}
    {% set days = (rows | rejectattr('kind', 'eq', 'accepted') | selectattr('is_nearest') | selectattr('days_ago', 'gt', 0) | list)[:28] %}
    {% set kinds = days | map(attribute='kind') | list %}
    {% set faulty_days = kinds.index('measured') if 'measured' in kinds else kinds | length %}
    {% if faulty_days < 14 or (metric == 'row_count' and days[0].value == 0) %}
        {% set sound = days[faulty_days:] %}
        {% set days = days[:[faulty_days, sound | length // 4, 6] | min] + sound if sound | length >= 3 else [] %}
    {% endif %}
    {% set points = [] %}
    {% for row in days or (rows | selectattr('kind', 'eq', 'measured') | list)[:28] %}
        {% do points.append((row.days_ago if days else loop.index, row.value)) %}
    {% endfor %}
    {#- A day's load can be judged only at about the hour of the day before. -#}
    {% do return({'points': points, 'by_day': days | length > 0, 'on_time': days | length > 0 and days[0].hours_off <= 2}) %}
{% endmacro %}
