// @ts-check
// The page's link to the server: the stream, and requests that get no reply from it. Uses the helpers of app.js.

/** A proxy answers in the server's place while it restarts, or when the proxy's own session has ended. @param {Response} reply */
const isOurs = (reply) => reply.headers.has("X-Tpuboard");

const holdsTyping = () => document.querySelector("main [data-keep], dialog[open]") !== null;

// The stream. Neither the browser nor htmx notices one that has gone silent, so a watchdog reopens it.

const SILENCE_MS = 12000, SILENT_RETRY_MS = 5000, REFUSED_RETRY_MS = 2000;
let lastHeard = Date.now(), listeningSince = Date.now(), lastOpened = 0;
let everHeard = false, interrupted = false, refused = false;

/** @param {"" | "lost" | "signed-out"} trouble */
function setTrouble(trouble) {
  if ((root.dataset.trouble ?? "") === trouble) return;
  root.dataset.trouble = trouble;
  const heard = /** @type {HTMLTimeElement} */ (byId("last-heard").firstElementChild);
  heard.dateTime = new Date(lastHeard + clockOffset).toISOString();
  delete heard.dataset.local;
  tick();
}

function reopenStream() {
  const stream = document.querySelector(".stream");
  if (!stream) return;
  lastOpened = Date.now();
  refused = false;
  // @ts-expect-error htmx is a global. A swap closes the old element's connection and opens the new one's.
  htmx.swap({ text: stream.outerHTML.replace(/ data-htmx-powered(="[^"]*")?/, ""), target: stream, swap: "outerHTML", sourceElement: document.body });
}

/** htmx does not try again when a stream fails to open. @param {Response} [reply] */
function streamRefused(reply) {
  refused = interrupted = true;
  const signedOut = reply?.status === 401 || (reply?.status === 403 && isOurs(reply));
  if (!signedOut) return setTrouble("lost");
  // A reload leads through the sign-in. If a proxy lets the page through but never its stream, it would loop.
  if (holdsTyping() || !(isOurs(reply) || everHeard)) return setTrouble("signed-out");
  location.reload();
}

function watchdog() {
  if (!document.querySelector(".stream") || document.hidden) return;
  const now = Date.now(), silent = now - Math.max(lastHeard, listeningSince) >= SILENCE_MS;
  if (silent && !root.dataset.trouble) setTrouble("lost");
  if (refused ? now - lastOpened >= REFUSED_RETRY_MS : silent && now - lastOpened >= SILENT_RETRY_MS) reopenStream();
}

on("heartbeat", (event) => {
  const [serverTime, version] = event.detail.data.split(" ");
  lastHeard = Date.now();
  clockOffset = Number(serverTime) - lastHeard;
  everHeard = true;
  interrupted = refused = false;
  setTrouble("");
  recover();
  if (version !== root.dataset.version && !holdsTyping()) location.reload();
});
on("htmx:sse:before:connection", (event) => {
  if (event.detail.connection.attempt > 0) interrupted = true;
});
on("htmx:sse:error", (event) => {
  const { connection, status } = event.detail;
  // Load balancers cut healthy streams. Only a failure to connect again is an outage.
  if (connection?.attempt === 0) return;
  // htmx keeps this reply to itself, and a new stream's reply tells who refused.
  if (status === 401 || status === 403) reopenStream();
  else setTrouble("lost");
});
on("visibilitychange", () => (listeningSince = Date.now()));
setInterval(watchdog, 1000);

// Lets the server count this browser's streams, so that many tabs do not use up its connections.
if (!document.cookie.includes("tpuboard-browser=")) {
  document.cookie = `tpuboard-browser=${Math.random().toString(36).slice(2)}; path=/; samesite=lax${location.protocol === "https:" ? "; secure" : ""}`;
}

// Requests that fail. The page stays as it is, and nothing that a person asked for is sent again without them.

/** What last failed to send its fields in the background, as the create form does for its summary. @type {Element | undefined} */
let missedPreview;

const clearFailure = () => byId("failed")?.remove();

/** @param {Response} [reply] */
function showFailure(reply) {
  clearFailure();
  const template = /** @type {HTMLTemplateElement} */ (byId("failure-notice"));
  const notice = /** @type {HTMLElement} */ (template.content.firstElementChild?.cloneNode(true));
  notice.dataset.cause = reply?.status === 401 ? "signed-out" : "no-reply";
  if (reply) notice.querySelector("[data-proxy-status]")?.append(`A proxy answered ${reply.status}.`);
  // Whatever is outside an open dialog is dimmed, and cannot be clicked.
  (dialog().open ? dialog() : document.body).append(notice);
  notice.scrollIntoView({ block: "nearest" });
}

function recover() {
  byId("failed")?.setAttribute("data-recovered", "");
  missedPreview?.dispatchEvent(new Event("input", { bubbles: true }));
  missedPreview = undefined;
}

/** @typedef {{sourceElement: Element, swap: string}} HtmxRequest */

/** @param {HtmxRequest} request */
const inBackground = (request) => request.swap === "none";

/** @param {HtmxRequest} request @param {Response} [reply] */
function requestFailed(request, reply) {
  if (request.sourceElement.matches(".stream")) streamRefused(reply);
  else if (inBackground(request)) missedPreview = request.sourceElement;
  else showFailure(reply);
}

on("htmx:config:request", (event) => Object.assign(event.detail.ctx.request.headers, FROM_SCRIPT));
on("htmx:before:request", (event) => {
  if (!inBackground(event.detail.ctx)) clearFailure();
});
// A stream that opens never gets here.
on("htmx:before:response", (event) => {
  const { ctx } = event.detail;
  if (isOurs(ctx.response.raw) && !ctx.sourceElement.matches(".stream")) return;
  event.preventDefault();
  requestFailed(ctx, ctx.response.raw);
});
on("htmx:error", (event) => {
  if (event.detail.ctx) requestFailed(event.detail.ctx);
});

// Plain forms and links. The browser shows whatever answers them, so the page first asks whether the server is there.

const PROBE_MS = 10000;
let probing = false, resubmitting = false;

/** @param {() => void} leave */
async function ifServerAnswers(leave) {
  if (probing) return;
  probing = true;
  clearFailure();
  // Not /healthz, which a proxy may hide from the outside.
  const reply = await fetch("/static/icon.svg", { cache: "no-store", headers: FROM_SCRIPT, signal: AbortSignal.timeout(PROBE_MS) }).catch(() => undefined);
  probing = false;
  if (reply && isOurs(reply)) leave();
  else showFailure(reply);
}

// This captures the event, so that other listeners see only the submit that goes ahead.
document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (resubmitting || form.matches("[hx-get], [hx-post]")) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  ifServerAnswers(() => {
    resubmitting = true;
    try {
      form.requestSubmit(event.submitter);
    } finally {
      resubmitting = false;
    }
  });
}, { capture: true });

on("click", (event) => {
  if (event.target.closest("#failed button")) clearFailure();
  const link = event.target.closest("a[href^='/']:not([target], [download])");
  const modified = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
  // While the stream runs the server is known to be there. After a session has ended, a link leads through the sign-in.
  if (!link || modified || event.defaultPrevented || !interrupted || root.dataset.trouble === "signed-out") return;
  event.preventDefault();
  ifServerAnswers(() => location.assign(link.href));
});
