// Shows a check's result. A tone is a CSS class that gives a colour.

/** How each result is shown, worst first. The words are those of `result_words` in output/phrases.py. */
const RESULTS = {
  failed: { tone: "failed", sign: "✕", words: "failed" },
  // The check had rows to judge and has none, which counts as a failure.
  emptied: { tone: "failed", sign: "✕", words: "emptied" },
  warning: { tone: "warning", sign: "!", words: "warning" },
  error: { tone: "unchecked", sign: "?", words: "not checked (error)" },
  no_data: { tone: "unchecked", sign: "?", words: "not checked (no rows)" },
  not_evaluated: { tone: "unchecked", sign: "?", words: "not checked" },
  passed: { tone: "passed", sign: "✓", words: "passed" },
};
const SIGNS = Object.fromEntries(Object.values(RESULTS).map(({ tone, sign }) => [tone, sign]));

const pill = (tone, words) =>
  element(`span.pill.${tone}`, element("span", { "aria-hidden": "true" }, `${SIGNS[tone]} `), words);
const resultPill = (result) => pill(RESULTS[result].tone, RESULTS[result].words);
