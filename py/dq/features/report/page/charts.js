// Draws line charts of the report's days. A day without a value breaks the line.
// A day is an index into the history's dates.

const CHART_HEIGHT = 170;
const PLOT_TOP = 10;
const PLOT_BOTTOM = 148;

const hasValue = (value) => value !== null;

/** Return each stretch of consecutive days whose values pass the test, as a list of days. */
function stretchesWhere(values, test) {
  const stretches = [];
  values.forEach((value, day) => {
    if (!test(value)) return;
    const latest = stretches.at(-1);
    if (latest?.at(-1) === day - 1) latest.push(day);
    else stretches.push([day]);
  });
  return stretches;
}

/** Return the points of an SVG path. `x` scales a day, and `y` a value. */
function pathPoints(days, values, x, y) {
  return days.map((day) => `${x(day).toFixed(1)},${y(values[day]).toFixed(1)}`).join("L");
}

/** Return where a score axis starts: a multiple of 20, up to 80, that leaves room under the lowest score. */
function scoreFloor(scores) {
  const lowest = Math.min(...scores.filter(hasValue));
  return Math.max(0, Math.min(80, Math.floor((lowest - 5) / 20) * 20));
}

function sparkline(scores) {
  if (!scores || scores.filter(hasValue).length < 2) return null;
  const floor = scoreFloor(scores);
  const x = (day) => 1 + (day * 56) / (scores.length - 1);
  const y = (score) => 23 - ((score - floor) * 21) / (100 - floor);
  // "h0" makes a stretch of one day show as a dot.
  const paths = stretchesWhere(scores, hasValue).map((days) => `M${pathPoints(days, scores, x, y)}h0`);
  return element(
    "svg.spark",
    { width: 58, height: 25, "aria-hidden": "true" },
    element("path.curve", { d: paths.join("") }),
  );
}

function chartSvg(values, width, { low, high, limits = [], name }, dayWords) {
  const ticks = [low, (low + high) / 2, high];
  const plotLeft = 10 + 6.5 * Math.max(...ticks.map((tick) => formatNumber(tick).length));
  const dayWidth = (width - plotLeft - 4) / values.length;
  const lastDay = values.length - 1;
  const x = (day) => plotLeft + (day + 0.5) * dayWidth;
  const y = (value) => PLOT_BOTTOM - ((value - low) / (high - low || 1)) * (PLOT_BOTTOM - PLOT_TOP);

  function band(selector, days, ...children) {
    const size = { width: dayWidth * days.length, height: PLOT_BOTTOM - PLOT_TOP };
    return element(selector, { x: x(days[0]) - dayWidth / 2, y: PLOT_TOP, ...size }, children);
  }
  const horizontalLine = (selector, value) =>
    element(selector, { x1: plotLeft, x2: width - 4, y1: y(value), y2: y(value) });
  const label = (text, labelX, labelY, anchor, selector = "text") =>
    element(selector, { x: labelX, y: labelY, "text-anchor": anchor }, text);

  const noRunBands = stretchesWhere(dailyHistory.tallies, (tally) => !tally).map((days) => {
    const middle = (x(days[0]) + x(days.at(-1))) / 2;
    const hasRoomForLabel = dayWidth * days.length > 30;
    return [band("rect.no-run", days), hasRoomForLabel && label("no run", middle, PLOT_BOTTOM - 8, "middle")];
  });
  const grid = ticks.map((tick) => [
    horizontalLine("line.grid", tick),
    label(formatNumber(tick), plotLeft - 6, y(tick) + 4, "end"),
  ]);
  const curves = stretchesWhere(values, hasValue).map((days) => {
    const points = pathPoints(days, values, x, y);
    return [
      element("path.area", { d: `M${x(days[0])},${PLOT_BOTTOM}L${points}V${PLOT_BOTTOM}Z` }),
      element("path.curve", { d: `M${points}` }),
      days.map((day) =>
        element("circle.dot", { cx: x(day), cy: y(values[day]), r: day === lastDay ? 4 : 2 }),
      ),
    ];
  });
  const limitLines = limits.map(({ result, value, words }, index) => {
    // Every second label is moved right, so that the labels of two close limits do not overlap.
    const labelX = index % 2 ? plotLeft + width / 3 : plotLeft + 4;
    return [
      horizontalLine(`line.limit.${result}`, value),
      label(words, labelX, y(value) - 4, "start", `text.tone.${result}`),
    ];
  });
  const dateOf = (day) => formatDay(dailyHistory.dates[day]);
  const dateLabels = [
    [0, 10, 20].map((day) => label(dateOf(day), x(day), CHART_HEIGHT - 4, "middle")),
    label(dateOf(lastDay), width, CHART_HEIGHT - 4, "end"),
  ];
  const tooltips = values.map((_, day) =>
    band("rect.day-hover", [day], element("title", `${dateOf(day)}: ${dayWords(day)}`)),
  );
  const description = `${name} by day. The table below has the figures.`;
  const attributes = { width, height: CHART_HEIGHT, role: "img", "aria-label": description };
  return element("svg", attributes, noRunBands, grid, curves, limitLines, dateLabels, tooltips);
}

/**
 * Draw a chart that follows its container's width, and the same figures as a table.
 * The options are the axis's `low` and `high`, the `name` of what is drawn, `limits` as
 * { result, value, words }, and `describeDay`, which gives the words for a day that had a run.
 */
function lineChart(values, options) {
  const dayWords = (day) => (dailyHistory.tallies[day] ? options.describeDay(day) : "no run");
  const container = element("div.chart", { style: `height: ${CHART_HEIGHT}px` });
  const observer = new ResizeObserver(([{ contentRect }]) => {
    if (contentRect.width) setChildren(container, chartSvg(values, contentRect.width, options, dayWords));
  });
  observer.observe(container);
  const table = factList(dailyHistory.dates.map((date, day) => [formatDay(date), dayWords(day)]).reverse());
  return [container, element("details.small", element("summary.soft", "Day by day"), table)];
}

function periodWords() {
  const { dates, simulatedUntil } = dailyHistory;
  const simulated = simulatedUntil ? `, simulated until ${formatDay(simulatedUntil)}` : "";
  return `Last ${dates.length} days${simulated}`;
}

/** Draw the daily scores under a heading. `moreWords` adds to what is said of a day. */
function scoreTrend(scores, moreWords = () => "") {
  if (!dailyHistory)
    return element("div", element("h2", "Trend"), emptyNote("This report was made without history."));
  const describeDay = (day) =>
    (hasValue(scores[day]) ? `score ${scores[day]}` : "nothing scored") + moreWords(day);
  const chart = scores.some(hasValue)
    ? lineChart(scores, { low: scoreFloor(scores), high: 100, describeDay, name: "The score" })
    : emptyNote("Nothing was scored in these days.");
  return element("div", element("div.heading", element("h2", "Trend"), sideNote(periodWords())), chart);
}
