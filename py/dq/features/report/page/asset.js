// An asset's page: its scores, checks, columns and gaps, and what depends on it.

/** Return the ids of all that depends on an asset, nearest first. */
function downstreamIds(assetId, parentsById) {
  const childrenById = new Map();
  for (const [child, parents] of Object.entries(parentsById)) {
    for (const parent of parents) {
      if (!childrenById.has(parent)) childrenById.set(parent, []);
      childrenById.get(parent).push(child);
    }
  }
  // A loop over a Set also visits what is added during the loop, so this searches breadth first.
  const descendants = new Set(childrenById.get(assetId));
  for (const id of descendants) {
    for (const child of childrenById.get(id) ?? []) descendants.add(child);
  }
  return [...descendants];
}

function downstreamCard(asset, { parents, exposures }) {
  const ids = downstreamIds(asset.id, parents);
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
  function row([column, score]) {
    const links = asset.checks.filter((check) => testsColumn(check, column)).map(dimensionLink);
    return element(
      "tr",
      element("td", element("code", column)),
      element("td", score ?? element("span.soft", "none")),
      element("td", element("div.line", links.length ? links : element("span.tone.unchecked", "no check"))),
    );
  }
  const body = element("tbody");
  const table = element("table.columns", tableHead(["Column", "Score", "Checks"]), body);
  return card("Columns", note, table, paginate(body, columnScores, row));
}

/** Show the YAML that closes each gap. The one that the address names is open, or else the first. */
function gapsCard({ gaps, file }, linkedDimension) {
  if (!gaps) return null;
  function row([dimension, yaml], index) {
    const isLinked = dimension === linkedDimension;
    const summary = element(
      "summary",
      { "data-linked": isLinked },
      element("b", capitalize(dimension)),
      " has no check",
    );
    const open = linkedDimension ? isLinked : index === 0;
    return element("li", element("details", { open }, summary, codeBlock(yaml, `the YAML for ${dimension}`)));
  }
  const destination = /\.ya?ml$/.test(file) ? element("code", file) : "a YAML file beside it";
  const instructions = element(
    "p.soft.small",
    ["Add to ", destination, ", with your own column and values; "],
    [element("code", "dq init"), " installs the checks. "],
    ["If one does not apply, list it in ", element("code", "meta.dq_not_applicable"), "."],
  );
  return card("Gaps", instructions, element("ul.rows", gaps.map(row)));
}

function assetChecksCard(asset) {
  if (!asset.checks.length) return card("Checks", null, emptyNote("Nothing checks this asset."));
  const body = element("tbody");
  const row = (check) => checkRow(check, ["result", "check", "severity"]);
  return card(
    "Checks",
    null,
    element("table.checks", body),
    paginate(body, worstFirst(asset.checks), row, 20),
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
  const score = scoreBlock(asset.tally, { asset: asset.label });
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
      element("p.soft", joinFacts(asset.kind, ownerWords(asset), tags, details.file)),
    ),
    brokenBuilds.map((build) => element("p.card.failed.tone", `✕ ${capitalize(build.problem)}`)),
    assetScoresCard(asset, details.dailyScores),
    element(
      "div.split",
      element("div.stack", assetChecksCard(asset), columnsCard(asset, details.columnScores)),
      element("div.stack", gapsCard(details, query.gap), downstreamCard(asset, projectDetails)),
    ),
  ];
}
