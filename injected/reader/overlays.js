// Dev servers cover the page when the app throws. We keep the error, and move the cover.

const OVERLAYS = "nextjs-portal, vite-error-overlay, iframe#webpack-dev-server-client-overlay";
const OVERLAY_MESSAGE = "[data-nextjs-dialog], .window, #webpack-dev-server-client-overlay-div";

/** @type {Set<string>} */
const overlaysSeen = new Set();

/** Hide any overlay, and return the errors that have not been returned before. */
function clearOverlays() {
  const errors = [];
  for (const overlay of document.querySelectorAll(OVERLAYS)) {
    const content = overlay instanceof HTMLIFrameElement ? overlay.contentDocument : overlay.shadowRoot;
    const message = /** @type {HTMLElement | null | undefined} */ (content?.querySelector(OVERLAY_MESSAGE));
    const { style } = /** @type {HTMLElement} */ (overlay);
    style.removeProperty("display"); // innerText needs it rendered
    const error = tidy(message?.innerText).slice(0, 2000);
    style.setProperty("display", "none", "important");
    if (error && !overlaysSeen.has(error)) errors.push(error);
    overlaysSeen.add(error);
  }
  return errors;
}
