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
    {#- An hour is compared with the same hour of earlier days, which covers both the daily and the weekly rhythm. -#}
    {% set same_hours = [] %}
    {% for age, value in series.points if series.step == 'hour' and age % 24 == 0 %}
        {% do same_hours.append((age // 24, value)) %}
    {% endfor %}
    {% set by_hour = same_hours | length >= 3 %}
    {% set fit = dq.forecast_growth(series, actual) or dq.forecast(dict(series, points=same_hours, step='day') if by_hour else series) %}
    {% set judgement = dq.compare(fit, fit.means[0], actual, user_limits) %}
    {% for mean in fit.means[1:] %}
        {% if judgement.verdict != 'passed' and (actual - mean) | abs < judgement.details.absolute_deviation %}
            {% do judgement.update(dq.compare(fit, mean, actual, user_limits)) %}
        {% endif %}
    {% endfor %}
    {% if direction == ('spike' if judgement.details.z_score < 0 else 'drop') %}
        {% do judgement.update({'verdict': 'passed'}) %}
    {% endif %}

    {% set ranges, values_by_age = [], dict(series.points) if series.get('range_count') else {} %}
    {% for age, value in series.points[:series.get('range_count', 0)] %}
        {% set peers, cycle = [], 168 if series.points[-1][0] >= 504 else 24 %}
        {% for peer_age in range(age % cycle, 673, cycle) if by_hour and peer_age in values_by_age %}
            {% do peers.append(values_by_age[peer_age]) %}
        {% endfor %}
        {% set mean = dq.quantile(peers, 0.5) if peers else fit.fitted.get(age, fit.means[0]) %}
        {% set range_details = dq.compare(dict(fit, base=fit.bases.get(age, 0)), mean, mean, user_limits).details %}
        {% do ranges.append((age, range_details.expected_min, range_details.expected_max)) %}
    {% endfor %}
    {% do return(dict(judgement, ranges=ranges)) %}
{% endmacro %}


{# Judge the actual value against one expected value of a fit from `forecast`, and return {verdict, limits, details}. #}
{% macro compare(fit, mean, actual, user_limits) %}
    {% set size = (mean - fit.base) | abs %}
    {% set deviation = [fit.share * size, fit.dispersion * size ** 0.5, fit.min_deviation] | max %}
    {% set size_in_z, limits_by_side = size / deviation, {} %}
    {#-
        Real series have long tails, so a steady one gets limits of many deviations. A noisy one gets fewer, the fewest
        for a drop in volume, so that a lost share of a load still shows.
    -#}
    {% for side, min_warning_z, min_failure_z in [('drop', 1.8, 2.6) if fit.is_volume and size >= 30 * fit.dispersion and size_in_z > 3 else ('drop', 3.5, 5), ('spike', 3.5, 5)] %}
        {% set max_z = 0.95 * size_in_z if side == 'drop' and fit.is_never_empty else 1.0e100 %}
        {% set warning_z = [min_warning_z * fit.limit_factor, [5 * fit.limit_factor, 0.2 * size_in_z] | min] | max %}
        {% set failure_z = [min_failure_z * fit.limit_factor, [16, fit.failure_share * size_in_z] | min, 0.2 * size_in_z, warning_z] | max %}
        {% set limits = [] %}
        {% for result, z in [('failed', failure_z), ('warning', warning_z)] if result == 'warning' or fit.is_settled or (fit.is_volume and actual == 0) %}
            {#- dbt 1 and dbt 2 round an exact half in different ways, so there must be none. -#}
            {% do limits.append({'result': result, 'side': 'above', 'value': ([z, max_z] | min + 1.0e-9) | round(2 if max_z < 3 else 1) | string, 'unit': 'z'}) %}
        {% endfor %}
        {% do limits_by_side.update({side: user_limits or limits}) %}
    {% endfor %}
    {% set z_score = (actual - mean) / deviation %}
    {% set limits, exceeded_results = limits_by_side['drop' if z_score < 0 else 'spike'], [] %}
    {% for limit in limits if z_score | abs > limit.value | float %}
        {% do exceeded_results.append(limit.result) %}
    {% endfor %}
    {% set expected_min = mean - limits_by_side.drop[-1].value | float * deviation %}
    {% do return({'verdict': exceeded_results[0] if exceeded_results else 'passed', 'limits': limits, 'details': {
        'mean': mean,
        'standard_deviation': deviation,
        'absolute_deviation': (actual - mean) | abs,
        'z_score': z_score,
        'expected_min': expected_min if fit.is_signed or actual < 0 else [expected_min, 0] | max,
        'expected_max': mean + limits_by_side.spike[-1].value | float * deviation,
        'pattern': fit.pattern,
        'points': fit.points,
    }}) %}
{% endmacro %}


{#
    Return the fit of a series: the keys of fit_pattern, and these.

    means          The expected value, followed by other values that would be no surprise.
    share, dispersion, min_deviation
                   The standard deviation is the largest of: this share of the size, this multiple of the size's
                   square root, and this minimum. The size is the expected value less `base` (`bases` by age).
    limit_factor   The factor that widens the default limits when few points support the fit.
    failure_share  The share of the size beyond which a value fails, if that is beyond the noise too.
    is_settled     Whether the history can tell a weekend from a fault. If not, only 0 may fail by default.
    is_volume      Whether the metric falls in proportion when rows are lost.
#}
{% macro forecast(series) %}
    {% set is_count, by_day = series.metric.endswith('_count'), series.step == 'day' %}
    {% set is_signed = series.metric == 'average' or (series.metric == 'sum' and series.points | map(attribute=1) | min < 0) %}
    {% set is_volume = not is_signed and not series.metric.startswith('missing') %}
    {#- Leave out an emptiness that has lasted longer than a long weekend, so that it never becomes normal. -#}
    {% set nonzero_points = series.points | selectattr(1) | list %}
    {% set empty_count = series.points.index(nonzero_points[0]) if nonzero_points and (is_volume or series.metric == 'sum') else 0 %}
    {% set points = series.points[empty_count:] if empty_count > 3 and series.points | length - empty_count >= 3 else series.points %}
    {#- Under two weeks are too few to fit each weekday, but a working day can be compared with working days alone. -#}
    {% set working_points = [] %}
    {% for age, value in points if by_day and points[-1][0] < 14 and series.date.weekday() < 5 and (series.date.weekday() + 14 - age) % 7 < 5 %}
        {% do working_points.append((age, value)) %}
    {% endfor %}
    {% set points = working_points if working_points | length >= 3 else points %}
    {% set typical = dq.quantile(points[:42] | map(attribute=1) | map('abs'), 0.75) %}
    {% set is_relative = is_volume and typical >= (10 if is_count else 1.0e-9) %}
    {% set fit = dq.fit_pattern(points[:42], by_day, is_relative) %}
    {% set mean = fit.means[0] %}

    {#- A quiet Sunday varies in another way than a Monday, so the noise is measured on points of today's size. -#}
    {% set alike_points = [] %}
    {% for age, value in points[:42] if not (is_relative and fit.is_weekly) or (fit.fitted[age] <= 2 * mean and mean <= 2 * fit.fitted[age]) %}
        {% do alike_points.append((age, value)) %}
    {% endfor %}
    {% set errors, weekdays = [], [] %}
    {% for age, value in (alike_points if alike_points | length >= 8 else points[:42]) %}
        {% if fit.fitted[age] or not is_relative %}
            {% do errors.append((value - fit.fitted[age]) | abs / (fit.fitted[age] if is_relative else 1)) %}
            {% do weekdays.append(age % 7 if fit.is_weekly else 0) %}
        {% endif %}
    {% endfor %}
    {#- Each median fits one point by construction. Errors far beyond the median error are past incidents. -#}
    {% set errors = (errors | sort)[weekdays | unique | list | length:] or [0] %}
    {% set squares = [] %}
    {% for error in errors | select('le', 4.5 * dq.quantile(errors, 0.5)) %}
        {% do squares.append(error * error) %}
    {% endfor %}
    {% set noise = ((squares | sum) / (squares | length)) ** 0.5 %}
    {% set wide_error = dq.quantile(errors, 0.95) * (mean if is_relative else 1) %}

    {#- A series that is often 0 is judged by the size of its earlier bursts. One that is still going on is not among them. -#}
    {% set values = alike_points | map(attribute=1) | map('abs') | list %}
    {% set is_sparse = values.count(0) > 0.2 * (values | length) %}
    {% set bursts = [] %}
    {% for value in values[1:] if is_sparse %}
        {% do bursts.extend([value] if value and not values[loop.index0] else []) %}
    {% endfor %}
    {% set burst = dq.quantile(values[values.index(0):] | select, 0.9) if bursts else 0 %}
    {% set burst = burst if bursts | length >= (2 if is_volume else 3) else [burst, 5 if is_count else 0] | min %}

    {% set row_share = 100 / (series.get('row_count') or 1.0e9) %}
    {% set smallest_step = [0.25, row_share / 2, (row_share * mean | abs) ** 0.5] | max if series.metric == 'missing_percent' else 0.5 if is_count else 1.0e-11 %}
    {#- Reruns on the same data do not show how it varies from day to day. -#}
    {% set min_share = 0.04 if series.step == 'run' and values | unique | list | length < 3 else 0.01 %}
    {% set weekday_values = [] %}
    {% for age, value in points[:42] if by_day and age % 7 == 0 %}
        {% do weekday_values.append(value) %}
    {% endfor %}
    {% do fit.means.extend(weekday_values if weekday_values | length == 1 else []) %}
    {% do fit.update({
        'base': 0,
        'bases': {},
        'share': [noise, [2 * noise, 0.025 if by_day else 0] | min, min_share] | max if is_relative else min_share,
        'dispersion': [1, (2 if mean < 50 else 1) * wide_error / ([mean, 1] | max) ** 0.5] | min if is_count else 0,
        'min_deviation': [0 if is_relative else noise, burst / 2, smallest_step, min_share * typical / 3] | max,
        'failure_share': 0.2 if series.step == 'run' else 0.4,
        'limit_factor': 1 + 2 / (errors | length),
        'is_settled': (not by_day or weekday_values | length > 0 or points | length >= 21) and series.step != 'hour',
        'is_volume': is_volume,
        'is_signed': is_signed,
        'is_never_empty': is_relative and mean >= (10 if is_count else typical / 10) and values | length >= 4 and values.count(0) <= (values | length) // 10,
    }) %}
    {% do return(dq.allow_for_month(fit, points, series.date) if by_day and points[-1][0] >= 28 else fit) %}
{% endmacro %}


{#
    Fit a level, a trend and a weekly rhythm to the points, all by medians. They multiply if `is_relative`,
    and add up otherwise. Return {means, fitted, is_weekly, pattern, points}, where `fitted` is {age: usual value}.
#}
{% macro fit_pattern(points, by_day, is_relative) %}
    {% set values_by_age = dict(points) %}
    {#- Far from 0, multiplying is the same as adding, so one calculation serves both. -#}
    {% set offset = 0 if is_relative else 1000 * (points | map(attribute=1) | map('abs') | max) or 1 %}
    {% set lag, rates = 7 if points | length >= 12 else 2, [] %}
    {% for age, value in points if value + offset > 0 and values_by_age.get(age + lag, 0 - offset) + offset > 0 %}
        {% do rates.append((value + offset) / (values_by_age[age + lag] + offset)) %}
    {% endfor %}
    {% set agreement = 0.25 if rates | length >= 14 else 0.1 %}
    {% set has_trend = rates | length >= 5 and points[0][0] <= 14 and (dq.quantile(rates, agreement) > 1 or dq.quantile(rates, 1 - agreement) < 1) %}
    {#- A slow fortnight is no trend, so only the growth that both halves of the past share counts. -#}
    {% set half = (rates | length) // 2 %}
    {% set growth = dq.quantile([1, dq.quantile(rates[:half], 0.5), dq.quantile(rates[half:], 0.5)], 0.5) ** (1 / lag) if has_trend else 1 %}
    {% set rows = [] %}
    {% for age, value in points %}
        {% do rows.append({'age': age, 'day': age % 7, 'week': loop.index0 // 7, 'value': (value + offset) * growth ** age}) %}
    {% endfor %}

    {#- Each week gets its own level, so that a change of level looks neither like a rhythm nor like noise. -#}
    {% set shapes, overall = [], dq.quantile(rows | map(attribute='value') | select, 0.5) %}
    {% for is_weekly in [false, true] if not is_weekly or (by_day and rows | length >= 11 and rows | selectattr('day', 'eq', 0) | list | length >= 2) %}
        {% set factors, levels, errors = {}, {}, [] %}
        {% for sweep in range(2 if is_weekly else 1) %}
            {% set ratios_by_day, ratios_by_week = {}, {} %}
            {% for row in rows if is_weekly %}
                {% do ratios_by_day.setdefault(row['day'], []).append(row['value'] / levels.get(row['week'], overall)) %}
            {% endfor %}
            {% for day, ratios in ratios_by_day.items() %}
                {% do factors.update({day: dq.quantile(ratios + [1] if ratios | length == 2 else ratios, 0.5)}) %}
            {% endfor %}
            {% for row in rows if row['value'] and factors.get(row['day'], 1) and rows | length >= 21 %}
                {% do ratios_by_week.setdefault(row['week'], []).append(row['value'] / factors.get(row['day'], 1)) %}
            {% endfor %}
            {% for week, ratios in ratios_by_week.items() if ratios | length >= 4 %}
                {% do levels.update({week: dq.quantile(ratios, 0.5)}) %}
            {% endfor %}
        {% endfor %}
        {% set fitted, recent_levels = {}, [] %}
        {% for row in rows %}
            {% set factor = factors.get(row['day'], 1) %}
            {% set usual = factor * levels.get(row['week'], overall) %}
            {% do fitted.update({row['age']: usual / growth ** row['age'] - offset}) %}
            {% do errors.append((row['value'] - usual) | abs) %}
            {% do recent_levels.extend([row['value'] / factor] if factor and row['value'] else []) %}
        {% endfor %}
        {% set means = [] %}
        {% for count in (42, 14, 5) %}
            {% do means.append(factors.get(0, 1) * dq.quantile(recent_levels[:count] or [0], 0.5) - offset) %}
        {% endfor %}
        {% set cost = (errors | sum) / (rows | length - factors | length) %}
        {% do shapes.append({'cost': cost, 'means': [(means | sort)[1]] + means[:2], 'fitted': fitted, 'is_weekly': is_weekly}) %}
    {% endfor %}
    {% set shape = shapes[-1] if shapes[-1].cost < (0.97 if is_relative else 0.85) * shapes[0].cost else shapes[0] %}
    {% do return(dict(shape, points=points | length, pattern=['weekly' if shape.is_weekly, 'trend' if growth != 1] | select | join(', ') or 'flat')) %}
{% endmacro %}


{# Return the value below which this share of the values lies, between two neighbours if need be. #}
{% macro quantile(values, share) %}
    {% set ordered = values | sort %}
    {% set position = share * (ordered | length - 1) %}
    {% set below, above = ordered[position | int], ordered[(position + 0.999) | int] %}
    {% do return(below + (above - below) * (position - position | int)) %}
{% endmacro %}
