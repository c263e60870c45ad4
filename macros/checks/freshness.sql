{# Return the check for tests/generic/freshness.sql. kernel/check.sql explains checks and `scope`. #}
{% macro check_freshness(model, column_name, timezone, warning, failure, evaluate) %}
    {% set scope = dq.new_scope('freshness', model) %}
    {% set dialect = scope.dialect %}
    {% set limits = dq.metric_limits(scope, 'hours', [('failure', failure, 'failed', 'above'), ('warning', warning, 'warning', 'above')]) %}
    {% do dq.require_order(scope, 'warning', warning, 'failure', failure) %}
    {% set zone = dq.quote_text(scope, dq.read_timezone(scope, timezone)) %}
    {% set column = dq.find_column(scope, column_name) %}
    {% do dq.require_kind(scope, column, dialect.seconds_of, 'freshness needs a date or a timestamp') %}
    {% if column.kind == 'unknown' and dialect.type_name is none %}
        {% do return(dq.unjudged_check(scope, column, 'this engine cannot tell the type of the column here')) %}
    {% endif %}

    {#-
        One value far in the future, such as 9999-12-31, must not make a stale table look fresh. Values up to a day
        ahead still count, to allow for time zones.
    -#}
    {% set tomorrow = dq.moment_literal(scope, column, dq.read_moment('now').utc + modules.datetime.timedelta(days=1)) %}
    {% set newest = 'max(case when {0} <= {1} then {0} end)'.format(column.sql, tomorrow) %}
    {% set newest_seconds -%}
        {%- if column.kind == 'unknown' -%}
            {#-
                The first branch never runs, but makes the engine refuse a text column for its type. A failed cast
                would quote a value in dbt's log.
            -#}
            case {{ dialect.type_name.format(value=newest) }}
                when 'never' then extract(year from {{ newest }})
                when 'date' then {{ dialect.seconds_of.date.format(value=newest, zone=zone) }}
                when '{{ dialect.zoned_type }}' then {{ dialect.seconds_of.timestamptz.format(value=newest) }}
                else {{ dialect.seconds_of.timestamp.format(value=newest, zone=zone) }}
            end
        {%- else -%}
            {{ dialect.seconds_of[column.kind].format(value=newest, zone=zone) }}
        {%- endif -%}
    {%- endset %}
    {#- Today's date ends in the future, and counts as 0 hours old. The upper bound keeps the age of '-infinity' finite. -#}
    {% set age_in_hours = 'greatest(0, least(99999999, (' ~ dialect.seconds_now ~ ' - ' ~ newest_seconds ~ ') / 3600.0))' %}
    {% set metric_sql = 'case when ' ~ newest ~ ' is not null then ' ~ age_in_hours ~ ' end' %}
    {% set check = dq.table_check(scope, column.sql ~ ' is not null', metric_sql, 'hours', limits, evaluate) %}
    {#-
        If every value is in the future, nothing shows when the table was loaded. The check then gets the worst result
        for which the user set a threshold: 'failed', else 'warning'.
    -#}
    {% if check.limits %}
        {% do check.guards.update({check.limits[0].result: {'when': 'metric_value is null'}}) %}
    {% endif %}
    {% do return(check) %}
{% endmacro %}


{#
    Return the time zone's official name, or reject it. An offset such as +02:00 is refused, because PostgreSQL reads
    it with the opposite sign.
#}
{% macro read_timezone(scope, timezone) %}
    {% set wanted_name = timezone | string | trim | lower %}
    {% for zone_name in (['UTC'] if wanted_name == 'utc' else modules.pytz.all_timezones) %}
        {% if zone_name | lower == wanted_name %}
            {% do return(zone_name) %}
        {% endif %}
    {% endfor %}
    {% do dq.reject(scope, '`timezone` is ' ~ timezone ~ '. Give the name of a zone, such as UTC or Europe/Berlin.') %}
{% endmacro %}
