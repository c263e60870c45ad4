// How results and scores look, wherever they appear.

/** Worst first: [tone, sign, words]. */
const RESULTS = {
  failed: ["failed", "✕", "failed"],
  warning: ["warning", "!", "warning"],
  error: ["unchecked", "?", "error"],
  no_data: ["unchecked", "?", "no data"],
  not_evaluated: ["unchecked", "?", "not evaluated"],
  passed: ["passed", "✓", "passed"],
};
/** The parts of a tally after its score: [tone, sign, words, the filter that lists them]. */
const PARTS = [
  ["passed", "✓", "passed", "passed"],
  ["warning", "!", "warning", "warning"],
  ["failed", "✕", "failed", "failed"],
  ["unchecked", "?", "not checked", "unchecked"],
];

function pill(result) {
  const [tone, sign, words] = RESULTS[result];
  return h(`span.pill.${tone}`, h("span", { "aria-hidden": "true" }, `${sign} `), words);
}

/** Green only when every check ran and passed. */
const toneOf = ([, passed, warning, failed, unchecked]) => (failed ? "failed" : warning ? "warning" : unchecked || !passed ? "unchecked" : "passed");
const checksIn = (tally) => tally.slice(1).reduce((sum, each) => sum + each);
const tallyWords = (tally) => PARTS.map(([, , words], index) => tally[index + 1] && `${number(tally[index + 1])} ${words}`).filter(Boolean).join(", ");

function bar(tally) {
  const parts = PARTS.map(([tone], index) => tally[index + 1] > 0 && h(`span.${tone}`, { style: `flex: ${tally[index + 1]}` }));
  return h("div.bar", { role: "img", "aria-label": tallyWords(tally) || "no check" }, parts);
}

/** The score, its bar and its counts, each of which lists its checks. */
function scoreBlock(tally, state, ...under) {
  const counts = PARTS.map(([tone, sign, words, result], index) => {
    const text = `${sign} ${number(tally[index + 1])} ${words}`;
    return h("li", tally[index + 1] ? h(`a.${tone}`, { href: address("checks", { ...state, result }) }, text) : h("span.none", text));
  });
  const score = tally[0] === null ? h("p.big.unchecked.tone", checksIn(tally) ? "Nothing scored" : "No check") : h("p.big", tally[0], h("small", "/ 100"));
  return h("div", h("h2", "Score"), score, under, bar(tally), checksIn(tally) > 0 && h("ul.counts", counts));
}

/** A cell of the heat map, from a tally or from the reason that there is none. */
function cell(value, href, about) {
  let [tone, content, words] = ["blank", { "not applicable": "n/a", none: "" }[value] ?? value, value];
  if (value === "no check") [tone, content] = ["gap", "+ no check"];
  if (Array.isArray(value)) {
    const [score, , , , unchecked] = value;
    const isBlind = unchecked === checksIn(value);
    tone = toneOf(value);
    words = (score === null ? "" : `score ${score}, `) + tallyWords(value);
    const sign = tone === "unchecked" ? "" : RESULTS[tone][1];
    content = isBlind ? "? not evaluated" : [`${sign} ${score ?? "unscored"}`, unchecked > 0 && h("small", `? ${number(unchecked)} not checked`)];
  }
  const label = about && `${about}: ${words}`;
  return href && tone !== "blank" ? h(`a.cell.${tone}`, { href, title: label, "aria-label": label }, content) : h(`span.cell.${tone}`, content);
}

function cellAddress(asset, index) {
  const dimension = DIMENSIONS[index];
  return asset.cells[index] === "no check" ? assetAddress(asset, dimension) : address("checks", { asset: asset.label, dimension });
}

const severityTag = (check) => h(`span.tag${check.severity === "critical" ? ".strong" : ""}`, check.severity, check.unscored && ", not scored");
const checkLink = (check) => h("a.name", { href: checkAddress(check) }, check.place || check.label);
const checkTitle = (check) => [checkLink(check), " ", check.place && h("span.soft", check.label)];
const stateWords = (check) => ({ ongoing: check.since && `since ${day(check.since)}`, loosened: `its issue ended without a fix: ${check.loosening}` })[check.state] ?? check.state;
const ageWords = (check) => check.carried && `result of ${day(check.carried)}`;
