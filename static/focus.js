// @ts-check
// A live update can reorder rows, and a browser may drop the focus of an element that it moves. Uses `on` of app.js.

/** @type {HTMLElement | null} */
let focusedInTable = null;

on("htmx:before:swap", () => {
  const focused = document.activeElement;
  focusedInTable = focused instanceof HTMLElement && focused.closest(".listing") ? focused : null;
});

on("htmx:before:settle", () => {
  if (document.activeElement === document.body) focusedInTable?.focus({ preventScroll: true });
});
