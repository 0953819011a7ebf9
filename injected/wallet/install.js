// Put each wallet where dApps look for one: on `window`, and in EIP-6963 announcements.

/** @typedef {{name: string, rdns: string, icon: string, flags: string[], globals: string[], has_sessions: boolean}} Persona */

/** crypto.randomUUID is missing on pages that are not secure. */
function freshUuid() {
  const digits = [...crypto.getRandomValues(new Uint8Array(32))].map((byte) => (byte % 16).toString(16));
  return "xxxxxxxx-xxxx-4xxx-axxx-xxxxxxxxxxxx".replace(/x/g, () => String(digits.pop()));
}

/** What is left of `window.web3`, by which older dApps tell that there is a wallet.
 * @param {object} currentProvider @param {Persona} persona */
function shimWeb3(currentProvider, { rdns }) {
  const value = { currentProvider, ...(rdns === "io.metamask" && { __isMetaMaskShim__: true }) };
  Object.defineProperty(window, "web3", { value, configurable: true, writable: true });
}

/** @param {string} path @param {string} offlineLine @param {Persona[]} personas */
function installWallets(path, offlineLine, personas) {
  const streaming = personas.findIndex((persona) => persona.has_sessions);
  const tellStreams = streaming < 0 ? null : openStreams((...request) => call(streaming, ...request));
  const call = openChannel(
    path,
    offlineLine,
    (push) => {
      wallets[push.wallet].receive(push);
      if (push.wallet === streaming) tellStreams?.(push);
    },
    () => wallets.forEach((wallet) => wallet.lose()),
  );
  const wallets = personas.map(({ flags }, index) =>
    createProvider(flags, (method, params) => call(index, method, params)),
  );

  // In reverse, so that the first wallet ends up owning window.ethereum.
  for (const [index, { globals }] of [...personas.entries()].reverse()) {
    for (const name of globals) Reflect.set(window, name, wallets[index].provider);
  }
  shimWeb3(wallets[0].provider, personas[0]);
  personas.forEach(({ name, icon, rdns }, index) => {
    const detail = Object.freeze({ info: { uuid: freshUuid(), name, icon, rdns }, provider: wallets[index].provider });
    const announce = () => dispatchEvent(new CustomEvent("eip6963:announceProvider", { detail }));
    addEventListener("eip6963:requestProvider", announce);
    announce();
  });
  dispatchEvent(new Event("ethereum#initialized"));
}
