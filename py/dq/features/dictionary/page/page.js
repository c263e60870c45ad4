const form = document.querySelector("form");
const tables = [...document.querySelectorAll("[data-table]")].map((card) => {
  const about = `${card.dataset.table} ${card.querySelector(".definition")?.closest(".about")?.textContent ?? ""}`;
  const rows = [...card.querySelectorAll("tbody tr")];
  return { card, rows: rows.map((row) => ({ row, text: `${about} ${row.textContent}`.toLowerCase() })) };
});

function filter() {
  const { text, table, owner, state } = Object.fromEntries(new FormData(form));
  const words = text.toLowerCase().split(/\s+/);
  let [shown, all] = [0, 0];
  for (const { card, rows } of tables) {
    const before = shown;
    for (const { row, text } of rows) {
      const fits =
        (!table || card.dataset.table === table) &&
        (!owner || row.dataset.owner === owner) &&
        (!state || row.dataset.state.split(" ").includes(state)) &&
        words.every((word) => text.includes(word));
      row.hidden = !fits;
      shown += fits;
      all += 1;
    }
    card.hidden = shown === before;
  }
  document.getElementById("shown").textContent = `${shown.toLocaleString("en")} of ${all.toLocaleString("en")} columns`;
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
filter();
