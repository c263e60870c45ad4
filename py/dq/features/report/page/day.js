// A day's page: each check's result at the end of that day, and what had changed since the day before.

const DAY_COLUMNS = ["result", "check", "owner"];
const DAY_FILTERS = ["result", "owner", "asset"];

/** Return today's checks and then those that were removed since, each with its result on the day, if any. */
function checksOnDay(details, day) {
  const formerChecks = details.formerChecks.map((former) => ({
    ...former,
    isFormer: true,
    asset: assetsById.get(former.assetId) ?? (former.assetLabel && { label: former.assetLabel }),
    target: [former.assetLabel, former.column].filter(Boolean).join("."),
    owners: assetsById.get(former.assetId)?.owners ?? [],
    tags: [],
  }));
  if (day === lastDay) return [...checks, ...formerChecks];
  const { findings } = details.days[day];
  return [...checks, ...formerChecks].map((check, index) => ({
    ...check,
    ...unpackDay(details.checks[index] ?? check, day),
    finding: findings[index],
    // These are about today.
    ...{ rank: null, waiver: null, carriedFrom: null, state: null },
  }));
}

function projectDayStrip(currentDay, query) {
  function describeDay(day) {
    const tally = dailyHistory.tallies[day];
    const href = dayAddress(day, query);
    if (!tally) return { ...NO_RUN, href };
    return { tone: tallyTone(tally), sign: tally.score ?? "?", words: projectDayWords(tally), href };
  }
  return dayStrip(describeDay, currentDay);
}

function endedIssuesCard(endedIssues, dayChecks, isShown) {
  const rows = endedIssues.filter(([index]) => isShown(dayChecks[index]));
  if (!rows.length) return null;
  const row = ([index, result]) =>
    element("li.line", resultPill(result), element("span", checkTitle(dayChecks[index])));
  const list = element("ul.rows");
  const note = sideNote("no longer an issue after the day's last run");
  return card("Earlier that day", note, list, paginate(list, rows, row, 10));
}

async function dayPage(query) {
  // Without a history, the report's own run is the only day.
  if (!dailyHistory) return [element("h1", "This run"), changeCard(report.change, checks, { pageSize: 50 })];
  const day = query.date ? dailyHistory.dates.indexOf(query.date) : lastDay;
  if (day < 0) return missingPage("day");
  const tally = dailyHistory.tallies[day];
  const isSimulated = dailyHistory.dates[day] <= (dailyHistory.simulatedUntil ?? "");
  const heading = listHeading(
    LONG_DAY_FORMAT.format(new Date(dailyHistory.dates[day])),
    joinFacts(tally ? "As things stood after the day's last run" : "No test ran", isSimulated && "simulated"),
  );
  const strip = projectDayStrip(day, { asset: query.asset });
  if (!tally) return [heading, element("section.card", strip)];

  const details = await loadDetails();
  const { change, endedIssues, brokenLabels } = details.days[day];
  const shownChange = day === lastDay ? report.change : change;
  const dayChecks = checksOnDay(details, day);
  const sideCards = element("div.stack");
  function redrawSideCards(isShown) {
    setChildren(
      sideCards,
      notBuiltCard(
        day === lastDay
          ? report.brokenBuilds
          : brokenLabels.map((label) => ({ problem: `not built: ${label}` })),
      ),
      changeCard(shownChange, dayChecks, { pageSize: 10, isShown }),
      endedIssuesCard(endedIssues, dayChecks, isShown),
    );
  }
  const keptQuery = { date: dailyHistory.dates[day] };
  const { bar, table } = checkList({
    page: "day",
    query,
    keptQuery,
    listedChecks: worstFirst(dayChecks.filter((check) => check.result)),
    columns: DAY_COLUMNS,
    filterNames: DAY_FILTERS,
    // The list starts with what did not pass, and few passes need follow.
    pageSize: Math.min(50, Math.max(10, tally.checkCount - tally.passed)),
    // A change is listed whatever its result, so only the asset narrows those.
    onRedraw: () => redrawSideCards((check) => !query.asset || check?.asset?.label === query.asset),
  });
  const earlierCount = dayChecks.filter(
    (check, index) => unpackDay(details.checks[index] ?? check, day).isEarlier,
  ).length;
  const earlierNote =
    earlierCount > 0 &&
    element(
      "p.tone.unchecked",
      `From earlier days: ${formatCount(earlierCount, "result")}, of checks that judged nothing on this one.`,
    );
  const caption = shownChange && element("p.small", scoreChangeWords(shownChange));
  const score = scoreBlock({ tally }, { caption, addressOf: (filters) => dayAddress(day, filters) });
  return [
    heading,
    earlierNote,
    element("section.card.score-and-trend", score, strip),
    bar,
    element("div.split", table, sideCards),
  ];
}
