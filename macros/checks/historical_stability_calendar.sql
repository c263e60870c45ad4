{#
    Macros that divide time into the buckets of historical_stability.

    Buckets follow the local clock, so that the same hour of every day has the same place in the rhythm. A clock time
    is the seconds since 1970 that the local clock shows, and an instant is the same in UTC. A bucket's age is 1 for
    the last complete one, 2 for the one before it, and so on.
#}

{#
    Return the buckets that a monitor reads, as a dictionary with these keys:

    bucket, seconds  'hour', 'day' or 'week', and its usual length.
    count, end       The number of buckets, and the clock time at which the last one ends.
    period           The number of buckets in a week.
    ages             The ages of the buckets that count, newest first. Those on an excluded date, and an hour that
                     the clock skipped, are left out.
    judged_ages      The first `lookback` of those.
    stretches        For each bucket in which the clock changed, its real length as a multiple of the usual one.
    offsets          The zone's offsets from UTC in seconds, oldest first, each as (first instant, offset).
#}
{% macro bucket_calendar(scope, bucket, zone_name, delay_hours, lookback, excluded_dates) %}
    {% set seconds, past_count, default_lookback, period = {'hour': (3600, 672, 24, 168), 'day': (86400, 91, 3, 7), 'week': (604800, 26, 2, 1)}[bucket] %}
    {% set lookback_text = (default_lookback if lookback is none else lookback) | string | trim %}
    {% if not dq.match_whole('[0-9]{1,4}', lookback_text) or lookback_text | int < 1 or lookback_text | int > past_count // 3 %}
        {% do dq.reject(scope, '`lookback` is ' ~ lookback ~ '. Give a whole number of ' ~ bucket ~ 's from 1 to ' ~ past_count // 3 ~ '.') %}
    {% endif %}
    {% set delay = dq.read_amount(scope, 'delay_hours', delay_hours, 'hours') | float %}
    {% if delay > 400000 %}
        {% do dq.reject(scope, '`delay_hours` is ' ~ delay_hours ~ '. Give the hours by which rows may be late, such as 6.') %}
    {% endif %}
    {% set instant = dq.micros_of(dq.read_moment('now').utc) // 1000000 - (delay * 3600) | int %}
    {% set clock = instant + dq.utc_offset(zone_name, instant) %}
    {#- The first Monday of 1970 was four days into the year. -#}
    {% set end = clock - (clock - 4 * 86400) % seconds %}
    {#- One more bucket is read, because the first one with rows may be partial. -#}
    {% set count = past_count + lookback_text | int + 1 %}

    {#- Look at the offset once a week. Where it has changed, find the quarter of an hour by halving. -#}
    {% set first_instant = (end - count * seconds) // 86400 * 86400 - 86400 %}
    {% set offsets, stretches = [(first_instant, dq.utc_offset(zone_name, first_instant))], {} %}
    {% for week_start in range(first_instant, instant + 86400, 604800) if zone_name != 'UTC' %}
        {% set old_offset, new_offset = offsets[-1][1], dq.utc_offset(zone_name, week_start + 604800) %}
        {% if new_offset != old_offset %}
            {% set unchanged = namespace(instant=week_start) %}
            {% for quarters in (512, 256, 128, 64, 32, 16, 8, 4, 2, 1) %}
                {% if dq.utc_offset(zone_name, unchanged.instant + quarters * 900) == old_offset %}
                    {% set unchanged.instant = unchanged.instant + quarters * 900 %}
                {% endif %}
            {% endfor %}
            {% set change = unchanged.instant + 900 %}
            {% do offsets.append((change, new_offset)) %}
            {#- These clock times are skipped or repeated. -#}
            {% for quarter_start in range(change + ([old_offset, new_offset] | min), change + ([old_offset, new_offset] | max), 900) if quarter_start < end %}
                {% set age = (end - 1 - quarter_start) // seconds + 1 %}
                {% do stretches.update({age: stretches.get(age, 1) + (900 if new_offset < old_offset else -900) / seconds}) %}
            {% endfor %}
        {% endif %}
    {% endfor %}

    {% set excluded_days = [] %}
    {% for day in range((end - count * seconds) // 86400, end // 86400 + 1) if excluded_dates %}
        {% if dq.is_excluded(dq.datetime_of(day * 86400), excluded_dates) %}
            {% do excluded_days.append(day) %}
        {% endif %}
    {% endfor %}
    {% set left_out = {} %}
    {% for day in excluded_days %}
        {% for hour_start in range(day * 86400, day * 86400 + 86400, 3600) if hour_start < end %}
            {% do left_out.update({(end - 1 - hour_start) // seconds + 1: true}) %}
        {% endfor %}
    {% endfor %}
    {% for age, stretch in stretches.items() if stretch == 0 %}
        {% do left_out.update({age: true}) %}
    {% endfor %}
    {% set ages = range(1, count + 1) | reject('in', left_out) | list %}
    {% do return({
        'bucket': bucket, 'seconds': seconds, 'count': count, 'end': end, 'period': period,
        'ages': ages, 'judged_ages': ages[:lookback_text | int], 'stretches': stretches, 'offsets': offsets,
    }) %}
{% endmacro %}


{# Return the seconds by which the zone's clock is ahead of UTC at an instant. #}
{% macro utc_offset(zone_name, instant) %}
    {% if zone_name == 'UTC' %}
        {% do return(0) %}
    {% endif %}
    {% set local_time = dq.datetime_of(instant).replace(tzinfo=modules.pytz.utc).astimezone(modules.pytz.timezone(zone_name)) %}
    {% do return(dq.micros_of(dq.read_moment(local_time.strftime('%Y-%m-%d %H:%M:%S')).utc) // 1000000 - instant) %}
{% endmacro %}


{# Return seconds since 1970 as a datetime without a zone. #}
{% macro datetime_of(seconds) %}
    {% do return(modules.datetime.datetime(1970, 1, 1) + modules.datetime.timedelta(days=seconds // 86400, seconds=seconds % 86400)) %}
{% endmacro %}


{# Return the local start of a bucket as text, such as 2030-01-05 or 2030-01-05 14:00. #}
{% macro bucket_start(calendar, age) %}
    {% do return(dq.datetime_of(calendar.end - age * calendar.seconds).strftime('%Y-%m-%d %H:%M' if calendar.bucket == 'hour' else '%Y-%m-%d')) %}
{% endmacro %}


{# Return `exclude_dates` as texts, each like 2030-12-25 or, for every year, like 12-25. #}
{% macro read_excluded_dates(scope, exclude_dates) %}
    {% set dates = [] %}
    {% for written_date in dq.read_list(exclude_dates) %}
        {% set text = written_date | string | trim %}
        {% set yearly_match = dq.match_whole('(?:--)?([0-9]{1,2}-[0-9]{1,2})', text) %}
        {#- 2000 had a 29 February. A time is dropped, so that its offset cannot move the date. -#}
        {% set moment = dq.read_moment('2000-' ~ yearly_match.group(1) if yearly_match else modules.re.sub('[T ]00:00.*', '', text)) %}
        {% if not moment or not moment.is_date or text | lower == 'today' %}
            {% do dq.reject(scope, '`exclude_dates` has ' ~ text ~ '. Give a list of dates such as 2030-12-25, or such as 12-25 for every year.') %}
        {% endif %}
        {% do dates.append(moment.utc.strftime('%m-%d' if yearly_match else '%Y-%m-%d')) %}
    {% endfor %}
    {% do return(dates) %}
{% endmacro %}


{% macro is_excluded(local_time, excluded_dates) %}
    {% set date = local_time.strftime('%Y-%m-%d') %}
    {% do return(date in excluded_dates or date[5:] in excluded_dates) %}
{% endmacro %}
