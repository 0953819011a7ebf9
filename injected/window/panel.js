// The panel's page. All that it is told is set as text, since much of that comes from the app.

/** @typedef {{id: number, summary: string, effects: string, fails: boolean, hasCap: boolean}} Waiting */
/** @typedef {{accounts: string[], account: string, chain: string, note: string, requests: Waiting[], faults: string,
 *   isPending: boolean, tokens: string[], findings: string[][], steps: string[]}} PanelState */

/** @param {string} id */
const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} tag @param {object} properties @param {Node[]} children */
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {string} command @param {Record<string, string | undefined>} fields */
const order = (command, fields) => Reflect.get(window, "order")(command, fields);

/** @param {Waiting} request */
function cardOf({ id, summary, effects, fails, hasCap }) {
  const card = /** @type {HTMLElement} */ (/** @type {HTMLTemplateElement} */ (part("request")).content.children[0].cloneNode(true));
  const [title, outcome, cap] = ["b", ".effects", "input"].map((selector) => /** @type {HTMLElement} */ (card.querySelector(selector)));
  card.dataset.id = String(id);
  title.textContent = summary;
  Object.assign(outcome, { textContent: effects, className: fails ? "failing" : "quiet" });
  cap.hidden = !hasCap;
  return card;
}

/** @param {PanelState} state */
function showPanel(state) {
  for (const name of /** @type {const} */ (["chain", "note", "faults"])) part(name).textContent = state[name];
  part("pending").style.display = state.isPending ? "" : "none";
  part("account").replaceChildren(...state.accounts.map((text) => make("option", { text, selected: text === state.account })));
  part("tokens").replaceChildren(...state.tokens.map((value) => make("option", { value })));
  // A card that is there stays, with what has been typed into it.
  const cards = /** @type {HTMLElement[]} */ ([...part("requests").children]);
  const ids = state.requests.map(({ id }) => String(id));
  for (const card of cards) if (!ids.includes(card.dataset.id ?? "")) card.remove();
  part("requests").append(...state.requests.filter(({ id }) => !cards.some((card) => card.dataset.id === String(id))).map(cardOf));
  part("findings").replaceChildren(
    ...state.findings.map(([title, actual]) =>
      make("div", { className: "card" }, make("b", { textContent: title, className: "failing" }), make("p", { textContent: actual })),
    ),
  );
  part("steps").replaceChildren(...state.steps.map((textContent) => make("li", { textContent })));
}

part("account").onchange = ({ target }) => order("switch_account", { index: String(/** @type {HTMLSelectElement} */ (target).selectedIndex) });
addEventListener("click", ({ target }) => {
  const button = /** @type {HTMLElement} */ (target);
  if (!button.dataset.do) return;
  const fields = [...(button.parentElement?.querySelectorAll("input") ?? [])].map(({ name, value }) => [name, value.trim()]);
  order(button.dataset.do, { ...Object.fromEntries(fields), id: /** @type {HTMLElement | null} */ (button.closest(".card"))?.dataset.id });
});
Reflect.set(window, "showPanel", showPanel);
