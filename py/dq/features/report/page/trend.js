// Draws the report's days: a score's trend, and a strip of results. A day is an index into their dates.

const dayLabel = (day) => formatDay(dailyHistory.dates[day]);
/** `query` narrows the day's page, as the filters on that page do. */
const dayAddress = (day, query = {}) => pageAddress("day", { date: dailyHistory.dates[day], ...query });

/** Return where a score axis starts: a multiple of 20, up to 80, that leaves room under the lowest score. */
function scoreFloor(scores) {
  const lowest = Math.min(...scores.filter(hasValue));
  return Math.max(0, Math.min(80, Math.floor((lowest - 5) / 20) * 20));
}

function sparkline(scores) {
  if (!scores || scores.filter(hasValue).length < 2) return null;
  const floor = scoreFloor(scores);
  const corner = (day) => [
    1 + (day * 56) / (scores.length - 1),
    23 - ((scores[day] - floor) * 21) / (100 - floor),
  ];
  // "h0" makes a stretch of one day show as a dot.
  const paths = stretchesWhere(scores, hasValue).map((days) => `M${days.map(corner).join("L")}h0`);
  return element(
    "svg.spark",
    { width: 58, height: 25, "aria-hidden": "true" },
    element("path.curve", { d: paths.join("") }),
  );
}

function periodWords() {
  const { dates, simulatedUntil } = dailyHistory;
  const simulated = simulatedUntil ? `, simulated until ${formatDay(simulatedUntil)}` : "";
  return `Last ${dates.length} days${simulated}`;
}

const scoreWords = (score) => (hasValue(score) ? `score ${score}` : "nothing scored");
const projectDayWords = (tally) => (tally ? `${scoreWords(tally.score)}; ${tallyWords(tally)}` : "no run");

/** Draw the daily scores of the project or, if one is given, of an asset. Each day links to its page. */
function scoreTrend(scores, asset) {
  if (!dailyHistory)
    return element("div", element("h2", "Trend"), emptyNote("This report was made without history."));
  const points = dailyHistory.tallies.map((tally, day) => ({
    label: dayLabel(day),
    value: scores[day],
    words: asset && tally ? scoreWords(scores[day]) : projectDayWords(tally),
    href: dayAddress(day, { asset: asset?.label }),
    hasNoRun: !tally,
  }));
  const floor = scoreFloor(scores);
  const chart = scores.some(hasValue)
    ? lineChart(points, { name: "The score by day", ticks: [floor, (floor + 100) / 2, 100] })
    : emptyNote("Nothing was scored in these days.");
  return element("div", element("div.heading", element("h2", "Trend"), sideNote(periodWords())), chart);
}

const NO_RUN = { tone: "", sign: "·", words: "no run" };

/** Draw a square for each day. `describeDay` returns its tone, sign, words and href. */
function dayStrip(describeDay, currentDay) {
  const links = dailyHistory.dates.map((date, day) => {
    const { tone, sign, words, href } = describeDay(day);
    const attributes = {
      href,
      "aria-label": `${dayLabel(day)}: ${words}`,
      "aria-current": day === currentDay && "date",
    };
    return element(
      `a.${tone}`,
      attributes,
      element("b", sign),
      element("small", new Date(date).getUTCDate()),
    );
  });
  const squares = links.map((link) => element("li", link));
  return element("div.day-strip", element("ol.days", squares), captionedRow(links, currentDay));
}
