// What lies past the edge of the screen, and which controls a pointer cannot get to.

/** @type {{element: (ref: number) => Element, keep: (element: Element) => number}} */
const pageReader = Reflect.get(window, Symbol.for("web3sentinel.reader"));
const keep = pageReader.keep;
const PASSING = "dialog, [popover], [aria-live], [role*=dialog], [role=alert], [role=status], [role=menu], [role=listbox]";

/** @param {Element | null} element @param {Element} container */
function isWithin(element, container) {
  return element !== null && lineage(element).includes(container);
}

/** @param {number} x @param {number} y */
function elementAt(x, y) {
  let found = document.elementFromPoint(x, y);
  for (let inner; (inner = found?.shadowRoot?.elementFromPoint(x, y)) && inner !== found; ) found = inner;
  return found;
}

/** The text of each rule that the page's style sheets let us read. */
function styleRules() {
  // Sheets that a script fills rule by rule grow with whatever has been on screen.
  const written = [...document.styleSheets].filter((sheet) => sheet.href || sheet.ownerNode?.textContent);
  return written.flatMap((sheet) => {
    try {
      return [...sheet.cssRules].map((rule) => rule.cssText);
    } catch {
      return []; // it is from another origin
    }
  });
}

/** Tables and code may scroll sideways, and what is placed off screen is meant to slide in.
 * @param {Element} element */
function mayLieOutside(element) {
  return lineage(element).some((ancestor) => {
    if (ancestor.matches("html, body")) return false;
    const { overflowX, position, transform, translate } = getComputedStyle(ancestor);
    const placed = ["fixed", "absolute"].includes(position) || transform !== "none" || translate !== "none";
    return placed || overflowX !== "visible" || ancestor.matches("table, [role=table], [role=grid], pre, code");
  });
}

function readLayout() {
  const { clientWidth, scrollWidth } = document.scrollingElement ?? document.documentElement;
  const texts = scrollWidth > clientWidth ? [...shownTexts(document.body)] : [];
  const beyond = texts.filter(({ element, box }) => box.left + scrollX >= clientWidth && !mayLieOutside(element));
  const viewport = document.querySelector("meta[name=viewport]")?.getAttribute("content") ?? "";
  return {
    width: innerWidth,
    height: innerHeight,
    overflow: scrollWidth - clientWidth,
    beyond: beyond.slice(0, 10).map(({ text }) => text.slice(0, 80)),
    declares_viewport: viewport.includes("device-width"),
    has_breakpoints: styleRules().some((rule) => /@(media|container)[^{]*width/.test(rule)),
  };
}

/** What a pointer meets along the middle of a control. @param {Element} control */
function hitsOn(control) {
  const { x, y, width, height } = control.getBoundingClientRect();
  return [0.5, 0.1, 0.9].map((part) => elementAt(x + width * part, y + height / 2));
}

/** Whether it lies over the control by mistake: a bar fixed to the screen, or a box that cannot be seen.
 * A backdrop, a message, and a banner with a button to close it are there on purpose.
 * @param {Element} hit @param {Element} control */
function isStrayCover(hit, control) {
  const parts = lineage(hit).filter((part) => !isWithin(control, part));
  const cover = parts.at(-1);
  if (!cover || parts.some((part) => part.matches(PASSING)) || cover.querySelector(`button, ${PASSING}`)) return false;
  const { width, height } = hit.getBoundingClientRect();
  if (width * height > 0.9 * innerWidth * innerHeight) return false;
  const styles = parts.map((part) => getComputedStyle(part));
  const isClear = styles.every((style) => !rgbaOf(style.backgroundColor)[3] && style.backgroundImage === "none");
  const isUnseen = isClear && !cover.textContent?.trim() && !cover.matches("a, input, label");
  return isUnseen || styles.some((style) => ["fixed", "sticky"].includes(style.position));
}

/** Whether it is in a box that is fixed over the middle of the screen, as a dialog is. @param {Element} control */
function isInFixedBox(control) {
  const box = lineage(control).find((ancestor) => getComputedStyle(ancestor).position === "fixed");
  return box !== undefined && isWithin(elementAt(innerWidth / 2, innerHeight / 2), box);
}

/** @param {Element} control @returns {{problem: string, stray: boolean} | null} */
function obstacleTo(control) {
  const scrolled = lineage(control).map((box) => ({ box, left: box.scrollLeft, top: box.scrollTop }));
  const hits = /** @type {const} */ (["center", "start", "end"]).flatMap((block) => {
    control.scrollIntoView({ block, inline: "center", behavior: "instant" });
    return hitsOn(control);
  });
  const cover = hits.find((hit) => hit !== null);
  const stray = cover ? isStrayCover(cover, control) : isInFixedBox(control);
  for (const { box, left, top } of scrolled) box.scrollTo({ left, top, behavior: "instant" });
  if (hits.some((hit) => isWithin(hit, control))) return null;
  if (!cover) return { problem: "is off the screen, and scrolling does not bring it in", stray };
  return { problem: `is covered by ${cover.outerHTML.match(/^<[^>]{0,120}/)}>`, stray };
}

/** @param {number[]} refs */
function readObstacles(refs) {
  return refs.flatMap((ref) => {
    const control = pageReader.element(ref);
    const obstacle = control?.checkVisibility({ opacityProperty: true }) && obstacleTo(control);
    return obstacle ? [{ ref, ...obstacle }] : [];
  });
}

/** A theme that fades in would be measured halfway. */
async function finishTransitions() {
  await new Promise(requestAnimationFrame);
  for (const animation of document.getAnimations()) if (animation instanceof CSSTransition) animation.finish();
}
