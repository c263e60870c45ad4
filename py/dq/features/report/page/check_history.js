// A check's past: its result on each day, and the chart of its metric or, for a monitor, of its values.

const NO_SUCH_CHECK = { ...NO_RUN, words: "the report had no such check" };
// The expected range is too thin to see if it is less than this share of the chart's height.
const MIN_VISIBLE_RANGE = 0.08;

/** Return the tone, sign and words for the check's result on a day. */
function resultOnDay(details, day) {
  const { result, isEarlier } = unpackDay(details, day);
  if (isEarlier) {
    const { tone, sign, words } = RESULTS[result];
    return { tone: `${tone}.is-earlier`, sign, words: `${words}, the result of an earlier day` };
  }
  if (result) return RESULTS[result];
  return dailyHistory.tallies[day] ? NO_SUCH_CHECK : NO_RUN;
}

const chartLegend = (items) =>
  element(
    "ul.legend",
    items.map(([selector, words]) => element("li", element(`i.${selector}`), words)),
  );

/** List each threshold that the chart draws, with its days if it did not hold on all of them. */
function thresholdLegend(thresholdChanges) {
  const periods = [];
  thresholdChanges.forEach(([firstDay, thresholds], index) => {
    const endDay = thresholdChanges[index + 1]?.[0];
    for (const { result, words } of thresholds) {
      const running = periods.find((period) => period.words === words && period.endDay === firstDay);
      if (running) running.endDay = endDay;
      else periods.push({ result, words, firstDay: index ? firstDay : null, endDay });
    }
  });
  const items = periods.map(({ result, words, firstDay, endDay }) => {
    const from = hasValue(firstDay) ? ` from ${dayLabel(firstDay)}` : "";
    const until = hasValue(endDay) ? ` until ${dayLabel(endDay - 1)}` : "";
    return [`threshold.${result}`, words + from + until];
  });
  return items.length > 0 && chartLegend(items);
}

function metricChart(check, details) {
  if (!details.dailyChart) return null;
  const { unit, metrics, thresholdChanges } = details.dailyChart;
  const points = metrics.map((metric, day) => {
    const { tone, words } = resultOnDay(details, day);
    const thresholds = hasValue(metric) ? thresholdChanges.findLast(([firstDay]) => firstDay <= day)[1] : [];
    const figures = [
      words,
      hasValue(metric) && formatMetric(metric, unit),
      thresholds.map((line) => line.words),
    ];
    return {
      label: dayLabel(day),
      value: metric,
      words: joinFacts(...figures),
      href: dayAddress(day, { asset: check.asset?.label }),
      tone: ["failed", "warning"].includes(tone) ? tone : null,
      hasNoRun: !dailyHistory.tallies[day],
      thresholds,
    };
  });
  const values = points.flatMap(({ value, thresholds }) => [value, ...thresholds.map((line) => line.value)]);
  const ticks = roundTicks([0, ...values.filter(hasValue)]);
  const name = capitalize(`${UNIT_TITLES[unit] ?? "the metric"} by day`);
  return element(
    "div",
    element("h3", name),
    lineChart(points, { name, ticks }),
    thresholdLegend(thresholdChanges),
  );
}

function historyCard(check, details) {
  if (!dailyHistory) return card("History", null, emptyNote("This report was made without history."));
  const strip = dayStrip((day) => ({
    ...resultOnDay(details, day),
    href: dayAddress(day, { asset: check.asset?.label }),
  }));
  const legend = [...TALLY_PARTS, NO_RUN].map(({ tone, sign, words }) =>
    element("li", element(`b.tone.${tone}`, sign), words),
  );
  const earlierNote =
    /[A-Z]/.test(details.dailyResults) && element("li", "an outline is an earlier day's result");
  const results = element("div", strip, element("ul.legend", legend, earlierNote));
  const chart = !details.monitor && metricChart(check, details);
  return card("History", sideNote(periodWords()), element("div.stack", results, chart));
}

function monitorPoint([start, value, low, high], bucket) {
  const label = formatDay(start.slice(0, 10)) + (bucket === "hour" ? ` ${start.slice(11, 16)}` : "");
  const valueWords = hasValue(value) ? formatNumber(value) : "no value";
  if (!hasValue(low) || !hasValue(high)) return { label, value, words: `${valueWords}, not checked` };
  const isOutside = hasValue(value) && (value < low || value > high);
  const bounds = `${formatNumber(low)} to ${formatNumber(high)}`;
  const rangeWords = isOutside ? `outside the expected ${bounds}` : `expected ${bounds}`;
  return {
    label,
    value,
    range: [low, high],
    tone: isOutside ? "failed" : null,
    words: `${valueWords}, ${rangeWords}`,
  };
}

/** A table that grows would hide its narrow range, so that is also drawn on its own, around zero. */
function differenceChart(points, metric) {
  const judged = points.filter(({ range, value }) => range && hasValue(value));
  const values = judged.flatMap(({ range }) => range);
  const widestRange = Math.max(...judged.map(({ range }) => range[1] - range[0]));
  if (!judged.length || widestRange >= MIN_VISIBLE_RANGE * (Math.max(...values) - Math.min(...values)))
    return null;
  const differences = points.map((point) => {
    if (!judged.includes(point)) return { ...point, value: null, range: undefined };
    const middle = (point.range[0] + point.range[1]) / 2;
    return { ...point, value: point.value - middle, range: point.range.map((end) => end - middle) };
  });
  const name = `Difference from the expected ${metric}`;
  return element("div", element("h3", name), lineChart(differences, { name }));
}

function monitorCard({ monitor }) {
  if (!monitor) return null;
  const { metric, bucket, isWorstGroup } = monitor;
  const points = monitor.points.map((point) => monitorPoint(point, bucket));
  const name = `${capitalize(metric)} by ${bucket}${isWorstGroup ? ", in the worst group" : ""}`;
  const legend = chartLegend([
    ["expected", "the expected range"],
    ["dot.failed", "outside it"],
  ]);
  return card(
    name,
    legend,
    element("div.stack", lineChart(points, { name }), differenceChart(points, metric)),
  );
}
