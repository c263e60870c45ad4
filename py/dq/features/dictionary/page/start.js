// Lists the dictionary's pages, and starts it.

const allTasks = listTasks();

showStamp(dictionary.measured_at, "Measured ");
startNavigation({
  pages: new Map([
    ["", firstPage],
    ["table", tablePage],
    ["work", workPage],
  ]),
  tabs: [
    { page: "", title: "Dictionary" },
    { page: "work", title: "Needs work", count: allTasks.length },
  ],
  companionTitle: "Report",
});
