// An asset's page: its scores, checks, columns and gaps, and what depends on it.

/** Return the ids of all that depends on any of these assets, nearest first. */
function downstreamIds(assetIds, parentsById) {
  const childrenById = new Map();
  for (const [child, parents] of Object.entries(parentsById)) {
    for (const parent of parents) {
      if (!childrenById.has(parent)) childrenById.set(parent, []);
      childrenById.get(parent).push(child);
    }
  }
  // A loop over a Set also visits what is added during the loop, so this searches breadth first.
  const descendants = new Set(assetIds.flatMap((id) => childrenById.get(id) ?? []));
  for (const id of descendants) {
    for (const child of childrenById.get(id) ?? []) descendants.add(child);
  }
  return [...descendants];
}

function downstreamCard(asset, { parents, exposures }) {
  const ids = downstreamIds([asset.id, ...asset.sameTableIds], parents);
  const exposuresFirst = [...ids.filter((id) => id in exposures), ...ids.filter((id) => assetsById.has(id))];
  function row(id) {
    const descendant = assetsById.get(id);
    const name = descendant ? assetLink(descendant) : element("span.name", exposures[id]);
    return element("li.heading", name, sideNote(descendant?.kind ?? "exposure"));
  }
  const list = element("ul.rows");
  return card(
    "Downstream",
    sideNote(asset.downstreamWords),
    list,
    paginate(list, exposuresFirst, row, 10),
    !asset.downstreamCount && emptyNote("Nothing in the project depends on it."),
  );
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
    return element(
      "tr",
      element("td", element("code", column)),
      element("td", score ?? element("span.soft", "none")),
      element("td", goodRows || element("span.soft", "unknown")),
      element("td", element("div.line", links.length ? links : element("span.tone.unchecked", "no check"))),
    );
  }
  const body = element("tbody");
  const table = element("table.columns", tableHead(["Column", "Score", "Good rows", "Checks"]), body);
  return card("Columns", note, table, paginate(body, columnScores, row));
}

/** List the gaps with the command that proposes checks for them, and then what does not apply. */
function gapsCard(asset, { gaps = [], suggestCommand }, linkedDimension) {
  const gapRows = gaps.map((dimension) =>
    element(
      "li",
      { "data-linked": dimension === linkedDimension, tabindex: -1 },
      element("b", capitalize(dimension)),
      " has no check",
    ),
  );
  const reasonRows = Object.entries(asset.notApplicable).map(([dimension, reason]) =>
    element("li.soft", `${capitalize(dimension)} does not apply: ${reason}`),
  );
  if (!gapRows.length && !reasonRows.length) return null;
  const advice = gaps.length > 0 && [
    element(
      "p.soft.small",
      "This command proposes checks from the table's data. ",
      ["If a dimension does not apply, list it in ", element("code", "meta.dq_not_applicable"), "."],
    ),
    codeBlock(suggestCommand, "the command"),
  ];
  return card("Gaps", null, advice, element("ul.rows", gapRows, reasonRows));
}

function assetChecksCard(asset) {
  if (!asset.tableChecks.length) return card("Checks", null, emptyNote("Nothing checks this asset."));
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
  const noCheckWords = asset.tableChecks.length ? "No check of its own" : "No check";
  const score = scoreBlock(asset, { asset: asset.label }, null, noCheckWords);
  return element(
    asset.caution ? "section.card.stack.in-doubt" : "section.card.stack",
    asset.caution && element("p.tone.warning", `! ${capitalize(asset.caution)}`),
    element("div.score-and-trend", score, scoreTrend(dailyScores)),
    element("ul.tiles", tiles),
  );
}

async function assetPage(query) {
  const asset = assetsById.get(query.id);
  if (!asset) return missingPage("asset");
  const projectDetails = await loadDetails();
  const details = projectDetails.assets[asset.index];
  const tags = asset.tags.map((tag) => `tag ${tag}`);
  const brokenBuilds = report.brokenBuilds.filter((build) => build.id === asset.id);
  return [
    element(
      "div",
      element("h1", asset.label),
      element("p.soft", joinFacts(asset.kind, asset.sameTableWords, ownerWords(asset), tags, details.file)),
    ),
    brokenBuilds.map((build) => element("p.card.failed.tone", `✕ ${capitalize(build.problem)}`)),
    assetScoresCard(asset, details.dailyScores),
    element(
      "div.split",
      element("div.stack", assetChecksCard(asset), columnsCard(asset, details.columnScores)),
      element("div.stack", gapsCard(asset, details, query.gap), downstreamCard(asset, projectDetails)),
    ),
  ];
}
