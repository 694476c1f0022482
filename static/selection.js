// @ts-check
// The fleet table's selection. It is always a list of incarnations: "all that match" adds those that match at that
// moment, so nothing joins it unseen. Picks that are not shown are posted as hidden checkboxes.
// byId, inputs and on come from app.js.

const storageKey = `tpuboard-selection ${byId("account")?.title}`;
const saved = restore();

/** @type {Set<string>} */
const picked = new Set([...saved.picks, ...inputs("[name=pick]:checked").map((pick) => pick.value)]);
/** The filter under which "all that match" was ticked, and what matches it now. @type {{filter: string, matching: string[]} | null} */
let all = saved.all;
/** While the server is being asked what matches, the rows that have been unticked since. @type {Set<string> | null} */
let untickedMeanwhile = null;
let problem = "";

/** A reload or Back keeps the selection. Arriving by a link starts without one. */
function restore() {
  const empty = { picks: [], all: null };
  try {
    return visitType() === "navigate" ? empty : JSON.parse(sessionStorage.getItem(storageKey) ?? "null") ?? empty;
  } catch {
    return empty; // the browser forbids storage
  }
}

function changed() {
  if (picked.size === 0 && !untickedMeanwhile) all = null;
  try {
    sessionStorage.setItem(storageKey, JSON.stringify({ picks: [...picked], all }));
  } catch {
    // Without storage the selection lasts as long as the page.
  }
  show();
}

const tableURL = () => inputs("#bulk [name=back]")[0].value;

/** The filter that the table applies, which the menus may be ahead of. */
function tableFilter() {
  const query = new URL(tableURL(), location.href).searchParams;
  for (const key of ["page", "sort", "group", "open"]) query.delete(key);
  return query.toString();
}

const allOfThisFilter = () => (all?.filter === tableFilter() ? all : null);

/** @param {string} id @param {string} text */
function setText(id, text) {
  if (byId(id) && byId(id).textContent !== text) byId(id).textContent = text;
}

/** @param {string[]} away */
function carry(away) {
  const carried = inputs("#bulk [name=pick]");
  if (away.join() === carried.map((pick) => pick.value).join()) return;
  for (const pick of carried) pick.remove();
  byId("bulk").append(...away.map((value) => Object.assign(document.createElement("input"), { type: "checkbox", name: "pick", value, defaultChecked: true, hidden: true })));
}

function show() {
  if (!byId("bulk")) return;
  const shown = inputs("table [name=pick]"), shownValues = new Set(shown.map((pick) => pick.value));
  const away = [...picked].filter((value) => !shownValues.has(value)), here = picked.size - away.length;
  const leftOut = allOfThisFilter()?.matching.filter((value) => !picked.has(value)).length;
  carry(away);
  for (const pick of shown) pick.checked = picked.has(pick.value);
  for (const box of inputs("#pick-page")) Object.assign(box, { checked: here > 0 && here === shown.length, indeterminate: here > 0 && here < shown.length });
  for (const box of inputs("#pick-all")) box.checked = Boolean(allOfThisFilter());
  for (const button of inputs("#bulk [name=verb]")) button.disabled = Boolean(untickedMeanwhile);
  setText("picked", untickedMeanwhile ? "Selecting…" : `${picked.size} selected` + (away.length ? `, ${away.length} not shown` : ""));
  setText("left-out", leftOut ? `, except ${leftOut}` : "");
  setText("selection-problem", problem);
}

/**
 * Drops the picks that no longer exist, and updates what matches.
 * @returns {Promise<string>} why what matches is not known, or nothing
 */
async function askServer() {
  const asked = [...picked], wanted = allOfThisFilter();
  const body = new URLSearchParams([["back", tableURL()], ["all", wanted ? "on" : ""], ...asked.map((value) => ["pick", value])]);
  try {
    const answer = await (await fetch("/bulk/selection", { method: "POST", body, headers: FROM_SCRIPT, signal: AbortSignal.timeout(15000) })).json();
    for (const value of answer.gone) picked.delete(value);
    if (wanted && !answer.refusal) wanted.matching = answer.matching;
    return answer.refusal;
  } catch {
    return "The server did not say what matches. Try again.";
  }
}

async function selectAll() {
  const wanted = { filter: tableFilter(), matching: [] }, unticked = new Set();
  all = wanted;
  untickedMeanwhile = unticked;
  show();
  const refusal = await askServer();
  if (all !== wanted) return; // it was cleared meanwhile
  for (const value of wanted.matching) if (!unticked.has(value)) picked.add(value);
  if (refusal) all = null;
  problem = refusal;
  untickedMeanwhile = null;
  changed();
}

/** @param {Iterable<string>} values */
function deselectAll(values) {
  for (const value of values) picked.delete(value);
  all = untickedMeanwhile = null;
  problem = "";
  changed();
}

on("change", ({ target }) => {
  if (!target.matches("#pick-all, #pick-page, [name=pick]")) return;
  // The rows are about to change under a filter that the menus already show.
  if (target.checked && root.hasAttribute("data-filtering")) return show();
  problem = "";
  if (target.id === "pick-all") return target.checked ? selectAll() : deselectAll(all?.matching ?? []);
  for (const { value } of target.id === "pick-page" ? inputs("table [name=pick]") : [target]) {
    picked[target.checked ? "add" : "delete"](value);
    untickedMeanwhile?.[target.checked ? "delete" : "add"](value);
  }
  changed();
});
on("reset", (event) => {
  if (event.target.id !== "bulk") return;
  event.preventDefault();
  deselectAll(picked);
});

// The picks are the whole selection. The server would take "all" to include the rows that were unticked.
on("htmx:config:request", ({ detail: { ctx } }) => {
  if (ctx.sourceElement.id === "bulk") ctx.request.body.delete("all");
});
// A selection that has been acted on is not there after Back.
on("htmx:after:request", ({ detail: { ctx } }) => {
  if (ctx.request.action === "/bulk/run" && ctx.response.status < 300 && !ctx.request.body.has("reclaim")) deselectAll(picked);
});

// A heartbeat follows every change of the fleet, also one that this page of the table does not show.
let checking = false, outdated = false;
on("heartbeat", async () => {
  outdated = true;
  if (checking) return;
  checking = true;
  while (outdated && picked.size > 0 && byId("bulk")) {
    outdated = false;
    await askServer();
    changed();
  }
  checking = false;
});

if (byId("bulk")) {
  // The bar that opened a dialog is gone once its selection has been acted on, and cannot take the focus back.
  dialog().addEventListener("close", () => {
    if (document.activeElement === document.body || !document.activeElement?.checkVisibility()) byId("pick-page")?.focus({ preventScroll: true });
  });
  // A morph restores the server's HTML, so this shows the selection again before the next paint.
  new MutationObserver(show).observe(document.body, { subtree: true, childList: true, characterData: true });
  changed();
}
