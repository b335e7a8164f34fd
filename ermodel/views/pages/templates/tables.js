// Sorting, filtering and choosing rows. Without scripts the tables are complete, in their first order.
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const words = new Intl.Collator("en", { numeric: true });

// The rows of the main table in their first order, and the one that the reader has chosen.
const units = [...document.querySelectorAll("#table [data-searchable] tbody tr")];
let chosen = null;

// Tells the page which row is chosen, or null. It is told `again` whenever the rows have moved.
function choose(row, again = false) {
  for (const [own, state] of [[chosen, false], [row, true]]) {
    own?.classList.toggle("chosen", state);
    own?.querySelector("button").setAttribute("aria-expanded", state);
  }
  chosen = row;
  const detail = { row, again, index: units.indexOf(row) };
  document.dispatchEvent(new CustomEvent("choose", { detail }));
}

function asButton(cell, properties) {
  const button = make("button", properties);
  button.append(...cell.childNodes);
  cell.append(button);
  return button;
}

function sortKey(cell, numeric) {
  const text = cell.dataset.key ?? cell.textContent;
  if (text === "") return null;
  if (!numeric) return text;
  const beyond = { "<": -1e-9, ">": 1e-9 }[text[0]] ?? 0;
  return parseFloat(text.replace(/[,<>]/g, "").replace("inf", "Infinity")) + beyond;
}

function makeSortable(table, rows, changed) {
  const headings = [...table.tHead.rows[0].cells];
  headings.forEach((heading, column) => {
    asButton(heading).addEventListener("click", () => {
      const sign = heading.ariaSort === "ascending" ? -1 : 1;
      const numeric = heading.classList.contains("n");
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.ariaSort = sign > 0 ? "ascending" : "descending";
      const keyed = rows.map((row) => [sortKey(row.cells[column], numeric), row]);
      if (sign < 0) keyed.reverse(); // ties turn too, so that the worst of equals comes first
      keyed.sort(([a], [b]) => {
        if (a === null || b === null) return (a === null) - (b === null); // blanks stay last
        return sign * (numeric ? a - b : words.compare(a, b));
      });
      const body = table.tBodies[0];
      body.replaceChildren();
      keyed.forEach(([, row]) => body.append(row));
      changed();
    });
  });
}

// A browser would refill the boxes after Back, and tell no script. Hence no autocomplete.
function filters(rows) {
  return ["group", "panel"].flatMap((name) => {
    const counts = new Map();
    for (const { dataset } of rows) counts.set(dataset[name], (counts.get(dataset[name]) ?? 0) + 1);
    if (counts.size < 2) return [];
    const select = make("select", { name, ariaLabel: `Show one ${name}`, autocomplete: "off" });
    select.add(new Option(`All ${name}s`, ""));
    const values = [...counts.keys()].filter(Boolean);
    if (name === "panel") values.sort(words.compare);
    for (const value of values) {
      select.add(new Option(`${value} (${counts.get(value).toLocaleString("en")})`, value));
    }
    return [select];
  });
}

function makeSearchable(sheet, rows, changed) {
  const fold = (text) => text.normalize("NFD").replace(/\p{Diacritic}(?<=\p{M})/gu, "").toLowerCase();
  const input = make("input", {
    type: "search", placeholder: "Search", ariaLabel: "Search the table", autocomplete: "off",
  });
  const selects = filters(rows);
  const all = `${rows.length.toLocaleString("en")} ${rows.length === 1 ? "row" : "rows"}`;
  const status = make("output", { value: `${all}.` });
  const hint = "Click a heading to sort.";
  const tools = make("form", { className: "tools", onsubmit: () => false });
  tools.append(input, ...selects, status, make("span", { className: "hint", textContent: hint }));
  sheet.prepend(tools);

  const rowless = [...(sheet.closest("#table")?.querySelectorAll("#rowless > details") ?? [])];
  let texts;
  function apply() {
    texts ??= rows.map((row) => fold([...row.cells].map((cell) => cell.textContent).join("\t")));
    const typed = input.value.trim();
    const [wanted, set] = [fold(typed), selects.filter((select) => select.value)];
    rows.forEach((row, index) => {
      row.hidden = !texts[index].includes(wanted) || set.some((own) => row.dataset[own.name] !== own.value);
    });
    rowless.forEach((own) => (own.hidden = set.length > 0 || !fold(own.firstChild.textContent).includes(wanted)));
    const below = rowless.filter((own) => typed && !own.hidden).length;
    const terms = [...set.map((own) => `${own.name} ${own.value}`), ...(typed ? [`“${typed}”`] : [])];
    const shown = rows.filter((row) => !row.hidden).length.toLocaleString("en");
    status.value = terms.length ? `${shown} of ${all} match ${terms.join(", ")}.` : `${all}.`;
    if (below) status.value += ` Below the table: ${below.toLocaleString("en")} more, not ranked.`;
    changed();
  }
  input.addEventListener("input", apply);
  selects.forEach((select) => select.addEventListener("change", apply));
  tools.addEventListener("reset", () => {
    [input, ...selects].forEach((box) => (box.value = ""));
    apply();
  });
}

// Tab stops at one row only, and the arrow keys lead to the others.
function makeChoosable(body) {
  const buttons = units.map((row) => {
    row.classList.add("unit");
    return asButton(row.cells[0], { tabIndex: -1, ariaExpanded: false });
  });
  const shown = () => [...body.querySelectorAll("tr.unit:not([hidden]) > td:first-child > button")];
  let stop = buttons[0];
  function stopAt(button = stop) {
    stop.tabIndex = -1;
    (stop = button).tabIndex = 0;
  }
  stopAt();
  body.addEventListener("click", (event) => {
    const row = event.target.closest("tr.unit");
    const selecting = !event.target.closest("button") && !getSelection().isCollapsed;
    if (row && !selecting) choose(row === chosen ? null : row);
  });
  body.addEventListener("keydown", (event) => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (event.key === "Escape") choose(null);
    if (!step || event.target !== stop) return;
    event.preventDefault();
    const all = shown();
    stopAt(all[all.indexOf(stop) + step]);
    stop.focus();
  });
  body.addEventListener("focusin", (event) => buttons.includes(event.target) && stopAt(event.target));
  return () => {
    stopAt(shown()[0]);
    choose(chosen?.hidden ? null : chosen, true);
  };
}

for (const sheet of document.querySelectorAll("[data-searchable]")) {
  const table = sheet.querySelector("table");
  const [rows, scroller] = [[...table.tBodies[0].rows], table.parentElement];
  const moved = sheet.closest("#table") && makeChoosable(table.tBodies[0]);
  function changed() {
    moved?.();
    scroller.scrollTop = 0;
    if (scroller.getBoundingClientRect().top < 0) sheet.scrollIntoView();
  }
  makeSortable(table, rows, changed);
  makeSearchable(sheet, rows, changed);
  // Flags at the bottom of a long table would be out of sight.
  const flagged = table.querySelector('tr[data-group="flagged"]');
  if (flagged) scroller.scrollTop = flagged.offsetTop - 3 * table.tHead.offsetHeight;
}
