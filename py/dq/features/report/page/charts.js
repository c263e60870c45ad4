// Lines over the report's days. A day without a value breaks the line.

/** The stretches of days in a row for which `holds` is true, as lists of indexes. */
function stretches(values, holds) {
  const found = [];
  values.forEach((value, index) => {
    if (holds(value)) found.at(-1)?.at(-1) === index - 1 ? found.at(-1).push(index) : found.push([index]);
  });
  return found;
}

const points = (indexes, values, x, y) => indexes.map((index) => `${x(index).toFixed(1)},${y(values[index]).toFixed(1)}`).join("L");
const known = (values) => values.filter((value) => value !== null);
const scoreFloor = (scores) => Math.max(0, Math.min(80, Math.floor((Math.min(...known(scores)) - 5) / 20) * 20));

function sparkline(scores) {
  if (!scores || known(scores).length < 2) return null;
  const low = scoreFloor(scores);
  const [x, y] = [(index) => 1 + (index * 56) / (scores.length - 1), (score) => 23 - ((score - low) * 21) / (100 - low)];
  const path = stretches(scores, (score) => score !== null).map((each) => `M${points(each, scores, x, y)}h0`).join("");
  return h("svg.spark", { width: 58, height: 25, "aria-hidden": "true" }, h("path.curve", { d: path }));
}

/** `limits` are [tone, value, words]. `describe` gives the words for a day that had a run. */
function lineChart(values, { low, high, limits = [], describe, name }) {
  const holder = h("div.chart", { style: "height: 170px" });
  const words = (index) => (past.days[index] ? describe(index) : "no run");
  const ticks = [low, (low + high) / 2, high];

  function draw(width) {
    const [left, top, bottom] = [10 + 6.5 * Math.max(...ticks.map((tick) => number(tick).length)), 10, 148];
    const step = (width - left - 4) / values.length;
    const x = (index) => left + (index + 0.5) * step;
    const y = (value) => bottom - ((value - low) / (high - low || 1)) * (bottom - top);
    const band = (selector, indexes, ...children) =>
      h(selector, { x: x(indexes[0]) - step / 2, y: top, width: step * indexes.length, height: bottom - top }, children);
    const rule = (selector, value) => h(selector, { x1: left, x2: width - 4, y1: y(value), y2: y(value) });
    const label = (text, at, height, anchor, selector = "text") => h(selector, { x: at, y: height, "text-anchor": anchor }, text);
    const last = values.length - 1;
    return h(
      "svg",
      { width, height: 170, role: "img", "aria-label": `${name} by day. The table below has the figures.` },
      stretches(past.days, (each) => !each).map((each) => [
        band("rect.no-run", each),
        step * each.length > 30 && label("no run", (x(each[0]) + x(each.at(-1))) / 2, bottom - 8, "middle"),
      ]),
      ticks.map((tick) => [rule("line.grid", tick), label(number(tick), left - 6, y(tick) + 4, "end")]),
      stretches(values, (value) => value !== null).map((each) => [
        h("path.area", { d: `M${x(each[0])},${bottom}L${points(each, values, x, y)}V${bottom}Z` }),
        h("path.curve", { d: `M${points(each, values, x, y)}` }),
        each.map((index) => h("circle.dot", { cx: x(index), cy: y(values[index]), r: index === last ? 4 : 2 })),
      ]),
      limits.map(([tone, value, text], index) => [
        rule(`line.limit.${tone}`, value),
        label(text, index % 2 ? left + width / 3 : left + 4, y(value) - 4, "start", `text.tone.${tone}`),
      ]),
      [0, 10, 20, last].map((index) => label(day(past.dates[index]), index === last ? width : x(index), 166, index === last ? "end" : "middle")),
      values.map((_, index) => band("rect.reach", [index], h("title", `${day(past.dates[index])}: ${words(index)}`))),
    );
  }
  new ResizeObserver(([{ contentRect }]) => contentRect.width && fill(holder, draw(contentRect.width))).observe(holder);
  const table = facts(past.dates.map((date, index) => [day(date), words(index)]).reverse());
  return [holder, h("details.small", h("summary.soft", "Day by day"), table)];
}

const pastTitle = () => `Last ${past.dates.length} days` + (past.simulated ? `, simulated until ${day(past.simulated)}` : "");

function scoreTrend(scores, extra = () => "") {
  if (!past) return h("div", h("h2", "Trend"), empty("This report was made without history."));
  const describe = (index) => (scores[index] === null ? "nothing scored" : `score ${scores[index]}`) + extra(index);
  const chart = known(scores).length ? lineChart(scores, { low: scoreFloor(scores), high: 100, describe, name: "The score" }) : empty("Nothing was scored in these days.");
  return h("div", h("div.heading", h("h2", "Trend"), h("span.soft.small", pastTitle())), chart);
}
