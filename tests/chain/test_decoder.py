import json

import pytest
from eth_abi import encode
from eth_utils import keccak, to_checksum_address
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.contracts import artifact
from web3sentinel import Anvil
from web3sentinel.chain.abi import Fragment
from web3sentinel.chain.catalog import STANDARD
from web3sentinel.chain.orders import order_intent
from web3sentinel.chain.standards import SIGNATURES
from web3sentinel.core import block_on
from web3sentinel.errors import UsageError

pytestmark = pytest.mark.slow

BOB, SHORT_BOB = "0x" + "12" * 20, "0x1212…1212"
MAX = 2**256 - 1


def calldata(signature, *values):
    types = signature[signature.index("(") :]
    # As one tuple, whose offset is dropped if it has one.
    encoded = encode([types], [values]) if values else b""
    is_dynamic = any(word in types.replace("bytes32", "") for word in ("[]", "bytes", "string"))
    return keccak(text=signature)[:4] + encoded[32 * is_dynamic :]


def intent_of(node, to, data, value=0):
    transaction = {"to": node.address(to).lower(), "data": "0x" + data.hex(), "value": hex(value)}
    return block_on(node.decoder.transaction(transaction))


@pytest.mark.parametrize(
    ("to", "call", "summary"),
    [
        ("usdc", ("approve(address,uint256)", BOB, 10**8), f"approve 100 USDC to {SHORT_BOB}"),
        ("usdc", ("approve(address,uint256)", BOB, MAX), f"approve unlimited USDC to {SHORT_BOB}"),
        ("usdc", ("increaseAllowance(address,uint256)", BOB, 2**255), "by unlimited USDC"),
        ("usdc", ("transfer(address,uint256)", BOB, 1), f"transfer 0.000001 USDC to {SHORT_BOB}"),
        ("weth", ("transfer(address,uint256)", BOB, 10**37 + 1), "10000000000000000000.000000000000000001"),
        ("rebasing", ("transfer(address,uint256)", BOB, 10**18), "transfer 1 REB"),
        (BOB, ("transfer(address,uint256)", BOB, 5), f"transfer 5 base units of {SHORT_BOB}"),
        ("art", ("approve(address,uint256)", BOB, 7), f"approve ART #7 to {SHORT_BOB}"),
        ("art", ("transferFrom(address,address,uint256)", BOB, BOB, 7), "transfer ART #7 from"),
        ("art", ("setApprovalForAll(address,bool)", BOB, True), "approve every ART item to"),
        (
            "art",
            ("safeTransferFrom(address,address,uint256,uint256,bytes)", BOB, BOB, 7, 3, b""),
            "transfer 3 of ART #7",
        ),
        (
            "exchange",
            ("closePosition(bool,uint256)", True, MAX),
            "closePosition(isLong=true, acceptablePrice=max) on exchange (0x",
        ),
    ],
)
def test_a_call_reads_as_a_person_says_it(node, to, call, summary):
    intent = intent_of(node, to, calldata(*call))
    assert summary in intent.summary
    assert intent.action == call[0].split("(")[0]
    assert any(amount.unlimited for amount in intent.amounts) == (
        "unlimited" in summary or "every" in summary
    )


def test_plain_sends_and_unknown_calls(node):
    assert intent_of(node, BOB, b"", 15 * 10**17).summary == f"send 1.5 ETH to {SHORT_BOB}"
    unknown = intent_of(node, BOB, bytes.fromhex("deadbeef00"), 10**18)
    assert (unknown.action, unknown.summary) == (
        "0xdeadbeef",
        f"call 0xdeadbeef on {SHORT_BOB}, paying 1 ETH",
    )
    assert intent_of(node, "usdc", calldata("approve(address,uint256)", BOB, 1)[:20]).action == "0x095ea7b3"
    assert block_on(node.decoder.transaction({"data": "0x60"})).action == "deploy"


def test_amounts_beside_their_token(node):
    usdc = node.address("usdc")
    supply = intent_of(node, BOB, calldata("supply(address,uint256,address,uint16)", usdc, 10**6, BOB, 0))
    assert supply.summary.startswith("supply(amount=1 USDC, onBehalfOf=")
    permit2 = intent_of(
        node, BOB, calldata("approve(address,address,uint160,uint48)", usdc, BOB, 2**160 - 1, 0)
    )
    assert permit2.summary == f"approve unlimited USDC to {SHORT_BOB} through Permit2"


def test_multicalls_and_routers(node):
    usdc, weth = node.address("usdc"), node.address("weth")
    path = bytes.fromhex(weth[2:] + "000bb8" + usdc[2:])
    buy = calldata("exactOutput((bytes,address,uint256,uint256))", (path, BOB, 10**18, 2_100 * 10**6))
    calls = [
        (usdc, False, calldata("approve(address,uint256)", BOB, MAX)),
        (BOB, False, calldata("multicall(bytes[])", [buy])),
    ]
    batch = intent_of(node, BOB, calldata("aggregate3((address,bool,bytes)[])", calls))
    assert batch.calls[1].calls[0].summary == "swap at most 2100 USDC for 1 WETH"
    assert list(map(str, batch.amounts)) == ["unlimited USDC", "2100 USDC", "1 WETH"]

    sell = encode(["address", "uint256", "uint256", "bytes", "bool"], [BOB, 10**18, 10**9, path, True])
    routed = intent_of(node, BOB, calldata("execute(bytes,bytes[])", b"\x00\x3e", [sell, b""]))
    assert routed.summary.endswith("swap 1 WETH for at least 1000 USDC; command 0x3e")


def test_nesting_is_followed_only_so_far(node):
    data = b""
    for _ in range(200):
        data = calldata("multicall(bytes[])", [data])
    assert intent_of(node, BOB, data).calls[0].calls[0].calls[0].calls == ()


@pytest.mark.parametrize(
    ("kind", "message", "summary"),
    [
        ("Permit", {"spender": BOB, "value": "2500000"}, f"permit {SHORT_BOB} to spend 2.5 USDC"),
        ("Permit", {"spender": BOB, "value": hex(MAX)}, "to spend unlimited USDC"),
        ("Permit", {"spender": BOB, "allowed": True}, "to spend unlimited USDC"),
        (
            "PermitSingle",
            {"spender": BOB, "details": {"token": "WETH", "amount": str(2**160 - 1)}},
            "to spend unlimited WETH through Permit2",
        ),
        (
            "PermitBatchTransferFrom",
            {"spender": BOB, "permitted": [{"token": "WETH", "amount": 10**n} for n in (17, 18)]},
            "to spend 0.1 WETH and 1 WETH",
        ),
        ("TransferWithAuthorization", {"to": BOB, "value": 10**6}, "a transfer of 1 USDC"),
        (
            "ApproveAgent",
            {"agent": BOB, "name": "a\nb"},
            f"sign ApproveAgent(agent={SHORT_BOB}, name=a b) for X",
        ),
        ("Permit", {"spender": BOB, "value": "lots"}, "sign Permit"),
    ],
)
def test_typed_data(node, kind, message, summary):
    message = json.loads(json.dumps(message).replace("WETH", node.address("weth").lower()))
    domain = {"name": "X", "verifyingContract": node.address("usdc")}
    intent = block_on(node.decoder.typed_data({"primaryType": kind, "domain": domain, "message": message}))
    assert summary in intent.summary
    assert intent.action == kind
    assert any(amount.unlimited for amount in intent.amounts) == ("unlimited" in summary)


@pytest.mark.parametrize(
    ("message", "action", "summary"),
    [
        (
            f"app.test wants you to sign in with your Ethereum account:\r\n{BOB}\r\n\r\nNonce: 1".encode(),
            "sign-in",
            "sign in to app.test",
        ),
        ("Café\nterms".encode(), "message", 'sign "Café terms"'),
        (b"\xff\x00", "message", "sign 2 bytes, 0xff00"),
    ],
)
def test_messages(message, action, summary):
    intent = block_on(Anvil().decoder.message(message))
    assert (intent.action, intent.summary) == (action, summary)


@pytest.mark.parametrize(
    ("body", "summary"),
    [
        (
            {"symbol": "BTC-USD", "side": "SELL", "qty": "0.5", "limit_price": 64000},
            "sell 0.5 BTC-USD at 64000",
        ),
        (
            {
                "action": {
                    "type": "order",
                    "orders": [{"a": 4, "b": True, "p": "1100", "s": "0.2", "r": True}],
                }
            },
            "buy 0.2 of market 4 at 1100 (reduce only)",
        ),
        (
            {"order": {"market": "ETH-USD", "isLong": False, "collateral": "100", "leverage": "5"}},
            "short ETH-USD with collateral 100 (5x)",
        ),
        ([{"side": "buy", "size": 1}, {"side": "sell", "size": 2}], "2 orders: buy 1; sell 2"),
        ({"action": {"type": "cancelByCloid"}}, "cancel orders (cancelByCloid)"),
        ({"action": "cancel_clicked", "dialog": "terms"}, None),
        ({"page": 1, "size": 20, "market": "ETH"}, None),
        ({"s": "ETH", "b": "1100.5"}, None),
        ("buy", None),
    ],
)
def test_orders(body, summary):
    intent = order_intent(body)
    assert (intent and intent.summary) == summary


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | st.just(BOB),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["spender", "value", "details", "token", "side", "size", "b"]), inner
        )
    ),
    max_leaves=8,
)
SELECTORS = st.sampled_from([Fragment.parse(signature).selector[:4] for signature in SIGNATURES])
WORDS = st.lists(st.sampled_from([0, 1, 32, 64, 96, 160, MAX]).map(lambda n: n.to_bytes(32)), max_size=10)


@settings(max_examples=80, derandomize=True, deadline=None)
@given(anything=JSON, selector=SELECTORS, words=WORDS)
def test_decoding_never_raises(anything, selector, words):
    decoder = Anvil().decoder
    intents = [
        decoder.transaction({"to": BOB, "data": "0x" + (selector + b"".join(words)).hex()}),
        decoder.transaction({"to": anything, "data": anything, "value": anything}),
        decoder.typed_data(
            {"primaryType": "Permit", "domain": {"verifyingContract": BOB}, "message": anything}
        ),
        decoder.typed_data(anything),
    ]
    assert all(block_on(intent).summary for intent in intents)
    order_intent(anything)


def test_built_in_v2_signatures_are_the_routers_own():
    abi = artifact("@uniswap/v2-periphery/build/UniswapV2Router02")["abi"]
    swaps = [Fragment.from_json(item) for item in abi if item.get("name", "").startswith(("swap", "add"))]
    assert len(swaps) == 11
    assert [STANDARD.find("function", swap.name)[0].inputs for swap in swaps] == [
        swap.inputs for swap in swaps
    ]


ABI = [{"type": "function", "name": "poke", "inputs": []}, {"type": "constructor"}]


@pytest.mark.parametrize(
    ("name", "content", "address_name"),
    [
        ("out/Pool.sol/Pool.json", {"abi": ABI, "metadata": {"libraries": {"pool": BOB}}}, None),
        ("abis/pool.json", ABI, None),
        ("solc/Pool.abi", ABI, None),
        ("abis/pool.json", ["function poke()"], None),
        ("deployments/localhost/Pool.json", {"address": BOB, "abi": ABI}, "pool"),
        ("ignition/deployed_addresses.json", {"Main#Pool": BOB}, "Pool"),
        ("book/addresses.json", {"31337": {"contracts": {"Pool": {"address": BOB}}}}, "POOL"),
        (
            "broadcast/run-latest.json",
            {"transactions": [{"contractName": "Pool", "contractAddress": BOB}], "receipts": []},
            "pool",
        ),
    ],
)
@pytest.mark.parametrize("way", ["file", "folder", "glob"])
def test_loading_artifacts(tmp_path, name, content, address_name, way):
    file = tmp_path / name
    file.parent.mkdir(parents=True)
    file.write_text(json.dumps(content, indent=1).replace("\n", "\r\n"), encoding="utf-8-sig")
    chain = Anvil()
    chain.decoder.load([{"file": file, "folder": tmp_path, "glob": f"{tmp_path}/**/*{file.suffix}"}[way]])
    if "poke" in str(content):
        assert intent_of(chain, BOB, calldata("poke()")).action == "poke"
    if address_name:
        assert chain.address(address_name) == to_checksum_address(BOB)
    else:
        assert chain.decoder.directory.label(BOB) == SHORT_BOB


@pytest.mark.parametrize(
    ("text", "message"),
    [(None, "No file matches"), ("{", "parsed"), ("{}", "no ABI"), ('[{"type": "event"}]', "not an ABI")],
)
def test_a_bad_artifact_is_named(tmp_path, text, message):
    if text:
        (tmp_path / "a.json").write_text(text)
    with pytest.raises(UsageError, match=message) as raised:
        Anvil().decoder.load(tmp_path / "a.json")
    assert "a.json" in str(raised.value)
