{# Return the check for tests/generic/historical_stability.sql. kernel/check.sql explains checks and `scope`. #}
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
        {% do dq.set_column_metric(scope, check, metric, dq.find_column(scope, column_name)) %}
    {% endif %}
    {% set history = dq.find_baseline(scope) %}
    {% do check.update({
        'findings': 'select ' ~ check.aggregates.metric_value ~ ' as ' ~ metric ~ ' from ' ~ (check.own_scan or check.source),
        'judge': dq.judge_stability,
    }) %}
    {#- Only judge_stability reads these keys. -#}
    {% do check.update({
        'evaluate': evaluate is true or dq.read_flag(scope, 'evaluate', evaluate),
        'metric': metric,
        'user_limits': limits,
        'history': history,
    }) %}
    {% if history.why_not %}
        {% do check.update({'unjudged': history.why_not}) %}
    {% endif %}
    {% do return(check) %}
{% endmacro %}


{# Change the check's aggregates so that they measure one of a column's metrics instead of the row count. #}
{% macro set_column_metric(scope, check, metric, column) %}
    {% if metric == 'missing_count' %}
        {% do check.aggregates.update({'metric_value': scope.dialect.count_where.format(condition=dq.is_missing_sql(scope, column))}) %}
    {% elif metric == 'average' %}
        {% do dq.require_kind(scope, column, ('exact', 'numeric', 'real', 'double'), 'an average needs numbers') %}
        {% do check.aggregates.update({
            'rows_scanned': 'count(' ~ column.sql ~ ')',
            'metric_value': 'avg(cast(' ~ column.sql ~ ' as ' ~ scope.dialect.types.double ~ '))',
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
        {% do check.update({'unjudged': 'the average is not a finite number'}) %}
        {% do return(none) %}
    {% endif %}
    {% do check.update({
        'details': {'metric': check.metric, 'actual': actual},
        'baseline': {'series': check.history.series, 'kind': 'measured', 'value': actual, 'columns': none},
    }) %}

    {% set baseline = dq.stability_points(check.history.rows, check.metric) %}
    {% if baseline.points | length < 3 %}
        {% do check.update({'unjudged': check.history.why_not or 'too little history: ' ~ baseline.points | length ~ ' of 3 earlier runs'}) %}
        {#- The user has accepted the new level. This detail ends the check's open issue (see history/trail.sql). -#}
        {% if 'accepted' in check.history.rows | map(attribute='kind') %}
            {% do check.details.update({'accepted': true}) %}
        {% endif %}
        {% do return(none) %}
    {% endif %}

    {% set comparison = dq.judge_value(baseline, actual, 'both', check.user_limits) %}
    {% do check.details.update(comparison.details) %}
    {% do measured.update({'metric_value': comparison.details.z_score | abs}) %}
    {% if check.evaluate %}
        {% do check.update({'limits': comparison.limits}) %}
        {% do measured.update({'verdict': comparison.verdict}) %}
        {% do check.baseline.update({'kind': 'measured' if comparison.verdict == 'passed' else 'flagged'}) %}
    {% endif %}
{% endmacro %}
