// @ts-check
// The create form and Get chips are saved as they are typed, and the page takes the draft's address, so that a reload or Back finds it. Uses the helpers of app.js.

const draftPage = /** @type {HTMLFormElement | null} */ (document.querySelector("[data-draft]"));
const KEEPALIVE_BYTES = 30000; // a browser lets 64 KB of requests outlive their page, and two saves can be under way
const RETRY_MS = 5000;
let draftUnsaved = false, draftSaving = false;

// On Get chips the address also has the question, so it changes with each preview.
const draftAddress = () => (byId("draft-address") ?? draftPage)?.dataset.draft;
const takeDraftAddress = () => history.replaceState(history.state, "", draftAddress());
if (draftPage?.hasAttribute("data-stored")) takeDraftAddress();

async function saveDraft() {
  // @ts-expect-error The form has no file inputs.
  const body = new URLSearchParams(new FormData(draftPage));
  draftUnsaved = false;
  draftSaving = true;
  const reply = await fetch("/new/drafts", { method: "POST", body, headers: FROM_SCRIPT, keepalive: String(body).length < KEEPALIVE_BYTES }).catch(() => null);
  if (reply?.status === 403 || reply?.status === 413) {
    // Trying again would not help. The next edit does try.
  } else if (reply?.status !== 204) {
    draftUnsaved = true;
    await new Promise((resume) => setTimeout(resume, RETRY_MS));
  } else if (location.pathname + location.search !== draftAddress()) {
    takeDraftAddress();
  }
  draftSaving = false;
  if (draftUnsaved) saveDraft();
}

on("input", (event) => {
  if (!event.target.closest("form[data-draft]") || event.detail === "restored") return;
  const [revision] = inputs("form[data-draft] [name=draft_self_revision]");
  revision.value = String(Number(revision.value) + 1);
  for (const template of document.querySelectorAll("#templates a.button")) template.setAttribute("target", "_blank");
  draftUnsaved = true;
  if (!draftSaving) saveDraft();
});
addEventListener("beforeunload", () => {
  if (draftUnsaved) saveDraft();
});

// Text in the paste box is not a draft until it is read, so the tab keeps it meanwhile.
const pasteKey = `tpuboard-paste ${byId("account")?.title}`;
const [pasteBox] = inputs("#paste #text");
if (pasteBox) {
  const unread = sessionStorage.getItem(pasteKey);
  if (visitType() === "navigate") sessionStorage.removeItem(pasteKey);
  else if (unread) {
    pasteBox.value = unread;
    byId("paste-box").setAttribute("open", "");
  }
  pasteBox.addEventListener("input", () => sessionStorage.setItem(pasteKey, pasteBox.value));
}
