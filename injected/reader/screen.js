// One reading of the page: its controls and its lines of text, each with its place in the tree.

const MAX_CONTROLS = 600;
const MAX_LINES = 2000;
const LINES_OF_A_MESSAGE = 3;
const SMALLEST_FRAME = 40;
const TYPED_INTO = "input:not([type]), input[type=text]";
const DIALOG = "dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true]";
const ANNOUNCED = "[role=alert], [role=status], [aria-live]:not([aria-live=off]), output";
const UNREAD = "script, style, noscript, template, select, textarea, next-route-announcer";

/** @typedef {{path: number[], dialog: boolean, announced: boolean, control: number | null, code: boolean, column: string}} Place */
/** @typedef {{text: string, live: boolean}} Run */

/** @type {Map<number, Element>} */
let elementsRead = new Map();
/** @type {Map<number, Element>} */
const elementsKept = new Map();

/** A fixed box over the middle of the page is a dialog, whatever its markup says.
 * @param {Element} element @param {CSSStyleDeclaration} style */
function isDialog(element, style) {
  if (element.matches(DIALOG)) return true;
  if (style.position !== "fixed" || style.pointerEvents === "none" || element.querySelector("main, nav")) return false;
  const box = element.getBoundingClientRect();
  const [x, y] = [innerWidth / 2, innerHeight / 2];
  return box.left < x && x < box.right && box.top < y && y < box.bottom;
}

/** @param {Element} element */
function columnOf(element) {
  if (!(element instanceof HTMLTableCellElement) || element.closest("thead")) return null;
  return tidy(element.closest("table")?.tHead?.rows[0]?.cells[element.cellIndex]?.textContent ?? "").slice(0, 60);
}

/** Null if nothing has changed since the reading with that stamp. @param {string} [known] */
function readScreen(known) {
  const overlays = clearOverlays();
  const stamp = stampOfThePage();
  if (stamp === known && !overlays.length) return null;
  headings.clear();
  /** @type {object[]} */
  const controls = [];
  /** @type {({text: string, live: boolean, ticked?: boolean} & Place)[]} */
  const lines = [];
  /** @type {{sign: string, path: number[]}[]} */
  const icons = [];
  elementsRead = new Map();

  /** @param {Run} run @param {Place} place */
  function endLine(run, place) {
    const text = tidy(run.text).slice(0, 500);
    if (text && lines.length < MAX_LINES) lines.push({ text, live: run.live, ...place });
    Object.assign(run, { text: "", live: false });
  }

  /** @param {Element} element @param {Place} outer @param {Run} run */
  function visit(element, outer, run) {
    if (element.matches(UNREAD) && !element.matches("select, textarea")) return;
    const style = getComputedStyle(element);
    // A styled checkbox or file picker hides its input, and is worked through its label.
    const label = element.matches("input") && /** @type {HTMLInputElement} */ (element).labels?.[0];
    const workedByLabel = label && element.matches("[type=checkbox], [type=radio], [type=file]");
    const isFilePicker = element.matches("input[type=file]");
    if (workedByLabel ? !label.checkVisibility() : !isFilePicker && isHidden(element, style)) return;
    if (element.matches(TYPED_INTO) && !element.getBoundingClientRect().height) return; // it only catches the focus
    if (element.shadowRoot) observe(element.shadowRoot);

    const wrapper = outer.control === null ? undefined : elementsRead.get(outer.control);
    const isItsOwn = !wrapper || element.matches(TYPED_INTO) || (element.matches(INTERACTIVE) && ownText(wrapper) !== null);
    const role = isItsOwn ? roleOf(element, style) : null;
    const announced = element.matches(ANNOUNCED);
    const ownLine = role !== null || announced || !["inline", "contents"].includes(style.display);
    const place = {
      path: ownLine ? [...outer.path, refOf(element)] : outer.path,
      dialog: outer.dialog || isDialog(element, style),
      announced: outer.announced || announced,
      control: role ? refOf(element) : outer.control,
      code: outer.code || element.matches("pre"),
      column: columnOf(element) ?? outer.column,
    };
    if (ownLine) elementsRead.set(refOf(element), element);
    if (ownLine || element.matches("br")) endLine(run, outer);
    const sign = signOf(element, style);
    if (sign) icons.push({ sign, path: place.path });
    if (role && controls.length < MAX_CONTROLS) {
      const { path, dialog } = place;
      controls.push({ ...describeControl(element, role, style), path, dialog, after_lines: lines.length });
    }
    for (const child of element.matches(UNREAD) ? [] : childrenOf(element)) {
      if (child instanceof Element) visit(child, place, run);
      if (child instanceof Text) run.text += child.data;
      if (child instanceof Text && child.data.trim()) run.live ||= lineage(element).slice(0, 3).some(ticks);
    }
    if (ownLine) endLine(run, place);
  }

  const top = { path: [], dialog: false, announced: false, control: null, code: false, column: "" };
  const isTiny = window !== window.top && Math.min(innerWidth, innerHeight) < SMALLEST_FRAME;
  if (document.body && !isTiny) visit(document.body, top, { text: "", live: false });
  for (const { sign, path } of icons) {
    const box = path.findLast((ref) => lines.some((line) => line.path.includes(ref)));
    const [first, ...others] = lines.filter((line) => box !== undefined && line.path.includes(box));
    if (first && others.length < LINES_OF_A_MESSAGE) first.ticked = sign === "good" && first.ticked !== false;
  }
  return { url: location.href, title: document.title, controls, lines, spinners: countSpinners(), overlays, stamp };
}

/** A live element that holds controls is a part of the app that redraws, not a ticker. @param {Element} element */
function ticks(element) {
  return isLive(element) && !element.querySelector(INTERACTIVE);
}

Object.defineProperty(window, Symbol.for("web3sentinel.reader"), {
  value: {
    read: readScreen,
    activity,
    isWired,
    skip,
    setClock,
    startClock,
    scrollable,
    scrollToEnd,
    /** @param {number} ref */
    element: (ref) => elementsRead.get(ref) ?? elementsKept.get(ref),
    /** A reference that outlasts this reading. @param {Element} element */
    keep(element) {
      elementsKept.set(refOf(element), element);
      return refOf(element);
    },
  },
});
