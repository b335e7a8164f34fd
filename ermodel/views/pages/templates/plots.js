// Finding a unit in a plot, and enlarging one. A plot is a picture, with its marks' places beside it.
const REACH = 18; // pixels from the pointer within which a mark counts as pointed at
const finders = [];

function makeEnlargeable(figure) {
  const scroller = figure.querySelector(".scroller");
  const button = make("button", { className: "enlarge" });
  function enlarge(large) {
    figure.classList.toggle("large", large);
    button.textContent = large ? "Shrink the plot" : "Enlarge the plot";
    scroller.tabIndex = large ? 0 : -1;
  }
  button.addEventListener("click", () => {
    enlarge(!figure.classList.contains("large"));
    if (scroller.tabIndex === 0) scroller.focus({ preventScroll: true }); // so that the arrows pan
  });
  figure.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || scroller.tabIndex < 0) return;
    enlarge(false);
    button.focus();
  });
  enlarge(false);
  figure.prepend(button);
}

function nameOf(row) {
  const { panel, group } = row.dataset;
  const about = [panel && panel.replace(/^(?!panel)/i, "panel "), group].filter(Boolean).join(", ");
  return row.cells[0].textContent + (about && ` (${about})`);
}

function showRow(row) {
  if (row.hidden) document.querySelector("#table .tools").reset();
  row.querySelector("button").focus({ preventScroll: true });
  row.scrollIntoView({ block: "center" });
}

// A ring on a mark. Its label is off a corner that has room, where it hides none of the mark's bars.
function pin({ x, y }, className, ...content) {
  const own = make("div", { className: `pin ${className}` });
  own.classList.toggle("leftward", x > 0.5);
  own.classList.toggle("upward", y > 0.5);
  Object.assign(own.style, { left: `${100 * x}%`, top: `${100 * y}%` });
  own.appendChild(make("span")).append(...content);
  return own;
}

function makePointable(figure) {
  const frame = figure.querySelector(".frame");
  const { panel } = figure.dataset;
  const rows = units.filter((row) => panel === undefined || row.dataset.panel === panel);
  const marks = JSON.parse(figure.dataset.spots).map(([place, x, y]) => (
    { row: rows[place], x: x / 1e4, y: y / 1e4 }
  ));
  const clear = (kind) => frame.querySelectorAll(`.pin.${kind}`).forEach((own) => own.remove());

  // The nearest mark, followed by any that it hides.
  function pointedAt({ clientX, clientY }) {
    const box = frame.getBoundingClientRect();
    const apart = (mark, x, y) => Math.hypot((mark.x - x) * box.width, (mark.y - y) * box.height);
    const distance = (mark) => apart(mark, (clientX - box.x) / box.width, (clientY - box.y) / box.height);
    const near = marks.filter((mark) => distance(mark) < REACH).sort((a, b) => distance(a) - distance(b));
    return near.filter((mark) => apart(mark, near[0].x, near[0].y) < 0.5);
  }
  frame.addEventListener("mousemove", (event) => {
    clear("pointed");
    const found = event.target.closest(".pin") ? [] : pointedAt(event);
    frame.style.cursor = found.length ? "pointer" : "";
    if (!found.length || (found.length === 1 && found[0].row === chosen)) return;
    const more = found.length > 3 ? [`and ${found.length - 3} more`] : [];
    frame.append(pin(found[0], "pointed", [...found.slice(0, 3).map((own) => nameOf(own.row)), ...more].join("\n")));
  });
  frame.addEventListener("mouseleave", () => clear("pointed"));
  frame.addEventListener("click", (event) => {
    if (event.target.closest(".pin")) return;
    clear("pointed");
    const found = pointedAt(event).map((mark) => mark.row); // each click takes the next of a pile
    choose(found[(found.indexOf(chosen) + 1) % found.length] ?? null);
  });
  finders.push((row) => {
    clear("marked");
    const back = () => make("button", { textContent: "Show its row", onclick: () => showRow(row) });
    const pins = marks.filter((mark) => mark.row === row).map((mark) => pin(mark, "marked", nameOf(row), back()));
    frame.append(...pins);
    return pins.at(-1);
  });
}

document.querySelectorAll("figure").forEach(makeEnlargeable);
document.querySelectorAll("figure[data-spots]").forEach(makePointable);

if (finders.length) {
  const jump = make("button", { type: "button", className: "jump", disabled: true });
  const follow = (row) => {
    const mark = finders.map((find) => find(row)).find(Boolean);
    jump.disabled = !mark;
    jump.textContent = mark ? `Show ${row.cells[0].textContent} in the plot` : "Choose a row to find it in a plot.";
    jump.onclick = () => {
      mark.querySelector("button").focus({ preventScroll: true });
      mark.scrollIntoView({ block: "center", inline: "center" });
    };
  };
  document.querySelector("#table .tools").append(jump);
  document.addEventListener("choose", (event) => follow(event.detail.row));
  follow(null);
}
