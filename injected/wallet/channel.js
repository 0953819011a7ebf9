// The line to Python: a WebSocket to the frame's own host, which the guard answers itself.

const MAX_REQUEST_CHARACTERS = 4_000_000;
const NativeWebSocket = WebSocket;
const { parse, stringify } = JSON;
const soon = queueMicrotask.bind(window);
const later = setTimeout.bind(window);
const OFFLINE_POLL_MS = 20;

/** @typedef {{accounts: string[], chainId: string, reachable: boolean, troubled: string[], session?: object}} WalletState */
/** @typedef {{wallet: number, state?: WalletState, notification?: object, scope?: string}} Push */

/** Of what asks for a transaction or a signature. A library's own frames may be many. @param {string} method */
function stackFor(method) {
  if (!/send|sign|invoke/i.test(method)) return undefined;
  const limit = Reflect.get(Error, "stackTraceLimit");
  Reflect.set(Error, "stackTraceLimit", 60);
  const { stack } = new Error();
  Reflect.set(Error, "stackTraceLimit", limit);
  return stack;
}

/** @param {string} path @param {string} offlineLine The name of a binding, for while the socket is held up.
 * @param {(push: Push) => void} onPush @param {() => void} onLost */
function openChannel(path, offlineLine, onPush, onLost) {
  const host = origin.startsWith("http") ? origin.replace("http", "ws") : "wss://wallet.invalid";
  const isThirdParty = window !== top && (origin === "null" || [...location.ancestorOrigins].at(-1) !== origin);
  /** @type {Map<number, {resolve: (result: any) => void, reject: (error: object) => void}>} */
  const waiting = new Map();
  /** @type {string[]} */
  const outbox = [];
  let lastId = 0;
  let frameKey = "";
  let isOffline = false;
  // At once, because a <meta> content security policy applies only from when it is parsed.
  let socket = dial();

  addEventListener("offline", keepInTouch);

  async function keepInTouch() {
    if (isOffline || !frameKey) return;
    for (isOffline = true; !navigator.onLine; await new Promise((go) => later(go, OFFLINE_POLL_MS))) {
      parse(await Reflect.get(window, offlineLine)(frameKey, `[${outbox.splice(0).join()}]`)).forEach(receive);
    }
    isOffline = false;
    outbox.push("{}"); // which tells Python to use the socket again
    flush();
  }

  function dial() {
    const dialled = new NativeWebSocket(`${host}${path}${isThirdParty ? "?third-party" : ""}`);
    dialled.onopen = flush;
    dialled.onmessage = (event) => parse(event.data).forEach(receive);
    dialled.onclose = () => {
      outbox.length = 0;
      for (const { reject } of waiting.values()) reject({ code: 4900, message: "The wallet cannot be reached." });
      waiting.clear();
      onLost();
    };
    return dialled;
  }

  /** @param {any} message */
  function receive(message) {
    const caller = waiting.get(message.id);
    waiting.delete(message.id);
    if (message.error) caller?.reject(message.error);
    else if (caller) caller.resolve(message.result);
    else if ("wallet" in message) onPush(message);
    frameKey = message.frame ?? frameKey;
    if (typeof message.clock === "number") Reflect.get(window, Symbol.for("web3sentinel.reader")).setClock(message.clock);
    if (message.ack) post(stringify({ ack: message.ack }));
  }

  function flush() {
    if (!navigator.onLine) keepInTouch();
    if (isOffline) return;
    if (socket.readyState === NativeWebSocket.CLOSED) socket = dial();
    if (socket.readyState !== NativeWebSocket.OPEN) return;
    while (outbox.length) {
      let size = 0;
      const overflow = outbox.findIndex((text) => (size += text.length) > MAX_REQUEST_CHARACTERS);
      socket.send(`[${outbox.splice(0, overflow < 0 ? outbox.length : overflow || 1).join()}]`);
    }
  }

  /** One tick's calls cross together. @param {string} text */
  function post(text) {
    if (outbox.push(text) === 1) soon(flush);
  }

  /** @param {number} wallet @param {string} method @param {unknown} params @param {boolean} [multichain]
   * @returns {Promise<any>} */
  return function call(wallet, method, params, multichain) {
    return new Promise((resolve, reject) => {
      let text;
      try {
        // As text, so that params which Python cannot read spoil only their own request.
        text = stringify({ id: ++lastId, wallet, method, multichain, stack: stackFor(method), params: stringify(params) ?? "null" });
      } catch (error) {
        return reject({ code: -32603, message: /** @type {Error} */ (error).message });
      }
      if (text.length > MAX_REQUEST_CHARACTERS) return reject({ code: -32602, message: "The request is too large." });
      waiting.set(lastId, { resolve, reject });
      post(text);
    });
  };
}
