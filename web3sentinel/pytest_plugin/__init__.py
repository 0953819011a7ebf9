"""The pytest plugin. Every pytest run loads it, so its modules import the package inside their functions."""

pytest_plugins = [
    "web3sentinel.pytest_plugin.options",
    "web3sentinel.pytest_plugin.fixtures",
    "web3sentinel.pytest_plugin.browsers",
    "web3sentinel.pytest_plugin.dapp",
    "web3sentinel.pytest_plugin.flows",
    "web3sentinel.pytest_plugin.reporting",
]
