{#
    Choose the earlier values to forecast from. `rows` come from read_baselines in history/baselines.sql. Return
    a series for judge_value, with a point for each day or, if there are too few days, for each run.

    A value that warned or failed must not become normal by being seen again. So its reruns never count, and the days
    of an ongoing fault stay a small minority of the points until it has lasted 14 days. An empty table never becomes
    normal.
#}
{% macro stability_points(rows, metric) %}
    {% set daily_rows = (rows | rejectattr('kind', 'eq', 'accepted') | selectattr('is_nearest') | selectattr('days_ago', 'gt', 0) | list)[:63] %}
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


{#
    Return the fit of a table that is appended to, as its last row count plus a load, or none for any other series.
    A short load then shows in a table of any size, and a backfill is reported only once.
#}
{% macro forecast_growth(series, actual) %}
    {% if 'on_time' not in series or series.metric != 'row_count' %}
        {% do return(none) %}
    {% endif %}
    {% set points = series.points %}
    {% set span, last_count = points[0] %}
    {% set loads, same_span_loads = [], [] %}
    {% for age, row_count in points[:-1] %}
        {% set earlier_age, earlier_count = points[loop.index] %}
        {% do loads.append((age, (row_count - earlier_count) * span / (earlier_age - age))) %}
        {% do same_span_loads.extend(loads[-1:] if earlier_age - age == span else []) %}
    {% endfor %}
    {% set sizes = loads | map(attribute=1) | list %}
    {% set is_appended_to = sizes | length >= 5 and sizes | select('lt', 0) | list | length <= (sizes | length) // 10 and dq.quantile(sizes, 0.9) > 0 %}
    {#- Rows that were lost stay a fault on the following days, so such a count is judged by its level. -#}
    {% if not is_appended_to or not last_count or actual < dq.quantile(points[:15] | map(attribute=1), 0.5) %}
        {% do return(none) %}
    {% endif %}

    {% set is_comparable = series.on_time and same_span_loads | length >= 3 %}
    {% set loads = same_span_loads if is_comparable else loads %}
    {% set gains = [] %}
    {% for age, load in loads %}
        {% do gains.append((age, [load, 0] | max)) %}
    {% endfor %}
    {% set fit = dq.forecast(dict(series, points=gains)) %}
    {% set usual_load, means = fit.means[0], [] %}
    {% for load in fit.means %}
        {% do means.append(last_count + load) %}
    {% endfor %}
    {#- A load that makes up for the last week's faulty loads is as acceptable as a normal one. -#}
    {% set owed = namespace(rows=0) %}
    {% for age, load in loads[:7] if age <= 7 and (load - fit.fitted.get(age, load)) | abs > ([4 * fit.share, 0.2] | max) * fit.fitted.get(age, 0) %}
        {% set owed.rows = owed.rows + fit.fitted.get(age, load) - load %}
        {% do means.append(means[0] + owed.rows) %}
    {% endfor %}
    {% set row_counts, fitted, bases = dict(points), dict(points), dict(points) %}
    {% for age, load in loads[:42] %}
        {% do bases.update({age: row_counts[age] - load}) %}
        {% do fitted.update({age: bases[age] + fit.fitted.get(age, usual_load)}) %}
    {% endfor %}
    {% do fit.update({'means': means, 'fitted': fitted, 'pattern': ('daily loads, ' if series.step == 'day' else 'loads, ') ~ fit.pattern}) %}
    {% if is_comparable and fit.is_never_empty and (fit.share <= 0.15 or actual < means[0]) %}
        {% do return(dict(fit, base=last_count, bases=bases, share=[fit.share, 0.03] | max, is_volume=fit.share <= 0.15)) %}
    {% endif %}
    {#- A load that is uneven, or measured at another hour, matters only if it is large for the table. -#}
    {% set min_deviation = [usual_load, dq.quantile(sizes, 0.75), 0.5] | max %}
    {% do return(dict(fit, share=0.01, dispersion=0, min_deviation=min_deviation, is_never_empty=false)) %}
{% endmacro %}
