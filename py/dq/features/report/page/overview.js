// How good, what was not checked, what changed, and what to fix first.

function changeWords({ points, at }) {
  if (points === null) return h("p.soft.small", "No score to compare with the last run");
  const since = `since the last run, ${day(at)}`;
  return h("p.small", points ? [h(`b.tone.${points < 0 ? "failed" : "passed"}`, signed(points)), ` ${since}`] : `No change ${since}`);
}

function notChecked() {
  const row = (href, figure, words, note) => h("li", h("a", { href }, h("b", figure), h("span", words, h("small", note))));
  const kinds = ["error", "no_data", "not_evaluated"].map((result) => [checks.filter((check) => check.result === result).length, RESULTS[result][2]]);
  const [undecided, bare] = [report.total[4], assets.filter((asset) => asset.bare).length];
  const gaps = assets.reduce((sum, asset) => sum + asset.gaps, 0);
  const why = kinds.filter(([amount]) => amount).map(([amount, words]) => `${number(amount)} ${words}`).join(", ");
  const section = card(
    "Not checked",
    h("span.soft.small", "and not in the score"),
    h(
      "ul.rows",
      row(address("checks", { result: "unchecked" }), number(undecided), `of ${count(checks.length, "check")} gave no verdict`, why),
      row(address("coverage", { show: "no check at all" }), number(bare), `of ${count(assets.length, "asset")} ${bare === 1 ? "has" : "have"} no check`),
      row(address("coverage", { show: "with gaps" }), number(gaps), `${gaps === 1 ? "gap" : "gaps"} in coverage`, report.coverage !== null && `${report.coverage}% of what applies is covered`),
    ),
  );
  section.classList.add("blind", "unchecked");
  return section;
}

function notBuilt() {
  if (!report.broken.length) return null;
  const row = ([id, problem]) => h("li.tone.failed", "✕ ", assetsById.has(id) ? h("a", { href: assetAddress(assetsById.get(id)) }, sentence(problem)) : sentence(problem));
  const list = h("ul.rows");
  return card("Not built", h("span.soft.small", "the score does not show these"), list, paged(list, report.broken, row, 5));
}

function dimensionTile({ name, tally, covered, applicable, trend }) {
  const exists = checksIn(tally) > 0;
  if (!exists && name === "unclassified") return null;
  const missing = exists ? "Not evaluated" : covered ? "Not selected" : applicable ? "No check" : "n/a";
  const score = tally[0] === null ? h("b.words.tone.unchecked", missing) : h("b", tally[0]);
  return h(
    "li",
    h(
      `a.card.tile${exists ? "" : ".gap"}`,
      { href: exists ? address("checks", { dimension: name }) : address("coverage") },
      h("h3", name),
      h("div.figure", score, tally[0] !== null && sparkline(trend)),
      bar(tally),
      h("p.soft.small", name === "unclassified" ? count(checksIn(tally), "check") : `on ${number(covered)} of ${count(applicable, "asset")}`),
      tally[4] > 0 && h("p.small.tone.unchecked", `? ${number(tally[4])} not checked`),
    ),
  );
}

function fixFirst() {
  const row = (check) =>
    h(
      "li.issue",
      h("span.soft", check.rank),
      h("div.line", pill(check.result), severityTag(check), h("span", checkTitle(check))),
      h("p", sentence(check.finding ?? "")),
      h("p.soft.small", joined(stateWords(check), ageWords(check), check.owners.join(", ") || "no owner", check.asset?.feeds)),
    );
  const verdicts = checks.length - report.total[4];
  const none = verdicts ? `No issue in the ${count(verdicts, "check")} with a verdict.` : "Unknown: no check gave a verdict.";
  const all = issues.length > 0 && h("a.small", { href: address("issues") }, `All ${count(issues.length, "issue")}`);
  return card("Fix first", all, issues.length ? h("ol.rows", issues.slice(0, 6).map(row)) : empty(none));
}

function whatChanged() {
  if (!report.change) return card("What changed", null, empty("Unknown: no earlier run was compared."));
  const { at, causes, count: all } = report.change;
  const row = ([key, name, words, points]) =>
    h(
      "li.cause",
      h(`b.small.tone.${points < 0 ? "failed" : words.endsWith("passed") ? "passed" : "unchecked"}`, points === null ? "" : signed(points, 1)),
      checksByKey.has(key) ? h("span", checkTitle(checksByKey.get(key))) : h("span.name", name),
      h("span.soft.small", words),
    );
  const list = h("ul.rows");
  const note = all > causes.length ? `the largest ${causes.length} of ${number(all)}` : "points";
  return card("What changed", h("span.soft.small", `${note} since ${day(at)}`), list, paged(list, causes, row, 5), !all && empty("No check has another result."));
}

function gapsFirst() {
  const row = (asset) =>
    h(
      "li",
      h("div.heading", h("a.name", { href: assetAddress(asset) }, asset.label), h("span.small.tone.unchecked", asset.bare ? "no check at all" : count(asset.gaps, "gap"))),
      h("p.soft.small", asset.feeds),
    );
  const worst = report.exposed.slice(0, 3).map((index) => assets[index]);
  return worst.length > 0 && card("Gaps that matter most", h("a.small", { href: address("coverage") }, "Coverage"), h("ul.rows", worst.map(row)));
}

function overviewPage() {
  const trend = scoreTrend(past?.days.map((each) => each && each[0]), (index) => `; ${tallyWords(past.days[index])}`);
  return [
    h("div", h("h1", `Data quality of ${report.project}`), h("p.notices", [report.run, ...report.notices].map((each) => each.replace(/\.?$/, ". ")))),
    report.doubts.map((doubt) => h("p.card.failed.tone", h("b", "✕ Out of date. "), doubt)),
    notBuilt(),
    h("div.hero", h("section.card.standing", scoreBlock(report.total, {}, report.change && changeWords(report.change)), trend), notChecked()),
    h("section", { "aria-label": "Dimensions" }, h("ul.tiles", report.dimensions.map(dimensionTile))),
    h("div.split", fixFirst(), h("div.stack", whatChanged(), gapsFirst())),
  ];
}
