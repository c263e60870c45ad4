{# Reading what users write in YAML. A bad argument stops its own test only: nothing is read while dbt parses. #}

{% macro reject(scope, problem) %}
    {% do exceptions.raise_compiler_error('dq.' ~ scope.name ~ ': ' ~ problem) %}
{% endmacro %}


{# A flag arrives as text when it was quoted or came from env_var(). #}
{% macro read_flag(scope, argument, value) %}
    {% set flag = {'true': true, 'yes': true, 'false': false, 'no': false}.get(value | string | trim | lower) %}
    {% if flag is none %}
        {% do dq.reject(scope, '`' ~ argument ~ '` is ' ~ value ~ '. Give true or false.') %}
    {% endif %}
    {% do return(flag) %}
{% endmacro %}


{# A finite number as text that is safe in SQL, or none. #}
{% macro read_number(value) %}
    {% set found = modules.re.fullmatch('[+]?(-?(?:[0-9]+[.]?[0-9]*|[.][0-9]+)(?:[eE][-+]?[0-9]{1,3})?)', value | string | trim) %}
    {% do return(found.group(1) if found else none) %}
{% endmacro %}


{#
    A date or timestamp, year first, as {at, is_date}, or none. `at` is a naive datetime in UTC.
    Day-first and month-first spellings are refused, as they cannot be told apart.
#}
{% macro read_moment(value) %}
    {% set datetime = modules.datetime %}
    {% set text = value | string | trim | upper %}
    {% if text in ('NOW', 'TODAY') %}
        {% set text = datetime.datetime.now(modules.pytz.utc).strftime('%Y-%m-%d' if text == 'TODAY' else '%Y-%m-%d %H:%M:%S.%f') %}
    {% endif %}
    {% set found = modules.re.fullmatch(
        '([0-9]{4})[-/.](0?[1-9]|1[0-2])[-/.]([0-9]{1,2})'
        ~ '(?:[T ]([01]?[0-9]|2[0-3]):([0-5][0-9])(?::([0-5][0-9])(?:[.]([0-9]+))?)?'
        ~ ' ?(?:Z|UTC|([-+])([0-9]{2}):?([0-9]{2})?)?)?', text) %}
    {% if not found %}
        {% do return(none) %}
    {% endif %}
    {% set year, month, day, hour, minute, second, fraction, sign, zone_hours, zone_minutes = found.groups('0') %}
    {% if year | int == 0 or not 1 <= day | int <= 31 %}
        {% do return(none) %}
    {% endif %}
    {% set at = datetime.datetime(year | int, month | int, 1, hour | int, minute | int, second | int, (fraction ~ '00000')[:6] | int)
        + datetime.timedelta(days=day | int - 1) %}
    {% if at.month != month | int %}
        {% do return(none) %}
    {% endif %}
    {% set offset = datetime.timedelta(hours=zone_hours | int, minutes=zone_minutes | int) %}
    {% do return({'at': at + offset if sign == '-' else at - offset, 'is_date': found.group(4) is none}) %}
{% endmacro %}


{# The names of a key, given as one column or as a list. #}
{% macro read_key(scope, single_name, single, list_name, several) %}
    {% set given = single if several is none else several %}
    {% if not given or given is mapping %}
        {% do dq.reject(scope, 'it needs `' ~ single_name ~ '`, or `' ~ list_name ~ '` with a list of columns.') %}
    {% endif %}
    {% set names = dq.read_list(given) %}
    {% if single is not none and several is not none and single not in names %}
        {% do dq.reject(scope, '`' ~ list_name ~ '` leaves out ' ~ single ~ ', which is its `' ~ single_name ~ '`. Add it to the list, or give only one of the two.') %}
    {% endif %}
    {% do return(names) %}
{% endmacro %}


{% macro require_relation(scope, to) %}
    {% if to is none or to is string or to.identifier is not defined %}
        {% do dq.reject(scope, "`to` must name the other table with ref() or source(), such as ref('customers').") %}
    {% endif %}
{% endmacro %}


{# One of a few words, in any case. #}
{% macro read_choice(scope, argument, value, choices) %}
    {% set word = value | string | trim | lower %}
    {% if value is none or word not in choices %}
        {% do dq.reject(scope, '`' ~ argument ~ '` is ' ~ ('missing' if value is none else value) ~ '. Give one of: ' ~ choices | join(', ') ~ '.') %}
    {% endif %}
    {% do return(word) %}
{% endmacro %}


{# A list, or one item on its own. #}
{% macro read_list(value) %}
    {% do return([] if value is none else value | list if value is iterable and value is not string and value is not mapping else [value]) %}
{% endmacro %}
