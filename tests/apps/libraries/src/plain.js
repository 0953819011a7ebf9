// The screen of the pages that use no framework.

const app = document.querySelector("#app");

export function show(name, value) {
  const shown = document.getElementById(name) ?? app.appendChild(Object.assign(document.createElement("p"), { id: name }));
  shown.textContent = value ?? "";
}

/** A button for each action. What it returns is shown as the result. */
export function buttons(actions) {
  for (const [label, action] of Object.entries(actions)) {
    const button = app.appendChild(Object.assign(document.createElement("button"), { textContent: label }));
    button.onclick = () => action().then((result) => show("result", result), (error) => show("error", error.message));
  }
  for (const name of ["account", "chain", "result", "error"]) show(name);
  ethereum.on("accountsChanged", ([account]) => account || show("account"));
}
