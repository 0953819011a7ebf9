// How a control looks, which says what it is for where its words do not.

const LANDMARK = "header, nav, footer, [role=banner], [role=navigation], [role=contentinfo]";
const SATURATED = 40;

/** Left, top, width and height, from the page's corner. @param {Element} element */
function boxOf(element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  return [left + scrollX, top + scrollY, width, height].map(Math.round);
}

/** Whether it is painted in a colour, as a page's main buttons are. @param {CSSStyleDeclaration} style */
function isFilled(style) {
  const [red, green, blue, alpha = 1] = (style.backgroundColor.match(/[\d.]+/g) ?? []).map(Number);
  const spread = Math.max(red, green, blue) - Math.min(red, green, blue);
  const isColoured = style.backgroundColor.startsWith("oklch") ? green > 0.05 : spread > SATURATED;
  return (alpha > 0.5 && isColoured) || style.backgroundImage.includes("gradient");
}

/** "good" for a green icon and "bad" for a red one. A logo has no colour as a whole, only in its parts.
 * @param {Element} element @param {CSSStyleDeclaration} style */
function signOf(element, style) {
  const isGlyph = element.matches("i:empty");
  if (!isGlyph && !(element instanceof SVGSVGElement)) return "";
  const paint = isGlyph ? style.color : style.stroke === "none" ? style.fill : style.stroke;
  const [red, green, blue] = (paint.match(/[\d.]+/g) ?? []).map(Number);
  const isOklch = paint.startsWith("oklch");
  const isGreen = isOklch ? green > 0.1 && blue > 120 && blue < 170 : green - Math.max(red, blue) > SATURATED;
  const isRed = isOklch ? green > 0.1 && blue < 50 : red - Math.max(green, blue) > SATURATED;
  return isGreen ? "good" : isRed ? "bad" : "";
}

/** What the icon in a control is called in the code. @param {Element} element */
function iconOf(element) {
  const icon = element.matches("svg, i, img") ? element : element.querySelector("svg, i, img");
  const names = ["class", "data-icon", "data-testid"].flatMap((name) => [icon, element].map((one) => one?.getAttribute(name)));
  return tidy(names.join(" ")).slice(0, 200);
}

/** Whether a dialog or its backdrop lies over the control. @param {Element} element */
function isCovered(element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const hit = width && height ? root.elementFromPoint(left + width / 2, top + height / 2) : null;
  if (!hit || element.contains(hit)) return false;
  const own = lineage(element);
  const over = lineage(hit).filter((layer) => !own.includes(layer));
  // What lies beside a dialog's own scrolling part does not cover it.
  return over.some((layer) => isDialog(layer, getComputedStyle(layer)));
}

/** Whether it is in what every page has around it, or floats over them all. @param {Element} element */
function isFurniture(element) {
  if (element.closest(`main, article, section, form, ${DIALOG}`)) return false;
  const floats = (/** @type {Element} */ box) =>
    getComputedStyle(box).position === "fixed" && box.clientHeight < innerHeight / 4;
  return element.closest(LANDMARK) !== null || lineage(element).some(floats);
}

/** How many things on screen are turning or say that they are busy. */
function countSpinners() {
  const endless = document.getAnimations().flatMap(({ effect, playState }) => {
    const target = effect instanceof KeyframeEffect && effect.getTiming().iterations === Infinity && effect.target;
    return target && playState === "running" ? [target] : [];
  });
  const marked = document.querySelectorAll("[aria-busy=true], [role=progressbar]:not([aria-valuenow])");
  const visible = { opacityProperty: true, visibilityProperty: true };
  return [...new Set([...endless, ...marked])].filter((element) => element.checkVisibility(visible)).length;
}

/** The page, and each box in it that scrolls. */
function scrollable() {
  const page = document.scrollingElement;
  return [...(page ? [page] : []), ...elementsRead.values()].filter(
    (box) => box.scrollHeight > box.clientHeight + 1 && (box === page || /auto|scroll/.test(getComputedStyle(box).overflowY)),
  );
}

function scrollToEnd() {
  for (const box of scrollable()) box.scrollTo({ top: box.scrollHeight, behavior: "instant" });
}
