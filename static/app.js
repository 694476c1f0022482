// @ts-check
// What the server cannot do: tick clocks, move the focus, and reach the clipboard.
"use strict";

const root = document.documentElement;
root.classList.add("js");

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** How this page was reached: "navigate", "reload" or "back_forward". */
const visitType = () => /** @type {PerformanceNavigationTiming} */ (performance.getEntriesByType("navigation")[0]).type;

// Clocks. They follow the server's, so a wrong clock on this machine changes nothing.

let clockOffset = Number(root.dataset.now) - Date.now();
const exactTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });
const timeOfDay = new Intl.DateTimeFormat(undefined, { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
const dayOfYear = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });
const fullDate = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const HALF_A_YEAR_MS = 182 * 24 * 3600 * 1000;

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
  if (style === "hour") return timeOfDay.format(then);
  if (style === "span") return span(elapsed);
  if (style === "remaining") return span(-elapsed);
  if (style === "brief") return span(elapsed).split(" ")[0];
  if (style === "brief-remaining") return span(-elapsed).split(" ")[0];
  if (style === "relative") return elapsed > -2000 ? `${span(elapsed)} ago` : `in ${span(-elapsed)}`;
  if (style === "exact") return exactTime.format(then);
  const today = then.toDateString() === new Date(now).toDateString();
  const day = Math.abs(elapsed) > HALF_A_YEAR_MS ? fullDate : dayOfYear;
  return today ? timeOfDay.format(then) : `${day.format(then)}, ${timeOfDay.format(then)}`;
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

// With this, Identity-Aware Proxy answers an ended session with 401, and not with a redirect that a script cannot follow.
const FROM_SCRIPT = { "X-Requested-With": "XMLHttpRequest" };

// A display link keeps its secret in the fragment, and hands it over in a form.
function useDisplayLink() {
  const display = /** @type {HTMLFormElement | null} */ (document.querySelector("form[data-from-fragment]"));
  if (!display || !location.hash || byId(location.hash.slice(1))) return;
  display.token.value = location.hash;
  history.replaceState(null, "", location.pathname + location.search);
  display.submit();
}
useDisplayLink();
// A link that is opened from its own page changes only the fragment, and loads nothing.
addEventListener("hashchange", useDisplayLink);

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
  if (visitType() === "back_forward") setTimeout(() => document.querySelector("#create #zone, #get #chips")?.dispatchEvent(new CustomEvent("input", { bubbles: true, detail: "restored" })));
});
on("accepted", () => dialog().close());

on("click", (event) => {
  if (event.target.closest("dialog [data-cancel]")) {
    event.preventDefault();
    dialog().close();
  }
  const button = event.target.closest("[data-copy]");
  if (button) copy(button);
  if (event.target.closest("[data-print]")) print();
  const filler = event.target.closest("[data-fills]");
  if (filler) Object.assign(byId(filler.dataset.fills), { value: filler.value }).dispatchEvent(new Event("input", { bubbles: true }));
  const row = event.target.closest("tr[data-opens]");
  if (row && !event.target.closest("a, button, input, label") && !getSelection()?.toString()) row.querySelector("a.name").click();
});

/** @param {HTMLElement} button */
async function copy(button) {
  const text = button.dataset.copy || (button.previousElementSibling?.textContent ?? "");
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
});

/** @param {string} selector */
const inputs = (selector) => /** @type {HTMLInputElement[]} */ ([...document.querySelectorAll(selector)]);

on("htmx:before:swap", (event) => {
  const source = event.detail.ctx.sourceElement;
  if (source.id === "clear-filters") for (const field of inputs("#search, #filters select:not(#group), #filter-mine")) Object.assign(field, field.type === "checkbox" ? { checked: false } : { value: "" });
  if (source.matches("#next, #previous")) setTimeout(() => scrollTo(0, 0));
});

function applyLocalState() {
  tick();
  for (const input of inputs("[name=timezone]")) input.value = exactTime.resolvedOptions().timeZone;
}

// A morph restores the server's HTML, so this reapplies local state before the next paint.
new MutationObserver(applyLocalState).observe(document.body, { subtree: true, childList: true, characterData: true });
applyLocalState();
setInterval(tick, 1000);
