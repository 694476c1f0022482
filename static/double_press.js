// @ts-check
// A button that posts acts once, however it is pressed twice. `on` comes from app.js.

// A plain form gives no sign of a navigation that was stopped, so waiting for an answer has a limit.
const ANSWER_MS = 10000;
// After a post is accepted, its button stays on the page until the next live update.
const UPDATE_MS = 1000;

/** @param {Event} event */
function ignore(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

// By the second click of a double click, something else may be under the pointer: Resume in place of Pause, or the page behind a dialog.
let firstClickPosted = false;
document.addEventListener("click", (event) => {
  const button = /** @type {Element} */ (event.target).closest("button");
  const posts = button?.type === "submit" && button.form?.method === "post";
  if (event.detail <= 1) firstClickPosted = posts;
  else if (posts || firstClickPosted) ignore(event);
}, { capture: true });

/** The latest post, which is not sent again before `until`. @type {{form: HTMLFormElement, content: string, until: number} | null} */
let latest = null;

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.method !== "post") return;
  const content = JSON.stringify([form.getAttribute("action"), ...new FormData(form, event.submitter)]);
  if (latest?.content === content && performance.now() < latest.until) ignore(event);
  else latest = { form, content, until: performance.now() + ANSWER_MS };
}, { capture: true });

on("htmx:finally:request", ({ detail: { ctx } }) => {
  if (!latest || ctx.sourceElement !== latest.form) return;
  const accepted = ctx.response?.status === 204;
  latest.until = accepted ? performance.now() + UPDATE_MS : 0;
});
addEventListener("pageshow", () => (latest = null));
