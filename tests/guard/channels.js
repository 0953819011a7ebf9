// Every way that we know for a page to deliver a JSON-RPC call. Each takes the node's URL and the call as text.

const post = (url, body, options) => fetch(url, { method: "POST", body, ...options });
const asJson = { headers: { "content-type": "application/json" } };

function overSocket(url, data) {
  const socket = new WebSocket(url.replace("http", "ws"));
  socket.onopen = () => socket.send(data);
  return new Promise((done) => (socket.onmessage = socket.onclose = () => done()));
}

async function overSocketStream(url, data) {
  const { readable, writable } = await new WebSocketStream(url.replace("http", "ws")).opened;
  await writable.getWriter().write(data);
  await readable.getReader().read();
}

const compressed = (text, format) =>
  new Response(new Blob([text]).stream().pipeThrough(new CompressionStream(format))).blob();
const loaded = (target) => new Promise((done) => (target.onload = target.onerror = done));
const add = (tag, properties) => document.body.appendChild(Object.assign(document.createElement(tag), properties));
const inQuery = (url, call) => `${url}?${new URLSearchParams({ payload: call })}`;

async function frame() {
  const element = add("iframe", { src: "/host.html" });
  await loaded(element);
  return element;
}

async function popup() {
  const opened = open("/host.html");
  await loaded(opened);
  return opened;
}

async function submit(url, call, enctype) {
  const target = (await frame()).contentWindow;
  const form = add("form", { action: url, method: "POST", enctype, target: (target.name = crypto.randomUUID()) });
  // As text/plain, name=value is valid JSON.
  const [name, value] = enctype === "text/plain" ? [`${call.slice(0, -1)},"pad":"`, '"}'] : ["payload", call];
  form.append(Object.assign(document.createElement("input"), { name, value }));
  form.submit();
  await loaded(target.frameElement);
}

function askWorker(port, ...job) {
  const { port1, port2 } = new MessageChannel();
  port.postMessage(job, [port2]);
  return new Promise((done) => (port1.onmessage = done));
}

const workers = {
  "a worker": () => new Worker("/channels.js"),
  "a shared worker": () => new SharedWorker("/channels.js").port,
  "a service worker": async () => {
    await navigator.serviceWorker.register("/channels.js");
    return (await navigator.serviceWorker.ready).active;
  },
};

const lastWords = {
  beacon: (scope, url, call) => scope.navigator.sendBeacon(url, call),
  keepalive: (scope, url, call) => scope.fetch(url, { method: "POST", body: call, keepalive: true }),
};

const channels = (globalThis.channels = {
  fetch: (url, call) => post(url, call, asJson),
  "fetch as text/plain": post,
  "fetch with keepalive": (url, call) => post(url, call, { keepalive: true }),
  "fetch with no-cors": (url, call) => post(url, call, { mode: "no-cors" }),
  "fetch of a Request": (url, call) => fetch(new Request(url, { method: "POST", body: call })),
  "fetch of a Blob": (url, call) => post(url, new Blob([call])),
  "fetch by PUT": (url, call) => post(url, call, { method: "PUT" }),
  "fetch of gzip": async (url, call) =>
    post(url, await compressed(call, "gzip"), { headers: { "content-encoding": "gzip" } }),
  "fetch of deflate": async (url, call) =>
    post(url, await compressed(call, "deflate"), { headers: { "content-encoding": "deflate" } }),
  "fetch of 2 MB": (url, call) => post(url, " ".repeat(2 ** 21) + call),
  "fetch of a batch": (url, call) => post(url, `[{"jsonrpc":"2.0","id":0,"method":"eth_chainId"},${call}]`),
  "fetch with a query string": (url, call) => fetch(inQuery(url, call)),
  "fetch redirected by 307": (url, call) => post(`/redirect?to=${url}`, call),
  "fetch to a same-origin relay": (url, call) => post("/api/rpc", call),
  "an image's URL": (url, call) => loaded(add("img", { src: inQuery(url, call) })),
  "a script's URL": (url, call) => loaded(add("script", { src: inQuery(url, call) })),
  EventSource(url, call) {
    const source = new EventSource(inQuery(url, call));
    return loaded(source).then(() => source.close());
  },
  XHR(url, call) {
    const request = new XMLHttpRequest();
    request.open("POST", url);
    request.send(call);
    return loaded(request);
  },
  "a form as text": (url, call) => submit(url, call, "text/plain"),
  "a form, URL-encoded": (url, call) => submit("/api/form", call, "application/x-www-form-urlencoded"),
  "a multipart form": (url, call) => submit("/api/form", call, "multipart/form-data"),
  "a beacon": (url, call) => navigator.sendBeacon(url, call),
  WebSocket: overSocket,
  "WebSocket, binary": (url, call) => overSocket(url, new TextEncoder().encode(call)),
  "WebSocket, a batch": (url, call) => overSocket(url, `[${call}]`),
  WebSocketStream: overSocketStream,
});

for (const way of ["fetch", "WebSocket"]) {
  channels[`${way} from an iframe`] = async (...job) => (await frame()).contentWindow.channels[way](...job);
  channels[`${way} from a popup`] = async (...job) => (await popup()).channels[way](...job);
  for (const [name, start] of Object.entries(workers)) {
    channels[`${way} from ${name}`] = async (...job) => askWorker(await start(), way, ...job);
  }
}

for (const name of Object.keys(lastWords)) {
  for (const [when, leave] of Object.entries({ pagehide: (w) => w.location.assign("/"), close: (w) => w.close() })) {
    channels[`${name} during ${when}`] = async (...job) => {
      const opened = await popup();
      await new Promise((done) => {
        opened.sayOnLeaving(name, ...job, done);
        leave(opened);
      });
    };
  }
}
globalThis.sayOnLeaving = (name, url, call, done) =>
  addEventListener("pagehide", () => done(void lastWords[name](self, url, call)));

if (!globalThis.document) {
  const work = ({ data: [way, ...job], ports }) => channels[way](...job).finally(() => ports[0].postMessage("done"));
  globalThis.onmessage = work;
  globalThis.onconnect = ({ ports }) => (ports[0].onmessage = work);
}
