{# Return the check for tests/generic/freshness.sql. kernel/check.sql explains checks and `scope`. #}
{% macro check_freshness(model, column_name, timezone, business_days, exclude_dates, warning, failure, evaluate) %}
    {% set scope = dq.new_scope('freshness', model) %}
    {% set dialect = scope.dialect %}
    {% set limits = dq.metric_limits(scope, 'hours', [('failure', failure, 'failed', 'above'), ('warning', warning, 'warning', 'above')]) %}
    {% do dq.require_order(scope, 'warning', warning, 'failure', failure) %}
    {% set zone_name = dq.read_timezone(scope, timezone) %}
    {% set zone = dq.quote_text(scope, zone_name) %}
    {% set calendar = none if business_days is none and exclude_dates is none else dq.business_calendar(scope, business_days, exclude_dates, zone_name) %}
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
    {% set newest = 'max(case when ' ~ column.sql ~ ' <= ' ~ tomorrow ~ ' then ' ~ column.sql ~ ' end)' %}
    {% set newest_seconds -%}
        {%- if column.kind == 'unknown' -%}
            {#-
                The first branch never runs, but makes the engine refuse a text column for its type. A failed cast
                would quote a value in dbt's log.
            -#}
            case {{ dialect.type_name.format(value=newest) }}
                when 'never' then extract(year from {{ newest }})
                when 'date' then {{ dialect.seconds_of.date.format(zone=zone, value=newest) }}
                when '{{ dialect.zoned_type }}' then {{ dialect.seconds_of.timestamptz.format(value=newest) }}
                else {{ dialect.seconds_of.timestamp.format(zone=zone, value=newest) }}
            end
        {%- else -%}
            {{ dialect.seconds_of[column.kind].format(zone=zone, value=newest) }}
        {%- endif -%}
    {%- endset %}
    {#- Today's date ends in the future, and counts as 0 hours old. The upper bound keeps the age of '-infinity' finite. -#}
    {% set age_in_hours = 'greatest(0, least(99999999, (' ~ (calendar.now if calendar else dialect.seconds_now) ~ ' - ' ~ newest_seconds ~ ') / 3600.0))' %}
    {% set metric_sql = 'case when ' ~ newest ~ ' is not null then ' ~ age_in_hours ~ ' end' %}
    {% set check = dq.table_check(scope, column.sql ~ ' is not null', metric_sql, 'hours', limits, evaluate) %}
    {#-
        If every value is in the future, nothing shows when the table was loaded. The check then gets the worst result
        for which the user set a threshold: 'failed', else 'warning'.
    -#}
    {% if check.limits %}
        {% do check.guards.update({check.limits[0].result: {'when': 'metric_value is null'}}) %}
    {% endif %}
    {% if calendar %}
        {#- On a day off, a date's age can equal a threshold exactly. The half second keeps rounding from deciding. -#}
        {% set conditions = [] %}
        {% for limit in check.limits %}
            {% set allowed = dq.count_back(calendar, 'business', ([limit.value | float, 99999999] | min * 3600) | round | int) %}
            {% do conditions.append('metric_value * 3600 > ' ~ allowed.elapsed ~ '.5') %}
        {% endfor %}
        {% do check.update({'calendar': calendar, 'limit_conditions': conditions, 'judge': dq.judge_business_hours}) %}
    {% endif %}
    {% do return(check) %}
{% endmacro %}


{#
    Return the time zone's official name, or reject it. An offset such as +02:00 is refused, because PostgreSQL reads
    it with the opposite sign.
#}
{% macro read_timezone(scope, timezone) %}
    {% set wanted_name = timezone | string | trim | lower %}
    {% set zone_names = ['UTC'] %}
    {% if wanted_name != 'utc' and dq.match_whole('[a-z][-+a-z0-9_/]*', wanted_name) %}
        {#- dbt 2 has no list of the zones. It raises an error of its own for a name that it does not know. -#}
        {% set zone_names = modules.pytz.all_timezones or [modules.pytz.timezone(wanted_name) | string] %}
    {% endif %}
    {% for zone_name in zone_names %}
        {% if zone_name | lower == wanted_name %}
            {% do return(zone_name) %}
        {% endif %}
    {% endfor %}
    {% do dq.reject(scope, '`timezone` is ' ~ timezone ~ '. Give the name of a zone, such as UTC or Europe/Berlin.') %}
{% endmacro %}
