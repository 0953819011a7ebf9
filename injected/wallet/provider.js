// An EIP-1193 provider. It holds no key and decides nothing: it mirrors the state that Python pushes.

/** @typedef {{method: string, params?: unknown, id?: unknown}} Payload */
/** @typedef {(error: unknown, response: unknown) => void} Callback */

/** @param {any} args @returns {string | undefined} */
function flawOf(args) {
  if (!args || typeof args !== "object" || Array.isArray(args)) return "Expected a single, non-array, object argument.";
  if (typeof args.method !== "string" || !args.method) return "'args.method' must be a non-empty string.";
  if (args.params !== undefined && (args.params === null || typeof args.params !== "object")) {
    return "'args.params' must be an object or array if provided.";
  }
}

/** @param {string[]} flags @param {(method: string, params: unknown) => Promise<any>} call */
function createProvider(flags, call) {
  /** @type {WalletState | null} */
  let state = null;
  const selectedAddress = () => state?.accounts[0] ?? null;
  const networkVersion = () => state && String(BigInt(state.chainId));

  /** @param {Payload} args */
  async function request(args) {
    const flaw = flawOf(args);
    if (flaw) throw Object.assign(new Error(flaw), { code: -32600, data: args });
    if (state?.troubled.includes(args.method)) return call(args.method, args.params);
    if (state && args.method === "eth_chainId") return state.chainId;
    if (state && args.method === "eth_accounts") return [...state.accounts];
    return call(args.method, args.params);
  }

  /** @param {Payload} payload @returns {Promise<{result?: unknown, error?: unknown}>} */
  function envelope(payload) {
    const head = { id: payload?.id, jsonrpc: "2.0" };
    return request(payload).then(
      (result) => ({ ...head, result }),
      (error) => ({ ...head, error }),
    );
  }

  /** @param {Payload | Payload[]} payload @param {Callback} callback */
  function sendAsync(payload, callback) {
    if (Array.isArray(payload)) Promise.all(payload.map(envelope)).then((all) => callback(null, all));
    else envelope(payload).then((response) => callback(response.error ?? null, response));
  }

  /** @param {Payload} payload */
  function answerAtOnce(payload) {
    switch (payload.method) {
      case "eth_accounts":
        return state?.accounts.slice(0, 1) ?? [];
      case "eth_coinbase":
        return selectedAddress();
      case "net_version":
        return networkVersion();
      case "eth_uninstallFilter":
        envelope(payload);
        return true;
    }
    throw new Error(`The provider does not support synchronous methods like ${payload.method} without a callback.`);
  }

  /** @param {any} first @param {any} [second] */
  function send(first, second) {
    if (typeof first === "string" && (!second || Array.isArray(second))) {
      const response = envelope({ method: first, params: second || undefined });
      return response.then((whole) => (whole.error ? Promise.reject(whole.error) : whole));
    }
    if (typeof second === "function") return sendAsync(first, second);
    return { id: first.id, jsonrpc: first.jsonrpc, result: answerAtOnce(first) };
  }

  const members = {
    ...createEmitter(),
    ...Object.fromEntries(flags.map((flag) => [flag, true])),
    request,
    send,
    sendAsync,
    enable: () => request({ method: "eth_requestAccounts" }),
    isConnected: () => state?.reachable ?? false,
    _metamask: {
      isUnlocked: async () => true,
      /** @param {Payload[]} payloads */
      requestBatch: (payloads) => Promise.all(payloads.map(envelope)),
    },
    get selectedAddress() {
      return selectedAddress();
    },
    get chainId() {
      return state?.chainId ?? null;
    },
    get networkVersion() {
      return networkVersion();
    },
  };
  const provider = new Proxy(members, { deleteProperty: () => true });

  /** @param {number} code @param {string} message */
  const emitDisconnect = (code, message) => provider.emit("disconnect", Object.assign(new Error(message), { code }));

  function lose() {
    if (!state) return;
    state = null;
    emitDisconnect(1011, "Disconnected from the wallet.");
  }

  /** @param {WalletState} next */
  function update(next) {
    const previous = state;
    state = next; // first, so that a listener that asks gets the new answer
    if (next.reachable && !previous?.reachable) provider.emit("connect", { chainId: next.chainId });
    if (!previous) return;
    if (previous.reachable && !next.reachable) emitDisconnect(1013, "Disconnected from chain.");
    if (next.chainId !== previous.chainId) {
      provider.emit("chainChanged", next.chainId);
      provider.emit("networkChanged", networkVersion());
    }
    if (next.accounts.join() !== previous.accounts.join()) provider.emit("accountsChanged", [...next.accounts]);
  }

  /** @param {Push} push */
  function receive({ state, notification, scope }) {
    if (state) update(state);
    if (!notification || scope) return;
    const payload = { jsonrpc: "2.0", method: "eth_subscription", params: notification };
    provider.emit("message", { type: payload.method, data: notification });
    provider.emit("data", payload);
    provider.emit("notification", /** @type {{result: unknown}} */ (notification).result);
  }

  return { provider, receive, lose };
}
