// Lists the report's pages, and starts it.

showStamp(report.ranAt);
startNavigation({
  pages: new Map([
    ["", overviewPage],
    ["incidents", incidentsPage],
    ["incident", incidentPage],
    ["day", dayPage],
    ["issues", issuesPage],
    ["checks", checksPage],
    ["coverage", coveragePage],
    ["asset", assetPage],
    ["check", checkPage],
  ]),
  tabs: [
    { page: "", title: "Overview" },
    { page: "incidents", title: "Incidents", count: incidents.length },
    { page: "issues", title: "Issues", count: issues.length },
    { page: "checks", title: "Checks", count: checks.length },
    { page: "coverage", title: "Coverage" },
  ],
  companionTitle: "Dictionary",
});
