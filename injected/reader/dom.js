// Walking the page as it is rendered, through shadow roots and slots.

/** @param {Node} node @returns {Node[]} */
function childrenOf(node) {
  if (node instanceof HTMLSlotElement && node.assignedNodes().length) return node.assignedNodes();
  return [...((node instanceof Element && node.shadowRoot) || node).childNodes];
}

/** @param {Node} node @returns {Element | null} */
function parentOf(node) {
  const parent = /** @type {Element} */ (node).assignedSlot ?? node.parentNode;
  return parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
}

/** The element, then its ancestors. @param {Element} element */
function lineage(element) {
  const found = [];
  for (let at = /** @type {Element | null} */ (element); at; at = parentOf(at)) found.push(at);
  return found;
}

/** Non-breaking spaces stay, since they group digits. @param {string | null | undefined} text */
function tidy(text) {
  return (text ?? "").replace(/[ \t\r\n]+/g, " ").trim();
}

/** Whether nothing in the element can be seen. @param {Element} element @param {CSSStyleDeclaration} style */
function isHidden(element, style) {
  if (style.display === "contents") return false;
  if (style.opacity === "0" && style.pointerEvents === "none") return true; // a dialog that has faded out
  return !element.checkVisibility({ visibilityProperty: true }) && !(element instanceof HTMLOptionElement);
}

/** The text that a screen reader would speak. @param {Node} node @param {Node} [except] @returns {string} */
function spokenText(node, except) {
  return childrenOf(node)
    .map((child) => {
      if (child instanceof Text) return child.data;
      if (!(child instanceof Element) || child === except || child.matches("select, textarea")) return "";
      const style = getComputedStyle(child);
      if (child.ariaHidden === "true" || isHidden(child, style)) return "";
      const text = child.ariaLabel || child.getAttribute("alt") || spokenText(child, except);
      return style.display === "inline" && !child.matches("img, br") ? text : ` ${text} `;
    })
    .join("");
}

/** @param {Element} element @param {string} attribute */
function referencedText(element, attribute) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const ids = element.getAttribute(attribute)?.split(/\s+/) ?? [];
  return tidy(ids.map((id) => root.getElementById(id)?.textContent).join(" "));
}

/** @type {WeakMap<Element, number>} */
const refs = new WeakMap();
let lastRef = 0;

/** A number that stands for the element as long as it lives. @param {Element} element */
function refOf(element) {
  if (!refs.has(element)) refs.set(element, ++lastRef);
  return /** @type {number} */ (refs.get(element));
}
