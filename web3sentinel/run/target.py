"""Apply the command line's URL, node and funds to the config."""

from pathlib import Path

from web3sentinel.config.load import CONFIG_NAME, load_config
from web3sentinel.config.schema import ChainConfig, Config, ExploreConfig
from web3sentinel.errors import UsageError
from web3sentinel.records.credentials import hidden, keep_secret, restored
from web3sentinel.records.files import validated
from web3sentinel.records.report import RunTarget
from web3sentinel.records.urls import node_label, require_http_url

_NODES = ("rpc", "fork", "anvil")


def config_for(target: RunTarget) -> Config:
    config = load_config(Path(target.config) if target.config else None)
    nodes = {key: url for key in _NODES if (url := getattr(target, key))}
    if len(nodes) > 1:
        raise UsageError(f"Give only one of {' and '.join(f'--{key}' for key in nodes)}.")
    if nodes or target.fund:
        chain = config.chain.model_dump(exclude_defaults=True) if config.chain else {}
        if nodes:
            replaced = {*_NODES, "rpc_env", "fork_env", *([] if target.fork else ["fork_block"])}
            chain = {key: value for key, value in chain.items() if key not in replaced} | nodes
        elif not config.chain:
            raise UsageError("--fund needs a chain to fund on: give --fork or --anvil.")
        chain["fund"] = chain.get("fund", {}) | target.fund
        config = config.model_copy(update={"chain": validated(ChainConfig, chain, source="The command line")})
    if target.account:
        if not config.wallet:
            raise UsageError("--account needs a wallet, and the config has `wallet = false`.")
        wallet = config.wallet.model_copy(update={"account": target.account})
        config = config.model_copy(update={"wallet": wallet})
    if target.url:  # it is running already
        running = {
            "url": require_http_url(restored(target.url), "The app's URL"),
            "setup": [],
            "services": [],
        }
        config = config.model_copy(update={"app": config.app.model_copy(update=running)})
    if not config.app.url:
        raise UsageError(f"Give the app's URL, or write a {CONFIG_NAME} with `web3sentinel init`.")
    keep_secret(config.app.url)
    return config


def exploring(config: Config, **given: object) -> Config:
    """With the settings of `[explore]` that the command line has."""
    settings = config.explore.model_dump(exclude_unset=True) | {
        k: v for k, v in given.items() if v is not None
    }
    return config.model_copy(
        update={"explore": validated(ExploreConfig, settings, source="The command line")}
    )


def fit_to_store(target: RunTarget) -> RunTarget:
    """With the config's whole path, and without the app's credentials or a node's URL that may hold a key."""
    keep_secret(target.url or "")
    config = Path(target.config or CONFIG_NAME)
    urls = {key: url for key in _NODES if (url := getattr(target, key))}
    withheld = [key for key, url in urls.items() if node_label(url) != url.strip().rstrip("/")]
    stored = {"config": str(config.resolve()) if config.exists() else None, "withheld": withheld}
    stored |= {"url": hidden(target.url)}
    return target.model_copy(update=stored | dict.fromkeys(withheld))


def again(stored: RunTarget, given: RunTarget) -> RunTarget:
    """An earlier run's target, with what is given now in its place."""
    changes = given.model_dump(exclude_defaults=True)
    if changes.keys() & set(_NODES):
        changes = dict.fromkeys(_NODES) | changes
    elif stored.withheld:
        raise UsageError(f"Give the {stored.withheld[0]} URL again: it may hold a key, so it was not stored.")
    return stored.model_copy(update=changes | {"withheld": []})
