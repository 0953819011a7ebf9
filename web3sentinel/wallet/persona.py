"""How MetaMask and Rabby differ, as data."""

from base64 import b64encode
from dataclasses import dataclass, replace


@dataclass(frozen=True, kw_only=True)
class Persona:
    key: str
    name: str
    rdns: str
    icon: str
    client_version: str
    flags: tuple[str, ...]
    globals: tuple[str, ...]
    absent_methods: frozenset[str]
    pending_connection_code: int
    wrong_signer_code: int
    wrong_typed_data_chain_code: int
    transaction_denied: str
    watch_asset_result: bool | None
    shows_one_account: bool = False
    hides_accounts_when_locked: bool = False
    has_caveats: bool = True
    permits_chains: bool = True
    """A switch to a chain that the site has not been given asks the user."""
    takes_numeric_chain_ids: bool = False
    takes_typed_data_objects: bool = True
    signs_bare_hex_as_bytes: bool = True
    upgrade_chains: frozenset[int] = frozenset()
    """Where it offers to upgrade an account, so that it can send a batch."""
    has_sessions: bool = False
    """It answers the window messages of MetaMask Connect."""


def _icon(colour: str, mark: str) -> str:
    svg = (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 96 96">'
        f'<rect width="96" height="96" rx="22" fill="{colour}"/><path d="{mark}" fill="none" stroke="#fff" '
        'stroke-width="9" stroke-linecap="round" stroke-linejoin="round"/></svg>'
    )
    return f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"


# Ethereum, Optimism, BNB, Gnosis, Unichain, Polygon, Monad, Sei, Base, both Arbitrums, Linea, Berachain.
_MAIN_NETWORKS = (1, 10, 56, 100, 130, 137, 143, 1329, 8453, 42161, 42170, 59144, 80094)
_TEST_NETWORKS = (97, 1301, 10200, 80002, 80069, 84532, 421614, 560048, 11155111, 11155420)

METAMASK = Persona(
    key="metamask",
    name="MetaMask",
    rdns="io.metamask",
    icon=_icon("#e2761b", "M26 68V30l22 26 22-26v38"),
    client_version="MetaMask/v13.10.0",
    flags=("isMetaMask",),
    globals=("ethereum",),
    absent_methods=frozenset({"eth_signTypedData_v1"}),
    pending_connection_code=-32002,
    wrong_signer_code=4100,
    wrong_typed_data_chain_code=-32603,
    transaction_denied="MetaMask Tx Signature: User denied transaction signature.",
    watch_asset_result=True,
    upgrade_chains=frozenset({*_MAIN_NETWORKS, *_TEST_NETWORKS, 1337, 31337}),
    has_sessions=True,
)

RABBY = replace(
    METAMASK,
    key="rabby",
    name="Rabby Wallet",
    rdns="io.rabby",
    icon=_icon("#7084ff", "M34 70V26h17a13 13 0 0 1 0 26H34m16 0 15 18"),
    client_version="Rabby/0.94.4",
    flags=("isMetaMask", "isRabby"),
    globals=("ethereum", "rabby"),
    absent_methods=frozenset(
        {"wallet_getCapabilities", "wallet_sendCalls", "wallet_getCallsStatus", "wallet_showCallsStatus"}
    ),
    pending_connection_code=-32001,
    wrong_signer_code=-32602,
    wrong_typed_data_chain_code=-32602,
    transaction_denied="User rejected the request.",
    watch_asset_result=None,
    shows_one_account=True,
    hides_accounts_when_locked=True,
    has_caveats=False,
    permits_chains=False,
    takes_numeric_chain_ids=True,
    takes_typed_data_objects=False,
    signs_bare_hex_as_bytes=False,
    has_sessions=False,
)

PERSONAS = {persona.key: persona for persona in (METAMASK, RABBY)}
