// A check's page: what it measured, its thresholds and its history, and how to see the bad rows.

const UNIT_NOUNS = { rows: "row", hours: "hour", failures: "failure", columns: "changed column" };

const UNIT_TITLES = {
  rows: "rows",
  percent: "percent",
  hours: "age in hours",
  failures: "failures",
  columns: "changed columns",
  z: "standard deviations from the expected value",
};

function formatMetric(metric, unit) {
  if (unit === "z") return `${formatCount(Math.abs(metric), "standard deviation")} off`;
  if (unit === "percent") return `${formatNumber(metric)}%`;
  return unit in UNIT_NOUNS ? formatCount(metric, UNIT_NOUNS[unit]) : formatNumber(metric);
}

function thresholdWords({ condition, limitWords, unit }) {
  if (condition) return `Judged by dbt: ${condition}`;
  if (limitWords) return limitWords.join(", ");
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
  return element(
    "div",
    element("h3", details.isGrouped ? "Metric of the worst group" : "Metric"),
    element("b", formatMetric(details.metric, details.unit)),
    details.thresholds && gauge(check, details.metric, details.thresholds),
    element("p.soft.small", capitalize(thresholdWords(details))),
    details.unit === "z" &&
      element(
        "p.soft.small",
        "A standard deviation is how far its past values usually were from the expected one.",
      ),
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

function configurationCard(check, details) {
  const asCode = (value) =>
    value !== undefined && element("code", typeof value === "string" ? value : JSON.stringify(value));
  const dictionaryAddress =
    check.asset && companionAddress("table", { id: check.asset.id, column: check.column?.split(", ")[0] });
  const settings = factList([
    ["Test", asCode(details.test ?? "singular")],
    ["Asset", check.asset && assetLink(check.asset)],
    ["Column", asCode(check.column)],
    [
      "Dictionary",
      dictionaryAddress && element("a", { href: dictionaryAddress }, `What ${check.target} means`),
    ],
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

function commandCards({ commandTitle, command, sql }) {
  const noSqlReason =
    "The last run did not compile this check, or its SQL could hold values from a query. " +
    "The command above prints it with --sql.";
  return [
    commandCard(commandTitle, command),
    sql && card("SQL", null, codeBlock(sql, "the SQL")),
    !sql && command?.startsWith("dq rows") && card("SQL", null, emptyNote(noSqlReason)),
  ];
}

async function checkPage(query) {
  const check = checksByKey.get(query.key);
  if (!check) return missingPage("check");
  const details = (await loadDetails()).checks[check.index];
  const earlierRun = check.carriedFrom ? "From an earlier run, " : "";
  const incident = incidents.find((candidate) => candidate.checks.includes(check));
  const incidentLink = incident && element("a", { href: incidentAddress(incident) }, incident.title);
  const measuredAt = details.measuredAt && earlierRun + formatTime(details.measuredAt);
  return [
    element(
      "div",
      element("h1", check.target || check.label),
      check.target && element("p.soft", check.label),
    ),
    element(
      "section.card.summary",
      element("div.line", resultPill(check.result), element("p.lead", capitalize(details.finding ?? ""))),
      waiverNote(check),
      element("p.soft.small", joinFacts(measuredAt, stateWords(check), check.asset?.downstreamWords)),
      incident && element("p.small", "Part of the incident ", incidentLink),
      element("div.measures", metricBlock(check, details), goodRowsBlock(details)),
    ),
    element(
      "div.split",
      element("div.stack", monitorCard(details), historyCard(check, details), commandCards(details)),
      configurationCard(check, details),
    ),
  ];
}
