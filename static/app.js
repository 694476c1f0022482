// @ts-check
// What the server cannot do: tick clocks, move the focus, and reach the clipboard.
"use strict";

const root = document.documentElement;
root.classList.add("js");

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

// Clocks. They follow the server's, so a wrong clock on this machine changes nothing.

let clockOffset = Number(root.dataset.now) - Date.now();
const exactTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });
const timeOfDay = new Intl.DateTimeFormat(undefined, { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
const dayOfYear = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });

/** The same rule as text.Span. @param {number} ms */
function span(ms) {
  const s = Math.max(0, Math.floor(ms / 1000)), m = Math.floor(s / 60), h = Math.floor(m / 60);
  if (s < 60) return `${s}s`;
  if (m < 60) return `${m}m`;
  if (h < 24) return `${h}h ${String(m % 60).padStart(2, "0")}m`;
  return `${Math.floor(h / 24)}d ${h % 24}h`;
}

/** @param {string | undefined} style @param {Date} then @param {number} now */
function timeText(style, then, now) {
  const elapsed = now - then.getTime();
  if (style === "now") return timeOfDay.format(now);
  if (style === "span") return span(elapsed);
  if (style === "remaining") return span(-elapsed);
  if (style === "relative") return elapsed > -2000 ? `${span(elapsed)} ago` : `in ${span(-elapsed)}`;
  if (style === "exact") return exactTime.format(then);
  const today = then.toDateString() === new Date(now).toDateString();
  return today ? timeOfDay.format(then) : `${dayOfYear.format(then)}, ${timeOfDay.format(then)}`;
}

function tick() {
  const now = Date.now() + clockOffset;
  for (const time of document.querySelectorAll("time")) {
    const then = new Date(time.dateTime), text = timeText(time.dataset.style, then, now);
    if (time.firstChild && time.textContent !== text) time.firstChild.nodeValue = text;
    if (!time.dataset.local) time.title = time.dataset.local = exactTime.format(then);
  }
}

/** @param {string} name @param {(event: any) => void} handler */
const on = (name, handler) => document.addEventListener(name, handler);

// "Since you last looked" goes by use of the page, since an unattended tab keeps its stream open too.

const LOOK_EVERY_MS = 15000;
let lastLook = 0, usedSinceLook = false;

/** @param {boolean} leaving */
function reportLook(leaving) {
  if (!usedSinceLook || !byId("account") || (!leaving && Date.now() - lastLook < LOOK_EVERY_MS)) return;
  lastLook = Date.now();
  usedSinceLook = false;
  navigator.sendBeacon("/recap/look");
}

for (const name of ["pointermove", "pointerdown", "keydown", "wheel"]) {
  on(name, () => {
    usedSinceLook = true;
    reportLook(false);
  });
}
on("visibilitychange", () => reportLook(true));
setInterval(() => reportLook(false), 1000);

// A display link keeps its secret in the fragment, and hands it over in a form.
const display = /** @type {HTMLFormElement | null} */ (document.querySelector("form[data-from-fragment]"));
if (display && location.hash) {
  display.token.value = location.hash;
  history.replaceState(null, "", location.pathname + location.search);
  display.submit();
}

// Dialogs, keys and the clipboard.

const dialog = () => /** @type {HTMLDialogElement} */ (byId("dialog"));

on("htmx:after:swap", (event) => {
  if (event.detail.ctx.target !== dialog()) return;
  if (!dialog().open) dialog().showModal();
  const faulty = dialog().querySelector("[aria-invalid=true], .field:has(.fault) input");
  // What will be lost is at the top, and must be read first.
  /** @type {HTMLElement | null} */ (faulty ?? dialog().querySelector(".field > input"))?.focus({ preventScroll: !faulty });
  if (!faulty) dialog().scrollTop = 0;
});
/** @type {HTMLElement | null} */ (document.querySelector("[data-refused]"))?.focus();
// Going back restores a form's fields, but not the summary beside them.
addEventListener("pageshow", () => {
  const [visit] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  if (visit.type === "back_forward") setTimeout(() => document.querySelector("#create #zone")?.dispatchEvent(new CustomEvent("input", { bubbles: true, detail: "restored" })));
});
on("accepted", () => dialog().close());

on("click", (event) => {
  if (event.target.closest("dialog [data-cancel]")) {
    event.preventDefault();
    dialog().close();
  }
  const button = event.target.closest("[data-copy]");
  if (button) copy(button);
  const filler = event.target.closest("[data-fills]");
  if (filler) Object.assign(byId(filler.dataset.fills), { value: filler.value }).dispatchEvent(new Event("input", { bubbles: true }));
  const row = event.target.closest("tr[data-opens]");
  if (row && !event.target.closest("a, button, input, label") && !getSelection()?.toString()) row.querySelector("a.name").click();
});

/** @param {HTMLElement} button */
async function copy(button) {
  const text = button.dataset.copy ?? "";
  if (navigator.clipboard) {
    await navigator.clipboard.writeText(text);
  } else {
    // A page on plain http has no clipboard API.
    document.addEventListener("copy", (event) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    }, { once: true });
    document.execCommand("copy");
  }
  button.dataset.copied = "";
  setTimeout(() => delete button.dataset.copied, 1500);
}

on("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || dialog().open || event.target.closest("input:not([type=checkbox]), textarea, select")) return;
  if (event.key === "/" && byId("search")) {
    event.preventDefault();
    byId("search").focus();
  }
  if (event.key === "Escape") byId("close-pane")?.click();
});

// Opening or closing the pane moves the keyboard focus. A live update never does.
on("htmx:before:swap", (event) => {
  const source = event.detail.ctx.sourceElement;
  const opener = source.id === "close-pane" && document.querySelector("tr[aria-current] a.name");
  if (opener) setTimeout(() => /** @type {HTMLElement} */ (opener).focus({ preventScroll: true }));
  if (source.matches("a.name")) setTimeout(() => byId("pane")?.focus({ preventScroll: true }));
});

/** @param {string} selector */
const inputs = (selector) => /** @type {HTMLInputElement[]} */ ([...document.querySelectorAll(selector)]);

// Drafts. The create form is saved as it is typed, and the page takes the draft's address, so that a reload or Back finds it.

const draftPage = /** @type {HTMLFormElement | null} */ (document.querySelector("[data-draft]"));
const KEEPALIVE_BYTES = 30000; // a browser lets 64 KB of requests outlive their page, and two saves can be under way
let draftUnsaved = false, draftSaving = false;

const takeDraftAddress = () => history.replaceState(history.state, "", draftPage?.dataset.draft);
if (draftPage?.hasAttribute("data-stored")) takeDraftAddress();

async function saveDraft() {
  // @ts-expect-error The form has no file inputs.
  const body = new URLSearchParams(new FormData(draftPage));
  draftUnsaved = false;
  draftSaving = true;
  const reply = await fetch("/new/drafts", { method: "POST", body, keepalive: String(body).length < KEEPALIVE_BYTES }).catch(() => null);
  if (reply?.status !== 204) {
    draftUnsaved = true;
    await new Promise((resume) => setTimeout(resume, RETRY_MS));
  } else if (location.pathname + location.search !== draftPage?.dataset.draft) {
    takeDraftAddress();
  }
  draftSaving = false;
  if (draftUnsaved) saveDraft();
}

on("input", (event) => {
  if (!event.target.closest("#create") || event.detail === "restored") return;
  const [revision] = inputs("#create [name=draft_self_revision]");
  revision.value = String(Number(revision.value) + 1);
  for (const template of document.querySelectorAll("#templates a.button")) template.setAttribute("target", "_blank");
  draftUnsaved = true;
  if (!draftSaving) saveDraft();
});
addEventListener("beforeunload", () => {
  if (draftUnsaved) saveDraft();
});

// The selection. It survives searching and paging: ticked rows that are not shown are posted as hidden checkboxes.

/** @type {Set<string>} */
const picked = new Set(inputs("[name=pick]:checked").map((pick) => pick.value));

function showPicks() {
  const shown = inputs("table [name=pick]"), carried = inputs("#bulk [name=pick]");
  const away = [...picked].filter((value) => !shown.some((pick) => pick.value === value)), here = picked.size - away.length;
  for (const pick of shown) pick.checked = picked.has(pick.value);
  if (byId("bulk") && away.join() !== carried.map((pick) => pick.value).join()) {
    for (const pick of carried) pick.remove();
    byId("bulk").append(...away.map((value) => Object.assign(document.createElement("input"), { type: "checkbox", name: "pick", value, defaultChecked: true, hidden: true })));
  }
  const [all] = inputs("#pick-page"), label = byId("picked")?.firstChild;
  const text = `${picked.size} selected` + (away.length ? `, ${away.length} not shown` : "");
  if (all) Object.assign(all, { checked: here > 0 && here === shown.length, indeterminate: here > 0 && here < shown.length });
  if (label && label.nodeValue !== text) label.nodeValue = text;
  if (picked.size === 0) untickAllMatching();
}

function untickAllMatching() {
  for (const everything of inputs("#bulk [name=all]")) everything.checked = false;
}

on("change", (event) => {
  if (!event.target.matches("#pick-page, [name=pick]")) return;
  for (const pick of event.target.name ? [event.target] : inputs("table [name=pick]")) picked[event.target.checked ? "add" : "delete"](pick.value);
  // "All that match" would bring back the row that was just left out.
  if (!event.target.checked) untickAllMatching();
  showPicks();
});
// "All that match" applies only to the filter under which it was ticked.
on("htmx:before:swap", (event) => {
  const source = event.detail.ctx.sourceElement;
  if (source.closest("#filters")) untickAllMatching();
  if (source.id === "clear-filters") for (const field of inputs("#search, #filters select, #filter-mine")) Object.assign(field, field.type === "checkbox" ? { checked: false } : { value: "" });
  if (source.matches("#next, #previous")) setTimeout(() => scrollTo(0, 0));
});
on("reset", (event) => {
  if (event.target.id === "bulk") picked.clear();
  setTimeout(showPicks);
});

function applyLocalState() {
  tick();
  showPicks();
  for (const input of inputs("[name=timezone]")) input.value = exactTime.resolvedOptions().timeZone;
}

// A morph restores the server's HTML, so this reapplies local state before the next paint.
new MutationObserver(applyLocalState).observe(document.body, { subtree: true, childList: true, characterData: true });
applyLocalState();
setInterval(tick, 1000);
