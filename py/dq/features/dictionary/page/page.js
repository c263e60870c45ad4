// Filters the dictionary's columns by the search form, and hides the tables that have none left.

const form = document.querySelector("form");

// A search finds a column by the words of its table too.
const tables = [...document.querySelectorAll("[data-table]")].map((card) => {
  const description = card.querySelector(".definition")?.closest(".about")?.textContent ?? "";
  const columns = [...card.querySelectorAll("tbody tr")].map((row) => ({
    row,
    searchText: `${card.dataset.table} ${description} ${row.textContent}`.toLowerCase(),
  }));
  return { card, columns };
});

function applyFilters() {
  const { text, table, owner, state } = Object.fromEntries(new FormData(form));
  const searchTerms = text.toLowerCase().split(/\s+/);
  let shownCount = 0;
  let columnCount = 0;
  for (const { card, columns } of tables) {
    const shownBefore = shownCount;
    for (const { row, searchText } of columns) {
      const matches =
        (!table || card.dataset.table === table) &&
        (!owner || row.dataset.owner === owner) &&
        (!state || row.dataset.state.split(" ").includes(state)) &&
        searchTerms.every((term) => searchText.includes(term));
      row.hidden = !matches;
      if (matches) shownCount += 1;
    }
    columnCount += columns.length;
    card.hidden = shownCount === shownBefore;
  }
  const status = `${shownCount.toLocaleString("en")} of ${columnCount.toLocaleString("en")} columns`;
  document.getElementById("shown").textContent = status;
}

form.addEventListener("input", applyFilters);
form.addEventListener("submit", (event) => event.preventDefault());
applyFilters();
