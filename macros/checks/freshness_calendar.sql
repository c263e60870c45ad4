{#
    Macros for a freshness check that counts only the hours of business days.

    The query measures the elapsed hours, as it does without a calendar. A later row is never older in business hours,
    so each threshold stands for one number of elapsed hours, which the query compares. The judge then turns the
    measured hours into business hours.

    A calendar has `now` in seconds since 1970, the `zone`, the `weekdays` that count (0 is Monday), and the
    `excluded_dates`.
#}

{# Return the calendar, or none if every hour counts. #}
{% macro business_calendar(scope, business_days, exclude_dates, zone_name) %}
    {% set is_every_day = business_days is none or business_days | string | trim | lower in ('false', 'no') %}
    {% set excluded_dates = dq.read_excluded_dates(scope, exclude_dates) %}
    {% if is_every_day and not excluded_dates %}
        {% do return(none) %}
    {% endif %}

    {% set text = 'mon-sun' if is_every_day else dq.read_list(business_days) | join(',') | trim | lower %}
    {% set text = 'mon-fri' if text in ('true', 'yes', 'weekdays') else modules.re.sub('\\s*[-–]\\s*|\\s+to\\s+', '-', text) %}
    {% set day_names = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'] %}
    {% set weekdays = [] %}
    {% for span in text.replace(',', ' ').split() or [''] %}
        {% set ends = [] %}
        {% for word in span.split('-') %}
            {% for day_name in day_names %}
                {% if word | length >= 2 and day_name.startswith(word) %}
                    {% do ends.append(loop.index0) %}
                {% endif %}
            {% endfor %}
        {% endfor %}
        {% if ends | length != span.split('-') | length or ends | length > 2 %}
            {% do dq.reject(scope, '`business_days` is ' ~ business_days ~ '. Give true for Monday to Friday, or the days by name, such as [mon, wed] or sun-thu.') %}
        {% endif %}
        {% for step in range((ends[-1] - ends[0] + 7) % 7 + 1) %}
            {% do weekdays.append((ends[0] + step) % 7) %}
        {% endfor %}
    {% endfor %}
    {% do return({
        'now': dq.micros_of(dq.read_moment('now').utc) // 1000000,
        'zone': zone_name,
        'weekdays': weekdays,
        'excluded_dates': excluded_dates,
    }) %}
{% endmacro %}


{#
    Go back from now until more than `most_seconds` of one kind would have passed: 'elapsed' or 'business'. Return
    the seconds of both kinds. Beyond ten years, every day counts.
#}
{% macro count_back(calendar, kind, most_seconds) %}
    {% set zone = modules.pytz.timezone(calendar.zone) %}
    {% set now = dq.datetime_of(calendar.now).replace(tzinfo=modules.pytz.utc) %}
    {% set timedelta = modules.datetime.timedelta %}
    {% set passed = {'elapsed': 0, 'business': 0} %}
    {% for days_ago in range(3653) %}
        {% set last_second = now - timedelta(seconds=passed.elapsed + 1) %}
        {% set clock = last_second.astimezone(zone) %}
        {% set day = namespace(seconds=clock.hour * 3600 + clock.minute * 60 + clock.second + 1) %}
        {#- If the clock changed on this day, look for the quarter of an hour in which the day began. -#}
        {% if (last_second - timedelta(seconds=day.seconds)).astimezone(zone).strftime('%H:%M') != '23:59' %}
            {% for seconds in range(day.seconds - 7200, day.seconds + 7201, 900) %}
                {% if (last_second - timedelta(seconds=seconds - 1)).astimezone(zone).day == clock.day %}
                    {% set day.seconds = seconds %}
                {% endif %}
            {% endfor %}
        {% endif %}
        {% set counts = clock.weekday() in calendar.weekdays and not (calendar.excluded_dates and dq.is_excluded(clock, calendar.excluded_dates)) %}
        {% set is_last = (counts or kind == 'elapsed') and passed[kind] + day.seconds > most_seconds %}
        {% set seconds = most_seconds - passed[kind] if is_last else day.seconds %}
        {% do passed.update({'elapsed': passed.elapsed + seconds, 'business': passed.business + (seconds if counts else 0)}) %}
        {% if is_last %}
            {% do return(passed) %}
        {% endif %}
    {% endfor %}
    {% set rest = most_seconds - passed[kind] %}
    {% do return({'elapsed': passed.elapsed + rest, 'business': passed.business + rest}) %}
{% endmacro %}


{# Turn the measured hours into business hours. #}
{% macro judge_business_hours(check, measured) %}
    {% if measured.metric_value is not none %}
        {% set passed = dq.count_back(check.calendar, 'elapsed', (measured.metric_value * 3600) | round | int) %}
        {% do measured.update({'metric_value': passed.business / 3600}) %}
    {% endif %}
{% endmacro %}
