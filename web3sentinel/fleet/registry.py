"""Turn the targets.json of Simbastack's Sentinel into configs.

Each key is taken out of the registry as it is carried over, so those that are left were not.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tomli_w

from web3sentinel.config.load import CONFIG_NAME
from web3sentinel.config.schema import Config
from web3sentinel.errors import UsageError
from web3sentinel.records.atomic import write_atomically
from web3sentinel.records.files import read_data, validated
from web3sentinel.records.urls import is_loopback, node_label

Table = dict[str, Any]
_AGENTS = {"qa": "qa", "review": "review", "docs-sync": "docs"}
_HOURS = {"s": 1 / 3600, "": 1 / 3600, "m": 1 / 60, "h": 1, "d": 24}
_WHY_NOT = {
    r"allow_funded|allow_broadcast|broadcast_|whitelist": "on purpose: nothing is sent to a real network",
    r"\.stubs\[": "TOML cannot hold the null in its reply",
    r"\.(github|base)$": 'for pull requests, set remote, branch and docs.deliver = "pr"',
    r"agents\.brain-sync": "name the repo in [fleet.knowledge], then set brain = true",
    r"agents\.pr-qa": "pull requests are gated in CI",
    r"agents\.qa\.issues": "findings go to the webhook, not to issues",
    r"\.app\.auth\.": "requests to the API are made from the page, with its cookies",
    r"\.app\.qa_env$": "put its variables in the service's env",
    r"\.app\.(engine|goal|max_steps|plan_file)": "flows are planned; `run` takes --goal and --plan",
    r"agents\.docs-sync": "it is not enabled, or ai_allowed is not true",
}


def import_registry(registry: Path, folder: Path) -> list[str]:
    """Writes all the files or none. Returns what to tell the user."""
    data, notes = read_data(registry), list[str]()
    if not (isinstance(data, dict) and isinstance(data.get("targets"), dict) and data["targets"]):
        raise UsageError(f'{registry} is not a registry: it needs {{"targets": {{"NAME": {{…}}}}}}.')
    fleet: Table = {"targets": {}}
    files = {CONFIG_NAME: fleet}
    for name, old in data["targets"].items():
        try:
            target = fleet["targets"][name] = _target(old, registry.parent)
            if "qa" in target:
                target["qa"]["config"] = f"targets/{name}.toml"
                files[f"targets/{name}.toml"] = _qa(name, old["agents"]["qa"].get("app", {}), target, notes)
        except (AttributeError, TypeError, ValueError) as error:
            raise UsageError(f"The target {name} in {registry} cannot be read: {error}") from None
    files = {name: _without_unset(table) for name, table in files.items()}
    for name, table in files.items():
        validated(Config, table, source=f"What {registry} gives for {name}")
        if (folder / name).exists():
            raise UsageError(f"{folder / name} exists already, and was left as it is.")
    for name, table in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, tomli_w.dumps(table))
    lost = [f"Not carried over: {key} ({_why_not(key)})" for key in _keys(data)]
    return [*(f"Wrote {folder / name}" for name in files), *notes, *lost]


def _target(old: Table, folder: Path) -> Table:
    if not (path := old.pop("path", "")):
        raise ValueError("it has no path")
    target: Table = {
        "repo": str((folder / Path(path).expanduser()).resolve()),
        "allow_models": old.pop("ai_allowed", False) is True,
    }
    for old_name, name in _AGENTS.items():
        agent = old.get("agents", {}).get(old_name, {})
        if agent.get("enabled") is True and (name != "docs" or target["allow_models"]):
            del agent["enabled"]
            target[name] = {"every_hours": _hours(agent.pop("cadence", "") or "on-commit")}
    app = old["agents"]["qa"].get("app", {}) if "qa" in target else {}
    # A branch would move QA from the checkout to a worktree, where nothing is installed.
    boots_in_place = app.get("start_cmd") and not (app.get("branch") or app.get("worktree"))
    target["branch"] = None if boots_in_place else old.pop("base", None) or None
    return target


def _hours(cadence: str) -> float | None:
    if cadence == "on-commit":
        return None
    if not (every := re.fullmatch(r"every:(\d+)([smhd]?)", cadence)):
        raise ValueError(f"{cadence!r} is neither on-commit nor like every:6h")
    return int(every[1]) * _HOURS[every[2]]


def _qa(name: str, old: Table, target: Table, notes: list[str]) -> Table:
    def take(key: str) -> Any:
        return old.pop(key, None) or None

    target["qa"]["branch"] = take("branch")
    if target["qa"]["branch"] or target["branch"]:
        take("worktree")  # a branch always gets one
    app, web3 = _app(old), old.get("web3", {})
    if login := _login(old.get("login", {})):
        app["login"] = login
        notes.append(
            f'Check: the login steps of {name} take its fields to be labelled "Email" and "Password".'
        )
    stubs = list(filter(None, map(_stub, web3.get("stubs", []))))
    guard = {"stubs": stubs or None, "deployed_app_writes": take("allow_live_data")}
    if not is_loopback(app["url"]) and not guard["deployed_app_writes"]:
        notes.append(f"Check: the app of {name} is not on loopback, so writes to it will be blocked.")
    config = {"root": target["repo"], "wallet": False, "app": app, "guard": guard}
    image = take("sample_image")
    agent = {key: take(key) for key in ("flow_max", "flow_attempts", "flow_steps")}
    config["agent"] = agent | {"uploads": image and [image]}
    model = {"model": take("model"), "provider": take("provider")}
    if any(model.values()):
        config["models"] = {"default": model}
    if old.pop("uiux_review", True) is False:
        config.setdefault("models", {})["vision"] = {"enabled": False}
    if web3.pop("enabled", False):
        config["wallet"] = {"private_key_env": web3.pop("private_key_env", None) or None}
        config["chain"] = chain = {"chain_id": web3.pop("chain_id", None) or 42161}
        if (rpc := web3.pop("rpc", "")) and node_label(rpc) != rpc.rstrip("/"):
            chain["rpc_env"] = variable = re.sub(r"\W", "_", f"RPC_URL_{name}").upper()
            notes.append(
                f"Check: the RPC URL of {name} may hold a key, so it was not copied. Set {variable}."
            )
        elif rpc:
            chain["rpc"] = rpc
    return config


def _app(old: Table) -> Table:
    app: Table = {"local_storage": old.pop("seed_local_storage", None) or None}
    commands = filter(None, [old.pop("install_cmd", ""), old.pop("pre_cmd", "")])
    app["setup"] = [{"command": command, "transacts": False, "timeout": 900} for command in commands] or None
    if not (origin := old.pop("base_url", "")):
        if not (old.get("start_cmd") and old.get("port")):
            raise ValueError("its QA agent needs a base_url, or a start_cmd and a port")
        host, port = old.pop("host", "") or "127.0.0.1", old.pop("port")
        origin = f"http://{host}:{port}"
        service = {
            "command": old.pop("start_cmd"),
            "env": {"PORT": str(port), "HOST": host} if old.pop("set_port", True) else None,
            "ready_url": origin + (old.pop("health_path", "") or "/"),
            "timeout": old.pop("boot_timeout", None) or 60,
        }
        app["services"] = [service]
    return {"url": origin.rstrip("/") + old.pop("start_path", ""), **app}


def _stub(old: Table) -> Table | None:
    if _without_unset(reply := old.get("json", {})) != reply or reply is None:
        return None
    return {"json": {}} | {key: old.pop(key) for key in ("url", "json", "status", "abort") if key in old}


def _login(old: Table) -> list[Table]:
    if not (old.get("email_env") and old.get("password_env")):
        return []
    return [
        {"do": "open", "url": old.pop("path", "") or "/login"},
        {"do": "type", "target": "Email", "text_env": old.pop("email_env")},
        {"do": "type", "target": "Password", "text_env": old.pop("password_env")},
        {"do": "submit", "target": "Password"},
    ]


def _without_unset(value: Any) -> Any:
    """TOML has no null."""
    if isinstance(value, dict):
        return {key: _without_unset(item) for key, item in value.items() if item is not None}
    return list(map(_without_unset, value)) if isinstance(value, list) else value


def _keys(value: Any, place: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _keys(item, f"{place}.{key}" if place else key)
    elif isinstance(value, list) and all(isinstance(item, dict) for item in value):
        for index, item in enumerate(value):
            yield from _keys(item, f"{place}[{index}]")
    elif value not in ("", None) and not (value is False and place.endswith(".enabled")):
        yield place


def _why_not(key: str) -> str:
    return next(
        (why for pattern, why in _WHY_NOT.items() if re.search(pattern, key)), "no counterpart, or not in use"
    )
