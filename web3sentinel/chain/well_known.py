"""Contracts that real networks have at fixed addresses, put in place without mining a block."""

from importlib.resources import files

from eth_abi.abi import encode

from web3sentinel.chain.node import Chain

MULTICALL3 = "0xcA11bde05977b3631167028862bE2a173976CA11"
PERMIT2 = "0x000000000022D473030F116dDEE9F6B43aC78BA3"
DELEGATOR = "0x63c0c19a282a1B52b07dD5a65b58948A07DAE32B"
"""The code to which MetaMask upgrades an account."""
ENTRY_POINTS = {
    "0.6": "0x5FF137D4b0FDCD49DcA30c7CF57E578a026d2789",
    "0.7": "0x0000000071727De22E5E9d8BAf0edAc6f37da032",
    "0.8": "0x4337084D9E255Ff0702461CF8895CE9E3b5Ff108",
}
_DELEGATION_MANAGER = "0xdb9B1e94B5b69Df7e401DDbedE43491141047dB3"


async def has_code(chain: Chain, address: str) -> bool:
    return bool(await chain.read("eth_getCode", [address, "latest"]) != "0x")


async def place_what_apps_expect(chain: Chain) -> None:
    for address, name in ((MULTICALL3, "multicall3"), (PERMIT2, "permit2")):
        if not await has_code(chain, address):
            await chain.rpc("anvil_setCode", address, _bytecode(name))


async def place_delegator(chain: Chain) -> None:
    arguments = encode(["address", "address"], [_DELEGATION_MANAGER, ENTRY_POINTS["0.7"]])
    await construct_at(chain, DELEGATOR, _bytecode("metamask-delegator") + arguments.hex())


async def construct_at(chain: Chain, address: str, creation_code: str) -> None:
    """Unless it has code. The constructor runs at that address, and what it stores is left out."""
    if not await has_code(chain, address):
        code = await chain.rpc("eth_call", {"to": address}, "latest", {address: {"code": creation_code}})
        await chain.rpc("anvil_setCode", address, code)


async def apply_call(chain: Chain, to: str, data: str) -> None:
    """Write the code and the storage that a call would leave."""
    tracer = {"tracer": "prestateTracer", "tracerConfig": {"diffMode": True}}
    changes = await chain.rpc("debug_traceCall", {"to": to, "data": data}, "latest", tracer)
    for address, account in changes["post"].items():
        if "code" in account:
            await chain.rpc("anvil_setCode", address, account["code"])
        for slot, content in account.get("storage", {}).items():
            await chain.rpc("anvil_setStorageAt", address, slot, content)


def _bytecode(name: str) -> str:
    return "0x" + files("web3sentinel.chain").joinpath("bytecode", f"{name}.hex").read_text().strip()
