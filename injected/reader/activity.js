// Telling a page that is still working from one where only prices tick.

const now = performance.now.bind(performance);
// Not requestIdleCallback, which a page that draws no frames may never get to.
const { scheduler: tasks } = /** @type {any} */ (window);
const postTask = tasks.postTask.bind(tasks);
const RESTLESS_MS = 4000;
const INPUT_ECHO_MS = 400;
const FRESH_MS = 1000;
const BURST_MS = 40;
const LIVE_AFTER_CHANGES = 3;

/** @type {WeakMap<Element, {changes: number, last: number}>} */
const churn = new WeakMap();
/** @type {WeakSet<Node>} */
const observed = new WeakSet();
/** @type {WeakSet<EventTarget>} */
const listenedTo = new WeakSet();
/** @type {WeakSet<EventTarget>} */
const clickedOn = new WeakSet();
let lastInput = -Infinity;
let lastChange = 0;
let changesSeen = 0;
/** @type {number | null} */
let busySince = null;

/** Whether the element keeps changing by itself, as a ticker does. @param {Element} element */
function isLive(element) {
  return (churn.get(element)?.changes ?? 0) >= LIVE_AFTER_CHANGES;
}

/** @param {Iterable<Node>} nodes */
function wording(nodes) {
  return [...nodes].map((node) => node.textContent).join("");
}

/** @param {MutationRecord} record */
function onlyDigitsChanged(record) {
  const isText = record.type === "characterData";
  const before = isText ? (record.oldValue ?? "") : wording(record.removedNodes);
  const after = wording(isText ? [record.target] : record.addedNodes);
  const digits = /[-+\u2212\d.,▲▼↑↓]/g;
  return before !== "" && before.replace(digits, "") === after.replace(digits, "");
}

/** A page that draws itself at every poll writes the same text again. @param {MutationRecord} record */
function changesNothing({ type, oldValue, target, addedNodes, removedNodes }) {
  if (type === "characterData") return oldValue === target.textContent;
  const areTexts = [...addedNodes, ...removedNodes].every((node) => node instanceof Text);
  return type === "childList" && areTexts && wording(addedNodes) === wording(removedNodes);
}

const observer = new MutationObserver((records) => {
  const time = now();
  for (const record of records) {
    const element = record.target instanceof Element ? record.target : parentOf(record.target);
    if (!element || changesNothing(record)) continue;
    // Changes count towards "live" only while the user does nothing.
    const seen = churn.get(element) ?? { changes: 0, last: -Infinity };
    if (seen.last < lastInput && !isLive(element)) seen.changes = 0;
    if (time - lastInput > INPUT_ECHO_MS && time - seen.last > BURST_MS) seen.changes++;
    else if (seen.changes && time - seen.last <= BURST_MS) seen.changes += 0.1; // an animation
    churn.set(element, { changes: seen.changes, last: time });
    if (isLive(element) || element instanceof SVGElement || onlyDigitsChanged(record)) continue;
    lastChange = time;
    changesSeen++;
  }
});

let stirs = 0;
const anyChange = new MutationObserver(() => stirs++);
for (const type of ["pointermove", "pointerup", "keyup", "scroll", "resize", "load", "focusin", "focusout", "transitionend"]) {
  addEventListener(type, () => stirs++, true);
}

/** The same for as long as a reading would be. What changes with no sign at all is caught a moment later. */
function stampOfThePage() {
  observe(document);
  const fields = [...elementsRead.values()].filter((element) => element.matches("input, textarea, select"));
  const values = /** @type {HTMLInputElement[]} */ (fields).map(({ value, checked }) => `${value}${checked}`);
  const checksum = [...values.join()].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) | 0, 0);
  const moves = document.getAnimations().some(({ effect, playState }) => playState === "running" && effect?.getTiming().iterations !== Infinity);
  const time = Math.floor(now() / (moves ? 1 : FRESH_MS));
  return [performance.timeOrigin, location.href, innerWidth, stirs, checksum, time].join();
}

/** @param {Node} root */
function observe(root) {
  if (observed.has(root)) return;
  observed.add(root);
  anyChange.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
  observer.observe(root, {
    subtree: true,
    childList: true,
    characterDataOldValue: true,
    attributeFilter: ["disabled", "hidden", "open", "aria-busy", "aria-disabled", "aria-expanded"],
  });
}

/** Whether scripts have run without a break since the last call. Hydration shows in no other way. */
function isComputing() {
  if (busySince !== null) return now() - busySince < RESTLESS_MS; // some pages never rest
  busySince = now();
  postTask(() => (busySince = null), { priority: "background" });
  return false;
}

function activity() {
  if (!observed.has(document)) lastChange = now();
  observe(document);
  const idle = (now() - Math.max(lastChange, lastInput)) / 1000;
  return { idle, computing: isComputing(), age: (now() + skipped) / 1000, changes: changesSeen, pace: pace() };
}

for (const type of ["pointerdown", "keydown", "input"]) {
  addEventListener(type, () => (lastInput = now()), true);
}

EventTarget.prototype.addEventListener = new Proxy(EventTarget.prototype.addEventListener, {
  apply(add, target, args) {
    if (target && /^(input|change|submit|click|key|pointerdown|mousedown)/.test(args[0])) listenedTo.add(target);
    if (target && args[0] === "click") clickedOn.add(target);
    if (args[0] === "click") stirs++;
    return Reflect.apply(add, target, args);
  },
});

/** @param {object} node @param {string} prefix */
function hasKey(node, prefix) {
  return Object.keys(node).some((key) => key.startsWith(prefix));
}

/** @param {Element} element */
function hasHandler(element) {
  const { onclick, oninput, onchange, onsubmit } = /** @type {HTMLElement} */ (element);
  // Svelte and Solid delegate events, and leave the handler on the element.
  const delegated = hasKey(element, "__click") || hasKey(element, "$$");
  return listenedTo.has(element) || delegated || Boolean(onclick || oninput || onchange || onsubmit);
}

/** Whether a click on this very element is handled, as opposed to all clicks in the app. @param {Element} element */
function takesClicks(element) {
  const isHandled = clickedOn.has(element) || "__click" in element || "$$click" in element;
  const isRoot = () => hasKey(element, "__reactContainer") || "_reactRootContainer" in element;
  return (isHandled || Boolean(/** @type {HTMLElement} */ (element).onclick)) && !isRoot();
}

/** Whether the app's code is behind the control yet, rather than only its server-rendered HTML.
 * @param {Element} element */
function isWired(element) {
  const ancestors = lineage(element);
  // React listens on its root before it has adopted the elements below.
  if ([...ancestors, document].some((node) => hasKey(node, "__reactContainer"))) {
    return hasKey(element, "__reactProps");
  }
  if (!document.scripts.length || element.matches("a[href]") || ancestors.some(hasHandler)) return true;
  if (element.matches("button")) return false;
  // A plain field may have no handler: its button reads it.
  const buttons = ancestors.find((node) => node.querySelector("button"))?.querySelectorAll("button");
  return [...(buttons ?? [])].some(hasHandler);
}
