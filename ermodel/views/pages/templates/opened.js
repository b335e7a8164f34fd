"use strict";
{
  // They are unpacked when the first is wanted. The markup was escaped when the page was made.
  let unpacked, opened;
  function explanations() {
    const packed = atob(document.getElementById("explanations").textContent);
    const bytes = new Blob([Uint8Array.from(packed, (letter) => letter.charCodeAt(0))]);
    return new Response(bytes.stream().pipeThrough(new DecompressionStream("gzip"))).json();
  }

  // Those with no row are listed below the table. A toggle does not bubble, so it is captured.
  document.addEventListener("toggle", async ({ target }) => {
    if (!target.matches("#rowless > details")) return;
    target.lastChild.innerHTML = (await (unpacked ??= explanations()))[target.dataset.index];
  }, true);

  document.addEventListener("choose", async ({ detail: { row, index, again } }) => {
    opened?.remove();
    if (!row) return;
    const own = (opened = make("tr", { className: "why" }));
    const told = make("div", { className: "told", role: "region", ariaLive: "polite" });
    told.ariaLabel = `Why ${row.cells[0].textContent} is where it is`;
    Object.assign(own.insertCell(), { colSpan: row.cells.length }).append(told);
    row.after(own);
    told.innerHTML = (await (unpacked ??= explanations()))[index];

    // A long table scrolls in its own box, whose lower edge would hide what was opened.
    const box = row.closest(".scroller");
    const room = row.getBoundingClientRect().top - box.querySelector("th").getBoundingClientRect().bottom;
    const hidden = own.getBoundingClientRect().bottom - box.getBoundingClientRect().bottom;
    if (own.isConnected && !again) box.scrollTop += Math.min(room, Math.max(hidden, 0));
  });
}
