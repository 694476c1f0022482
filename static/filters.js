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
  showPending();
});
