"""Small, sound dApps, each built around one thing that real front ends do."""

import hashlib
from contextlib import contextmanager

from tests.support.deployment import PAGES, SUPPLY, Deployment

INVITE_CODE = "K7QX-93MD-VW2H-TZ58"

_DEPOSIT = "deposit(uint256)"
_SWAP = "swap(address,address,uint256)"

# What a thorough user completes, without the approvals that only prepare another action.
EXPECTED = {
    "token-picker": {_SWAP},
    "status-button": {_SWAP},
    "spoken-labels": {_SWAP},
    "searchable-list": {_SWAP},
    "token-addresses": {_SWAP},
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
    "claim-below": {"stake(uint256)", "claim()"},
    "shares": {_DEPOSIT, "redeem(uint256)"},
    "empty-tab": {_DEPOSIT, "redeem(uint256)"},
    "late-button": {_DEPOSIT},
    "late-quote": {_DEPOSIT},
    "foreign": {_DEPOSIT},
    "two-switches": {"buyTokens()", "sellTokens(uint256)", _DEPOSIT, "withdraw(uint256)"},
    "own-item": {"create()", "contribute(uint256)", "payOut(uint256)"},
    "gated-route": {_DEPOSIT},
    "plain-choice": {"betYes(uint256)"},
    "farm": {_DEPOSIT},
    "side-dialog": {"betYes(uint256)", "betNo(uint256)"},
    "toast": {_DEPOSIT},
    "asides": {_DEPOSIT},
    "resting-order": {"bid(uint256,uint256)", "cancel()"},
    "invite": set(),  # With INVITE_CODE, join(bytes32).
}

_STABLECOINS = ["DAI", "FRAX", "LUSD", "GHO", "MIM", "DOLA", "TUSD", "USDP", "RAI", "FEI", "BOLD", "USDS"]
_TOKENS_LISTED = {
    "status-button": 2,
    "token-addresses": 2,
    "spoken-labels": 3,
    "searchable-list": 3,
    "many-routes": 4,
}
_ROUTES = {"many-routes": ["/swap", "/pool", "/pool/add/{first}/{second}"]}


@contextmanager
def pattern_app(name, chain):
    """Deploy what the page needs on a started Anvil, serve the page, and yield its URL."""
    if name not in EXPECTED:
        raise KeyError(name)
    _set_up(name, deployment := Deployment(chain))
    files = dict.fromkeys(["/", *_ROUTES.get(name, [])], PAGES / f"{name}.html")
    with deployment.serve(files | {"/iframe-widget.html": PAGES / "iframe-widget.html"}) as url:
        yield url


def _set_up(name, on):
    match name:
        case _ if _SWAP in EXPECTED[name]:
            desk = on.contract("desk", "SwapDesk")
            many = _STABLECOINS + [f"x{coin}" for coin in _STABLECOINS]
            for symbol in many[: _TOKENS_LISTED.get(name)]:
                on.token(symbol, holder=desk.address)
        case "minimum-amount":
            pledged, lent = on.token("WETH"), on.token("LUSD")
            on.stock(lent, on.contract("desk", "LoanDesk", pledged.address, lent.address))
        case "plain-captions" | "two-switches":
            token, _ = on.vault("CORN")
            stall = on.contract("stall", "TokenStall", token.address)
            on.stock(token, stall)
            on.chain.deal("native", stall.address, SUPPLY * 10**15)
        case "required-file":
            on.contract("notary", "Notary")
        case "one-off-items":
            on.contract("shop", "PrintShop")
        case "own-item":
            on.send(on.contract("funds", "Fundraisers").functions.create())
        case "resting-order":
            on.contract("book", "OrderBook")
        case "farm":
            token = on.token("USDC", 6)
            on.deposit(token, share := on.listed(on.deploy("ShareVault", token.address)), 50_000_000 * 10**6)
            on.contract("farm", "Vault", share.address)
        case "scrolling-list":
            on.contract("ballot", "Ballot")
        case "invite":
            on.contract("club", "InviteClub", hashlib.sha256(INVITE_CODE.encode().ljust(32, b"\0")).digest())
        case "yes-no-bet" | "plain-choice" | "side-dialog":
            on.contract("book", "BetBook", on.token("USDC", 6).address)
        case "timelock" | "claim-below":
            token = on.token("OAK")
            on.stock(token, on.contract("staking", "LockedStaking", token.address))
        case "shares" | "empty-tab":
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
