// @ts-check
// Loads a heavy part of the details when its fold is opened. It then stays as it is until the fold is closed.
// Uses the helpers of app.js.

const LOAD_MS = 30000;

/** What each open fold's body was last asked to show. @type {WeakMap<Element, {path: string, incarnation?: string, replaced?: boolean}>} */
const asked = new WeakMap();

/** @param {string} state @param {string} text @param {string} [button] */
function message(state, text, button) {
  const line = Object.assign(document.createElement("p"), { className: button ? "callout notice" : "small dim", textContent: `${text} ` });
  line.dataset.partState = state;
  line.setAttribute("role", "status");
  if (button) line.append(Object.assign(document.createElement("button"), { type: "button", className: "plain small", textContent: button }));
  return line;
}

/** @param {string} url @returns {Promise<Node[]>} */
async function fetchPart(url) {
  const failure = (/** @type {string} */ why) => [message("failed", `This could not be loaded. ${why}`, "Try again")];
  try {
    const reply = await fetch(url, { headers: { ...FROM_SCRIPT, "HX-Request": "true" }, signal: AbortSignal.timeout(LOAD_MS) });
    if (reply.status === 401) return failure("Your session has ended.");
    if (!reply.headers.has("X-Tpuboard")) return failure(`A proxy answered ${reply.status}.`);
    const page = new DOMParser().parseFromString(await reply.text(), "text/html"), part = page.getElementById("part");
    return part ? [...part.childNodes] : failure(page.querySelector("main p")?.textContent ?? "");
  } catch {
    return failure("The server did not answer.");
  }
}

/** @param {HTMLElement} fold a fold, or a part that always shows */
async function update(fold) {
  const body = fold.querySelector(".part-body"), link = /** @type {HTMLAnchorElement} */ (fold.querySelector(":scope > .part-link"));
  if (!body) return;
  const last = asked.get(body);
  const path = `${link.pathname} ${new URLSearchParams(link.search).get("worker")}`;
  if (fold.matches("details:not([open])")) {
    if (asked.delete(body)) body.replaceChildren();
  } else if (last?.path !== path) {
    // The pane keeps its folds when it turns to another resource.
    const request = { path, incarnation: fold.dataset.part };
    asked.set(body, request);
    body.replaceChildren(message("loading", fold.dataset.loading ?? "Loading…"));
    const content = await fetchPart(link.href);
    if (asked.get(body) === request) body.querySelector("[data-part-state=loading]")?.replaceWith(...content);
  } else if (last.incarnation !== fold.dataset.part && !last.replaced) {
    last.replaced = true;
    body.prepend(message("replaced", "Its name has been used again. What follows is of the earlier one.", "Load the latest"));
  }
}

function updateAll() {
  for (const fold of document.querySelectorAll("[data-part]")) update(/** @type {HTMLElement} */ (fold));
}

on("click", (event) => {
  const body = event.target.closest("[data-part-state] > button, [data-again]")?.closest(".part-body");
  if (!body) return;
  event.preventDefault();
  asked.delete(body);
  body.parentElement.querySelector("summary")?.focus();
  updateAll();
});
new MutationObserver(updateAll).observe(document.body, { subtree: true, childList: true, attributeFilter: ["open", "data-part", "href"] });
updateAll();
