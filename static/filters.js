// @ts-check
// Keeps the filter controls equal to what the table applies. Uses the helpers of app.js.

/** A control has changed, and its request is waiting for the typing to pause. */
let unsent = false;
/** The request that is about to redraw the page. Each one cancels the one before. @type {{sourceElement: Element} | undefined} */
let redrawing;

const isPending = () => unsent || redrawing?.sourceElement.id === "filters";
const showPending = () => root.toggleAttribute("data-filtering", isPending());

on("input", (event) => {
  if (!event.target.closest("#filters[hx-trigger^=input]")) return;
  unsent = true;
  showPending();
});

on("htmx:before:request", (event) => {
  const { ctx } = event.detail;
  // Until the table has caught up, "all that match" would mean the filter that the controls no longer show.
  if (ctx.sourceElement.closest("#bulk") && isPending()) event.preventDefault();
  if (ctx.target?.id !== "page") return;
  redrawing = ctx;
  if (ctx.sourceElement.id === "filters") unsent = false;
  showPending();
});

on("htmx:finally:request", (event) => {
  const { ctx } = event.detail;
  if (ctx !== redrawing) return;
  redrawing = undefined;
  const filters = /** @type {HTMLFormElement | null} */ (byId("filters"));
  if (!filters) unsent = false;
  // The change failed, or a click overtook it. The controls' defaults are what the server drew with the table.
  const applied = ctx.sourceElement === filters && ctx.status === "swapped";
  if (!applied && !unsent) filters?.reset();
  // A morph changes a box's default, which one that has been clicked no longer follows.
  if (!unsent) for (const box of inputs(".filter-menu input")) box.checked = box.defaultChecked;
  showPending();
});

// maxlength counts characters, and a URL grows with their bytes.
document.addEventListener("input", ({ target }) => {
  if (!(target instanceof HTMLInputElement) || !target.matches("#search[maxlength]")) return;
  const { read } = new TextEncoder().encodeInto(target.value, new Uint8Array(target.maxLength));
  if (read < target.value.length) target.value = target.value.slice(0, read);
}, { capture: true });

// The menus. A live update leaves one open; a click elsewhere, Escape or tabbing out closes it.

const openMenu = () => /** @type {HTMLDetailsElement | null} */ (document.querySelector(".filter-menu[open]"));

for (const name of ["click", "focusin"]) {
  on(name, ({ target }) => {
    const menu = openMenu();
    // A press on a label moves the focus to the nearest focusable ancestor, before the click gives it to the box.
    if (menu && !menu.contains(target) && (name === "click" || !target.contains(menu))) menu.open = false;
  });
}
document.addEventListener("keydown", (event) => {
  const menu = openMenu();
  if (event.key !== "Escape" || !menu) return;
  event.stopPropagation(); // or it closes the details pane too
  menu.open = false;
  menu.querySelector("summary")?.focus();
}, { capture: true });

// A choice goes with the last row that had it. If it held the focus, its menu's button takes that.
on("focusout", ({ target }) => {
  const button = target.closest(".filter-menu")?.querySelector("summary");
  if (button) setTimeout(() => target.isConnected || document.activeElement !== document.body || button.focus({ preventScroll: true }));
});
