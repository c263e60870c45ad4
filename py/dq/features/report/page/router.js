// Shows the page that the address names, and starts the report.

const PAGES = new Map([
  ["", overviewPage],
  ["issues", issuesPage],
  ["checks", checksPage],
  ["coverage", coveragePage],
  ["asset", assetPage],
  ["check", checkPage],
]);
const TABS = [
  { page: "", title: "Overview" },
  { page: "issues", title: "Issues", count: issues.length },
  { page: "checks", title: "Checks", count: checks.length },
  { page: "coverage", title: "Coverage" },
];
const DAY_IN_MILLISECONDS = 24 * 60 * 60 * 1000;
const main = document.getElementById("content");

function missingPage(noun) {
  const overviewLink = element("a", { href: pageAddress("") }, "Go to the overview.");
  return [
    element("h1", `No such ${noun}`),
    element("p", `This report has no ${noun} at this address. `, overviewLink),
  ];
}

function showTabs(currentPage) {
  const links = TABS.map(({ page, title, count }) => {
    const attributes = { href: pageAddress(page), "aria-current": page === currentPage && "page" };
    return element("a", attributes, title, count !== undefined && element("small", formatNumber(count)));
  });
  setChildren(document.getElementById("nav"), links);
}

/** Draw the page at the current address. There is no event when the file has just been opened. */
async function showPage(event) {
  const address = location.hash;
  const [, page, search] = address.match(/^#?\/?([^?]*)\??(.*)$/s);
  const query = Object.fromEntries(new URLSearchParams(search));
  const content = await (PAGES.has(page) ? PAGES.get(page)(query) : missingPage("page"));
  // The reader may have moved on while the details were being unpacked.
  if (location.hash !== address) return;
  setChildren(main, content);
  showTabs(page);
  document.title = main.querySelector("h1").textContent + (page ? ` · ${report.project}` : "");
  if (event) main.focus({ preventScroll: true });
  scrollTo(0, 0);
  const linkedGap = main.querySelector("[data-linked]");
  linkedGap?.focus({ preventScroll: true });
  linkedGap?.scrollIntoView({ block: "center" });
}

/** A report may be read long after it was made, so its age is worked out when it is opened. */
function showRunTime() {
  const stamp = document.getElementById("stamp");
  if (!report.ranAt) return setChildren(stamp, "Time unknown");
  const daysOld = Math.floor((Date.now() - new Date(report.ranAt)) / DAY_IN_MILLISECONDS);
  const ageWarning = daysOld >= 2 && [
    " ",
    element("span.pill.warning", `${formatCount(daysOld, "day")} old`),
  ];
  return setChildren(stamp, formatTime(report.ranAt), ageWarning);
}

// Following the skip link would change the address, and with it the page.
document.getElementById("skip").addEventListener("click", (event) => {
  event.preventDefault();
  main.focus();
});
addEventListener("hashchange", showPage);
showRunTime();
showPage();
