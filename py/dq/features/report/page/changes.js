// Shows how the score changed, and which checks changed it.

/** A change is since the last day that had a run or, if there is no earlier day, since the run before. */
const sinceWords = ({ since, sinceRunAt }) =>
  since ? `since ${formatDay(since)}` : `since the run of ${formatTime(sinceRunAt)}`;

function scoreChangeWords(change) {
  if (change.points === null) return `No score to compare ${sinceWords(change)}`;
  if (change.points === 0) return `The same score ${sinceWords(change)}`;
  const tone = change.points < 0 ? "failed" : "passed";
  return [element(`b.tone.${tone}`, formatSigned(change.points)), ` ${sinceWords(change)}`];
}

function causeRow(cause, check) {
  const { transition, points, isFix } = cause;
  let tone = isFix ? "passed" : "unchecked";
  if (points < 0) tone = "failed";
  return element(
    "li.cause",
    element(`b.small.tone.${tone}`, points === undefined ? "" : formatSigned(points, 1)),
    // A cause has a label of its own only if it is the check's removal.
    check && !cause.label ? element("span", checkTitle(check)) : element("span.name", cause.label),
    sideNote(transition),
  );
}

/** List the causes of a change. `allChecks` holds the checks that their indexes mean. */
function changeCard(change, allChecks, { pageSize, aside, isShown = () => true }) {
  if (!change)
    return card("What changed", null, emptyNote("Unknown: there is no earlier run to compare with."));
  const { causes, causeCount } = change;
  const shownCauses = causes.filter((cause) => isShown(allChecks[cause.check]));
  const list = element("ul.rows");
  return card(
    "What changed",
    aside ?? sideNote(`points ${sinceWords(change)}`),
    list,
    paginate(list, shownCauses, (cause) => causeRow(cause, allChecks[cause.check]), pageSize),
    !shownCauses.length && emptyNote(causeCount ? "Nothing that matches." : "No check has another result."),
    causeCount > causes.length &&
      element(
        "p.soft.small",
        `Only the largest ${causes.length} of ${formatNumber(causeCount)} changes are kept.`,
      ),
  );
}
