{#
    Macros that turn a user's thresholds into limits. A limit is a dictionary with these keys:

    result  'failed' or 'warning'. The check gets this result if its metric is strictly beyond `value`.
    side    'above' or 'below': the side of `value` that counts as beyond it.
    value   A decimal number, kept as text so that it reaches SQL unrounded.
    unit    The unit of `value`.

    The first limit that is exceeded decides, so failure limits come first in a list.
#}

{#
    Return the limits of a check that counts bad rows. `warning` and `failure` are each a number of rows, a percentage
    or none. `default_failure` applies only if both are none.
#}
{% macro row_limits(scope, warning, failure, default_failure=0) %}
    {% set failure = default_failure if warning is none and failure is none else failure %}
    {% set limits = [] %}
    {% for argument, result, threshold in [('failure', 'failed', failure), ('warning', 'warning', warning)] if threshold is not none %}
        {% set text = threshold | string | trim %}
        {% set percent_match = modules.re.match('([0-9]*[.]?[0-9]+) *%$', text) %}
        {% set count_match = modules.re.match('([0-9]+)([.]0)?$', text) %}
        {% if not count_match and not (percent_match and percent_match.group(1) | float <= 100) %}
            {% do dq.reject(scope, '`' ~ argument ~ '` is ' ~ text ~ '. Give a whole number of rows, such as 10, or a share from 0% to 100%, such as 0.5%.') %}
        {% endif %}
        {% do limits.append({
            'result': result,
            'side': 'above',
            'value': (percent_match or count_match).group(1),
            'unit': 'percent' if percent_match else 'rows',
        }) %}
    {% endfor %}
    {% if limits | length == 2 and limits[0].unit == limits[1].unit %}
        {% do dq.require_order(scope, 'warning', limits[1].value, 'failure', limits[0].value) %}
    {% endif %}
    {% do return(limits) %}
{% endmacro %}


{#
    Return the limits that apply when the user's warn_if or error_if replaces dq's. Either is none if the user did not
    set it.

    A condition that means "more than N" becomes a limit of N rows, and any other gives no limit. If only error_if is
    set, the check's own limits all become warnings.
#}
{% macro limits_in_force(check_limits, warn_if, error_if) %}
    {% set limits = [] %}
    {% for result, condition in (('failed', error_if), ('warning', warn_if)) %}
        {% set more_than = dq.match_whole('(>|>=(?=0*[1-9])|(?:!=|<>)(?=0$))([0-9]+)', (condition or '').replace(' ', '')) %}
        {% if more_than %}
            {% set operator, count = more_than.groups() %}
            {% set allowed_rows = count | int - 1 if operator == '>=' else count | int %}
            {% do limits.append({'result': result, 'side': 'above', 'value': allowed_rows | string, 'unit': 'rows'}) %}
        {% elif condition is none and result == 'failed' %}
            {% do limits.extend(check_limits | selectattr('result', 'eq', result)) %}
        {% elif condition is none %}
            {% for limit in check_limits | reverse | unique(attribute='unit') %}
                {% do limits.append(dict(limit, result=result)) %}
            {% endfor %}
        {% endif %}
    {% endfor %}
    {% do return(limits) %}
{% endmacro %}


{#
    Return the limits of a check that judges one number for the whole table. `thresholds` lists (argument's name,
    value, result, side), and those whose value is none are left out.
#}
{% macro metric_limits(scope, unit, thresholds) %}
    {% set limits = [] %}
    {% for argument, value, result, side in thresholds if value is not none %}
        {% do limits.append({'result': result, 'side': side, 'value': dq.read_amount(scope, argument, value, unit), 'unit': unit}) %}
    {% endfor %}
    {% do return(limits) %}
{% endmacro %}


{#
    Return a threshold or a length as text that is safe in SQL, or reject it. It may be negative only for the unit
    'value', and must be whole for 'rows' and 'characters'.
#}
{% macro read_amount(scope, argument, value, unit) %}
    {% set number = dq.read_number(value) %}
    {% set must_be_whole = unit in ('rows', 'characters') %}
    {% if number is none or (unit != 'value' and number | float < 0) or (must_be_whole and number | float % 1) %}
        {% set expected = {'value': 'number', 'z': 'number of standard deviations, 0 or more'}.get(unit) or ('whole ' if must_be_whole else '') ~ 'number of ' ~ unit ~ ', 0 or more' %}
        {% do dq.reject(scope, '`' ~ argument ~ '` is ' ~ value ~ '. Give a ' ~ expected ~ ', such as ' ~ (4 if unit == 'z' else 24) ~ '.') %}
    {% endif %}
    {% do return(number) %}
{% endmacro %}


{# Reject two arguments if both are set and `low` is above `high`. #}
{% macro require_order(scope, low_argument, low, high_argument, high) %}
    {% if low is not none and high is not none and low | string | trim | float > high | string | trim | float %}
        {% do dq.reject(scope, '`' ~ low_argument ~ '` (' ~ low ~ ') is above `' ~ high_argument ~ '` (' ~ high ~ '). Swap them, or lower `' ~ low_argument ~ '`.') %}
    {% endif %}
{% endmacro %}
