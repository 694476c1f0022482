// @ts-check
// "Since you last looked" goes by use of the page, since an unattended tab keeps its stream open too. Uses the helpers of app.js.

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
