"""Whether a test has the config's app, and which one."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from web3sentinel.pytest_plugin.options import options_of

if TYPE_CHECKING:
    from web3sentinel.records.report import RunTarget


def needs_the_app(item: Any) -> bool:
    is_marked = item.get_closest_marker("dapp") is not None
    return is_marked or "_web3sentinel_app" in item.fixturenames or bool(options_of(item).get("config"))


def target_of(item: Any) -> RunTarget:
    """The marker's, with `--base-url` and the options that name a node in its place."""
    from web3sentinel.records.files import validated
    from web3sentinel.records.report import RunTarget
    from web3sentinel.run.target import again

    marker, options = item.get_closest_marker("dapp"), options_of(item)
    marked = dict(marker.kwargs) if marker else {}
    if marked.get("config"):
        marked["config"] = str((item.path.parent / marked["config"]).resolve())
    elif options.get("config"):
        marked["config"] = str(Path(options["config"]).resolve())
    given = options.only("rpc", "fork", "anvil") | options_of(item.session).only("fund")
    url = item.config.getoption("base_url", None) or None
    return again(validated(RunTarget, marked, source="The dapp marker"), RunTarget(url=url, **given))
