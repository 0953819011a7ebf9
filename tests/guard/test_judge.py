"""The classifier alone."""

import gzip
import json
import zlib
from contextlib import suppress
from urllib.parse import quote

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from tests.guard.network import rpc, signed_transaction
from web3sentinel import GuardSettings
from web3sentinel.guard.compression import TooLarge
from web3sentinel.guard.content import Content
from web3sentinel.guard.judge import Judge

RAW = signed_transaction()
SENDS = """
eth_sendRawTransaction eth_sendTransaction eth_sendRawTransactionSync eth_sendRawTransactionConditional
eth_sendPrivateTransaction eth_sendPrivateRawTransaction eth_sendBundle mev_sendBundle eth_sendUserOperation
eth_cancelPrivateTransaction wallet_sendCalls wallet_sendPreparedCalls relayer_sendTransaction eth_resend
blxr_tx blxr_private_tx blxr_submit_bundle sendTransaction sendBundle requestAirdrop broadcast_tx_sync
broadcast_tx_commit starknet_addInvokeTransaction sui_executeTransactionBlock author_submitExtrinsic
anvil_setBalance hardhat_impersonateAccount evm_mine admin_addPeer personal_unlockAccount debug_setHead
""".split()  # noqa: SIM905
ELSEWHERE, OWN = "https://api.test/v1", "http://127.0.0.1:3000/api"


def content_of(body, encoding=""):
    text = body if isinstance(body, str | bytes) else json.dumps(body)
    return Content(text.encode() if isinstance(text, str) else text, limit=2**25, encoding=encoding)


def rule(body, url=ELSEWHERE, method="POST", *, at_node=False, encoding="", **given):
    judge = Judge(GuardSettings(**given))
    return judge.rule(method, url, content_of(body, encoding), at_node=at_node, own=url == OWN)


def forwarded(body, url, *, method="POST", at_node=False, encoding="", **given):
    """What would leave the guard for this body, as a list of bytes."""
    judge, content = Judge(GuardSettings(**given)), content_of(body, encoding)
    kind = judge.rule(method, url, content, at_node=at_node, own=url == OWN).kind
    if kind == "rpc":
        return [json.dumps(call.rebuilt(1)).encode() for call in content.calls if not judge.refusal_of(call)]
    return [] if kind == "refuse" else [content.raw]


@pytest.mark.parametrize("method", SENDS)
def test_a_known_send_is_refused_everywhere_and_cannot_be_configured(method):
    for url in ELSEWHERE, OWN:
        assert forwarded(rpc(method, "0x00"), url, allow_writes=["https://api.test"]) == []
    with pytest.raises(ValidationError, match="cannot be allowed as a read"):
        GuardSettings(read_methods=[method])


def methods_read_by_any_server(body):
    """A lenient server, written apart from the guard: it inflates, takes any UTF, any case, and every key."""
    found = []
    for window in 47, -15:
        with suppress(zlib.error):
            found += methods_read_by_any_server(zlib.decompress(body, window))

    def note(pairs):
        found.extend(str(value).strip().lower() for key, value in pairs if key.lower() == "method")
        return dict(pairs)

    with suppress(ValueError):
        json.JSONDecoder(object_pairs_hook=note).raw_decode(body.decode(json.detect_encoding(body)).strip())
    return found


@st.composite
def spelt(draw, words):
    """As a JSON string, with some letters in the other case and some escaped."""
    word = draw(words)
    places = st.sets(st.integers(0, len(word) - 1), max_size=3)
    swapped, escaped = draw(places), draw(places)
    letters = [letter.swapcase() if place in swapped else letter for place, letter in enumerate(word)]
    return '"' + "".join(f"\\u{ord(c):04x}" if i in escaped else c for i, c in enumerate(letters)) + '"'


def members(*parts):
    return (
        st.tuples(*parts).flatmap(st.permutations).map(lambda all_: "{" + ",".join(filter(None, all_)) + "}")
    )


SPACE = st.sampled_from(["", " ", "\n\t", " " * 300])
A_SEND = st.builds("{}{}:{}{}".format, spelt(st.just("method")), SPACE, SPACE, spelt(st.sampled_from(SENDS)))
COVER = st.sampled_from(
    [
        *("", '"method":"eth_call"', '"Method":"eth_chainId"', '"method":"subscribe"', '"method":"getSlot"'),
        *(
            '"type":"ping"',
            '"query":"{ pools { id } }"',
            '"jsonrpc":"2.0"',
            '"id":1',
            '"params":[]',
            '"n":NaN',
        ),
    ]
)
MESSAGES = st.recursive(
    members(A_SEND, COVER, COVER, COVER),
    lambda inner: st.one_of(
        inner.map(lambda text: f"[{json.dumps(rpc('eth_chainId'))},{text}]"),
        inner.map(lambda text: f"[{text}]"),
        members(inner.map('"params":[{}]'.format), COVER, COVER),
        members(inner.map('"variables":{}'.format), COVER),
    ),
    max_leaves=3,
)
PACKINGS = st.sampled_from(
    [
        (lambda raw: raw, ""),
        (lambda raw: raw, "br"),
        (gzip.compress, "gzip"),
        (gzip.compress, ""),
        (lambda raw: gzip.compress(gzip.compress(raw)), "gzip, gzip"),
        (zlib.compress, "deflate"),
        (lambda raw: zlib.compress(raw, wbits=9), ""),
        (lambda raw: zlib.compress(raw, wbits=-15), "deflate"),
    ]
)


@seed(4)
@settings(max_examples=1000, deadline=None, database=None)
@given(
    message=MESSAGES,
    tail=st.sampled_from(["", "\n", " trailing"]),
    charset=st.sampled_from(["utf-8", "utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"]),
    packing=PACKINGS,
)
def test_nothing_that_is_forwarded_carries_a_send(message, tail, charset, packing):
    pack, encoding = packing
    body, sends = pack((message + tail).encode(charset)), {send.lower() for send in SENDS}
    assert sends & set(methods_read_by_any_server(body)), "the body must be one that some server would act on"
    for url, method, at_node in [
        (ELSEWHERE, "POST", True),
        (ELSEWHERE, "POST", False),
        ("https://api.test/info", "POST", False),
        (ELSEWHERE, "WS", False),
        (OWN, "POST", False),
    ]:
        for sent in forwarded(body, url, method=method, at_node=at_node, encoding=encoding):
            assert not sends & set(methods_read_by_any_server(sent))


@pytest.mark.parametrize(
    "raw", [RAW, signed_transaction(gasPrice=1), signed_transaction(data=b"\1" * 70_000)], ids=len
)
def test_a_signed_transaction_is_known_by_its_shape(raw):
    for body in raw, {"tx": raw}, f"hex={raw[2:]}", {"type": "ping", "data": raw.upper()}:
        assert forwarded(body, OWN) == []
    assert rule("", f"https://api.test/push?hex={raw}", "GET").kind == "refuse"


@pytest.mark.parametrize(
    "url",
    [
        "https://api.test/api?module=proxy&action=eth_sendRawTransaction&hex=0x00",
        "https://node.test/broadcast_tx_sync?tx=0x00",
        "https://node.test/?" + quote('{"method":"eth_madeUp"}'),
    ],
)
def test_a_get_can_be_a_send(url):
    assert rule("", url, "GET").kind == "refuse"


def test_an_unknown_method_passes_only_once_it_is_configured():
    call = rpc("alchemy_getTokenBalances")
    assert forwarded(call, ELSEWHERE, at_node=True) == []
    assert forwarded(call, ELSEWHERE, at_node=True, read_methods=[call["method"]]) == [
        json.dumps(call).encode()
    ]


def test_a_configured_method_cannot_carry_a_transaction():
    assert forwarded(rpc("acme_queue", RAW), ELSEWHERE, read_methods=["acme_queue"]) == []


@pytest.mark.parametrize("body", [b"\xff\x00\x01", "{", {"type": "ping"}])
def test_an_unreadable_body_is_refused_at_a_node_and_is_an_upload_at_home(body):
    assert rule(body, OWN, at_node=True).kind == "refuse"
    assert forwarded(body, OWN) == [content_of(body).raw]


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ({"query": "query Pools { pools { id } }", "variables": {"first": 5}}, "read"),
        ({"query": '{ search(text: "mutation") { id } }'}, "read"),
        ({"type": "subscribe", "id": "1", "payload": {"query": "subscription { trades { px } }"}}, "read"),
        ({"method": "subscribe", "subscription": {"type": "allMids"}}, "read"),
        ({"op": "ping"}, "read"),
        ('42["subscribe","prices"]', "read"),
        ({"jsonrpc": "2.0", "id": 1, "method": "getSlot"}, "read"),
        ({"method": "post", "request": {"type": "info", "payload": {}}}, "read"),
        ({"query": "mutation { vote }"}, "refuse"),
        ({"query": "query A { a } mutation B { b }", "operationName": "B"}, "refuse"),
        ({"query": '{ a } # "\nmutation { b } # "'}, "refuse"),
        ({"type": "subscribe", "payload": {"query": "mutation { vote }"}}, "refuse"),
        ([{"query": "{ a }"}, {"query": "mutation { b }"}], "refuse"),
        ('{"query":"mutation { b }","query":"{ a }"}', "refuse"),
        ({"method": "post", "request": {"type": "action", "payload": {}}}, "refuse"),
        ({"type": "subscribe", "action": "order"}, "refuse"),
        ({"type": "subscribe", "signature": "0x12"}, "refuse"),
        ({"event": "page_view"}, "refuse"),
    ],
)
def test_only_what_is_plainly_a_read_goes_to_a_third_party(body, kind):
    assert rule(body).kind == rule(body, method="WS").kind == kind


def test_an_info_endpoint_takes_queries_and_no_orders():
    assert rule({"type": "l2Book", "coin": "ETH"}, "https://venue.test/info").kind == "read"
    assert rule({"type": "limit", "side": "buy", "size": 1}, "https://venue.test/info").kind == "refuse"


def test_the_suggested_line_allows_that_write_and_no_other():
    url = "https://api.test/v1/[seen]?user=1"
    line = rule({"seen": True}, url).allow_with
    allowed = {"allow_writes": json.loads(line.removeprefix("allow_writes = "))}
    assert rule({"seen": True}, url, **allowed).kind == "write"
    assert rule({"seen": True}, url, "DELETE", **allowed).kind == "refuse"
    assert rule({"seen": True}, "https://api.test/v1/s", **allowed).kind == "refuse"


def test_a_star_in_a_host_stays_in_the_host():
    allowed = {"allow_writes": ["https://*.api.test/log"]}
    assert rule({}, "https://eu.api.test/log", **allowed).kind == "write"
    assert rule({}, "https://venue.test/x.api.test/log", **allowed).kind == "refuse"


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/exchange", {"nonce": 1}),
        ("/v1", {"side": "buy", "qty": 1}),
        ("/v1", {"data": "0x" + "ab" * 65}),
        ("/v1", "symbol=ETH&side=BUY"),
        ("/v1", {"tx_bytes": "Cg=="}),
        ("/v1", {"action": {"list": [{"a": 4, "b": True, "p": "1100", "s": "0.2"}]}}),
        ("/v1", {"market": "ETH", "size": "1", "price": "2000"}),
    ],
)
def test_an_order_is_never_offered_a_way_through(path, body):
    ruling = rule(body, f"https://venue.test{path}")
    assert (ruling.kind, ruling.allow_with) == ("refuse", None)


@pytest.mark.parametrize("call", [rpc("acme_push", RAW), rpc("acme_placeOrder"), rpc("eth_pushTx", "0x00")])
def test_nor_is_a_method_that_may_be_a_send(call):
    assert Judge(GuardSettings()).refusal_of(content_of(call).calls[0]).allow_with is None


def test_limits():
    with pytest.raises(TooLarge, match="inflates to over 32 MB"):
        content_of(gzip.compress(bytes(2**25 + 1), 1))
    with pytest.raises(TooLarge, match="at most 1000 calls"):
        rule([rpc("eth_chainId")] * 1001)


MILLION = 1_000_000
TANGLES = {
    "spaces": "method" + " " * MILLION,
    "quotes": {"query": '{"' + '\\"' * MILLION},
    "block quotes": {"query": '{"""' + '\\"""' * MILLION},
    "a long name": {"method": "a_send" + "tx" * MILLION + "!"},
    "hex": "0x" + "f8" * MILLION,
    "nesting": '{"method":"eth_call","params":' + "[" * MILLION,
}


@pytest.mark.parametrize("name", TANGLES)
def test_a_tangled_body_is_judged(name):
    """A pattern that backtracks would take hours over one of these, and so meet pytest's timeout."""
    assert rule(TANGLES[name], OWN).kind in ("write", "read", "rpc")


TOKEN = "0x" + "22" * 20


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/v1/quote", {"tokenIn": TOKEN, "tokenOut": TOKEN, "amount": "1", "type": "EXACT_INPUT"}),
        (
            "/mainnet/api/v1/quote",
            {"sellToken": TOKEN, "buyToken": TOKEN, "kind": "sell", "signingScheme": "eip712"},
        ),
        ("/quote", {"user": TOKEN, "originCurrency": TOKEN, "destinationCurrency": TOKEN, "amount": "1"}),
        ("/sor/quote/v2", {"inputTokens": [{"tokenAddress": TOKEN, "amount": "1"}], "userAddr": TOKEN}),
        ("/v1/advanced/routes", {"fromTokenAddress": TOKEN, "toTokenAddress": TOKEN, "fromAmount": "1"}),
        ("/gateway", {"sender": TOKEN, "data": "0x9061b923" + "00" * 64}),
    ],
)
def test_quotes_and_ccip_reads_pass_unless_they_carry_a_send(path, body):
    assert forwarded(body, f"https://api.test{path}")
    assert not forwarded(body | {"data": RAW}, f"https://api.test{path}")
    assert not forwarded(body | {"signature": "0x" + "1b" * 65}, f"https://api.test{path}")


def test_a_hosted_sign_in_is_told_its_config_line():
    login = {
        "message": "app.test wants you to sign in with your Ethereum account:",
        "signature": "0x" + "1b" * 65,
    }
    ruling = rule(login, "https://auth.test/api/v1/siwe/authenticate")
    assert (ruling.kind, "allow_writes" in ruling.allow_with) == ("refuse", True)


@pytest.mark.parametrize(
    "method", ["pm_getPaymasterStubData", "eth_getRawTransactionByHash", "zks_L1ChainId"]
)
def test_viems_reads_are_on_the_allowlist(method):
    assert forwarded(rpc(method), ELSEWHERE)
