// Draws scores and checks, which look the same on every page.

/** How a tally's counts are shown. The tone is also the count's key, and the filter that lists its checks. */
const TALLY_PARTS = [
  RESULTS.passed,
  RESULTS.warning,
  RESULTS.failed,
  { tone: "unchecked", sign: "?", words: "not checked" },
];

/** A tally is green only when every check ran and passed. */
function tallyTone(tally) {
  if (tally.failed) return "failed";
  if (tally.warning) return "warning";
  return tally.unchecked || !tally.passed ? "unchecked" : "passed";
}

/** Count the results of some checks, as a tally without a score. */
function countResults(countedChecks) {
  const tally = unpackTally([null, 0, 0, 0, 0]);
  for (const check of countedChecks) tally[RESULTS[check.result].tone] += 1;
  return { ...tally, checkCount: countedChecks.length };
}

const nonZeroParts = (tally) => TALLY_PARTS.filter(({ tone }) => tally[tone] > 0);

function tallyWords(tally) {
  const counts = nonZeroParts(tally).map(({ tone, words }) => `${formatNumber(tally[tone])} ${words}`);
  return counts.join(", ");
}

function tallyBar(tally) {
  const segments = nonZeroParts(tally).map(({ tone }) =>
    element(`span.${tone}`, { style: `flex: ${tally[tone]}` }),
  );
  return element("div.bar", { role: "img", "aria-label": tallyWords(tally) || "no check" }, segments);
}

/** Show the share of good rows of the project, a dimension or an asset, if it is known. */
const goodRowsNote = (goodRows) => (goodRows ? element("p.small", `Good rows: ${goodRows}`) : null);

/**
 * Show the score, its bar, counts and good rows. The score and each count link to their checks, and
 * `addressOf` gives the address of that list for some filters.
 */
function scoreBlock({ tally, goodRows }, { caption, addressOf, noCheckWords = "No check" }) {
  const counts = TALLY_PARTS.map(({ tone, sign, words }) => {
    const text = `${sign} ${formatNumber(tally[tone])} ${words}`;
    const href = addressOf({ result: tone });
    return element("li", tally[tone] ? element(`a.${tone}`, { href }, text) : element("span.none", text));
  });
  const hasChecks = tally.checkCount > 0;
  const score =
    tally.score === null
      ? element("p.big.unchecked.tone", hasChecks ? "Nothing scored" : noCheckWords)
      : element("a.big", { href: addressOf({}) }, tally.score, element("small", "/ 100"));
  return element(
    "div.score",
    element("div", element("h2.spoken-only", "Score"), score, caption),
    element("div", tallyBar(tally), hasChecks && element("ul.counts", counts), goodRowsNote(goodRows)),
  );
}

/** Return the tone and content of a cell of the coverage map, and the words that a screen reader gets. */
function cellAppearance(cell) {
  if (cell === "no check") return { tone: "gap", content: "+ no check", words: cell };
  if (cell === "not applicable") return { tone: "blank", content: "n/a" };
  if (cell === "none") return { tone: "blank", content: "" };
  if (typeof cell === "string") return { tone: "blank", content: cell };

  const tone = tallyTone(cell);
  const words = (cell.score === null ? "" : `score ${cell.score}, `) + tallyWords(cell);
  if (cell.unchecked === cell.checkCount) return { tone, content: "? not checked", words };
  const sign = tone === "unchecked" ? "" : RESULTS[tone].sign;
  const uncheckedNote =
    cell.unchecked > 0 && element("small", `? ${formatNumber(cell.unchecked)} not checked`);
  return { tone, content: [`${sign} ${cell.score ?? "unscored"}`, uncheckedNote], words };
}

/** Draw a cell of the coverage map, from a tally or from the reason that there is none. */
function coverageCell(cell, href, subject, reason) {
  const { tone, content, words } = cellAppearance(cell);
  if (!href || tone === "blank") return element(`span.cell.${tone}`, { title: reason }, content);
  const label = `${subject}: ${words}`;
  return element(`a.cell.${tone}`, { href, title: label, "aria-label": label }, content);
}

/** Draw an asset's cell for a dimension. It links to its checks, or to its gap. */
function assetCell(asset, dimension, subject) {
  const cell = asset.cells[DIMENSIONS.indexOf(dimension)];
  const [worstCheck] = worstFirst(asset.tableChecks.filter((check) => check.dimension === dimension));
  const href =
    cell === "no check"
      ? assetAddress(asset, dimension)
      : pageAddress("checks", { asset: (worstCheck?.asset ?? asset).label, dimension });
  return coverageCell(cell, href, subject, asset.notApplicable[dimension]);
}

function severityTag(check) {
  const selector = check.severity === "critical" ? "span.tag.strong" : "span.tag";
  return element(selector, check.severity, check.unscored && ", not scored");
}

/** A check that the project no longer has has no page. */
function checkTitle(check) {
  const name = check.target || check.label;
  const title = check.isFormer
    ? element("span.name", name)
    : element("a.name", { href: checkAddress(check) }, name);
  const formerWords = report.selection ? "no longer in this report" : "since removed";
  return [
    title,
    " ",
    check.target && element("span.soft", check.label),
    check.isFormer && [" ", element("span.tag", formerWords)],
  ];
}

/** Readers think in days, so what began on the report's day is still new after a second run. */
function ageWords(isNew, since) {
  if (isNew || (since && report.ranAt?.startsWith(since))) return "new";
  return since && `since ${formatDay(since)}`;
}

/** Say whether the check's issue is new, ongoing or over. */
function stateWords(check) {
  if (check.state === "ongoing") return ageWords(false, check.since);
  if (check.state === "loosened") return `its issue ended without a fix: ${check.loosening}`;
  return check.state;
}

function brokenBuildRow({ id, problem }) {
  const asset = assetsById.get(id);
  return element("li.tone.failed", "✕ ", asset ? assetLink(asset, capitalize(problem)) : capitalize(problem));
}

const commandCard = (title, command, note = "run this in the dbt project") =>
  command && card(title, sideNote(note), codeBlock(command, "the command"));

function notBuiltCard(brokenBuilds) {
  if (!brokenBuilds.length) return null;
  const list = element("ul.rows");
  const moreButton = paginate(list, brokenBuilds, brokenBuildRow, 5);
  return card("Not built", sideNote("the score does not show these"), list, moreButton);
}

/** Head a page that lists things. In a report of a selection, it says that others were left out. */
function listHeading(title, introduction) {
  const selectionNote = report.selection && [
    "Only part of the project is in this report: ",
    element("code", report.selection),
  ];
  return element(
    "div",
    element("h1", title),
    element("p.soft", introduction),
    selectionNote && element("p.small.tone.unchecked", selectionNote),
  );
}

/** Show the last day and reason of a check's or an incident's waiver, or why it lapsed. */
const waiverNote = ({ waiver }) => waiver && element("p.small.waiver", capitalize(waiver));
const carriedWords = ({ carriedFrom, isEarlier }) =>
  carriedFrom ? `result of ${formatDay(carriedFrom)}` : isEarlier && "result of an earlier day";
const ownerWords = ({ owners }) => owners.join(", ") || "no owner";
const assetLink = (asset, text = asset.label) => element("a", { href: assetAddress(asset) }, text);
