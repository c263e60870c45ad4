// A check's page: what it measured, its thresholds and its history, and how to see the bad rows.

// past.py writes these letters.
const RESULT_BY_CODE = {
  p: "passed",
  w: "warning",
  f: "failed",
  e: "error",
  d: "no_data",
  n: "not_evaluated",
};
const UNIT_NOUNS = { rows: "row", hours: "hour", failures: "failure", columns: "changed column" };

function formatMetric(metric, unit) {
  if (unit === "z") return `z ${formatNumber(metric)}`;
  if (unit === "percent") return `${formatNumber(metric)}%`;
  return unit in UNIT_NOUNS ? formatCount(metric, UNIT_NOUNS[unit]) : formatNumber(metric);
}

/** Return the limits that can be given in the metric's unit. Rows and percent convert by the rows scanned. */
function limitsInMetricUnit({ limits = [], unit, rowsScanned, isGrouped }) {
  const factorByUnit = { [unit]: 1 };
  // A group's metric does not convert by the rows of the whole table.
  const rows = isGrouped ? 0 : rowsScanned;
  if (rows && unit === "rows") factorByUnit.percent = rows / 100;
  if (rows && unit === "percent") factorByUnit.rows = 100 / rows;
  return limits
    .filter((limit) => limit.value !== null && limit.unit in factorByUnit)
    .map(({ result, value, unit: limitUnit, words }) => ({
      result,
      value: value * factorByUnit[limitUnit],
      words,
    }));
}

function thresholdWords({ condition, limits, unit }) {
  if (condition) return `Judged by dbt: ${condition}`;
  if (limits) return limits.map((limit) => limit.words).join(", ");
  return unit === "failures" ? "dbt's own count, which is not always one of rows" : "no threshold";
}

/** Draw the metric as a bar, with a mark at each limit. */
function gauge(check, metric, limits) {
  const values = [0, metric, ...limits.map((limit) => limit.value)];
  const low = Math.min(...values);
  const high = Math.max(...values) * 1.15 || 1;
  const position = (value) => `${(100 * (value - low)) / (high - low)}%`;
  const bar = element(`span.${RESULTS[check.result].tone}`, { style: `width: ${position(metric)}` });
  const marks = limits.map(({ result, value, words }) =>
    element(`i.${result}`, { style: `left: ${position(value)}`, title: words }),
  );
  return element("div.gauge", { "aria-hidden": "true" }, bar, marks);
}

function metricBlock(check, details) {
  if (details.metric === undefined) return null;
  const limits = limitsInMetricUnit(details);
  return element(
    "div",
    element("h3", details.isGrouped ? "Metric of the worst group" : "Metric"),
    element("b", formatMetric(details.metric, details.unit)),
    limits.length > 0 && gauge(check, details.metric, limits),
    element("p.soft.small", capitalize(thresholdWords(details))),
  );
}

function goodRowsBlock({ rowsScanned, failedRows, goodRowsPercent }) {
  const heading = element("h3", "Good rows");
  if (rowsScanned === 0) return element("div", heading, element("p.soft", "There were no rows to judge."));
  if (goodRowsPercent === undefined) {
    return element(
      "div",
      heading,
      element("p.soft", "Unknown: this result does not count good and bad rows."),
    );
  }
  const goodRows = rowsScanned - failedRows;
  const segments = [
    goodRows > 0 && element("span.passed", { style: `flex: ${goodRows}` }),
    failedRows > 0 && element("span.failed", { style: `flex: ${failedRows}` }),
  ];
  return element(
    "div",
    heading,
    element("b", `${goodRowsPercent}%`),
    element("div.bar", { "aria-hidden": "true" }, segments),
    element("p.soft.small", `${formatNumber(failedRows)} bad of ${formatCount(rowsScanned, "row")} judged`),
  );
}

const NO_RUN = { tone: "", sign: "·", words: "no run" };
const NO_SUCH_CHECK = { ...NO_RUN, words: "no such check" };

/** Return the tone, sign and words for the check's result on a day. */
function resultOnDay(details, day) {
  const result = RESULT_BY_CODE[details.dailyResults[day]];
  if (result) return RESULTS[result];
  return dailyHistory.tallies[day] ? NO_SUCH_CHECK : NO_RUN;
}

function metricChart(details) {
  const { dailyMetrics = [], unit } = details;
  const metrics = dailyMetrics.filter(hasValue);
  if (metrics.length < 2) return null;
  function describeDay(day) {
    const { words } = resultOnDay(details, day);
    return hasValue(dailyMetrics[day]) ? `${words}, ${formatMetric(dailyMetrics[day], unit)}` : words;
  }
  const limits = limitsInMetricUnit(details);
  const values = [0, ...metrics, ...limits.map((limit) => limit.value)];
  const low = Math.min(...values);
  const high = Number((Math.max(...values) * 1.2 || 1).toPrecision(2));
  return element("div", lineChart(dailyMetrics, { low, high, limits, describeDay, name: "The metric" }));
}

function historyCard(details) {
  if (!dailyHistory) return card("History", null, emptyNote("This report was made without history."));
  const dates = dailyHistory.dates.map(formatDay);
  const squares = dates.map((date, day) => {
    const { tone, sign, words } = resultOnDay(details, day);
    return element(`li.${tone}`, { title: `${date}: ${words}`, "aria-label": `${date}: ${words}` }, sign);
  });
  const axis = element("p.heading.soft.small", element("span", dates[0]), element("span", dates.at(-1)));
  const legend = [...TALLY_PARTS, NO_RUN].map(({ tone, sign, words }) =>
    element("li", element(`b.tone.${tone}`, sign), words),
  );
  const results = element("div", element("ol.days", squares), axis, element("ul.legend", legend));
  return card("History", sideNote(periodWords()), element("div.stack", results, metricChart(details)));
}

function configurationCard(check, details) {
  const asCode = (value) =>
    value !== undefined && element("code", typeof value === "string" ? value : JSON.stringify(value));
  const settings = factList([
    ["Test", asCode(details.test ?? "singular")],
    ["Asset", check.asset && assetLink(check.asset)],
    ["Column", asCode(check.column)],
    ...Object.entries(details.arguments ?? {}).map(([name, value]) => [name, asCode(value)]),
    ["Where", asCode(details.where)],
    ["Dimension", check.dimension],
    ["Severity", check.severity + (check.unscored ? ", not scored" : "")],
    ["Owner", ownerWords(check)],
    ["Tags", check.tags.join(", ")],
    ["Description", details.description],
    ["File", asCode(details.file)],
    ["Id", asCode(details.id)],
  ]);
  return card("Configuration", null, settings);
}

/** Show the command to run next and the check's SQL. A check that has no command gets neither. */
function commandCards({ command, sql }) {
  if (!command) return null;
  const title = command.startsWith("dq history") ? "To accept the change" : "To see the rows";
  const noSqlReason =
    "The last run did not compile this check, or its SQL could hold values from a query. " +
    "The command above prints it with --sql.";
  return [
    card(title, sideNote("run this in the dbt project"), codeBlock(command, "the command")),
    card("SQL", null, sql ? codeBlock(sql, "the SQL") : emptyNote(noSqlReason)),
  ];
}

async function checkPage(query) {
  const check = checksByKey.get(query.key);
  if (!check) return missingPage("check");
  const details = (await loadDetails()).checks[check.index];
  const earlierRun = check.carriedFrom ? "From an earlier run, " : "";
  const measuredAt = details.measuredAt && earlierRun + formatTime(details.measuredAt);
  return [
    element(
      "div",
      element("h1", check.target || check.label),
      check.target && element("p.soft", check.label),
    ),
    element(
      "section.card",
      element("div.line", resultPill(check.result), element("p.lead", capitalize(details.finding ?? ""))),
      waiverNote(check),
      element("p.soft.small", joinFacts(measuredAt, stateWords(check), check.asset?.downstreamWords)),
      element("div.measures", metricBlock(check, details), goodRowsBlock(details)),
    ),
    element(
      "div.split",
      element("div.stack", historyCard(details), commandCards(details)),
      configurationCard(check, details),
    ),
  ];
}
