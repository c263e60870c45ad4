{# Return the check for tests/generic/row_count.sql. kernel/check.sql explains checks and `scope`. #}
{% macro check_row_count(model, min, max, warn_min, warn_max, evaluate) %}
    {% set scope = dq.new_scope('row_count', model) %}
    {% set limits = dq.metric_limits(scope, 'rows', [
        ('min', min, 'failed', 'below'),
        ('max', max, 'failed', 'above'),
        ('warn_min', warn_min, 'warning', 'below'),
        ('warn_max', warn_max, 'warning', 'above'),
    ]) %}
    {% set ascending_bounds = [('min', min), ('warn_min', warn_min), ('warn_max', warn_max), ('max', max)] | rejectattr(1, 'none') | list %}
    {% for argument, bound in ascending_bounds[1:] %}
        {% set lower_argument, lower_bound = ascending_bounds[loop.index0] %}
        {% do dq.require_order(scope, lower_argument, lower_bound, argument, bound) %}
    {% endfor %}
    {% set check = dq.table_check(scope, none, 'count(*)', 'rows', limits, evaluate) %}
    {#- An empty table has a row count of 0 to judge, so it is not no_data. -#}
    {% do check.update({'guards': {}}) %}
    {% do return(check) %}
{% endmacro %}
