{#
    Return a fit from `forecast` that allows for a monthly peak, if the last months had one on the day that matches
    `date`: the same day from the month's start or from its end, or its first or last working day.
#}
{% macro allow_for_month(fit, points, date) %}
    {% set day = modules.datetime.date(date.year, date.month, date.day) %}
    {% set weekday = day.weekday() %}
    {% set days_left = 32 - (day + modules.datetime.timedelta(days=32 - day.day)).day - day.day %}
    {% set month = namespace(end_age=0 - days_left) %}
    {% set matching_ages = [] %}
    {% for months_ago in range(3) %}
        {% set end_age = month.end_age %}
        {% set start_age = end_age + (day - modules.datetime.timedelta(days=end_age)).day - 1 %}
        {% set start_weekday, end_weekday = (weekday + 700 - start_age) % 7, (weekday + 700 - end_age) % 7 %}
        {% do matching_ages.append({
            'from start': start_age + 1 - day.day,
            'from end': end_age + days_left,
            'first working day': start_age - (7 - start_weekday if start_weekday > 4 else 0),
            'last working day': end_age + ([end_weekday - 4, 0] | max),
        }) %}
        {% set month.end_age = start_age + 1 %}
    {% endfor %}

    {% set values_by_age, usual = dict(points), fit.means[0] %}
    {% for match, age_today in matching_ages[0].items() if age_today == 0 %}
        {% set ages = matching_ages[1:] | map(attribute=match) | select('in', values_by_age) | list %}
        {% set peaks = [] %}
        {% for age in ages %}
            {% set neighbours = [] %}
            {% for neighbour_age in (age - 14, age - 7, age + 7, age + 14) if neighbour_age in values_by_age %}
                {% do neighbours.append(values_by_age[neighbour_age]) %}
            {% endfor %}
            {% set value, usual_then = values_by_age[age], dq.quantile(neighbours or [usual], 0.5) %}
            {% if value | abs - usual_then | abs > [0.15 * usual_then | abs, 3 * fit.share * usual_then | abs, 3 * fit.dispersion * (usual_then | abs) ** 0.5, 3 * fit.min_deviation] | max %}
                {#- A peak may multiply the day's usual value, add to it, or take no notice of the weekday. -#}
                {% do peaks.append([value * usual / usual_then if usual_then else value, usual + value - usual_then, value]) %}
            {% endif %}
        {% endfor %}
        {#- One earlier peak is evidence enough only at a month's edge. -#}
        {% set is_edge = day.day == 1 or days_left == 0 or 'working' in match %}
        {% if peaks | length == ages | length and peaks | length >= (1 if is_edge else 2) %}
            {#- A peak is demanded only on a working day at a month's edge, where calendar and working days agree. -#}
            {% if peaks | length == 2 and is_edge and weekday < 5 and 'working' not in match %}
                {% do fit.update({'means': []}) %}
            {% endif %}
            {% do fit.update({'means': fit.means + peaks[0] + peaks[-1], 'share': [fit.share, 0.05] | max, 'pattern': fit.pattern ~ ', monthly peak'}) %}
            {% do return(fit) %}
        {% endif %}
    {% endfor %}
    {% do return(fit) %}
{% endmacro %}
