{#
    Choose the earlier values to forecast from. `rows` come from read_baselines in history/baselines.sql. Return
    a series for judge_value, with a point for each day or, if there are too few days, for each run.

    A value that warned or failed must not become normal by being seen again. So its reruns never count, and the days
    of an ongoing fault stay a small minority of the points until it has lasted 14 days. An empty table never becomes
    normal.
#}
{% macro stability_points(rows, metric) %}
    {% set daily_rows = (rows | rejectattr('kind', 'eq', 'accepted') | selectattr('is_nearest') | selectattr('days_ago', 'gt', 0) | list)[:28] %}
    {% set kinds = daily_rows | map(attribute='kind') | list %}
    {% set faulty_day_count = kinds.index('measured') if 'measured' in kinds else kinds | length %}
    {% if faulty_day_count < 14 or (metric == 'row_count' and daily_rows[0].value == 0) %}
        {% set sound_rows = daily_rows[faulty_day_count:] %}
        {% set kept_faulty_count = [faulty_day_count, sound_rows | length // 4, 6] | min %}
        {% set daily_rows = daily_rows[:kept_faulty_count] + sound_rows if sound_rows | length >= 3 else [] %}
    {% endif %}
    {% set points = [] %}
    {% for row in daily_rows or (rows | selectattr('kind', 'eq', 'measured') | list)[:28] %}
        {% do points.append((row.days_ago if daily_rows else loop.index, row.value)) %}
    {% endfor %}
    {#- A table's growth in one day can be judged only at about the same hour as on the day before. -#}
    {% set by_day = daily_rows | length > 0 %}
    {% do return({
        'points': points,
        'metric': metric,
        'step': 'day' if by_day else 'run',
        'date': run_started_at,
        'on_time': by_day and daily_rows[0].hours_off <= 2,
    }) %}
{% endmacro %}
