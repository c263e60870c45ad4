{#
    Judge a metric's value against a forecast from its earlier values. docs/forecast.md gives the method and its error
    rates. `direction` is 'drop', 'spike' or 'both', and a value on the other side passes. `series` has these keys:

    points       At least three of (age, value), newest first, with values as int or float. The age counts the steps
                 before the judged value, from 1, and may skip some. Hours count by the local clock, so that 24 is the
                 same hour of the day before. Give up to 672 hours, 91 days or 26 weeks.
    metric       row_count, sum, average, distinct_count, unique_count, missing_count or missing_percent.
    step         'hour', 'day', 'week' or 'run'.
    date         The local date or datetime of the judged value.
    row_count    Optional, for missing_percent: the number of rows that the judged value is a share of.
    on_time      Optional: true if the values are a whole table's, and this one is taken at the same time of day as the
                 newest point. The growth of a row count since then, its load, is judged too.
    range_count  Optional: the number of newest points to return an expected range for.

    Return {verdict, limits, details, ranges}. `limits` are in z-scores without a sign, and are `user_limits` if there
    are any. docs/formats.md lists the `details`. `ranges` has (age, expected_min, expected_max), newest first.
#}
{% macro judge_value(series, actual, direction, user_limits) %}
    {% set forecast = dq.forecast(series.points[:28], series.metric, series.step == 'day', series.get('on_time')) %}
    {% set judgement = dq.compare(forecast, actual, user_limits) %}
    {% if direction == ('spike' if judgement.details.z_score < 0 else 'drop') %}
        {% do judgement.update({'verdict': 'passed'}) %}
    {% endif %}
    {% set ranges = [] %}
    {% for age, value in series.points[:series.get('range_count', 0)] %}
        {% do ranges.append((age, judgement.details.expected_min, judgement.details.expected_max)) %}
    {% endfor %}
    {% do return(dict(judgement, ranges=ranges)) %}
{% endmacro %}


{#
    Return what the metric is expected to be, as fits from fit_points. Only `level` is always there.

    level       The fit of the metric's values.
    load        For a table that grows steadily, the fit of the last row count plus one day's load.
    no_load     For a table whose loads are uneven but never missing, the fit that judges a count that did not grow.
    last_value  The newest row count, which comes with `no_load`.

    Each fit gets two more keys, which restrict the default failure limit. `is_settled` says whether there is enough
    history to tell a weekend from a fault, and `min_failure_gap` is the smallest distance from the mean that may
    fail.
#}
{% macro forecast(points, metric, by_day, on_time) %}
    {#-
        If the table has been empty for longer than a long weekend, leave those days out, so that empty does not
        become normal.
    -#}
    {% set nonzero_points = points | selectattr(1) | list %}
    {% if metric == 'row_count' and nonzero_points | length >= 3 and points.index(nonzero_points[0]) > 3 %}
        {% set points = points[points.index(nonzero_points[0]):] %}
    {% endif %}
    {#- Reruns on the same data do not show how it varies from day to day, so they get a wider minimum deviation. -#}
    {% set are_reruns = not by_day and points | map(attribute=1) | unique | list | length < 3 %}
    {% set level_fit = dq.fit_points(points, min_share=0.04 if are_reruns else 0.01, min_deviation=0 if metric in ('average', 'sum') else 0.5) %}
    {% do level_fit.update({
        'is_settled': not by_day or level_fit.on_this_weekday >= 2 or points | length >= 21,
        'min_failure_gap': 0.2 * level_fit.mean | abs,
    }) %}

    {% set loads = [] %}
    {% for age, value in points[:-1] if by_day and metric == 'row_count' %}
        {% set earlier_age, earlier_value = points[loop.index] %}
        {#- A load is comparable only if it spans as many days as have passed since the newest point. -#}
        {% if earlier_age - age == points[0][0] %}
            {% do loads.append((age, value - earlier_value)) %}
        {% endif %}
    {% endfor %}
    {% set load_fit = dq.fit_points(loads, min_share=0.05, min_deviation=0.5) if on_time and loads | length >= 7 else none %}
    {% if not load_fit or load_fit.mean <= 0 %}
        {% do return({'level': level_fit}) %}
    {% endif %}
    {% set expected_growth = load_fit.mean %}
    {% set last_value = points[0][1] %}
    {% set is_steady = load_fit.deviation <= 0.15 * expected_growth %}
    {% do load_fit.update({
        'mean': last_value + expected_growth,
        'is_settled': load_fit.on_this_weekday >= 2 or loads | length >= 20,
        'min_failure_gap': 0,
    }) %}
    {% if is_steady %}
        {#- One short load lowers all later counts. Widening the level's deviation lets `load` report it just once. -#}
        {% do level_fit.update({'deviation': [level_fit.deviation, expected_growth] | max}) %}
        {% do return({'level': level_fit, 'load': load_fit}) %}
    {% endif %}
    {#- Uneven loads cannot be forecast, but a missing one stands out if there has always been one. -#}
    {% set never_misses = loads | map(attribute=1) | min >= 0.2 * expected_growth %}
    {% set no_load_fit = dict(load_fit, deviation=0.15 * expected_growth) if never_misses else none %}
    {% do return({'level': level_fit, 'last_value': last_value, 'no_load': no_load_fit}) %}
{% endmacro %}


{#
    Judge the actual value against each fit of the forecast that applies, and return the worst judgement as {verdict,
    limits, details}. Without `user_limits`, each fit gets default limits.
#}
{% macro compare(forecast, actual, user_limits) %}
    {% set fits = [forecast.level] %}
    {% if forecast.get('no_load') and actual <= forecast.last_value %}
        {% do fits.append(forecast.no_load) %}
    {% elif 'load' in forecast %}
        {#- A load that makes up for the last week's faulty loads is as acceptable as a normal one. -#}
        {% set acceptable_means = [forecast.load.mean] %}
        {% for age, excess in forecast.load.incidents if age <= 7 %}
            {% do acceptable_means.append(acceptable_means[-1] - excess) %}
        {% endfor %}
        {% set nearest = namespace(mean=acceptable_means[0]) %}
        {% for mean in acceptable_means %}
            {% set nearest.mean = mean if (actual - mean) | abs < (actual - nearest.mean) | abs else nearest.mean %}
        {% endfor %}
        {% do fits.append(dict(forecast.load, mean=nearest.mean)) %}
    {% endif %}

    {% set judgements = [] %}
    {% for fit in fits %}
        {% if user_limits %}
            {% set limits = user_limits %}
        {% else %}
            {% set failure_z = [4 * fit.limit_factor, fit.min_failure_gap / fit.deviation] | max %}
            {% set failure_limit = {'result': 'failed', 'side': 'above', 'value': failure_z | round(1) | string, 'unit': 'z'} %}
            {% set warning_limit = {'result': 'warning', 'side': 'above', 'value': (3 * fit.limit_factor) | round(1) | string, 'unit': 'z'} %}
            {% set may_fail = fit.is_settled or (fit.is_count and actual == 0) %}
            {% set limits = [failure_limit, warning_limit] if may_fail else [warning_limit] %}
        {% endif %}
        {% set z_score = (actual - fit.mean) / fit.deviation %}
        {% set exceeded_results = [] %}
        {% for limit in limits if z_score | abs > limit.value | float %}
            {% do exceeded_results.append(limit.result) %}
        {% endfor %}
        {% set verdict = exceeded_results[0] if exceeded_results else 'passed' %}
        {% set margin = limits[-1].value | float * fit.deviation %}
        {% do judgements.append({
            'rank': (['passed', 'warning', 'failed'].index(verdict), z_score | abs),
            'verdict': verdict,
            'limits': limits,
            'details': {
                'mean': fit.mean,
                'standard_deviation': fit.deviation,
                'absolute_deviation': (actual - fit.mean) | abs,
                'z_score': z_score,
                'expected_min': [fit.mean - margin, 0] | max if fit.is_count else fit.mean - margin,
                'expected_max': fit.mean + margin,
                'pattern': ('daily loads, ' if loop.index == 2 else '') ~ fit.pattern,
                'points': fit.points,
            },
        }) %}
    {% endfor %}
    {% do return(judgements | selectattr('rank', 'eq', judgements | map(attribute='rank') | max) | first) %}
{% endmacro %}


{#
    Fit a pattern to the points, leaving out past incidents (points far from the pattern), and return these keys:

    mean             The expected value at age 0.
    deviation        Its standard deviation: at least `min_share` of the mean, and at least `min_deviation`.
    limit_factor     The factor that widens the default limits when few points support the fit.
    incidents        The points that were left out, as (age, excess over the pattern).
    points           The number of points that were kept.
    on_this_weekday  The number of those that fall on today's weekday.
    is_count         Whether the metric is a count, which cannot be negative.
    pattern          The pattern in words, such as 'weekly, trend'.
#}
{% macro fit_points(points, min_share, min_deviation) %}
    {% set shape = dq.best_shape(points) %}
    {#-
        Noise grows with the value, so each error is taken relative to the expected value. That may be 0, so the scale
        is at least a third of the median value.
    -#}
    {% set min_scale = [dq.median(points | map(attribute=1) | map('abs')) / 3, min_deviation, 1.0e-9] | max %}
    {% set residuals = [] %}
    {% for age, value in points %}
        {% set group = age % shape.period %}
        {% set error = value + shape.slope * age - shape.centres[group] %}
        {% set scale = [(value - error) | abs, min_scale] | max %}
        {% do residuals.append({'age': age, 'group': group, 'error': error, 'scale': scale, 'relative_error': error | abs / scale}) %}
    {% endfor %}
    {#- 1.48 times the median error estimates the standard deviation in a way that no incident can inflate. -#}
    {% set typical_error = 1.48 * dq.median(residuals | map(attribute='relative_error')) * (residuals | length) / shape.degrees_of_freedom %}
    {% set inliers, incidents = [], [] %}
    {% for residual in residuals %}
        {% if residual.relative_error <= 4 * ([typical_error, min_share, min_deviation / residual.scale] | max) %}
            {% do inliers.append(residual) %}
        {% else %}
            {% do incidents.append((residual.age, residual.error)) %}
        {% endif %}
    {% endfor %}

    {#- The shape's centres are medians. Shift each one to the mean of its group's inliers. -#}
    {% set squared_errors, shifts, group_sizes = [], {}, {} %}
    {% for group, members in inliers | groupby('group') %}
        {% set shift = members | map(attribute='error') | sum / members | length %}
        {% do shifts.update({group: shift}) %}
        {% do group_sizes.update({group: members | length}) %}
        {% for residual in members %}
            {% do squared_errors.append(((residual.error - shift) / residual.scale) ** 2) %}
        {% endfor %}
    {% endfor %}
    {% set degrees_of_freedom = [inliers | length - shifts | length - (1 if shape.slope else 0), 1] | max %}
    {% set mean = shape.centres[0] + shifts.get(0, 0) %}
    {% set relative_deviation = [(squared_errors | sum / degrees_of_freedom) ** 0.5, min_share] | max %}
    {% set leverage = 1 / group_sizes.get(0, 1) + (4 / inliers | length if shape.slope else 0) %}
    {% set weekdays = [] %}
    {% for residual in inliers %}
        {% do weekdays.append(residual.age % 7) %}
    {% endfor %}
    {% do return({
        'mean': mean,
        'deviation': [relative_deviation * ([mean | abs, min_scale] | max), min_deviation] | max,
        'limit_factor': (1 + leverage) ** 0.5 * (1 + 2 / degrees_of_freedom),
        'incidents': incidents,
        'on_this_weekday': weekdays.count(0),
        'is_count': min_deviation > 0,
        'points': inliers | length,
        'pattern': ['weekly' if shape.period > 1, 'trend' if shape.slope] | select | join(', ') or 'flat',
    }) %}
{% endmacro %}


{#
    Return the shape that fits the points best: flat or with a trend (`slope`), and with a `period` of 1 or 7 days.
    `centres` has the value expected at age 0 for each day of the period. A trend and a weekly rhythm each add a
    penalty to the cost, so the simpler shape wins unless it is clearly beaten.
#}
{% macro best_shape(points) %}
    {% set slopes = [0, dq.typical_slope(points)] if points | length >= 7 else [0] %}
    {% set shapes = [] %}
    {% for period in (1, 7) %}
        {% for slope in slopes %}
            {% set groups = {} %}
            {% for age, value in points %}
                {% do groups.setdefault(age % period, []).append(value + slope * age) %}
            {% endfor %}
            {% set degrees_of_freedom = points | length - groups | length - (1 if slope else 0) %}
            {% if period == 1 or (groups.get(0, []) | length >= 2 and degrees_of_freedom >= 4) %}
                {% set centres, errors = {}, [] %}
                {% for group, values in groups.items() %}
                    {% set centre = dq.median(values) %}
                    {% do centres.update({group: centre}) %}
                    {% for value in values %}
                        {% do errors.append((value - centre) | abs) %}
                    {% endfor %}
                {% endfor %}
                {% set cost = errors | sum / degrees_of_freedom * (1.1 if slope else 1) * (1.2 if period > 1 else 1) %}
                {% do shapes.append({'period': period, 'slope': slope, 'centres': centres, 'degrees_of_freedom': degrees_of_freedom, 'cost': cost}) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {% do return(shapes | sort(attribute='cost') | first) %}
{% endmacro %}


{#
    Return the median growth per unit of age over all pairs of points. If enough pairs fall on the same weekday, use
    only those, so that a weekly rhythm does not distort the slope.
#}
{% macro typical_slope(points) %}
    {% set other_slopes, weekly_slopes = [], [] %}
    {% for age, value in points %}
        {% for older_age, older_value in points[loop.index:] %}
            {% set slopes = other_slopes if (older_age - age) % 7 else weekly_slopes %}
            {% do slopes.append((value - older_value) / (older_age - age)) %}
        {% endfor %}
    {% endfor %}
    {% do return(dq.median(weekly_slopes if weekly_slopes | length >= 5 else other_slopes + weekly_slopes)) %}
{% endmacro %}


{% macro median(values) %}
    {% set ordered = values | sort %}
    {% do return((ordered[(ordered | length - 1) // 2] + ordered[ordered | length // 2]) / 2) %}
{% endmacro %}
