"""Small, sound dApps, each built around one thing that real front ends do."""

import hashlib
import json
from contextlib import contextmanager

from aiohttp import web
from eth_utils import abi_to_signature, function_abi_to_4byte_selector

from tests.support.contracts import DEPLOYER, artifact, deploy
from tests.support.npm import ROOT
from tests.support.servers import serve

PAGES = ROOT / "tests/apps/patterns"
INVITE_CODE = "K7QX-93MD-VW2H-TZ58"

_DEPOSIT = "deposit(uint256)"
_SWAP = "swap(address,address,uint256)"

# What a thorough user completes, without the approvals that only prepare another action.
EXPECTED = {
    "token-picker": {_SWAP},
    "status-button": {_SWAP},
    "slow-polling": {_DEPOSIT},
    "minimum-amount": {"openLoan(uint256,uint256)"},
    "plain-captions": {"buyTokens()", "sellTokens(uint256)", _DEPOSIT, "withdraw(uint256)"},
    "click-to-edit": {_DEPOSIT},
    "required-file": {"notarize(bytes32)"},
    "burner-wallet": {_DEPOSIT},
    "approval-form": {"approve(address,uint256)"},
    "icon-button": {_DEPOSIT},
    "one-off-items": {"buy(uint256)"},
    "percent-slider": {_DEPOSIT},
    "wizard": {_DEPOSIT},
    "scrolling-list": {"vote(uint256)"},
    "iframe": {_DEPOSIT},
    "yes-no-bet": {"betYes(uint256)", "betNo(uint256)"},
    "shadow-root": {_DEPOSIT},
    "node-faucet": {_DEPOSIT},
    "many-routes": {_SWAP, "addLiquidity(address,address,uint256)"},
    "compact-numbers": {_DEPOSIT},
    "chinese": {_DEPOSIT},
    "timelock": {"stake(uint256)", "claim()"},
    "shares": {_DEPOSIT, "redeem(uint256)"},
    "foreign": {_DEPOSIT},
    "invite": set(),  # With INVITE_CODE, join(bytes32).
}

_SUPPLY = 10**15
_STABLECOINS = ["DAI", "FRAX", "LUSD", "GHO", "MIM", "DOLA", "TUSD", "USDP", "RAI", "FEI", "BOLD", "USDS"]
_ROUTES = {"many-routes": ["/swap", "/pool", "/pool/add/{first}/{second}"]}


@contextmanager
def pattern_app(name, chain):
    """Deploy what the page needs on a started Anvil, serve the page, and yield its URL."""
    if name not in EXPECTED:
        raise KeyError(name)
    deployment = _Deployment(chain)
    _set_up(name, deployment)
    script = "".join(f"export const {key} = {json.dumps(it)};\n" for key, it in deployment.exports.items())

    def text(body, kind):
        async def handler(request):
            return web.Response(text=body, content_type=kind)

        return handler

    def file(name, kind="text/html"):
        return text((PAGES / name).read_text(encoding="utf-8"), kind)

    app = web.Application()
    app.add_routes([web.get(path, file(f"{name}.html")) for path in ["/", *_ROUTES.get(name, [])]])
    app.router.add_get("/kit.js", file("kit.js", "text/javascript"))
    app.router.add_get("/kit.css", file("kit.css", "text/css"))
    app.router.add_get("/deployment.js", text(script, "text/javascript"))
    app.router.add_get("/favicon.ico", text('<svg xmlns="http://www.w3.org/2000/svg"/>', "image/svg+xml"))
    if name == "iframe":
        app.router.add_get("/iframe-widget.html", file("iframe-widget.html"))
    with serve(app) as url:
        yield url


class _Deployment:
    """Deploys contracts, and gathers what the page is told about them."""

    def __init__(self, chain):
        self.chain = chain
        self.exports = {"chainId": chain.web3.eth.chain_id, "contracts": {}, "tokens": {}, "selectors": {}}

    def contract(self, key, name, *arguments):
        contract = self._deploy(name, *arguments)
        self.exports["contracts"][key] = contract.address
        return contract

    def token(self, symbol, decimals=18, holder=DEPLOYER):
        token = self._deploy("PlainToken", symbol, symbol, decimals, holder, _SUPPLY * 10**decimals)
        self.exports["tokens"][symbol] = {"address": token.address, "symbol": symbol, "decimals": decimals}
        return token

    def vault(self, symbol, decimals=18):
        token = self.token(symbol, decimals)
        return token, self.contract("vault", "Vault", token.address)

    def send(self, call):
        sent = call.transact({"from": DEPLOYER})
        assert self.chain.web3.eth.wait_for_transaction_receipt(sent, poll_latency=0.01).status == 1

    def stock(self, token, contract):
        self.send(token.functions.transfer(contract.address, token.functions.totalSupply().call()))

    def deposit(self, token, vault, amount):
        self.send(token.functions.approve(vault.address, amount))
        self.send(vault.functions.deposit(amount))

    def _deploy(self, name, *arguments):
        abi = artifact(name)["abi"]
        for entry in abi:
            if entry["type"] == "function":
                selector = function_abi_to_4byte_selector(entry)
                self.exports["selectors"][abi_to_signature(entry)] = f"0x{selector.hex()}"
        return self.chain.web3.eth.contract(deploy(self.chain, name, *arguments), abi=abi)


def _set_up(name, on):
    match name:
        case "token-picker" | "status-button" | "many-routes":
            desk = on.contract("desk", "SwapDesk")
            listed = {"status-button": _STABLECOINS[:2], "many-routes": _STABLECOINS[:4]}
            for symbol in listed.get(name, _STABLECOINS + [f"x{coin}" for coin in _STABLECOINS]):
                on.token(symbol, holder=desk.address)
        case "minimum-amount":
            pledged, lent = on.token("WETH"), on.token("LUSD")
            on.stock(lent, on.contract("desk", "LoanDesk", pledged.address, lent.address))
        case "plain-captions":
            token, _ = on.vault("CORN")
            stall = on.contract("stall", "TokenStall", token.address)
            on.stock(token, stall)
            on.chain.deal("native", stall.address, _SUPPLY * 10**15)
        case "required-file":
            on.contract("notary", "Notary")
        case "one-off-items":
            on.contract("shop", "PrintShop")
        case "scrolling-list":
            on.contract("ballot", "Ballot")
        case "invite":
            on.contract("club", "InviteClub", hashlib.sha256(INVITE_CODE.encode().ljust(32, b"\0")).digest())
        case "yes-no-bet":
            on.contract("book", "BetBook", on.token("USDC", 6).address)
        case "timelock":
            token = on.token("OAK")
            on.stock(token, on.contract("staking", "LockedStaking", token.address))
        case "shares":
            token = on.token("USDC", 6)
            on.deposit(token, on.contract("vault", "ShareVault", token.address), 50_000_000 * 10**6)
        case "compact-numbers":
            on.deposit(*on.vault("PUP"), 23_500_000_000 * 10**18)
        case "slow-polling":
            on.vault("DAI")
        case "foreign":
            on.vault("KULTA")
        case "burner-wallet" | "node-faucet":
            on.vault("USDC", 6)
            on.exports["node"] = {"url": on.chain.url, "accounts": on.chain.web3.eth.accounts}
        case _:
            on.vault("USDC", 6)
