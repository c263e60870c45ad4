{#
    Return the check for tests/generic/data_type.sql. kernel/check.sql explains checks and `scope`.

    Text is judged by patterns and never by a cast, so that a bad value cannot raise an error and every engine agrees.
#}
{% macro check_data_type(model, column_name, type, warning, failure, evaluate) %}
    {% set scope = dq.new_scope('data_type', model) %}
    {% set limits = dq.row_limits(scope, warning, failure) %}
    {% set wanted_type = dq.read_type(scope, type) %}
    {% set column = dq.find_column(scope, column_name) %}
    {#- Any value can be written as a text of some length, so only the column's type can fail `string`. -#}
    {% if wanted_type.name == 'string' and wanted_type.size is none %}
        {% if column.kind in ('unknown', 'other') %}
            {% do return(dq.unjudged_check(scope, column, 'dq cannot tell here whether the type of the column is a text type')) %}
        {% endif %}
        {% do return(dq.row_check(scope, column.sql ~ ' is not null', '1 = 0' if column.kind == 'text' else '1 = 1', limits, evaluate)) %}
    {% endif %}
    {% set text_sql = dq.as_text(scope, column) %}
    {% set wants_number = wanted_type.name in ('integer', 'decimal') %}

    {% if wanted_type.name == 'string' %}
        {% set is_bad = 'length(' ~ text_sql ~ ') > ' ~ wanted_type.size %}
    {% elif wanted_type.name == 'any decimal' and column.is_number %}
        {#- NaN and the infinities are the only numbers that do not give 0 here. -#}
        {% set is_bad = 'not (' ~ column.sql ~ ' - ' ~ column.sql ~ ' = 0)' %}
    {% elif wanted_type.name == 'any decimal' %}
        {% set is_bad = 'not (' ~ dq.matches_sql(scope, text_sql, ' *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *', whole=true) ~ ')' %}
    {% elif wants_number and column.kind in ('real', 'double') %}
        {% set is_bad = dq.float_misfit_sql(scope, column, wanted_type) %}
    {% else %}
        {% set pattern = dq.number_pattern(wanted_type, column.is_number) if wants_number else dq.moment_patterns()[wanted_type.name] %}
        {% set is_bad = 'not (' ~ dq.matches_sql(scope, text_sql, ' *(' ~ pattern ~ ') *', whole=true) ~ ')' %}
        {#- The number 1.0 fits an integer but the text '1.0' does not, so ask the engine which this column holds. -#}
        {% if wanted_type.name == 'integer' and column.kind == 'unknown' and scope.dialect.type_name %}
            {% set has_number_type = dq.matches_sql(scope, scope.dialect.type_name.format(value=column.sql), '^(decimal|numeric|double|float|real)') %}
            {% set fits_as_number = dq.matches_sql(scope, text_sql, dq.number_pattern(wanted_type, true), whole=true) %}
            {% set is_bad = is_bad ~ ' and not (' ~ has_number_type ~ ' and ' ~ fits_as_number ~ ')' %}
        {% endif %}
    {% endif %}
    {% do return(dq.row_check(scope, column.sql ~ ' is not null', is_bad, limits, evaluate)) %}
{% endmacro %}


{#
    Parse the `type` argument, or reject it. The result has a `name`, and for a string its `size`, which may be none.
    An 'integer' or a 'decimal' has the `scale`, and the largest whole part that fits on each side of zero:
    `max_positive` and `max_negative`, both without a sign. A decimal without sizes is named 'any decimal'.
#}
{% macro read_type(scope, type) %}
    {% set match = dq.match_whole('([a-z]+)(?:[(]([0-9]{1,9})(?:,([0-9]{1,2}))?[)])?', type | string | lower | replace(' ', '')) %}
    {% set name, size, scale = match.groups() if match else (none, none, none) %}
    {% set bits = {'tinyint': 7, 'smallint': 15, 'integer': 31, 'int': 31, 'bigint': 63}.get(name) %}
    {% if bits and not size %}
        {% do return({'name': 'integer', 'scale': 0, 'max_negative': 2 ** bits, 'max_positive': 2 ** bits - 1}) %}
    {% elif name in ('decimal', 'numeric') and size | int >= 1 and size | int <= 38 and scale | int <= size | int %}
        {% set largest = 10 ** (size | int - scale | int) - 1 %}
        {% do return({'name': 'decimal', 'scale': scale | int, 'max_negative': largest, 'max_positive': largest}) %}
    {% elif name in ('decimal', 'numeric') and not size %}
        {% do return({'name': 'any decimal'}) %}
    {% elif name in ('string', 'varchar', 'text') and not scale %}
        {% do return({'name': 'string', 'size': size | int if size else none}) %}
    {% elif name in ('date', 'time', 'timestamp') and not size %}
        {% do return({'name': name}) %}
    {% endif %}
    {% do dq.reject(scope, '`type` is ' ~ ('missing' if type is none else type) ~ ". Give one of: tinyint, smallint, integer, bigint, decimal, 'decimal(p,s)' with s <= p <= 38, string, string(n), date, time, timestamp.") %}
{% endmacro %}


{#
    Return a pattern for the numbers that fit the type. Leading and trailing zeros are allowed, with one exception: in
    a text column, '1.0' does not fit an integer, because most engines refuse that cast.
#}
{% macro number_pattern(wanted_type, is_number_column) %}
    {% set whole_part = '[+]?0*(' ~ dq.at_most_pattern(wanted_type.max_positive) ~ ')|-0*(' ~ dq.at_most_pattern(wanted_type.max_negative) ~ ')' %}
    {% if wanted_type.name == 'integer' and not is_number_column %}
        {% do return(whole_part) %}
    {% elif not wanted_type.scale %}
        {% do return('(' ~ whole_part ~ ')([.]0*)?|[-+]?[.]0+') %}
    {% endif %}
    {% set fraction = '[0-9]{1,' ~ wanted_type.scale ~ '}0*' %}
    {% do return('(' ~ whole_part ~ ')([.](' ~ fraction ~ ')?)?|[-+]?[.]' ~ fraction) %}
{% endmacro %}


{#
    Return a pattern for the whole numbers from 0 to `largest`. It matches `largest` itself, the numbers with fewer
    digits, and those whose first differing digit is lower.
#}
{% macro at_most_pattern(largest) %}
    {% set digits = largest | string %}
    {% if not digits.strip('9') %}
        {% do return('[0-9]{1,' ~ digits | length ~ '}') %}
    {% endif %}
    {% set alternatives = [digits, '[0-9]{1,' ~ (digits | length - 1) ~ '}'] if digits | length > 1 else [digits] %}
    {% for digit in digits %}
        {% if digit != '0' %}
            {% do alternatives.append(digits[:loop.index0] ~ '[0-' ~ (digit | int - 1) ~ ']' ~ ('' if loop.last else '[0-9]{' ~ loop.revindex0 ~ '}')) %}
        {% endif %}
    {% endfor %}
    {% do return(alternatives | join('|')) %}
{% endmacro %}


{#
    Return the ISO 8601 patterns of a date, a time and a timestamp. They match only days that exist, from the year 1
    on.
#}
{% macro moment_patterns() %}
    {% set year = '([1-9][0-9]{3}|0[1-9][0-9]{2}|00[1-9][0-9]|000[1-9])' %}
    {% set multiple_of_four = '(0[48]|[2468][048]|[13579][26])' %}
    {% set date = '(' ~ year ~ '-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)'
        ~ '|([0-9]{2}' ~ multiple_of_four ~ '|' ~ multiple_of_four ~ '00)-02-29)' %}
    {% set time = '([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,9})?)?' %}
    {% do return({
        'date': date,
        'time': time,
        'timestamp': date ~ '([T ]' ~ time ~ '( ?(Z|UTC|[-+](0[0-9]|1[0-5])(:?[0-5][0-9])?))?)?',
    }) %}
{% endmacro %}


{#
    Return a SQL condition that is true if a float does not fit the type. Engines print floats differently, so no
    pattern can judge them: a float fits if converting it to a decimal and back leaves it unchanged. NaN never fits.
#}
{% macro float_misfit_sql(scope, column, wanted_type) %}
    {% set types = scope.dialect.types %}
    {% set as_decimal = 'cast(' ~ dq.as_text(scope, column) ~ ' as ' ~ types.decimal.format(scale=wanted_type.scale) ~ ')' %}
    {% set round_trip = 'cast(' ~ dq.as_text(scope, {'sql': 'round(' ~ as_decimal ~ ', ' ~ wanted_type.scale ~ ')'}) ~ ' as ' ~ types[column.kind] ~ ')' %}
    {% set too_low = dq.number_literal(scope, column, -1 - wanted_type.max_negative) %}
    {% set too_high = dq.number_literal(scope, column, wanted_type.max_positive + 1) %}
    {% set is_in_range = column.sql ~ ' > ' ~ too_low ~ ' and ' ~ column.sql ~ ' < ' ~ too_high %}
    {% do return('case when ' ~ is_in_range ~ ' then ' ~ round_trip ~ ' <> ' ~ column.sql ~ ' else true end') %}
{% endmacro %}
