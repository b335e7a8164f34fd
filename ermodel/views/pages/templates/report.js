"use strict";
// Sorting and searching. Without scripts the tables are complete, in their first order.
const words = new Intl.Collator("en", { numeric: true });

function sortKey(text, numeric) {
  if (text === "") return null;
  return numeric ? parseFloat(text.replaceAll(",", "").replace("inf", "Infinity")) : text;
}

function makeSortable(table, rows) {
  const headings = [...table.tHead.rows[0].cells];
  headings.forEach((heading, column) => {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    button.addEventListener("click", () => {
      const sign = heading.ariaSort === "ascending" ? -1 : 1;
      const numeric = heading.classList.contains("n");
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.ariaSort = sign > 0 ? "ascending" : "descending";
      const keyed = rows.map((row) => [sortKey(row.cells[column].textContent, numeric), row]);
      keyed.sort(([a], [b]) => {
        if (a === null || b === null) return (a === null) - (b === null); // blanks stay last
        return sign * (numeric ? a - b : words.compare(a, b));
      });
      const body = table.tBodies[0];
      body.replaceChildren();
      keyed.forEach(([, row]) => body.append(row));
    });
  });
}

function makeSearchable(sheet, rows) {
  const fold = (text) => text.normalize("NFD").replace(/\p{Diacritic}(?<=\p{M})/gu, "").toLowerCase();
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const input = make("input", { type: "search", placeholder: "Search", ariaLabel: "Search the table" });
  const all = `${rows.length.toLocaleString("en")} rows.`;
  const status = make("output", { value: all });
  const tools = make("div", { className: "tools" });
  tools.append(input, status, make("span", { className: "hint", textContent: "Click a heading to sort." }));
  sheet.prepend(tools);

  let texts;
  input.addEventListener("input", () => {
    texts ??= rows.map((row) => fold([...row.cells].map((cell) => cell.textContent).join("\t")));
    const wanted = fold(input.value.trim());
    rows.forEach((row, index) => (row.hidden = !texts[index].includes(wanted)));
    const shown = rows.filter((row) => !row.hidden).length;
    status.value = wanted ? `${shown} of ${rows.length} rows match “${input.value.trim()}”.` : all;
  });
}

for (const sheet of document.querySelectorAll("[data-searchable]")) {
  const table = sheet.querySelector("table");
  const rows = [...table.tBodies[0].rows];
  makeSortable(table, rows);
  makeSearchable(sheet, rows);
  // Flags at the bottom of a long table would be out of sight.
  const flagged = table.querySelector('tr[data-group="flagged"]');
  if (flagged) table.parentElement.scrollTop = flagged.offsetTop - 3 * table.tHead.offsetHeight;
}
