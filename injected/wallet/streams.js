// The window messages by which MetaMask Connect talks to the extension, past the injected provider.

const PROVIDER_STREAM = "metamask-provider";
const MULTICHAIN_STREAM = "metamask-multichain-provider";
const postToPage = postMessage.bind(window);

/** @param {(method: string, params: unknown, multichain: boolean) => Promise<any>} call */
function openStreams(call) {
  /** @type {WalletState | undefined} */
  let known;
  let isInUse = false;

  /** @param {string} name @param {object} message */
  function post(name, message) {
    postToPage({ target: "metamask-inpage", data: { name, data: { jsonrpc: "2.0", ...message } } }, "/");
  }

  addEventListener("message", ({ source, data: message }) => {
    if (source !== window || message?.target !== "metamask-contentscript") return;
    const { name, data: request } = message.data ?? {};
    if (![PROVIDER_STREAM, MULTICHAIN_STREAM].includes(name) || typeof request?.method !== "string") return;
    isInUse = true;
    call(request.method, request.params, name === MULTICHAIN_STREAM).then(
      (result) => post(name, { id: request.id, result }),
      (error) => post(name, { id: request.id, error }),
    );
  });

  /** @param {WalletState} previous @param {WalletState} next */
  function tellOfChanges(previous, { session, accounts, chainId }) {
    if (session && stringify(session) !== stringify(previous.session ?? {})) {
      post(MULTICHAIN_STREAM, { method: "wallet_sessionChanged", params: { sessionScopes: session } });
    }
    if (chainId !== previous.chainId) {
      const params = { chainId, networkVersion: String(BigInt(chainId)) };
      post(PROVIDER_STREAM, { method: "metamask_chainChanged", params });
    }
    if (accounts.join() !== previous.accounts.join()) {
      post(PROVIDER_STREAM, { method: "metamask_accountsChanged", params: accounts });
    }
  }

  /** @param {Push} push */
  return function receive({ state, notification, scope }) {
    if (state && known && isInUse) tellOfChanges(known, state);
    known = state ?? known;
    if (!notification || !isInUse) return;
    const told = { method: "eth_subscription", params: notification };
    if (scope) post(MULTICHAIN_STREAM, { method: "wallet_notify", params: { scope, notification: told } });
    else post(PROVIDER_STREAM, told);
  };
}
