// @ts-check
// A live update can reorder rows, and a browser may drop the focus of an element that it moves. Uses `on` of app.js.

let watching = false;

on("htmx:before:morph:node", () => {
  const focused = document.activeElement;
  if (watching || !(focused instanceof HTMLElement) || !focused.closest(".listing")) return;
  watching = true;
  // A morph is synchronous, so this runs when it is over.
  queueMicrotask(() => {
    watching = false;
    if (document.activeElement === document.body) focused.focus({ preventScroll: true });
  });
});
