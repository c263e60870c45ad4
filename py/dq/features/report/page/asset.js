// An asset's page: its scores, checks, columns and gaps, what feeds it and what it feeds.

/** List all that lies on one side of the asset, the worst first. `side` is "parents" or "children". */
function relativesCard(asset, side, title, noneWords) {
  const relatives = relativesOf([asset], side);
  relatives.delete(asset);
  const nodes = mostUrgentFirst(relatives);
  const isExposure = (node) => node.kind === "exposure";
  function row(node) {
    const { tone, words } = nodeState(node);
    const name = node.tally ? assetLink(node) : element("span.name", node.label);
    return element(
      "li.heading",
      element("span", name, asset[side].includes(node) && [" ", sideNote("directly")]),
      element(`span.small.tone.${tone === "gap" ? "unchecked" : tone}`, words),
    );
  }
  const list = element("ul.rows");
  const exposuresFirst = [...nodes.filter(isExposure), ...nodes.filter((node) => !isExposure(node))];
  return card(
    title,
    sideNote(nodeCountWords(nodes)),
    list,
    paginate(list, exposuresFirst, row, 10),
    !nodes.length && emptyNote(noneWords),
  );
}

function lineageCard(asset) {
  if (!asset.parents.length && !asset.children.length) return null;
  return card("Lineage", sideNote("what it reads, and what reads it"), neighbourGraph(asset));
}

/** List the open incidents that show on the asset, or that began upstream of it. */
function assetIncidentsCard(asset) {
  const upstream = relativesOf([asset], "parents").add(asset);
  const related = incidents.filter(
    ({ cause, affected }) => upstream.has(cause) || affected.some((node) => upstream.has(node)),
  );
  if (!related.length) return null;
  function row(incident) {
    const isHere = incident.cause === asset || incident.affected.includes(asset);
    return element(
      "li.line",
      incidentPill(incident),
      element("a.name", { href: incidentAddress(incident) }, incident.title),
      sideNote(joinFacts(!isHere && "upstream", incident.isWaived && "waived")),
    );
  }
  const list = element("ul.rows");
  return card("Incidents", null, list, paginate(list, related, row, 5));
}

/** `check.column` holds all of a check's columns, separated by commas. */
const testsColumn = (check, column) =>
  `, ${check.column}, `.toLowerCase().includes(`, ${column}, `.toLowerCase());

function dimensionLink(check) {
  const { tone, sign, words } = RESULTS[check.result];
  const attributes = { href: checkAddress(check), title: `${check.label}: ${words}` };
  return element(`a.tone.${tone}`, attributes, `${sign} ${check.dimension}`);
}

function columnsCard(asset, columnScores = []) {
  const note = sideNote("those named in the YAML");
  if (!columnScores.length) return card("Columns", note, emptyNote("No column is documented or checked."));
  function row([column, score, goodRows]) {
    const links = asset.tableChecks.filter((check) => testsColumn(check, column)).map(dimensionLink);
    const href = companionAddress("table", { id: asset.id, column });
    return element(
      "tr",
      element("td", element(href ? "a" : "span", { href }, element("code", column))),
      element("td", score ?? element("span.soft", "none")),
      element("td", goodRows || element("span.soft", "unknown")),
      element("td", element("div.line", links.length ? links : element("span.tone.unchecked", "no check"))),
    );
  }
  const body = element("tbody");
  const table = element("table.columns", tableHead(["Column", "Score", "Good rows", "Checks"]), body);
  return card("Columns", note, table, paginate(body, columnScores, row));
}

/** List the gaps with the command that adds checks for them, and then what does not apply. */
function gapsCard(asset, { gaps = [], gapCommand }, linkedDimension) {
  const accuracyNote = ": only you know a trusted table to compare it with, using dq.comparison";
  const gapRows = gaps.map((dimension) =>
    element(
      "li",
      { "data-linked": dimension === linkedDimension, tabindex: -1 },
      element("b", capitalize(dimension)),
      " has no check",
      dimension === "accuracy" && element("span.soft", accuracyNote),
    ),
  );
  const reasonRows = Object.entries(asset.notApplicable).map(([dimension, reason]) =>
    element("li.soft", `${capitalize(dimension)} does not apply: ${reason}`),
  );
  if (!gapRows.length && !reasonRows.length) return null;
  const advice = gapCommand && [
    element(
      "p.soft.small",
      "Run this in the dbt project. It adds the checks that the table's data points to, and says why if it " +
        "leaves a gap open. Without its last option, it only lists them.",
    ),
    codeBlock(gapCommand, "the command"),
  ];
  const exemption =
    gaps.length > 0 &&
    element(
      "p.soft.small",
      "If a dimension does not apply, list it in ",
      element("code", "meta.dq_not_applicable"),
      ".",
    );
  return card("Gaps", null, advice, element("ul.rows", gapRows, reasonRows), exemption);
}

function assetChecksCard(asset) {
  if (!asset.tableChecks.length) {
    return card(
      "Checks",
      null,
      emptyNote(mayHaveOtherChecks(asset) ? "None is in this report." : "It has no check."),
    );
  }
  const body = element("tbody");
  const row = (check) => checkRow(check, ["result", "check", "severity"]);
  return card(
    "Checks",
    asset.sameTableWords && sideNote("under every name of its table"),
    element("table.checks", body),
    paginate(body, worstFirst(asset.tableChecks), row, 20),
  );
}

function assetScoresCard(asset, dailyScores) {
  const tiles = DIMENSIONS.filter((_, index) => asset.cells[index] !== "none").map((dimension) =>
    element(
      "li.tile",
      { style: "padding: 0; text-align: center" },
      element("h3", dimension),
      assetCell(asset, dimension, dimension),
    ),
  );
  const addressOf = (filters) => pageAddress("checks", { asset: asset.label, ...filters });
  const noCheckWords = asset.tableChecks.length ? "No check of its own" : "No check";
  const score = scoreBlock(asset, { addressOf, noCheckWords });
  return element(
    asset.caution || brokenIds.has(asset.id) ? "section.card.stack.in-doubt" : "section.card.stack",
    asset.caution && element("p.tone.warning", `! ${capitalize(asset.caution)}`),
    element("div.score-and-trend", score, scoreTrend(dailyScores, asset)),
    element("ul.tiles", tiles),
  );
}

async function assetPage(query) {
  const asset = assetsById.get(query.id);
  if (!asset) return missingPage("asset");
  const details = (await loadDetails()).assets[asset.index];
  const dictionaryAddress = companionAddress("table", { id: asset.id });
  const tags = asset.tags.map((tag) => `tag ${tag}`);
  const brokenBuilds = report.brokenBuilds.filter((build) => build.id === asset.id);
  return [
    element(
      "div",
      element(
        "div.heading",
        element("h1", asset.label),
        dictionaryAddress && element("a", { href: dictionaryAddress }, "Open in the dictionary"),
      ),
      element("p.soft", joinFacts(asset.kind, asset.sameTableWords, ownerWords(asset), tags, details.file)),
    ),
    brokenBuilds.map((build) => element("p.card.failed.tone", `✕ ${capitalize(build.problem)}`)),
    assetScoresCard(asset, details.dailyScores),
    element(
      "div.split",
      element(
        "div.stack",
        assetChecksCard(asset),
        lineageCard(asset),
        columnsCard(asset, details.columnScores),
      ),
      element(
        "div.stack",
        assetIncidentsCard(asset),
        gapsCard(asset, details, query.gap),
        relativesCard(asset, "parents", "What feeds it", "Nothing in the project: its data enters here."),
        relativesCard(asset, "children", "What it feeds", "Nothing in the project depends on it."),
      ),
    ),
  ];
}
