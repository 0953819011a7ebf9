// Hold a page still: blank out what differs from one visit to the next, so that its picture can be compared.

// A curve that is repainted in part comes out a shade different, so corners are squared and the body is painted anew.
const STILL_STYLE = `
  canvas, video, svg, img[src^="data:"], img[src^="blob:"], [style]:empty { visibility: hidden !important }
  input, [data-web3sentinel-figure] { color: transparent !important; background: none !important }
  *, ::before, ::after { transition: none !important; border-radius: 0 !important }
  body { will-change: opacity }`;

/** @param {string} varying a pattern for numbers and addresses @returns {() => void} undoes it */
function holdStill(varying) {
  const pattern = new RegExp(varying, "gi");
  /** @type {Map<Text, {was: string, is: string}>} */
  const changed = new Map();

  /** @param {Node} node */
  function blank(node) {
    if (node instanceof Element && !node.matches("script, style")) childrenOf(node).forEach(blank);
    if (!(node instanceof Text) || node.data.search(pattern) < 0) return;
    changed.set(node, { was: node.data, is: (node.data = node.data.replace(pattern, "#")) });
    node.parentElement?.setAttribute("data-web3sentinel-figure", ""); // a price is red or green by turns
  }

  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STILL_STYLE);
  document.adoptedStyleSheets.push(sheet);
  blank(document.body);
  const ticking = new MutationObserver(() => blank(document.body));
  ticking.observe(document.body, { subtree: true, childList: true, characterData: true });
  return () => {
    ticking.disconnect();
    document.adoptedStyleSheets = document.adoptedStyleSheets.filter((other) => other !== sheet);
    for (const [node, { was, is }] of changed) {
      if (node.data === is) node.data = was;
      node.parentElement?.removeAttribute("data-web3sentinel-figure");
    }
  };
}

function readHeadings() {
  const headings = [...document.querySelectorAll("h1, h2, h3, h4, h5, h6")].filter((one) => one.checkVisibility());
  return headings.map((heading) => `${heading.localName} ${tidy(heading.textContent).slice(0, 200)}`);
}
