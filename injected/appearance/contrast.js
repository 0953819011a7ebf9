// The contrast of each piece of text with what is behind it, as WCAG 2 defines it.

const MAX_TEXTS = 1500;
const INACTIVE = ":disabled, [aria-disabled=true], [aria-hidden=true], [inert], .disabled, [class*=placeholder]";

/** @typedef {[number, number, number, number]} Rgba */

const palette = /** @type {OffscreenCanvasRenderingContext2D} */ (
  new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })
);
/** @type {Map<string, Rgba>} */
const coloursRead = new Map();

/** Painting it is the one way to read every CSS colour space. @param {string} colour @returns {Rgba} */
function rgbaOf(colour) {
  if (!coloursRead.has(colour)) {
    palette.clearRect(0, 0, 1, 1);
    palette.fillStyle = colour;
    palette.fillRect(0, 0, 1, 1);
    const [red, green, blue, alpha] = palette.getImageData(0, 0, 1, 1).data;
    coloursRead.set(colour, [red, green, blue, alpha / 255]);
  }
  return /** @type {Rgba} */ (coloursRead.get(colour));
}

/** @param {Rgba} below @param {Rgba} above @returns {Rgba} */
function blend(below, above) {
  const [red, green, blue] = [0, 1, 2].map((i) => Math.round(above[i] * above[3] + below[i] * (1 - above[3])));
  return [red, green, blue, 1];
}

/** @param {ArrayLike<number>} colour */
function luminance(colour) {
  const linear = (/** @type {number} */ c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
  return [0.2126, 0.7152, 0.0722].reduce((sum, weight, i) => sum + weight * linear(colour[i] / 255), 0);
}

/** @param {number} one @param {number} other */
function contrastOf(one, other) {
  return Math.floor((100 * (Math.max(one, other) + 0.05)) / (Math.min(one, other) + 0.05)) / 100;
}

/** What the browser paints where the page paints nothing. @returns {Rgba} */
function canvasColour() {
  const declared = getComputedStyle(document.documentElement).colorScheme;
  const meta = document.querySelector("meta[name=color-scheme]")?.getAttribute("content") ?? "";
  const schemes = declared === "normal" ? meta : declared;
  const prefersDark = matchMedia("(prefers-color-scheme: dark)").matches;
  return schemes.includes("dark") && (prefersDark || !schemes.includes("light")) ? [18, 18, 18, 1] : [255, 255, 255, 1];
}

/** Null where a picture or a gradient shows through. @param {CSSStyleDeclaration[]} styles innermost first */
function backgroundOf(styles) {
  const layers = [];
  for (const style of styles) {
    if (style.backgroundImage !== "none") return null;
    layers.unshift(rgbaOf(style.backgroundColor));
    if (layers[0][3] === 1) break;
  }
  return layers.reduce(blend, canvasColour());
}

/** Each element that shows words of its own, with the box of their first line.
 * @param {Element} element @returns {Generator<{element: Element, text: string, box: DOMRect}>} */
function* shownTexts(element) {
  if (element.matches("script, style, svg, select, textarea") || isHidden(element, getComputedStyle(element))) return;
  const children = childrenOf(element);
  const own = children.filter((child) => child instanceof Text);
  const first = own.find((node) => /[\p{L}\p{N}]/u.test(node.data));
  if (first && element.checkVisibility({ opacityProperty: true })) {
    const range = new Range();
    range.selectNodeContents(first);
    const box = [...range.getClientRects()].find((line) => line.width > 1);
    const isForScreenReaders = element.getBoundingClientRect().width <= 1;
    if (box && !isForScreenReaders) yield { element, text: tidy(own.map((node) => node.data).join("")), box };
  }
  for (const child of children) if (child instanceof Element) yield* shownTexts(child);
}

/** @param {Element} element @param {string} text */
function describeInk(element, text) {
  const ancestors = lineage(element);
  const styles = ancestors.map((ancestor) => getComputedStyle(ancestor));
  const [red, green, blue, alpha] = rgbaOf(styles[0].webkitTextFillColor);
  const opacity = styles.reduce((product, style) => product * Number(style.opacity), 1);
  const paper = alpha && styles[0].textShadow === "none" ? backgroundOf(styles) : null;
  const ink = paper && blend(paper, [red, green, blue, alpha * opacity]);
  const size = parseFloat(styles[0].fontSize);
  const labelled = element.closest("label")?.control;
  return {
    ref: keep(element),
    text: text.slice(0, 200),
    colour: ink?.slice(0, 3) ?? null,
    background: paper?.slice(0, 3) ?? null,
    ratio: ink && paper && contrastOf(luminance(ink), luminance(paper)),
    large: size >= 24 || (size >= 18.66 && Number(styles[0].fontWeight) >= 700),
    faded: opacity < 1,
    inactive:
      [...ancestors, labelled].some((one) => one?.matches(INACTIVE)) ||
      styles[0].cursor === "not-allowed" ||
      styles[0].pointerEvents === "none",
  };
}

function readInks() {
  const texts = [...shownTexts(document.body ?? document.documentElement)].slice(0, MAX_TEXTS);
  return texts.map(({ element, text }) => describeInk(element, text));
}

/** Scroll to a text, and give the box of its first line unless something lies over it. @param {number} ref */
function showInk(ref) {
  const element = pageReader.element(ref);
  element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  const box = shownTexts(element).next().value?.box;
  if (!box || !isWithin(elementAt(box.x + box.width / 2, box.y + box.height / 2), element)) return null;
  return { x: box.x, y: box.y, width: box.width, height: box.height };
}

/** The contrast of a picture's lightest pixel with its darkest. @param {string} png in base64 */
async function paintedContrast(png) {
  const picture = await createImageBitmap(new Blob([Uint8Array.from(atob(png), (byte) => byte.charCodeAt(0))]));
  Object.assign(palette.canvas, { width: picture.width, height: picture.height });
  palette.drawImage(picture, 0, 0);
  const { data } = palette.getImageData(0, 0, picture.width, picture.height);
  let [darkest, lightest] = [1, 0];
  for (let at = 0; at < data.length; at += 4) {
    const light = luminance(data.subarray(at, at + 3));
    [darkest, lightest] = [Math.min(darkest, light), Math.max(lightest, light)];
  }
  return contrastOf(darkest, lightest);
}
