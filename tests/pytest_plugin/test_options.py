import pytest

from web3sentinel import Wallet

pytestmark = pytest.mark.slow

KEY = "0x" + "5a" * 32


def test_a_marker_wins_over_a_flag_and_a_flag_over_the_ini_file(run_pytest, pytester, monkeypatch):
    monkeypatch.setenv("TEST_KEY", KEY)
    pytester.makeini("""
        [pytest]
        sentinel_persona = rabby
        sentinel_accounts = 2
        sentinel_connected = true
        sentinel_fund = native=3
        sentinel_private_key_env = TEST_KEY
    """)
    source = f"""
        import pytest

        def test_unmarked(wallet, chain):
            assert (wallet.persona.key, len(wallet.addresses), chain.chain_id) == ("rabby", 3, 1337)
            assert wallet.address == {Wallet(private_key=KEY).address!r}
            assert not wallet.state.returning
            assert chain.balance(wallet.address) == 3 * 10**18

        @pytest.mark.web3sentinel(accounts=4, persona="metamask", connected=True)
        class TestMarked:
            @pytest.mark.web3sentinel(accounts=5, chain_id=10, fund={{"native": "2.5"}})
            def test_merged(self, wallet, chain):
                assert (wallet.persona.key, len(wallet.addresses), chain.chain_id) == ("metamask", 5, 10)
                assert wallet.state.returning
                assert chain.balance(wallet.address) == 25 * 10**17
    """
    flags = ["--sentinel-accounts=3", "--sentinel-chain-id=1337", "--no-sentinel-connected"]
    run_pytest(source, *flags).assert_outcomes(passed=2)


def test_a_wrong_marker_names_its_fault_and_shows_no_key(run_pytest, monkeypatch):
    monkeypatch.setenv("TEST_KEY", KEY + "0")
    faults = {
        "'rabby'": "takes only keyword arguments",
        "personna='rabby'": "Unknown option 'personna'",
        "persona='phantom'": "persona must be 'metamask' or 'rabby'",
        "fork='http://127.0.0.1:1', state='saved.json'": "Give only one of fork and state",
        "private_key_env='NO_SUCH_VARIABLE'": "private_key_env names is not set",
        "private_key_env='TEST_KEY'": "The private key is not valid",
    }
    tests = [
        f"@pytest.mark.web3sentinel({given})\ndef test_{n}(wallet): ..." for n, given in enumerate(faults)
    ]
    result = run_pytest("\n".join(["import pytest", *tests]))
    result.assert_outcomes(errors=len(faults))
    result.stdout.fnmatch_lines([f"UsageError: *{cause}*" for cause in faults.values()])
    assert KEY[2:18] not in result.stdout.str()


def test_a_wrong_flag_stops_the_run(run_pytest):
    result = run_pytest("def test_nothing(wallet): ...", "--sentinel-fund=USDC")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines(["ERROR: Write funding as TOKEN=AMOUNT, not 'USDC'."])
