// The first page: how good the data is, what was not checked, what changed, and what to fix first.

function scoreChangeCaption({ points, lastRunAt }) {
  if (points === null) return element("p.soft.small", "No score to compare with the last run");
  const since = `since the last run, ${formatDay(lastRunAt)}`;
  if (points === 0) return element("p.small", `No change ${since}`);
  return element(
    "p.small",
    element(`b.tone.${points < 0 ? "failed" : "passed"}`, formatSigned(points)),
    ` ${since}`,
  );
}

/** Count the checks with no verdict by their result, as in "1 error, 2 no data". */
function undecidedWords() {
  const counts = [];
  for (const result of ["error", "no_data", "not_evaluated"]) {
    const count = checks.filter((check) => check.result === result).length;
    if (count) counts.push(`${formatNumber(count)} ${RESULTS[result].words}`);
  }
  return counts.join(", ");
}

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
      `of ${formatCount(checks.length, "check")} gave no verdict`,
      undecidedWords(),
    ),
    row(
      pageAddress("coverage", { show: "no check at all" }),
      uncheckedAssetCount,
      `of ${report.tableCountWords} ${uncheckedAssetCount === 1 ? "has" : "have"} no check`,
    ),
    row(
      pageAddress("coverage", { show: "with gaps" }),
      gapCount,
      `${gapCount === 1 ? "gap" : "gaps"} in coverage`,
      report.coveragePercent !== null && `${report.coveragePercent}% of what applies is covered`,
    ),
  ];
  const section = card("Not checked", sideNote("and not in the score"), element("ul.rows", rows));
  section.classList.add("not-checked", "unchecked");
  return section;
}

function notBuiltCard() {
  if (!report.brokenBuilds.length) return null;
  function row({ id, problem }) {
    const asset = assetsById.get(id);
    return element(
      "li.tone.failed",
      "✕ ",
      asset ? assetLink(asset, capitalize(problem)) : capitalize(problem),
    );
  }
  const list = element("ul.rows");
  const moreButton = paginate(list, report.brokenBuilds, row, 5);
  return card("Not built", sideNote("the score does not show these"), list, moreButton);
}

function noScoreReason({ tally, assetsCovered, assetsApplicable }) {
  if (tally.checkCount) return "Not evaluated";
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
    : `on ${formatNumber(assetsCovered)} of ${formatCount(assetsApplicable, "asset")}`;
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

/** Link to the check that leads the incident, or else to its cause. */
function incidentTitle({ title, cause, isLoneCheck }, lead) {
  if (isLoneCheck && lead) return checkTitle(lead);
  const asset = assetsById.get(cause);
  if (!lead && !asset) return element("span.name", title);
  return element("a.name", { href: lead ? checkAddress(lead) : assetAddress(asset) }, title);
}

function incidentRow(incident, rank) {
  const { status, since, owners = [] } = incident;
  const lead = checksByKey.get(incident.leadKey);
  const pill =
    status === "broken" ? element("span.pill.failed", "✕ broken") : resultPill(status.replace(" ", "_"));
  const facts = joinFacts(
    incident.extent,
    incident.causeWords,
    incident.isNew ? "new" : since && `since ${formatDay(since)}`,
    lead && carriedWords(lead),
    ownerWords({ owners }),
    incident.downstreamWords,
    incident.codeChange,
  );
  return element(
    "li.issue",
    element("span.soft", rank),
    element(
      "div.line",
      pill,
      severityTag(incident.isLoneCheck && lead ? lead : incident),
      element("span", incidentTitle(incident, lead)),
    ),
    element("p", capitalize(incident.finding ?? "")),
    waiverNote(incident),
    incident.explanation && element("p.small", incident.explanation),
    element("p.soft.small", facts),
  );
}

function fixFirstCard() {
  const { fixFirst, incidentCount, waivedIncidentCount } = report;
  if (!incidentCount && !waivedIncidentCount) {
    const verdictCount = checks.length - report.total.unchecked;
    const message = verdictCount
      ? `No issue in the ${formatCount(verdictCount, "check")} with a verdict.`
      : "Unknown: no check gave a verdict.";
    const fedAsset = assets.find((asset) => asset.caution);
    const caution = fedAsset && element("p.tone.warning", assetLink(fedAsset), ` is ${fedAsset.caution}`);
    return card("Fix first", null, emptyNote(message), caution);
  }
  const allIssuesLink =
    issues.length > 0 &&
    element("a.small", { href: pageAddress("issues") }, `All ${formatCount(issues.length, "issue")}`);
  const waivedWords = `${formatCount(waivedIncidentCount, "incident")} still open, but waived.`;
  const unlistedCount = incidentCount - fixFirst.length;
  const rows = fixFirst.map((incident, index) => incidentRow(incident, index + 1));
  return card(
    "Fix first",
    allIssuesLink,
    element("ol.rows", rows),
    unlistedCount > 0 && element("p.soft.small", `And ${formatCount(unlistedCount, "more incident")}.`),
    waivedIncidentCount > 0 && element("p.small.tone.warning", waivedWords),
  );
}

/** Draw a check that changed since the last run. It may have been removed, and then has no page. */
function causeRow({ key, label, transition, points }) {
  let tone = "unchecked";
  if (points < 0) tone = "failed";
  else if (transition.endsWith("passed")) tone = "passed";
  const check = checksByKey.get(key);
  return element(
    "li.cause",
    element(`b.small.tone.${tone}`, points === null ? "" : formatSigned(points, 1)),
    check ? element("span", checkTitle(check)) : element("span.name", label),
    sideNote(transition),
  );
}

function whatChangedCard() {
  if (!report.change) return card("What changed", null, emptyNote("Unknown: no earlier run was compared."));
  const { lastRunAt, causes, causeCount } = report.change;
  const list = element("ul.rows");
  const scope =
    causeCount > causes.length ? `the largest ${causes.length} of ${formatNumber(causeCount)}` : "points";
  return card(
    "What changed",
    sideNote(`${scope} since ${formatDay(lastRunAt)}`),
    list,
    paginate(list, causes, causeRow, 5),
    !causeCount && emptyNote("No check has another result."),
  );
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
  const caption = report.change && scoreChangeCaption(report.change);
  const score = scoreBlock({ tally: report.total, goodRows: report.goodRows }, {}, caption);
  const dailyScores = dailyHistory?.tallies.map((tally) => tally && tally.score);
  const trend = scoreTrend(dailyScores, (day) => `; ${tallyWords(dailyHistory.tallies[day])}`);
  return [
    element("div", element("h1", `Data quality of ${report.project}`), element("p.notices", sentences)),
    report.doubts.map((doubt) => element("p.card.failed.tone", element("b", "✕ Out of date. "), doubt)),
    notBuiltCard(),
    element("div.hero", element("section.card.score-and-trend", score, trend), notCheckedCard()),
    element(
      "section",
      { "aria-label": "Dimensions" },
      element("ul.tiles", report.dimensions.map(dimensionTile)),
    ),
    element("div.split", fixFirstCard(), element("div.stack", whatChangedCard(), worstGapsCard())),
  ];
}
