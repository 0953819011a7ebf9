"""The config that `init` writes, and what `doctor` says of a config."""

import socket

import pytest

from web3sentinel.config.load import load_config
from web3sentinel.config.starter import starter_config
from web3sentinel.errors import UsageError
from web3sentinel.run.checkup import faults_in, wants_of

ANVIL_KEY = "0xac0974bec39a17e36ba4a6b4d238ff944bacb478cbed5efcae784d7bf4f2ff80"
FORGE_SCRIPT = "contract Deploy { function run() external {} }"


def app(script):
    return {"scripts": {"dev": script}, "dependencies": {"wagmi": "2"}}


def hardhat(scripts, *plugins, config=""):
    manifest = {"scripts": scripts, "devDependencies": dict.fromkeys(["hardhat", *plugins], "*")}
    return {"chain/package.json": manifest, "chain/hardhat.config.ts": config}


def foundry(scripts, source=FORGE_SCRIPT):
    return {
        "chain/package.json": {"scripts": scripts},
        "chain/foundry.toml": "",
        "chain/script/Deploy.s.sol": source,
    }


@pytest.fixture
def load(write):
    return lambda text: load_config(write({"web3sentinel.toml": text}) / "web3sentinel.toml")


@pytest.fixture
def init(write, load):
    return lambda files: load(starter_config(write({"web/package.json": app("next dev")} | files)))


def test_a_pnpm_monorepo_with_hardhat_and_vite(init):
    config = init(
        {
            "package.json": {"scripts": {"dev": "turbo dev"}},
            "pnpm-workspace.yaml": "",
            "vite.config.ts": "export default { server: { port: 4000 } }",
            "docs/package.json": app("vite"),
            "web/package.json": app("vite"),
        }
        | hardhat(
            {"deploy": "hardhat deploy"},
            "hardhat-deploy",
            config="paths: { sources: './src' }, networks: { hardhat: { chainId: 1337 } }",
        )
    )
    [setup], [service] = config.app.setup, config.app.services
    assert (setup.directory, setup.command) == ("chain", "pnpm run deploy --network localhost --reset")
    assert (service.directory, service.command) == ("web", "pnpm run dev --port $PORT")
    assert config.app.url == "http://localhost:${PORT}"
    assert (config.chain.chain_id, config.chain.port) == (1337, 8545)
    assert config.chain.abis == ["chain/artifacts/src"]
    assert config.chain.deployments == ["chain/deployments/localhost"]


def test_foundry_and_vite(init):
    config = init(
        foundry(
            {"deploy:anvil": "source .env && forge script script/Deploy.s.sol --rpc-url $NODE --broadcast"},
            'contract Deploy { function run() external { vm.envUint("PRIVATE_KEY"); } }',
        )
        | {"web/package.json": app("vite"), "web/vite.config.ts": "server: { port: 4000 }"}
    )
    [setup] = config.app.setup
    assert setup.command.startswith("forge script script/Deploy.s.sol --rpc-url $RPC_URL --broadcast")
    assert setup.env == {"PRIVATE_KEY": ANVIL_KEY}
    assert (config.app.url, config.app.services[0].command) == ("http://localhost:4000", "npm run dev")
    assert config.chain.abis == ["chain/out"]
    assert config.chain.deployments == ["chain/broadcast/*/31337/run-latest.json"]


def test_a_local_script_that_does_more_than_call_forge_is_kept(init):
    script = "forge script script/Deploy.s.sol --rpc-url http://127.0.0.1:9545 --broadcast && node copy.js"
    config = init(foundry({"deploy": script}))
    assert (config.app.setup[0].command, config.chain.port) == ("npm run deploy", 9545)


def test_hardhat_and_next(init):
    networks = "sepolia: { url: process.env.SEPOLIA_URL, accounts: [`0x${process.env.PRIVATE_KEY}`] }"
    config = init(hardhat({}, config=networks) | {"chain/scripts/deploy.ts": ""})
    [setup] = config.app.setup
    assert setup.command == "npx hardhat run scripts/deploy.ts --network localhost"
    assert setup.env == {
        "HARDHAT_NETWORK": "localhost",
        "PRIVATE_KEY": ANVIL_KEY[2:],
        "SEPOLIA_URL": "${RPC_URL}",
    }
    assert (config.app.url, config.app.services[0].command) == ("http://localhost:${PORT}", "npm run dev")


def test_hardhats_local_network_may_have_another_name_and_port(init):
    networks = "networks: { default: { type: 'http', url: 'http://127.0.0.1:7545' } }"
    config = init(hardhat({"deploy": "hardhat compile && tsx go.ts"}, "hardhat-deploy", config=networks))
    assert config.app.setup[0].command == "npm run deploy -- --network default"
    assert (config.chain.port, config.chain.deployments) == (7545, ["chain/deployments/default"])


@pytest.mark.parametrize(
    "files",
    [
        hardhat({"deploy": "hardhat run go.ts --network sepolia"}),
        hardhat({"deploy:dev": "hardhat run go.ts --network base"}),
        hardhat({"deploy:local": "dotenv -e .env.local -- hardhat run go.ts --network $NETWORK"}),
        hardhat({"deploy:base": "hardhat run go.ts"}),
        hardhat({"deploy": "hardhat compile && npm run ship", "ship": "hardhat run go.ts --network=base"}),
        hardhat({"deploy": "HARDHAT_NETWORK=base hardhat run go.ts"}),
        hardhat({"deploy": "hardhat compile && firebase deploy"}),
        hardhat({"deploy": "hardhat run go.ts"}, config="localhost: { url: 'https://node.example' }"),
        hardhat({}) | {"chain/scripts/deploy-mainnet.ts": ""},
        foundry({}, 'contract Deploy { function run() external { vm.createSelectFork("base"); } }'),
    ],
)
def test_a_deploy_that_names_a_real_network_is_never_chosen(init, files):
    assert init(files).app.setup == []


@pytest.mark.parametrize(
    "script",
    [
        "./deploy.sh",
        "forge script script/Deploy.s.sol --rpc-url base --broadcast && node copy.js",
        "forge script script/Deploy.s.sol --rpc-url $BASE_URL --broadcast && node copy.js",
    ],
)
def test_forge_is_called_directly_if_a_script_might_go_elsewhere(init, script):
    assert init(foundry({"deploy": script})).app.setup[0].command.startswith("forge script")


def test_public_settings_of_an_example_stand_in_for_a_missing_env_file(init):
    files = {
        "web/.env.example": 'VITE_CHAIN="31337" # local\r\nVITE_EMPTY=\r\nVITE_NAME=a\r\nAPI_SECRET=hush\r\n',
        "web/kit.ts": "kit(import.meta.env.VITE_WC_PROJECT_ID, import.meta.env.VITE_REOWN_ID || 'own')",
    }
    env = {"VITE_CHAIN": "31337", "VITE_NAME": "a", "VITE_WC_PROJECT_ID": "0" * 32}
    assert init(files).app.services[0].env == env
    assert init(files | {"web/.env.local": ""}).app.services[0].env == {}


def test_a_repo_with_no_app_is_refused(write):
    with pytest.raises(UsageError, match=r"no package\.json"):
        starter_config(write({"README.md": ""}))


def test_doctor_finds_what_is_wrong_on_every_machine(load):
    config = load(
        'gate.rules = { nonsense = "off" }\n'
        'app.url = "http://localhost:port"\n'
        'app.services = [{ command = "true", directory = "gone" }]'
    )
    rule, url, directory = faults_in(config)
    assert '"nonsense"' in rule and "URL" in url and "gone" in directory
    assert list(wants_of(config)) == []


def test_doctor_finds_what_this_machine_lacks(load, write, monkeypatch):
    root = write({"bin/npm": "", ".gitmodules": "\tpath = bin\r\n\tpath = library\r\n"})
    (root / "library").mkdir()
    tools = root / "bin"
    (tools / "npm").chmod(0o755)
    monkeypatch.setenv("PATH", str(tools))
    monkeypatch.delenv("FORK_URL", raising=False)
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        config = load(
            f'chain = {{ fork_env = "FORK_URL", port = {port} }}\n'
            'app.url = "http://localhost:${PORT}"\n'
            'app.setup = [{ command = "A=1 forge build" }, { command = "set -a; . ./.env" }]\n'
            'app.services = [{ command = "npm start" }]'
        )
        assert list(faults_in(config)) == []
        assert list(wants_of(config)) == [
            "The environment variable FORK_URL is not set.",
            "`forge` is not on PATH.",
            "The packages of `npm start` are not installed.",
            "The submodule library is empty. Run `git submodule update --init --recursive`.",
            f"Port {port} is busy.",
        ]
