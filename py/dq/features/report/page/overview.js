// The first page: how good the data is, what was not checked, what to fix first, and what changed.

const INCIDENTS_LISTED = 5;
// A graph takes most of a phone's screen.
const GRAPHS_OPEN = matchMedia("(max-width: 680px)").matches ? 1 : 3;

function notCheckedCard() {
  const row = (href, count, words, note) =>
    element(
      "li",
      element(
        "a",
        { href },
        element("b", formatNumber(count)),
        element("span", words, element("small", note)),
      ),
    );
  const uncheckedAssetCount = assets.filter((asset) => asset.hasNoCheck).length;
  const gapCount = assets.reduce((sum, asset) => sum + asset.gapCount, 0);
  const rows = [
    row(
      pageAddress("checks", { result: "unchecked" }),
      report.total.unchecked,
      `of ${formatCount(checks.length, "check")}`,
      report.notCheckedKinds,
    ),
    row(
      pageAddress("coverage", { show: "no check at all" }),
      uncheckedAssetCount,
      `of ${report.tableCountWords} with no check`,
    ),
    row(
      pageAddress("coverage", { show: "with gaps" }),
      gapCount,
      `${gapCount === 1 ? "gap" : "gaps"} in coverage`,
      report.coveragePercent !== null && `${report.coveragePercent}% is covered`,
    ),
  ];
  const section = card("Not checked", sideNote("and not in the score"), element("ul", rows));
  section.classList.add("not-checked", "unchecked");
  return section;
}

function noScoreReason({ tally, assetsCovered, assetsApplicable }) {
  if (tally.checkCount) return tally.unchecked ? "Not checked" : "Not scored";
  if (assetsCovered) return "Not selected";
  return assetsApplicable ? "No check" : "n/a";
}

function dimensionTile(dimension) {
  const { name, tally, assetsCovered, assetsApplicable, dailyScores } = dimension;
  const hasChecks = tally.checkCount > 0;
  const isUnclassified = name === "unclassified";
  if (isUnclassified && !hasChecks) return null;
  const figure =
    tally.score === null
      ? element("b.words.tone.unchecked", noScoreReason(dimension))
      : [element("b", tally.score), sparkline(dailyScores)];
  const extent = isUnclassified
    ? formatCount(tally.checkCount, "check")
    : `${formatNumber(assetsCovered)} of ${formatCount(assetsApplicable, "asset")} covered`;
  const tile = element(
    hasChecks ? "a.card.tile" : "a.card.tile.gap",
    { href: hasChecks ? pageAddress("checks", { dimension: name }) : pageAddress("coverage") },
    element("h3", name),
    element("div.figure", figure),
    tallyBar(tally),
    element("p.soft.small", extent),
    goodRowsNote(dimension.goodRows),
    tally.unchecked > 0 &&
      element("p.small.tone.unchecked", `? ${formatNumber(tally.unchecked)} not checked`),
  );
  return element("li", tile);
}

function noIncidentNotes() {
  if (incidents.length)
    return emptyNote(`${formatCount(incidents.length, "incident")} still open, all waived.`);
  const judgedCount = checks.length - report.total.unchecked;
  const message = judgedCount
    ? `No issue in the ${formatCount(judgedCount, "check")} that judged the data.`
    : "Unknown: nothing was checked.";
  const fedAsset = assets.find((asset) => asset.caution);
  return [
    emptyNote(message),
    fedAsset && element("p.tone.warning", assetLink(fedAsset), ` is ${fedAsset.caution}`),
  ];
}

/** List the first of the incidents that are to fix, or of those that are waived. */
function incidentsCard(title, show, listed, graphCount) {
  const allLink = element(
    "a.small",
    { href: pageAddress("incidents", { show }) },
    listed.length > 1 ? `All ${formatCount(listed.length, "incident")}` : "1 incident",
  );
  const rows = listed
    .slice(0, INCIDENTS_LISTED)
    .map((incident, index) => incidentRow(incident, index < graphCount));
  const unlistedCount = listed.length - rows.length;
  const unlistedNote =
    unlistedCount > 0 && element("p.soft.small", `And ${formatCount(unlistedCount, "more incident")}.`);
  return card(title, allLink, element("ol.rows", rows), unlistedNote);
}

function incidentCards() {
  const toFix = incidents.filter((incident) => !incident.isWaived);
  const waived = incidents.filter((incident) => incident.isWaived);
  return [
    toFix.length
      ? incidentsCard("Fix first", "to fix", toFix, GRAPHS_OPEN)
      : card("Fix first", null, noIncidentNotes()),
    waived.length > 0 && incidentsCard("Still open, but waived", "waived", waived, 0),
  ];
}

function worstGapsCard() {
  const firstGaps = report.firstGaps.slice(0, 3);
  if (!firstGaps.length) return null;
  function row({ asset: index, shortfall, stake }) {
    const asset = assets[index];
    const link = element("a.name", { href: assetAddress(asset) }, asset.label);
    return element(
      "li",
      element("div.heading", link, element("span.small.tone.unchecked", shortfall)),
      element("p.soft.small", stake),
    );
  }
  const coverageLink = element("a.small", { href: pageAddress("coverage") }, "Coverage");
  return card("Gaps that matter most", coverageLink, element("ul.rows", firstGaps.map(row)));
}

function overviewPage() {
  const sentences = [report.invocation, ...report.notices].map((notice) => notice.replace(/\.?$/, ". "));
  const changeLink = (...words) => element("a.small", { href: pageAddress("day") }, words);
  const score = scoreBlock(
    { tally: report.total, goodRows: report.goodRows },
    {
      caption: report.change && element("p", changeLink(scoreChangeWords(report.change))),
      addressOf: (filters) => pageAddress("checks", filters),
    },
  );
  const title = `Data quality of ${report.selection ? "part of " : ""}${report.project}`;
  const sideCards = [
    element("section.card", scoreTrend(dailyHistory?.tallies.map((tally) => tally && tally.score))),
    changeCard(report.change, checks, {
      pageSize: 5,
      aside: report.change && changeLink(`points ${sinceWords(report.change)}`),
    }),
    worstGapsCard(),
  ];
  return [
    element("div", element("h1", title), element("p.notices", sentences)),
    report.doubts.map((doubt) => element("p.card.failed.tone", element("b", "✕ Out of date. "), doubt)),
    element("div.split.hero", element("section.card", score), notCheckedCard()),
    element(
      "div.split",
      element("div.stack", incidentCards(), notBuiltCard(report.brokenBuilds)),
      element("div.stack", sideCards),
    ),
    element(
      "section",
      { "aria-label": "Dimensions" },
      element("ul.tiles", report.dimensions.map(dimensionTile)),
    ),
  ];
}
