// One check: what it found, against what, over time, and how to see the rows.

const RESULT_OF_CODE = { p: "passed", w: "warning", f: "failed", e: "error", d: "no_data", n: "not_evaluated" };
const UNITS = { percent: "%", rows: " rows", hours: " hours", failures: " failures", columns: " changed columns" };
const withUnit = (value, unit) => (unit === "z" ? `z ${number(value)}` : number(value) + (UNITS[unit] ?? "").replace(/s$/, value === 1 ? "" : "s"));

/** The limits in the metric's unit, as [result, value, words]. Rows and percent convert by the rows judged. */
function comparableLimits({ limits = [], unit, rows }) {
  const factors = { [unit]: 1, ...(rows && { rows: { percent: rows / 100 }, percent: { rows: 100 / rows } }[unit]) };
  return limits.filter(([, , value, own]) => value !== null && own in factors).map(([result, , value, own, words]) => [result, value * factors[own], words]);
}

function metricGauge(check, own) {
  if (own.metric === undefined) return null;
  const limits = comparableLimits(own);
  const values = [0, own.metric, ...limits.map(([, value]) => value)];
  const [low, high] = [Math.min(...values), Math.max(...values) * 1.15 || 1];
  const share = (value) => `${(100 * (value - low)) / (high - low)}%`;
  const marks = limits.map(([result, value, words]) => h(`i.${result}`, { style: `left: ${share(value)}`, title: words }));
  const gauge = limits.length > 0 && h("div.gauge", { "aria-hidden": "true" }, h(`span.${RESULTS[check.result][0]}`, { style: `width: ${share(own.metric)}` }), marks);
  const rule = own.condition ? `Judged by dbt: ${own.condition}` : own.limits?.map((limit) => limit[4]).join(", ");
  return h("div", h("h3", "Metric"), h("b", withUnit(own.metric, own.unit)), gauge, h("p.soft.small", sentence(rule ?? (own.unit === "failures" ? "dbt's own count, which is not always one of rows" : "no threshold"))));
}

function goodRows({ rows, bad }) {
  if (!rows || bad === undefined) return h("div", h("h3", "Good rows"), h("p.soft", rows === 0 ? "There were no rows to judge." : "Unknown: this result does not count good and bad rows."));
  // Rounded down, so that 100% means every row.
  const share = Math.floor((1e4 * (rows - bad)) / rows) / 100;
  const parts = [rows > bad && h("span.passed", { style: `flex: ${rows - bad}` }), bad > 0 && h("span.failed", { style: `flex: ${bad}` })];
  return h("div", h("h3", "Good rows"), h("b", `${share}%`), h("div.bar", { "aria-hidden": "true" }, parts), h("p.soft.small", `${number(bad)} bad of ${count(rows, "row")} judged`));
}

function historyCard(own) {
  if (!past) return card("History", null, empty("This report was made without history."));
  const resultOn = (index) => RESULTS[RESULT_OF_CODE[own.results[index]]] ?? ["", "·", past.days[index] ? "no such check" : "no run"];
  const days = past.dates.map((date, index) => {
    const [tone, sign, words] = resultOn(index);
    return h(`li.${tone}`, { title: `${day(date)}: ${words}`, "aria-label": `${day(date)}: ${words}` }, sign);
  });
  let chart = null;
  if (known(own.metrics ?? []).length > 1) {
    const limits = comparableLimits(own);
    const values = [0, ...known(own.metrics), ...limits.map(([, value]) => value)];
    const describe = (index) => resultOn(index)[2] + (own.metrics[index] === null ? "" : `, ${withUnit(own.metrics[index], own.unit)}`);
    const high = Number((Math.max(...values) * 1.2 || 1).toPrecision(2));
    chart = lineChart(own.metrics, { low: Math.min(...values), high, limits, describe, name: "The metric" });
  }
  const ends = h("p.heading.soft.small", h("span", day(past.dates[0])), h("span", day(past.dates.at(-1))));
  const legend = h("ul.legend", [...PARTS, ["", "·", "no run"]].map(([tone, sign, words]) => h("li", h(`b.tone.${tone}`, sign), words)));
  return card("History", h("span.soft.small", pastTitle()), h("div.stack", h("div", h("ol.days", days), ends, legend), chart && h("div", chart)));
}

async function checkPage(state) {
  const check = checksByKey.get(state.key);
  if (!check) return missingPage("check");
  const own = (await details()).checks[check.index];
  const literal = (value) => value !== undefined && h("code", typeof value === "string" ? value : JSON.stringify(value));
  const configuration = facts([
    ["Test", literal(own.test ?? "singular")],
    ["Asset", check.asset && h("a", { href: assetAddress(check.asset) }, check.asset.label)],
    ["Column", literal(check.column)],
    ...Object.entries(own.arguments ?? {}).map(([name, value]) => [name, literal(value)]),
    ["Where", literal(own.where)],
    ["Dimension", check.dimension],
    ["Severity", check.severity + (check.unscored ? ", not scored" : "")],
    ["Owner", check.owners.join(", ") || "no owner"],
    ["Tags", check.tags.join(", ")],
    ["Description", own.description],
    ["File", literal(own.file)],
    ["Id", literal(own.id)],
  ]);
  const when = joined(own.at && `${check.carried ? "From an earlier run, " : ""}${moment(own.at)}`, stateWords(check), check.asset?.feeds);
  const accepts = own.command?.startsWith("dq history");
  return [
    h("div", h("h1", check.place || check.label), check.place && h("p.soft", check.label)),
    h(
      "section.card",
      h("div.line", pill(check.result), h("p.lead", sentence(own.finding ?? ""))),
      h("p.soft.small", when),
      h("div.measures", metricGauge(check, own), goodRows(own)),
    ),
    h(
      "div.split",
      h(
        "div.stack",
        historyCard(own),
        own.command && card(accepts ? "To accept the change" : "To see the rows", h("span.soft.small", "run this in the dbt project"), code(own.command, "the command")),
        own.command && card("SQL", null, own.sql ? code(own.sql, "the SQL") : empty("The last run did not compile this check, or its SQL could hold values from a query. The command above prints it with --sql.")),
      ),
      card("Configuration", null, configuration),
    ),
  ];
}
