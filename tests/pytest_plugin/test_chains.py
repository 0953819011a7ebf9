import pytest

pytestmark = pytest.mark.slow

PAYEE = "0x" + "be" * 20
PAY_TWICE = f"""
    import pytest

    @pytest.mark.parametrize("attempt", range(2))
    def test_pay(chain, attempt):
        chain.fund("{PAYEE}", 1)
"""


def test_each_worker_has_one_anvil_which_is_rolled_back(run_pytest, pytester):
    source = f"""
        from pathlib import Path
        import pytest

        @pytest.fixture(scope="session", autouse=True)
        def deployment(worker_chain):
            worker_chain.fund("{PAYEE}", 5)

        @pytest.mark.parametrize("attempt", range(3))
        def test_pay(chain, worker_id, attempt):
            assert (chain.balance("{PAYEE}"), chain.rpc("eth_blockNumber")) == (5, "0x0")
            chain.fund("{PAYEE}", 1)
            chain.mine()
            Path(f"{{worker_id}}-{{attempt}}.url").write_text(chain.url)
    """
    run_pytest(source, "--dist=each", "--tx=2*popen").assert_outcomes(passed=6)
    first, second = ({file.read_text() for file in pytester.path.glob(f"gw{n}-*.url")} for n in range(2))
    assert len(first) == len(second) == 1 and first != second


@pytest.mark.parametrize(("flags", "kept"), [([], 2), (["--sentinel-rollback"], 0)])
def test_an_attached_anvil_is_rolled_back_only_when_asked(run_pytest, chain, flags, kept):
    run_pytest(PAY_TWICE, f"--sentinel-anvil={chain.url}", *flags).assert_outcomes(passed=2)
    assert chain.balance(PAYEE) == kept


def test_several_workers_cannot_be_told_to_roll_back_an_attached_anvil(run_pytest, chain):
    result = run_pytest(PAY_TWICE, f"--sentinel-anvil={chain.url}", "--sentinel-rollback", "-n2")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines(["ERROR: Several workers share your anvil*"])


def test_nor_can_a_test_roll_it_back_under_the_other_workers(run_pytest, chain):
    source = f"""{PAY_TWICE}
    @pytest.mark.web3sentinel(rollback=True)
    def test_by_marker(chain): ...

    def test_by_hand(chain):
        with chain.snapshot(): ...
    """
    result = run_pytest(source, f"--sentinel-anvil={chain.url}", "-n2")
    result.assert_outcomes(passed=2, errors=1, failed=1)
    result.stdout.fnmatch_lines(["*UsageError: Several workers share your anvil*"] * 2)
    assert chain.balance(PAYEE) == 2
