// What a control is, what it is called, and what state it is in.

const ROLES = new Set(
  "button link textbox searchbox spinbutton slider checkbox radio switch tab combobox option menuitem".split(" "),
);
/** @type {Record<string, string>} */
const INPUT_ROLES = {
  button: "button",
  submit: "button",
  reset: "button",
  image: "button",
  checkbox: "checkbox",
  radio: "radio",
  range: "slider",
  number: "spinbutton",
  search: "searchbox",
  file: "file",
};
const NAMED_BY_CONTENT = new Set("button link checkbox radio switch tab option menuitem".split(" "));
const INTERACTIVE = "button, a[href], input, select, textarea, [role=button], [role=tab]";
const NAVIGATING = `nav *, [role=navigation] *, [aria-current]:not([aria-current=false]), [data-state=active],
  .active, .selected, .current, .on`;
const FILLED_IN = "input:not([type=checkbox], [type=radio]), select, textarea";
const TALLEST_ROW = 160;
const HEADING = "h1, h2, h3, h4, h5, h6, legend, [role=heading]";

/** @param {Element} element @param {CSSStyleDeclaration} style @returns {string | null} */
function roleOf(element, style) {
  const declared = element.role?.replace(/^menuitem.*/, "menuitem");
  if (declared && ROLES.has(declared)) return declared;
  if (element instanceof HTMLInputElement) return INPUT_ROLES[element.type] ?? "textbox";
  if (element.matches("button, summary, a[href='#'], a[href^='javascript:']")) return "button";
  if (element.matches("a[href]")) return "link";
  if (element.matches("select")) return "combobox";
  if (element.matches("textarea, [contenteditable=true], [contenteditable='']")) return "textbox";
  return isHandMadeButton(element, style) ? "button" : null;
}

/** Plenty of apps make buttons out of divs. @param {Element} element @param {CSSStyleDeclaration} style */
function isHandMadeButton(element, style) {
  const parent = parentOf(element);
  const pointed = style.cursor === "pointer" && parent && getComputedStyle(parent).cursor !== "pointer";
  if (!(pointed || takesClicks(element)) || element.matches("body")) return false;
  if (element instanceof HTMLLabelElement && element.control) return false;
  if (element.matches("[role=alert], :has([role=alert])")) return false; // a toast, which a press puts away
  if (element.querySelector("[role=slider]")) return false; // its track
  const { width, height } = element.getBoundingClientRect();
  if (!width || !height || width * height > (innerWidth * innerHeight) / 3) return false; // a backdrop
  const inner = controlsIn(element);
  if (!inner.length) return true;
  // A row or a figure that is pressed, with a button or two of its own.
  const isRow = takesClicks(element) && height <= TALLEST_ROW && inner.length <= 2;
  return isRow && !inner.some((one) => one.matches(FILLED_IN)) && ownText(element) !== null;
}

/** The outermost controls inside it, through shadow roots. @param {Node} node @returns {Element[]} */
function controlsIn(node) {
  return childrenOf(node).flatMap((child) => {
    if (!(child instanceof Element)) return [];
    return child.matches(INTERACTIVE) || takesClicks(child) ? [child] : controlsIn(child);
  });
}

/** Its first text that belongs to no control inside it. @param {Node} node @returns {Text | null} */
function ownText(node) {
  for (const child of childrenOf(node)) {
    if (child instanceof Text && child.data.trim()) return child;
    const isPlain = child instanceof Element && !child.matches(INTERACTIVE) && !takesClicks(child);
    const text = isPlain && child.checkVisibility() && ownText(child);
    if (text) return text;
  }
  return null;
}

/** Where to press a control that holds others, so as to miss them. @param {Element} element */
function pointOf(element) {
  const text = controlsIn(element).length ? ownText(element) : null;
  if (!text) return null;
  const range = new Range();
  range.selectNode(text);
  const [own, whole] = [range.getBoundingClientRect(), element.getBoundingClientRect()];
  return [own.left + own.width / 2 - whole.left, own.top + own.height / 2 - whole.top];
}

/** The accessible name, simplified. @param {Element} element @param {string} role */
function nameOf(element, role) {
  const all = [...(/** @type {HTMLInputElement} */ (element).labels ?? [])];
  // A backdrop that closes a dialog is often a label, around the whole of it.
  const labels = all.filter((label) => all.length === 1 || !label.querySelector("label, button"));
  const isInputButton = element instanceof HTMLInputElement && role === "button";
  return tidy(
    referencedText(element, "aria-labelledby") ||
      element.ariaLabel ||
      labels.map((label) => spokenText(label, element)).join(" ") ||
      (isInputButton ? element.value : NAMED_BY_CONTENT.has(role) && tidy(spokenText(element))) ||
      element.getAttribute("title") ||
      element.getAttribute("placeholder"),
  )
    .replace(/^(\p{Script=Han}) (\p{Script=Han})$/u, "$1$2") // a word of two characters is often spaced out
    .slice(0, 200);
}

/** In each box, for the length of one reading. @type {Map<Element, Element[]>} */
const headings = new Map();

/** Headings are also used to make a figure or a cell bold. @param {Element} heading */
function isATitle(heading) {
  const text = heading.textContent ?? "";
  return !heading.closest("td") && (!/\d/.test(text) || /\p{L}{3}/u.test(text));
}

/** The label or heading of the nearest part of the page that has one. @param {Element} element */
function sectionOf(element) {
  for (const ancestor of lineage(element).slice(1)) {
    const label = referencedText(ancestor, "aria-labelledby") || ancestor.ariaLabel;
    if (label) return tidy(label).slice(0, 80);
    if (!headings.has(ancestor)) headings.set(ancestor, [...ancestor.querySelectorAll(HEADING)].filter(isATitle));
    const before = headings.get(ancestor)?.findLast(
      (heading) =>
        heading.compareDocumentPosition(element) === Node.DOCUMENT_POSITION_FOLLOWING && heading.checkVisibility(),
    );
    if (before) return tidy(before.textContent).slice(0, 80);
  }
  return "";
}

/** @param {Element} element */
function valueOf(element) {
  if (element instanceof HTMLSelectElement) return tidy(element.selectedOptions[0]?.label);
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return element.value;
  return element.ariaValueNow ?? (/** @type {HTMLElement} */ (element).isContentEditable ? element.textContent : "");
}

/** Whether it is checked, selected or pressed; null if it has no such state. @param {Element} element */
function isOn(element) {
  if (element.matches("input[type=checkbox], input[type=radio]")) return element.matches(":checked");
  const state = element.ariaChecked ?? element.ariaSelected ?? element.ariaPressed;
  return state === null ? null : state === "true";
}

/** What it shows, where its name does not say. A list that can be searched draws its choice over its field.
 * @param {Element} element @param {string} role */
function faceOf(element, role) {
  const shownBy = (/** @type {Element} */ box) => tidy(/** @type {HTMLElement} */ (box).innerText ?? "").slice(0, 100);
  if (role === "combobox" && element instanceof HTMLInputElement) {
    const boxes = lineage(element).slice(1, 4).filter((box) => box.querySelectorAll(INTERACTIVE).length === 1);
    return element.value || (boxes.map(shownBy).find(Boolean) ?? null);
  }
  const isRenamed = element.matches("[aria-label], [aria-labelledby], :has([role=img][aria-label])");
  return role === "button" && isRenamed ? shownBy(element) : null;
}

/** @param {Element} element @param {string} role @param {CSSStyleDeclaration} style */
function describeControl(element, role, style) {
  const field = /** @type {HTMLInputElement} */ (element);
  const form = field.form ?? element.closest("form");
  const unvalidated = field.form?.noValidate ?? true;
  return {
    ref: refOf(element),
    role,
    name: nameOf(element, role),
    section: sectionOf(element),
    value: field.type === "password" ? "•".repeat(field.value.length) : valueOf(element),
    type: element.matches("input, button") ? field.type : "",
    hints: ["placeholder", "inputmode", "name", "id"].map((name) => element.getAttribute(name) ?? "").join(" "),
    description: referencedText(element, "aria-describedby"),
    href: element instanceof HTMLAnchorElement && !element.hasAttribute("download") ? element.href : "",
    options: element instanceof HTMLSelectElement ? [...element.options].slice(0, 50).map((one) => one.label) : [],
    form: form ? refOf(form) : null,
    disabled: element.matches(":disabled, [disabled], [readonly], [aria-disabled=true]") || style.pointerEvents === "none",
    busy: element.closest("[aria-busy=true]") !== null,
    // The browser shows its own message when it stops a form.
    invalid: element.ariaInvalid === "true" || (!unvalidated && element.matches(":invalid")),
    on: isOn(element),
    opens: element.matches("summary, [aria-haspopup]:not([aria-haspopup=false]), [aria-expanded]"),
    navigates: element.matches(NAVIGATING),
    wired: isWired(element),
    least: field.min || element.ariaValueMin || "",
    most: field.max || element.ariaValueMax || "",
    step: field.type === "number" ? field.step || (unvalidated ? "" : "1") : "",
    accept: field.accept ?? "",
    box: boxOf(element),
    point: role === "button" ? pointOf(element) : null,
    filled: isFilled(style),
    style: `${element.localName} ${element.getAttribute("class") ?? ""}`.slice(0, 300),
    shown: role === "button" && !element.matches("button, input, a") ? tidy(spokenText(element)).slice(0, 100) : "",
    face: faceOf(element, role),
    icon: role === "button" ? iconOf(element) : "",
    covered: isCovered(element),
    landmark: isFurniture(element),
  };
}
