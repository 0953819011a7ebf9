import pytest

from tests.support.tipjar import tipjar

pytestmark = pytest.mark.slow


def test_dapp_page_wallet_and_chain_are_one_user_on_one_chain(run_pytest, pytester, site):
    pytester.makefile(".toml", web3sentinel=f'[app]\nurl = "{site(tipjar())}"\n[chain]')
    source = """
        def test_tip(dapp, page, wallet, chain, new_user):
            assert (dapp.page, dapp.wallet) == (page, wallet)
            other = new_user(persona="rabby")
            for user in dapp, other:
                user.open()
                user.connect()
                user.type("Amount", "2")
                user.submit("Send tip")
            assert other.wallet.address != wallet.address
            assert chain.balance("0x" + "7e" * 20) == 4 * 10**18
    """
    run_pytest(source, "--tracing", "on", "--screenshot", "on").assert_outcomes(passed=1)
    assert {file.suffix for file in pytester.path.glob("test-results/*/*")} == {".zip", ".png"}


def test_a_collected_flow_that_fails_leaves_its_trace(run_pytest, pytester, site):
    flow = '[[flows]]\nname = "none"\nsteps = [{ do = "api", url = "/gone" }]'
    pytester.makefile(".toml", web3sentinel=f'[app]\nurl = "{site(tipjar())}"\n[chain]\n{flow}')
    run_pytest("", "web3sentinel.toml", "--tracing", "retain-on-failure").assert_outcomes(failed=1)
    assert list(pytester.path.glob("test-results/**/*.zip"))
