from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest

from tests.guard.network import CHAIN_ID, HOSTS, Server, tls_for, user_proxy
from tests.support.servers import serve
from web3sentinel import Anvil, GuardSettings, Sentinel
from web3sentinel.records.timeline import GuardDecision


@pytest.fixture(scope="session")
def _network(tmp_path_factory):
    server, trusted = Server(), tmp_path_factory.mktemp("tls") / "trusted.pem"
    with ExitStack() as stack:
        server.http = stack.enter_context(serve(server.app()))
        tls_port = urlsplit(
            stack.enter_context(serve(server.app(), ssl_context=tls_for(HOSTS, trusted)))
        ).port
        server.https = f"https://localhost:{tls_port}"
        app, ports = user_proxy(urlsplit(server.http).port, tls_port)
        stack.enter_context(serve(app))
        proxy = f"http://127.0.0.1:{ports[0]}"
        yield (
            server,
            {"SSL_CERT_FILE": str(trusted), "http_proxy": proxy, "https_proxy": proxy, "no_proxy": ""},
        )


@pytest.fixture
def net(_network, chromium, monkeypatch):
    """The recording server. It is at `.http` and `.https` on loopback, and behind every other host name."""
    server, environment = _network
    server.reset()
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    return server


@pytest.fixture(scope="session")
def _anvil():
    with Anvil(chain_id=CHAIN_ID) as node:
        yield node


@pytest.fixture
def anvil(_anvil):
    with _anvil.snapshot():
        yield _anvil


class Visit:
    """A guarded page, with short ways to make it talk."""

    def __init__(self, sentinel, page):
        self.sentinel, self.page, self.timeline = sentinel, page, sentinel.timeline

    def fetch(self, url, body=None, **options):
        """The reply's JSON or text, or "failed". A body is posted, as JSON unless it is text."""
        return self.page.evaluate(
            """async ([url, body, options]) => {
              const text = typeof body === "string" ? body : JSON.stringify(body);
              const post = { method: "POST", body: text, headers: { "content-type": "application/json" } };
              const reply = await fetch(url, { ...(body === null ? {} : post), ...options })
                .then((response) => response.text(), () => "failed");
              try { return JSON.parse(reply) } catch { return reply }
            }""",
            [url, body, options],
        )

    def socket(self, url, *protocols):
        return Socket(self.page, url.replace("http", "ws", 1), protocols)

    @property
    def decisions(self):
        return self.timeline.of(GuardDecision)


class Socket:
    def __init__(self, page, url, protocols):
        self._handle = page.evaluate_handle(
            """([url, protocols]) => new Promise((settled) => {
              const socket = new WebSocket(url, protocols);
              socket.inbox = new ReadableStream({ start(inbox) {
                socket.onmessage = ({ data }) => inbox.enqueue(JSON.parse(data));
                socket.onclose = ({ code }) => { inbox.enqueue(`closed ${code}`); settled(socket) };
              } }).getReader();
              socket.onopen = () => settled(socket);
            })""",
            [url, list(protocols)],
        )

    def send(self, message):
        self._handle.evaluate("(s, m) => s.send(typeof m === 'string' ? m : JSON.stringify(m))", message)

    def next(self):
        return self._handle.evaluate(
            """(socket) => Promise.race([
              socket.inbox.read().then(({ value }) => value),
              new Promise((resolve) => setTimeout(resolve, 30_000, "silence")),
            ])"""
        )

    def ask(self, message):
        self.send(message)
        return self.next()


@pytest.fixture
def visit(net, chromium, cleanup):
    """Open a page under a guard with these settings. By default it is on loopback, and has no chain."""

    def start(url=None, *, chain=(), **settings):
        sentinel = cleanup.enter_context(Sentinel(chain, guard=GuardSettings(**settings)))
        context = sentinel.new_context(chromium)
        cleanup.callback(context.close)
        page = context.new_page()
        page.goto(url or net.http)
        return Visit(sentinel, page)

    return start
