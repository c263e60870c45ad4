// Draws a line chart of days or hours, whose points can be reached by mouse, touch and keyboard.

const CHART_HEIGHT = 170;
const PLOT_TOP = 10;
const PLOT_BOTTOM = 148;
const CHARACTER_WIDTH = 7;

const hasValue = (value) => value !== null && value !== undefined;

/** Return each stretch of consecutive items that pass the test, as a list of their indexes. */
function stretchesWhere(items, test) {
  const stretches = [];
  items.forEach((item, index) => {
    if (!test(item)) return;
    const latest = stretches.at(-1);
    if (latest?.at(-1) === index - 1) latest.push(index);
    else stretches.push([index]);
  });
  return stretches;
}

/** Return up to five round numbers, from below the lowest of the values to above the highest. */
function roundTicks(values) {
  const low = Math.min(...values);
  const high = Math.max(...values);
  const leastStep = (high - low || Math.abs(high) || 1) / 3;
  const magnitude = 10 ** Math.floor(Math.log10(leastStep));
  const step = magnitude * [1, 2, 5, 10].find((factor) => factor * magnitude >= leastStep);
  const first = Math.floor(low / step);
  const count = Math.max(1, Math.ceil(high / step) - first) + 1;
  return Array.from({ length: count }, (_, index) => Number(((first + index) * step).toPrecision(12)));
}

const TICK_FORMAT = new Intl.NumberFormat("en", { maximumSignificantDigits: 12 });
const plotLeftOf = (ticks) =>
  10 + CHARACTER_WIDTH * Math.max(...ticks.map((tick) => TICK_FORMAT.format(tick).length));

function chartSvg(points, ticks, width) {
  const plotLeft = plotLeftOf(ticks);
  const pointWidth = (width - plotLeft) / points.length;
  const lastIndex = points.length - 1;
  const x = (index) => plotLeft + (index + 0.5) * pointWidth;
  const y = (value) =>
    PLOT_BOTTOM - ((value - ticks[0]) / (ticks.at(-1) - ticks[0])) * (PLOT_BOTTOM - PLOT_TOP);
  const label = (text, labelX, labelY, anchor) =>
    element("text", { x: labelX, y: labelY, "text-anchor": anchor }, text);
  const column = (selector, index, count, top, bottom) =>
    element(selector, {
      x: x(index) - pointWidth / 2,
      y: top,
      width: pointWidth * count,
      height: bottom - top,
    });

  const noRunBands = stretchesWhere(points, (point) => point.hasNoRun).map((indexes) => [
    column("rect.no-run", indexes[0], indexes.length, PLOT_TOP, PLOT_BOTTOM),
    pointWidth * indexes.length > 7 * CHARACTER_WIDTH &&
      label("no run", (x(indexes[0]) + x(indexes.at(-1))) / 2, PLOT_BOTTOM - 8, "middle"),
  ]);
  const grid = ticks.map((tick) => [
    element("line.grid", { x1: plotLeft, x2: width, y1: y(tick), y2: y(tick) }),
    label(TICK_FORMAT.format(tick), plotLeft - 6, y(tick) + 4, "end"),
  ]);
  const ranges = points.map(
    ({ range }, index) => range && column("rect.expected", index, 1, y(range[1]), y(range[0])),
  );
  // Each point has its own piece of a threshold, so a change of the threshold shows as a step.
  const thresholds = points.map((point, index) =>
    point.thresholds?.map(({ result, value }) => {
      const ends = { x1: x(index) - pointWidth / 2, x2: x(index) + pointWidth / 2 };
      return element(`line.threshold.${result}`, { ...ends, y1: y(value), y2: y(value) });
    }),
  );
  const curves = stretchesWhere(points, (point) => hasValue(point.value)).map((indexes) => {
    const corners = indexes.map((index) => `${x(index).toFixed(1)},${y(points[index].value).toFixed(1)}`);
    return element("path.curve", { d: `M${corners.join("L")}` });
  });
  const dots = points.map(({ value, tone }, index) => {
    const radius = tone || index === lastIndex ? 4 : 2;
    return hasValue(value) && element(`circle.dot.${tone ?? ""}`, { cx: x(index), cy: y(value), r: radius });
  });
  // The last label ends at the edge, and so takes half a label's width from the one before it.
  const labelWidth = CHARACTER_WIDTH * Math.max(...points.map((point) => point.label.length));
  const labelStep = Math.ceil((1.5 * labelWidth + 16) / pointWidth);
  const dateLabels = points.map((point, index) => {
    if (index === lastIndex) return label(point.label, width, CHART_HEIGHT - 4, "end");
    const isLabelled = (lastIndex - index) % labelStep === 0 && x(index) > labelWidth / 2;
    return isLabelled && label(point.label, x(index), CHART_HEIGHT - 4, "middle");
  });
  const attributes = { viewBox: `0 0 ${width} ${CHART_HEIGHT}`, "aria-hidden": "true" };
  return element("svg", attributes, noRunBands, ranges, grid, thresholds, curves, dots, dateLabels);
}

/**
 * Make a row of links or buttons one stop for the Tab key, within which the arrow keys move.
 * Return a caption that shows the label of the one that is pointed at, which touch screens need.
 */
function captionedRow(controls, startIndex = controls.length - 1) {
  const caption = element("p.caption.small", { "aria-hidden": "true" });
  const showLabel = (control) => setChildren(caption, control.getAttribute("aria-label"));
  function makeCurrent(current) {
    for (const control of controls) control.tabIndex = control === current ? 0 : -1;
    showLabel(current);
  }
  controls.forEach((control, index) => {
    const targets = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: controls.length - 1 };
    control.addEventListener("keydown", (event) => {
      if (!(event.key in targets) || event.altKey || event.metaKey) return;
      event.preventDefault();
      controls[targets[event.key]]?.focus();
    });
    control.addEventListener("focus", () => makeCurrent(control));
    control.addEventListener("pointerenter", () => showLabel(control));
  });
  makeCurrent(controls[startIndex]);
  return caption;
}

/**
 * Draw a chart that follows its container's width, and the same figures as a table.
 *
 * A point has a `label`, a `value` and the `words` that describe it. It may have an `href`, a `tone`,
 * `hasNoRun`, an expected `range` as [low, high], and `thresholds` as { result, value }.
 * By default the axis is as long as all of those need.
 */
function lineChart(points, { name, ticks }) {
  ticks ??= roundTicks(
    points
      .flatMap(({ value, range = [], thresholds = [] }) => [
        value,
        ...range,
        ...thresholds.map((line) => line.value),
      ])
      .filter(hasValue),
  );
  const drawing = element("div");
  new ResizeObserver(([{ contentRect }]) => {
    if (contentRect.width) setChildren(drawing, chartSvg(points, ticks, contentRect.width));
  }).observe(drawing);
  const controls = points.map(({ label, words, href }) =>
    element(href ? "a" : "button", { href, "aria-label": `${label}: ${words}` }),
  );
  const overlay = element(
    "div.points",
    { role: "group", "aria-label": name, style: `left: ${plotLeftOf(ticks)}px` },
    controls,
  );
  const figures = points.map(({ label, words, href }) => [
    href ? element("a", { href }, label) : label,
    words,
  ]);
  return element(
    "div",
    element("div.chart", { style: `min-height: ${CHART_HEIGHT}px` }, drawing, overlay),
    captionedRow(controls),
    element("details.small", element("summary.soft", "All the figures"), factList(figures.reverse())),
  );
}
