{# Text is judged by patterns, never by a cast: a bad value cannot raise an error, and every engine agrees. #}
{% macro check_data_type(model, column_name, type, warning, failure, evaluate) %}
    {% set scope = dq.new_scope('data_type', model) %}
    {% set limits = dq.row_limits(scope, warning, failure) %}
    {% set wanted = dq.read_type(scope, type) %}
    {% set column = dq.find_column(scope, column_name) %}
    {% set text = dq.as_text(scope, column) %}
    {% set numeric = wanted.name in ('integer', 'decimal') %}

    {% if wanted.name == 'string' %}
        {% set bad = 'length(' ~ text ~ ') > ' ~ wanted.size %}
    {% elif numeric and column.kind in ('real', 'double') %}
        {% set bad = dq.float_misfit_sql(scope, column, wanted) %}
    {% else %}
        {% set pattern = dq.number_pattern(wanted, column.is_number) if numeric else dq.moment_patterns()[wanted.name] %}
        {% set bad = 'not (' ~ dq.matches_sql(scope, text, ' *(' ~ pattern ~ ') *', whole=true) ~ ')' %}
        {% if wanted.name == 'integer' and column.kind == 'unknown' and scope.dialect.type_name %}
            {% set is_number = dq.matches_sql(scope, scope.dialect.type_name.format(value=column.sql), '^(decimal|numeric|double|float|real)') %}
            {% set fits = dq.matches_sql(scope, text, dq.number_pattern(wanted, true), whole=true) %}
            {% set bad = bad ~ ' and not (' ~ is_number ~ ' and ' ~ fits ~ ')' %}
        {% endif %}
    {% endif %}
    {% do return(dq.row_check(scope, column.sql ~ ' is not null', bad, limits, evaluate)) %}
{% endmacro %}


{# {name}, with `size` for a string, and for a number its `scale` and the largest whole part on each side of 0. #}
{% macro read_type(scope, type) %}
    {% set found = modules.re.fullmatch('([a-z]+)(?:[(]([0-9]{1,9})(?:,([0-9]{1,2}))?[)])?', type | string | lower | replace(' ', '')) %}
    {% set name, size, scale = found.groups() if found else (none, none, none) %}
    {% set bits = {'tinyint': 7, 'smallint': 15, 'integer': 31, 'int': 31, 'bigint': 63}.get(name) %}
    {% if bits and not size %}
        {% do return({'name': 'integer', 'scale': 0, 'below': 2 ** bits, 'above': 2 ** bits - 1}) %}
    {% elif name in ('decimal', 'numeric') and 1 <= size | int <= 38 and scale | int <= size | int %}
        {% set largest = 10 ** (size | int - scale | int) - 1 %}
        {% do return({'name': 'decimal', 'scale': scale | int, 'below': largest, 'above': largest}) %}
    {% elif name in ('string', 'varchar') and size and not scale %}
        {% do return({'name': 'string', 'size': size | int}) %}
    {% elif name in ('date', 'time', 'timestamp') and not size %}
        {% do return({'name': name}) %}
    {% endif %}
    {% do dq.reject(scope, '`type` is ' ~ ('missing' if type is none else type) ~ ". Give one of: tinyint, smallint, integer, bigint, 'decimal(p,s)' with s <= p <= 38, string(n), date, time, timestamp.") %}
{% endmacro %}


{# Zeros that change no value may lead or trail. But most engines cast the text '1.0' to no integer. #}
{% macro number_pattern(wanted, of_number) %}
    {% set whole = '[+]?0*(' ~ dq.at_most_pattern(wanted.above) ~ ')|-0*(' ~ dq.at_most_pattern(wanted.below) ~ ')' %}
    {% if wanted.name == 'integer' and not of_number %}
        {% do return(whole) %}
    {% elif not wanted.scale %}
        {% do return('(' ~ whole ~ ')([.]0*)?|[-+]?[.]0+') %}
    {% endif %}
    {% set fraction = '[0-9]{1,' ~ wanted.scale ~ '}0*' %}
    {% do return('(' ~ whole ~ ')([.](' ~ fraction ~ ')?)?|[-+]?[.]' ~ fraction) %}
{% endmacro %}


{# The whole numbers from 0 to `largest`: the shorter ones, those that first differ by a lower digit, and itself. #}
{% macro at_most_pattern(largest) %}
    {% set digits = largest | string %}
    {% if not digits.strip('9') %}
        {% do return('[0-9]{1,' ~ digits | length ~ '}') %}
    {% endif %}
    {% set choices = [digits, '[0-9]{1,' ~ (digits | length - 1) ~ '}'] if digits | length > 1 else [digits] %}
    {% for digit in digits %}
        {% if digit != '0' %}
            {% do choices.append(digits[:loop.index0] ~ '[0-' ~ (digit | int - 1) ~ ']' ~ ('' if loop.last else '[0-9]{' ~ loop.revindex0 ~ '}')) %}
        {% endif %}
    {% endfor %}
    {% do return(choices | join('|')) %}
{% endmacro %}


{# ISO 8601, from the year 1, with the calendar's real days. #}
{% macro moment_patterns() %}
    {% set year = '([1-9][0-9]{3}|0[1-9][0-9]{2}|00[1-9][0-9]|000[1-9])' %}
    {% set fourth = '(0[48]|[2468][048]|[13579][26])' %}
    {% set date = '(' ~ year ~ '-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)'
        ~ '|([0-9]{2}' ~ fourth ~ '|' ~ fourth ~ '00)-02-29)' %}
    {% set time = '([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,9})?)?' %}
    {% do return({
        'date': date,
        'time': time,
        'timestamp': date ~ '([T ]' ~ time ~ '( ?(Z|UTC|[-+](0[0-9]|1[0-5])(:?[0-5][0-9])?))?)?',
    }) %}
{% endmacro %}


{# Engines print floats differently, so one fits if it survives the trip to a decimal and back. NaN is outside. #}
{% macro float_misfit_sql(scope, column, wanted) %}
    {% set types = scope.dialect.types %}
    {% set decimal = 'cast(' ~ dq.as_text(scope, column) ~ ' as ' ~ types.decimal.format(scale=wanted.scale) ~ ')' %}
    {% set back = 'cast(' ~ dq.as_text(scope, {'sql': 'round(' ~ decimal ~ ', ' ~ wanted.scale ~ ')'}) ~ ' as ' ~ types[column.kind] ~ ')' %}
    {% set inside = column.sql ~ ' > ' ~ dq.number_literal(scope, column, -wanted.below - 1) ~ ' and ' ~ column.sql ~ ' < ' ~ dq.number_literal(scope, column, wanted.above + 1) %}
    {% do return('case when ' ~ inside ~ ' then ' ~ back ~ ' <> ' ~ column.sql ~ ' else true end') %}
{% endmacro %}
