import pytest

from tests.support.contracts import artifact, deploy
from web3sentinel import Anvil


@pytest.fixture(scope="session")
def _deployed():
    with Anvil() as node:
        contracts = {
            "usdc": deploy(node, "TestUSDC", 10**12),
            "oracle": deploy(node, "PriceOracle", 2000 * 10**8),
            "weth": deploy(node, "@uniswap/v2-periphery/build/WETH9"),
            "rebasing": deploy(node, "RebasingToken"),
            "art": deploy(node, "Collectibles"),
            "till": deploy(node, "Till"),
        }
        contracts["exchange"] = deploy(node, "PerpExchange", contracts["usdc"], contracts["oracle"])
        for name, address in contracts.items():
            node.decoder.learn_address(name, address)
        for name in "PriceOracle", "PerpExchange", "Till":
            node.decoder.learn_abi(artifact(name)["abi"])
        yield node


@pytest.fixture
def node(_deployed):
    """An anvil with named contracts, rolled back after each test."""
    with _deployed.snapshot():
        yield _deployed
