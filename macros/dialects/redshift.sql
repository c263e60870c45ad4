{#
    The tests check this dialect's SQL against the rules of Redshift's manual, but do not run it on Redshift. Without
    the two macros in this file, dbt would dispatch to PostgreSQL's.
#}
{% macro redshift__dialect() %}
    {#-
        Redshift's `text` holds only 256 bytes. The parameter 'p' selects Perl's patterns, in which only \A and \z
        are sure not to match beside a line break.

        current_timestamp is not for queries that read a table. getdate() is, and gives the time in the connection's
        zone. On a timestamp without a zone, `extract` gives an integer that ends in 2038, and date_part a float.
    -#}
    {% do return(dq.base_dialect({
        'name_case': 'lower',
        'text_escapes': [('\\', '\\\\'), ("'", "''")],
        'types': {'text': 'varchar(65535)'},
        'kinds': {
            'opaque': 'super|varbyte|geometry(hex)?|geography|hllsketch',
            'exact': '(small|big)int|integer|numeric|decimal', 'numeric': '', 'real': 'real', 'double': 'float|double precision',
            'parsed': 'time(tz)?|interval(y2m|d2s)?',
        },
        'group_keys': [('geometry(hex)?|geography', 'st_asewkt({value})')],
        'had_bare_types': true,
        'ignores_trailing_blanks': true,
        'matches': "regexp_instr({text}, {pattern}, 1, 1, 0, 'p') > 0",
        'replace_all': "regexp_replace({text}, {pattern}, {by}, 1, 'p')",
        'regex_tokens': dict(dq.word_boundaries(), **{'^': '\\A', '$': '\\z'}),
        'regex_in_brackets': dq.cased_letters(),
        'regex_code': '{character}',
        'join_texts': "listagg({text}, ' ')",
        'seconds_now': 'extract(epoch from cast(getdate() as timestamptz))',
        'seconds_of': {
            'date': "date_part(epoch, convert_timezone({zone}, 'UTC', dateadd(day, 1, {value})))",
            'timestamp': "date_part(epoch, convert_timezone({zone}, 'UTC', {value}))",
            'timestamptz': 'extract(epoch from {value})',
        },
    })) %}
{% endmacro %}


{#
    The driver gives types without their sizes, so `as_declared` reads the catalog. svv_columns has this database's
    tables, late-binding views and external tables. svv_all_columns has those of other databases too.
#}
{% macro redshift__look_up_columns(scope, relation) %}
    {% set name_part = '(?:"([^"]+)"|([\\w$]+))' %}
    {% set name_match = scope.get('as_declared') and dq.match_whole([name_part, name_part, name_part] | join('[.]'), relation) %}
    {% set types = {} %}
    {% for catalog_view, name_columns in [
        ('svv_columns', ['table_catalog', 'table_schema', 'table_name']),
        ('svv_all_columns', ['database_name', 'schema_name', 'table_name']),
    ] if name_match %}
        {% if not types %}
            {% set conditions = [] %}
            {#- Unless the connection is set to heed their case, Redshift lowers even quoted names. -#}
            {% for name in name_match.groups() | select %}
                {% do conditions.append(name_columns[loop.index0] ~ ' in (' ~ dq.quote_text(scope, name) ~ ', ' ~ dq.quote_text(scope, name | lower) ~ ')') %}
            {% endfor %}
            {% set query = 'select column_name, data_type, character_maximum_length, numeric_precision, numeric_scale'
                ~ ' from ' ~ catalog_view ~ ' where ' ~ conditions | join(' and ') ~ ' order by ordinal_position' %}
            {% for name, type, max_length, precision, scale in adapter.execute(query, fetch=true)[1].rows %}
                {% if type in ('numeric', 'decimal') and precision %}
                    {% do types.update({name: type ~ '(' ~ precision | int ~ ',' ~ (scale or 0) | int ~ ')'}) %}
                {% elif '(' not in type and (max_length or 0) > 0 %}
                    {% do types.update({name: type ~ '(' ~ max_length | int ~ ')'}) %}
                {% else %}
                    {% do types.update({name: type}) %}
                {% endif %}
            {% endfor %}
        {% endif %}
    {% endfor %}
    {% do return(types or dq.default__look_up_columns(scope, relation)) %}
{% endmacro %}
