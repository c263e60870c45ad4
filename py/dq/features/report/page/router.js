// Shows the page that the address names.

const PAGES = new Map([["", overviewPage], ["issues", issuesPage], ["checks", checksPage], ["coverage", coveragePage], ["asset", assetPage], ["check", checkPage]]);
const TABS = [["", "Overview"], ["issues", "Issues", issues.length], ["checks", "Checks", checks.length], ["coverage", "Coverage"]];
const main = document.getElementById("content");

function missingPage(what) {
  return [h("h1", `No such ${what}`), h("p", `This report has no ${what} at this address. `, h("a", { href: address("") }, "Go to the overview."))];
}

async function show(event) {
  const wanted = location.hash;
  const [, page, query] = wanted.match(/^#?\/?([^?]*)\??(.*)$/s);
  const content = await (PAGES.get(page) ?? (() => missingPage("page")))(Object.fromEntries(new URLSearchParams(query)));
  if (location.hash !== wanted) return;
  fill(main, content);
  const tab = ([name, title, amount]) => h("a", { href: address(name), "aria-current": name === page && "page" }, title, amount !== undefined && h("small", number(amount)));
  fill(document.getElementById("nav"), TABS.map(tab));
  document.title = main.querySelector("h1").textContent + (page && ` · ${report.project}`);
  const target = main.querySelector("[data-wanted]");
  if (event) main.focus({ preventScroll: true });
  scrollTo(0, 0);
  target?.focus({ preventScroll: true });
  target?.parentElement.scrollIntoView({ block: "center" });
}

// A report is read long after it is made, so its age is the reader's.
const daysOld = report.at && Math.floor((Date.now() - new Date(report.at)) / 864e5);
fill(document.getElementById("stamp"), report.at ? moment(report.at) : "Time unknown", daysOld >= 2 && [" ", h("span.pill.warning", `${count(daysOld, "day")} old`)]);

document.getElementById("skip").addEventListener("click", (event) => {
  event.preventDefault();
  main.focus();
});
addEventListener("hashchange", show);
show();
