// @ts-check
// Opening and closing the details: the list keeps its place, and the focus goes there and back. A live update moves neither.
// Uses the helpers of app.js.

/** The pane's live region has an id for each resource. */
const paneShows = () => byId("pane")?.firstElementChild?.id;

/** @param {Element | null | undefined} element */
const isVisible = (element) => Boolean(element?.getClientRects().length);

/** Where the list was when it last showed. Its rows change height with its width, so one of them is the mark.
 * @type {{scroll: number, row?: string, top: number} | undefined} */
let place;
/** What opened the details. @type {HTMLElement | undefined} */
let opener;
/** The request that answers Back or Forward. */
let traversing = false;
let shownURL = location.href;

/** @param {Element} [source] */
function markPlace(source) {
  if (!isVisible(byId("overview"))) return; // on a phone the details are in its place
  const rows = [source?.closest("tr[data-opens]"), document.querySelector("tr[aria-current]"), ...document.querySelectorAll("tr[data-opens]")];
  const row = rows.find((row) => row && row.getBoundingClientRect().top >= 0 && row.getBoundingClientRect().top < innerHeight);
  place = { scroll: scrollY, row: scrollY > 0 ? row?.id : undefined, top: row?.getBoundingClientRect().top ?? 0 };
}

function returnToPlace() {
  if (!isVisible(byId("overview"))) return scrollTo(0, 0);
  const row = place?.row && byId(place.row);
  if (row && place) scrollBy(0, row.getBoundingClientRect().top - place.top);
  else if (place) scrollTo(0, place.scroll);
}

/** What showed before the swap that is under way. @type {{pane?: string, rowLink: HTMLElement | null}} */
let before = { rowLink: null };

on("htmx:before:swap", ({ detail: { ctx } }) => {
  if (ctx.target?.id !== "page") return;
  before = { pane: paneShows(), rowLink: document.querySelector("tr[aria-current] a.name") };
  if (!traversing) markPlace(ctx.sourceElement);
});

on("htmx:after:swap", ({ detail: { ctx } }) => {
  if (ctx.target?.id !== "page") return;
  shownURL = location.href;
  // A morph leaves a radio button as it was clicked. The form in use may be ahead of the server.
  for (const form of document.forms) if (form.matches(".worker-picker") && form !== ctx.sourceElement) form.reset();
  if (paneShows() === before.pane) return;
  returnToPlace();
  if (paneShows()) {
    if (!ctx.sourceElement.closest("#pane")) opener = ctx.sourceElement.matches("a") ? ctx.sourceElement : undefined;
    byId("pane").scrollTop = 0;
    byId("pane").focus({ preventScroll: true });
  } else {
    // Details that came with the page have no place to return to, so their row comes into view.
    [opener, before.rowLink, byId("search")].find(isVisible)?.focus({ preventScroll: Boolean(place) });
  }
});

/** @param {string} address */
function withoutPane(address) {
  const url = new URL(address, location.href);
  url.searchParams.delete("open");
  url.searchParams.sort();
  return url.pathname + url.search;
}

// htmx answers Back and Forward with a reload. Where only the pane differs, a morph keeps the place and the focus.
on("htmx:before:history:restore", async (event) => {
  const { path } = event.detail;
  if (traversing || !byId("split") || withoutPane(path) !== withoutPane(shownURL)) return;
  event.preventDefault();
  markPlace();
  traversing = true;
  // @ts-expect-error htmx is a global.
  await htmx.ajax("GET", path, { target: "#page", select: "#page", swap: "outerMorph" });
  traversing = false;
  if (shownURL !== location.href) location.reload();
});
on("htmx:before:history:update", (event) => {
  if (event.detail.sourceElement === document.body) event.preventDefault(); // the browser is already there
});

/** The focus leaves the menu first, so that a dialog has somewhere to return it to. @returns {boolean} whether it was open */
function closeMenu() {
  const menu = document.querySelector("#more-actions[open]");
  if (menu?.contains(document.activeElement)) menu.querySelector("summary")?.focus({ preventScroll: true });
  menu?.removeAttribute("open");
  return Boolean(menu);
}

on("click", ({ target }) => {
  if (!target.closest("#more-actions > summary, #more-actions .refused")) closeMenu();
});
on("focusin", ({ target }) => {
  if (!target.closest("#more-actions") && target.id !== "pane") closeMenu();
});
on("keydown", (event) => {
  if (event.key !== "Escape" || event.defaultPrevented || dialog().open || event.target.closest("input:not([type=checkbox], [type=radio]), textarea, select")) return;
  if (!closeMenu()) byId("close-pane")?.click();
});
