"""Whatever a page sends, it gets a result or the wallet's own error."""

import json
import random

import pytest

from web3sentinel.wallet.methods import UNFORESEEN

JUNK = [
    None,
    True,
    0,
    -1,
    1.5,
    1e30,
    "",
    "0x",
    "0x0",
    "0xzz",
    "text",
    "\ud800",
    "9" * 5000,
    [],
    [[]],
    [None],
    {},
    {"a": {}},
]
ASK_ALL = """async (text) => {
  const replies = [];
  for (const [method, params] of JSON.parse(text)) {
    const reply = ethereum.request({ method, params });
    replies.push(await reply.then(() => null, ({ code, message }) => [code, typeof message]));
  }
  return replies;
}"""


def well_formed(me, token, node_url):
    typed = {
        "types": {
            "EIP712Domain": [{"name": "chainId", "type": "uint256"}],
            "Permit": [{"name": "spender", "type": "address"}, {"name": "value", "type": "uint256"}],
        },
        "primaryType": "Permit",
        "domain": {"chainId": 31337, "verifyingContract": token},
        "message": {"spender": token, "value": 1},
    }
    call = {"to": token, "data": "0x095ea7b3" + f"{1:064x}" * 2, "value": "0x0"}
    access = [{"address": token, "storageKeys": ["0x" + "00" * 32]}]
    currency = {"symbol": "ETH", "decimals": 18}
    optional = {"capabilities": {"paymaster": {"optional": True}}}
    return {
        "personal_sign": ["hello", me],
        "personal_ecRecover": ["hello", "0x" + "11" * 64 + "1b"],
        "eth_signTypedData": [[{"name": "a", "type": "uint8[]", "value": [1]}], me],
        "eth_signTypedData_v3": [me, typed],
        "eth_signTypedData_v4": [me, typed],
        "eth_sendTransaction": [{"from": me, **call, "gas": "0x20000", "type": "0x2", "accessList": access}],
        "eth_sendRawTransaction": ["0x02"],
        "eth_getTransactionByHash": ["0x" + "00" * 32],
        "eth_call": [call, "latest"],
        "wallet_requestPermissions": [{"eth_accounts": {}}],
        "wallet_revokePermissions": [{"snap": {}}],
        "wallet_switchEthereumChain": [{"chainId": "0x7a69"}],
        "wallet_addEthereumChain": [
            {"chainId": "0x7a69", "chainName": "Home", "rpcUrls": [node_url], "nativeCurrency": currency}
        ],
        "wallet_watchAsset": {
            "type": "ERC20",
            "options": {"address": token, "symbol": "USDC", "decimals": 6},
        },
        "wallet_getCapabilities": [me, ["0x7a69"]],
        "wallet_sendCalls": [
            {"version": "2.0.0", "chainId": "0x7a69", "calls": [call | optional], **optional}
        ],
        "wallet_getCallsStatus": ["0x01"],
        "eth_newFilter": [{"fromBlock": "0x0", "topics": [None]}],
        "eth_getFilterChanges": ["0x01"],
        "eth_subscribe": ["logs", {"address": token, "toBlock": "0x0"}],
        "eth_unsubscribe": ["0x01"],
    }


def spoiled(value, pick):
    """`value` with one part replaced by junk, or left out, for each of its parts."""
    yield from pick.sample(JUNK, 6)
    if isinstance(value, dict):
        for key in value:
            yield {other: item for other, item in value.items() if other != key}
            yield from (value | {key: bad} for bad in spoiled(value[key], pick))
    elif isinstance(value, list):
        for index in range(len(value)):
            yield value[:index]
            yield from ([*value[:index], bad, *value[index + 1 :]] for bad in spoiled(value[index], pick))


@pytest.mark.slow
@pytest.mark.parametrize("persona", ["metamask", "rabby"])
def test_fuzzed_params(visit, chain, token, persona):
    dapp, pick = visit(persona=persona), random.Random(persona)
    requests = [
        (method, params)
        for method, good in well_formed(dapp.me, token, chain.url).items()
        for params in spoiled(good, pick)
        if isinstance(params, list | dict)
    ]
    errors = [reply for reply in dapp.page.evaluate(ASK_ALL, json.dumps(requests)) if reply]

    assert [r.describe() for r in dapp.wallet.requests if UNFORESEEN in (r.error or "")] == []
    assert len(errors) > len(requests) / 2 > 250
    assert all(type(code) is int and kind == "string" for code, kind in errors)
    assert str(dapp.timeline).encode()
    assert json.dumps([dapp.timeline.export(request) for request in dapp.wallet.requests], allow_nan=False)


def test_what_is_too_deep_or_too_large_spoils_only_itself(visit):
    dapp = visit()
    with dapp.wallet.expect_request() as asked:
        signed = dapp.start("personal_sign", "hello", dapp.me)
    for params, code in [
        ("JSON.parse('['.repeat(2000) + ']'.repeat(2000))", -32602),
        ("JSON.parse('['.repeat(100) + ']'.repeat(100))", -32602),
        ("[me, '['.repeat(100000)]", -32603),
        ("[me, '{\"types\": NaN}']", -32603),
        ("[me, 'x'.repeat(5e6)]", -32602),
        ("[me, { value: 1n }]", -32603),
        ("((loop) => (loop.push(loop), loop))([])", -32603),
    ]:
        request = f"ethereum.request({{ method: 'eth_signTypedData_v4', params: {params} }})"
        assert dapp.page.evaluate(f"(me) => {request}.catch((error) => error.code)", dapp.me) == code
    assert (
        dapp.page.evaluate("ethereum.request({ method: '\\ud800' }).catch((error) => error.code)") == -32601
    )
    assert UNFORESEEN not in str(dapp.timeline).encode().decode()
    asked.value.approve()
    assert "result" in signed()
