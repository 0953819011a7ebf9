import os
import sys
import time
from subprocess import PIPE, Popen

import pytest

from tests.support.contracts import DEPLOYER, artifact, deploy, logged_node
from web3sentinel import Anvil, Sentinel
from web3sentinel.chain.policy import is_send
from web3sentinel.chain.precompiles import FORK_LIMIT
from web3sentinel.chain.rpc import Reverted, RpcError
from web3sentinel.core import block_on
from web3sentinel.errors import NodeUnreachable, UsageError
from web3sentinel.process.toolchain import find_anvil

pytestmark = pytest.mark.slow

ALICE, BOB = "0x" + "a1" * 20, "0x" + "b0" * 20
PRICE = "price() returns (uint256)"
ARB_SYS, ARB_GAS_INFO = f"0x{0x64:040x}", f"0x{0x6C:040x}"


def test_forks_are_pinned_and_independent(node):
    oracle, block = node.address("oracle"), int(node.rpc("eth_blockNumber"), 16)
    node.transact("oracle", "setPrice", 1, sender=DEPLOYER)
    with Anvil(fork_url=node.url, fork_block=block) as old, Anvil(fork_url=node.url, chain_id=7) as new:
        new.transact(oracle, "setPrice(uint256)", new.call(oracle, PRICE) + 1, sender=DEPLOYER)
        assert [chain.call(oracle, PRICE) for chain in (old, node, new)] == [2000 * 10**8, 1, 2]
        assert (old.chain_id, new.chain_id) == (31337, 7)


def test_a_pinned_block_is_fetched_once_for_all_workers_and_runs(node, tmp_path):
    oracle, block = node.address("oracle"), int(node.rpc("eth_blockNumber"), 16)
    path = f"{find_anvil().parent}:{os.environ['PATH']}"
    env = os.environ | {
        "XDG_CACHE_HOME": str(tmp_path),
        "HOME": str(tmp_path),
        "PATH": path,
    }

    def slots_fetched_by(workers):
        with logged_node(node.url, client="Geth/v1") as (url, methods):
            script = f"""from web3sentinel import Anvil
with Anvil(fork_url={url!r}, fork_block={block}) as fork: print(fork.call({oracle!r}, {PRICE!r}))"""
            running = [Popen([sys.executable, "-c", script], env=env, stdout=PIPE) for _ in range(workers)]
            assert [int(worker.communicate()[0]) for worker in running] == [2000 * 10**8] * workers
        return methods.count("eth_getStorageAt")

    assert [slots_fetched_by(3), slots_fetched_by(1)] == [1, 0]


def test_nothing_is_kept_of_a_node_whose_state_can_be_edited(node):
    block = int(node.rpc("eth_blockNumber"), 16)
    for wei in (1, 2):
        node.rpc("anvil_setBalance", ALICE, hex(wei))
        with Anvil(fork_url=node.url, fork_block=block) as fork:
            assert fork.balance(ALICE) == wei


def test_a_fork_never_learns_the_upstream_key(node):
    with logged_node(node.url) as (url, methods), Anvil(fork_url=url) as fork:
        fork.transact(node.address("oracle"), "setPrice(uint256)", 1, sender=DEPLOYER)
        assert "secret-api-key" not in str(fork.rpc("anvil_nodeInfo"))
    assert "eth_getStorageAt" in methods
    assert not any(map(is_send, methods))


def test_a_dead_upstream_is_named_without_its_key(node):
    with logged_node(node.url) as (url, _):
        pass
    with pytest.raises(NodeUnreachable, match=r"127.0.0.1:\d+/… does not answer"), Anvil(fork_url=url):
        pass


def test_an_upstream_that_dies_is_an_outage_and_no_fault_of_the_app(node, chromium, site, cleanup):
    with logged_node(node.url) as (url, _):
        fork = cleanup.enter_context(Anvil(fork_url=url))
        sentinel = cleanup.enter_context(Sentinel(fork))
        page = cleanup.enter_context(sentinel.new_context(chromium)).new_page()
    page.goto(site())
    call = {"jsonrpc": "2.0", "id": 1, "method": "eth_getBalance", "params": [ALICE, "latest"]}
    post = "([url, call]) => { window.asked = fetch(url, {method: 'POST', body: JSON.stringify(call)}) }"
    page.evaluate(post, [fork.url, call])
    with pytest.raises(NodeUnreachable, match=r"lost its upstream node.*127.0.0.1:\d+/… does not answer"):
        fork.balance(BOB)
    page.evaluate("asked")
    assert "lost its upstream" in str(sentinel.guard.failure)


def test_a_rollback_keeps_an_old_forks_clock_in_its_own_time():
    with Anvil() as upstream:
        upstream.rpc("evm_setTime", 1_600_000_000)
        upstream.mine()
        with Anvil(fork_url=upstream.url) as fork:
            with fork.snapshot():
                fork.move_time(86_400)
            fork.mine()
            assert fork.web3.eth.get_block("latest").timestamp == pytest.approx(1_600_000_000, abs=60)


@pytest.mark.parametrize("mined", [True, False])
def test_a_saved_fork_runs_with_the_upstream_gone(tmp_path, mined):
    file = tmp_path / "états" / "fork.json"
    with Anvil(chain_id=42161) as upstream:
        upstream.rpc("evm_setTime", int(time.time()) - 10**6)
        usdc, oracle = deploy(upstream, "TestUSDC", 10**12), deploy(upstream, "PriceOracle", 5)
        with Anvil(fork_url=upstream.url) as fork:
            with fork.snapshot():  # only read, or rolled back, so anvil's own dump lacks it
                assert fork.call(oracle, PRICE) == 5
                fork.transact(oracle, "setPrice(uint256)", 6, sender=DEPLOYER)
            assert fork.balance(DEPLOYER, usdc) == 10**12
            fork.deal(usdc, ALICE, "8")
            if mined:
                fork.transact(usdc, "approve", BOB, 1, sender=ALICE)
            fork.save_state(file)
            block = fork.web3.eth.get_block("latest")

    with Anvil(state=file) as again:
        assert (again.chain_id, again.call(oracle, PRICE)) == (42161, 5)
        assert again.balance(DEPLOYER, usdc) == 10**12
        effects = again.transact(usdc, "transfer", BOB, 3, sender=ALICE)
        assert (again.balance(ALICE, usdc), again.balance(BOB, usdc)) == (7_999_997, 3)
        assert effects.block == block.number + 1
        assert again.web3.eth.get_block("latest").timestamp == pytest.approx(block.timestamp, abs=60)


@pytest.mark.parametrize(("text", "message"), [(None, "Cannot read"), ("{", "parsed"), ("[]", "not a saved")])
def test_a_bad_state_file_is_named(tmp_path, text, message):
    file = tmp_path / "state.json"
    if text:
        file.write_text(text)
    with pytest.raises(UsageError, match=message), Anvil(state=file):
        pass


class TestArbitrumPrecompiles:
    @pytest.fixture(scope="class")
    @staticmethod
    def fork():
        with Anvil(chain_id=42161) as upstream:
            for address in ARB_SYS, ARB_GAS_INFO:
                upstream.rpc("anvil_setCode", address, "0xfe")  # as Arbitrum's nodes report it
            till = deploy(upstream, "Till")
            with Anvil(fork_url=upstream.url) as fork:
                fork.decoder.learn_address("till", till)
                fork.decoder.learn_abi(artifact("Till")["abi"])
                yield fork

    def test_arb_sys_answers(self, fork):
        fork.mine(2)
        latest = fork.web3.eth.get_block("latest")
        assert fork.call(ARB_SYS, "arbBlockNumber()(uint256)") == latest.number
        assert fork.call(ARB_SYS, "arbChainID()(uint256)") == 42161
        parent = fork.call(ARB_SYS, "arbBlockHash(uint256)(bytes32)", latest.number - 1)
        assert parent == latest.parentHash.to_0x_hex()

    @pytest.mark.parametrize("method", ["eth_call", "eth_estimateGas"])
    @pytest.mark.parametrize(("address", "name"), [(ARB_SYS, "ArbSys"), (ARB_GAS_INFO, "ArbGasInfo")])
    def test_the_rest_is_diagnosed(self, fork, method, address, name):
        with pytest.raises(RpcError, match=f"{name} precompile .* 0x12345678 here: {FORK_LIMIT}"):
            block_on(fork.read(method, [{"to": address, "data": "0x12345678"}, "latest"]))

    def test_also_inside_a_contract_until_it_is_overridden(self, fork):
        with pytest.raises(RpcError, match="ArbGasInfo"):
            fork.call("till", "l1BaseFee")
        with fork.snapshot():
            fork.override(ARB_GAS_INFO, "getL1BaseFeeEstimate() returns (uint256)", returns=30)
            assert fork.call("till", "l1BaseFee") == 30

    def test_a_page_is_told_through_its_wallet_and_its_own_rpc(self, fork, chromium, site):
        ask = """async ([url, call]) => [
          await ethereum.request(call).catch(error => JSON.stringify({...error, message: error.message})),
          await fetch(url, {method: "POST", body: JSON.stringify({jsonrpc: "2.0", id: 1, ...call})})
            .then(response => response.text()),
        ]"""
        call = {"method": "eth_call", "params": [{"to": ARB_GAS_INFO, "data": "0x12345678"}, "latest"]}
        with Sentinel(fork) as sentinel, sentinel.new_context(chromium) as context:
            page = context.new_page()
            page.goto(site())
            assert ["ArbGasInfo" in answer for answer in page.evaluate(ask, [fork.url, call])] == [True, True]

    def test_the_apps_own_revert_stays_its_own(self, fork):
        with pytest.raises(Reverted, match="nothing to divide"):
            fork.call("till", "divide", 0, 1)
