{#
    A limit is {result, side, value, unit}: the check gets `result` when its metric is strictly on that
    side of `value`. The value is a decimal kept as text, so that it reaches SQL unrounded.
    Failure limits come first.
#}

{# `warning` and `failure` of a check that counts bad rows. #}
{% macro row_limits(scope, warning, failure, default_failure=0) %}
    {% set failure = default_failure if warning is none and failure is none else failure %}
    {% set limits = [] %}
    {% for argument, result, given in [('failure', 'failed', failure), ('warning', 'warning', warning)] if given is not none %}
        {% set text = given | string | trim %}
        {% set share = modules.re.fullmatch('([0-9]*[.]?[0-9]+) *%', text) %}
        {% set rows = modules.re.fullmatch('([0-9]+)([.]0)?', text) %}
        {% if not rows and not (share and share.group(1) | float <= 100) %}
            {% do dq.reject(scope, '`' ~ argument ~ '` is ' ~ text ~ '. Give a whole number of rows, such as 10, or a share from 0% to 100%, such as 0.5%.') %}
        {% endif %}
        {% do limits.append({
            'result': result,
            'side': 'above',
            'value': (share or rows).group(1),
            'unit': 'percent' if share else 'rows',
        }) %}
    {% endfor %}
    {% if limits | length == 2 and limits[0].unit == limits[1].unit %}
        {% do dq.require_order(scope, 'warning', limits[1].value, 'failure', limits[0].value) %}
    {% endif %}
    {% do return(limits) %}
{% endmacro %}


{#
    The limits that hold where the user's warn_if or error_if, each none if not given, replaces dq's. A plain
    "more than" becomes a limit in rows. Beside an error_if alone, every limit of the check's own only warns.
#}
{% macro limits_in_force(own, warn_if, error_if) %}
    {% set limits = [] %}
    {% for result, condition in (('failed', error_if), ('warning', warn_if)) %}
        {% set above = modules.re.fullmatch('(>|>=(?=0*[1-9])|(?:!=|<>)(?=0$))([0-9]+)', (condition or '').replace(' ', '')) %}
        {% if above %}
            {% set rows = above.group(2) | int - (above.group(1) == '>=') | int %}
            {% do limits.append({'result': result, 'side': 'above', 'value': rows | string, 'unit': 'rows'}) %}
        {% elif condition is none and result == 'failed' %}
            {% do limits.extend(own | selectattr('result', 'eq', result)) %}
        {% elif condition is none %}
            {% for limit in own | reverse | unique(attribute='unit') %}
                {% do limits.append(dict(limit, result=result)) %}
            {% endfor %}
        {% endif %}
    {% endfor %}
    {% do return(limits) %}
{% endmacro %}


{# Limits on one aggregate. `given` lists (argument, value, result, side); a value of none is left out. #}
{% macro metric_limits(scope, unit, given) %}
    {% set limits = [] %}
    {% for argument, value, result, side in given if value is not none %}
        {% do limits.append({'result': result, 'side': side, 'value': dq.read_amount(scope, argument, value, unit), 'unit': unit}) %}
    {% endfor %}
    {% do return(limits) %}
{% endmacro %}


{# A count of rows or characters, a number of hours, a z-score, or any number for the unit 'value'. #}
{% macro read_amount(scope, argument, value, unit) %}
    {% set number = dq.read_number(value) %}
    {% set whole = unit in ('rows', 'characters') %}
    {% if number is none or (unit != 'value' and number | float < 0) or (whole and number | float % 1) %}
        {% set expected = {'value': 'number', 'z': 'z-score, 0 or more'}.get(unit) or ('whole ' if whole else '') ~ 'number of ' ~ unit ~ ', 0 or more' %}
        {% do dq.reject(scope, '`' ~ argument ~ '` is ' ~ value ~ '. Give a ' ~ expected ~ ', such as ' ~ (4 if unit == 'z' else 24) ~ '.') %}
    {% endif %}
    {% do return(number) %}
{% endmacro %}


{% macro require_order(scope, low_name, low, high_name, high) %}
    {% if low is not none and high is not none and low | float > high | float %}
        {% do dq.reject(scope, '`' ~ low_name ~ '` (' ~ low ~ ') is above `' ~ high_name ~ '` (' ~ high ~ '). Swap them, or lower `' ~ low_name ~ '`.') %}
    {% endif %}
{% endmacro %}
