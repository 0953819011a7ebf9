// Tell Python what a person does in the page, with the screen as it was just before.

/** @param {string} binding */
function listenToThePerson(binding) {
  const reader = Reflect.get(window, Symbol.for("web3sentinel.reader"));
  const tell = Reflect.get(window, binding);
  /** @type {object | undefined} */
  let before;

  /** @param {Event} event @param {object} what */
  function report(event, what) {
    if (!event.isTrusted) return;
    const refs = event.composedPath().filter((node) => node instanceof Element).map(reader.keep);
    tell(JSON.stringify({ ...what, refs, screen: before ?? reader.read() }));
    before = undefined;
  }

  // A menu may open, and a field change, before the event that we report.
  for (const type of ["pointerdown", "beforeinput"]) addEventListener(type, () => (before = reader.read()), true);
  addEventListener("click", (event) => (event.detail || event.composedPath()[0] === document.activeElement) && report(event, { did: "click" }), true);
  addEventListener("keydown", (event) => {
    const isInAField = event.composedPath()[0] instanceof HTMLInputElement;
    if (event.key === "Escape" || (event.key === "Enter" && isInAField)) report(event, { did: "press", text: event.key });
  }, true);
  addEventListener("input", (event) => {
    const [field] = event.composedPath();
    if (field instanceof HTMLSelectElement) return report(event, { did: "select", text: field.selectedOptions[0]?.label });
    if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) return;
    if (field.type === "password") report(event, { did: "type a secret" });
    else if (field.type === "range") report(event, { did: "slide", text: field.value });
    else if (field.type === "file") report(event, { did: "upload", text: field.value.split("\\").at(-1) });
    else if (!["checkbox", "radio"].includes(field.type)) report(event, { did: "type", text: field.value });
  }, true);

  const [loading] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  if (window === top && location.protocol.startsWith("http") && (loading.type !== "navigate" || !document.referrer)) {
    tell(JSON.stringify({ did: loading.type === "reload" ? "reload" : "open", text: location.href }));
  }
}
