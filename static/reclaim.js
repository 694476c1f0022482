// @ts-check
// Adds up what is ticked in the reclaim form. Uses the helpers of app.js.

const boxes = () => inputs("#reclaimable [name=idle]");

function showTotal() {
  if (!byId("reclaimable")) return;
  const ticked = boxes().filter((box) => box.checked), sizes = ticked.map((box) => Number(box.dataset.chips));
  const chips = sizes.reduce((sum, size) => sum + size, 0), all = ticked.length === boxes().length;
  const freed = chips === 0 ? "quota" : `${sizes.includes(0) ? "at least " : ""}${chips.toLocaleString("en-US")} chip${chips === 1 ? "" : "s"} of quota`;
  byId("reclaim-total").textContent = ticked.length === 0 ? "Nothing is ticked" : `Deleting ${ticked.length} frees ${freed}`;
  byId("go").toggleAttribute("disabled", ticked.length === 0);
  Object.assign(byId("reclaim-all"), { checked: all, indeterminate: !all && ticked.length > 0 });
}

on("change", ({ target }) => {
  if (target.id === "reclaim-all") for (const box of boxes()) box.checked = target.checked;
  showTotal();
});
on("htmx:after:swap", ({ detail: { ctx } }) => {
  if (ctx.target !== dialog()) return;
  showTotal();
  // In the reason field, Enter would delete them all unread, and a phone's keyboard would cover the list.
  if (!dialog().querySelector(".fault")) byId("reclaimable")?.focus({ preventScroll: true });
});
addEventListener("pageshow", () => setTimeout(showTotal)); // Back restores the ticks after this event
