from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parents[2] / "examples/pytest"


def test_the_examples(run_pytest):
    run_pytest("", EXAMPLES, f"--rootdir={EXAMPLES}", "-p", "no:cacheprovider").assert_outcomes(passed=5)


def test_guarded_and_plain_tests_side_by_side(run_pytest, pytester, site):
    pytester.makeconftest("""
        import pytest
        from web3sentinel.process.toolchain import find_browser

        @pytest.fixture(scope="session")
        def browser_type_launch_args(browser_type):
            return {"executable_path": find_browser(browser_type.executable_path, None)}

        @pytest.fixture
        def browser_context_args(browser_context_args):
            return {**browser_context_args, "locale": "de-DE"}
    """)
    source = """
        import pytest
        from web3sentinel import Wallet

        def provider(page):
            page.goto("/")
            return page.evaluate("window.ethereum?.enable()")

        def test_plain_before(page):
            assert provider(page) is None

        def test_page_first(page, wallet):
            assert provider(page) == [wallet.address.lower()]
            assert page.evaluate("navigator.language") == "de-DE"

        def test_wallet_first(wallet, chain, context):
            assert provider(context.new_page()) == [wallet.address.lower()]

        def test_more_contexts(new_context, browser, wallet, base_url):
            for context in (new_context(), browser.new_context(base_url=base_url)):
                assert provider(context.new_page()) == [wallet.address.lower()]

        @pytest.mark.web3sentinel
        def test_marker_alone(page):
            assert provider(page)

        def test_plain_after(page):
            assert provider(page) is None

        class TestOwnFixture:
            @pytest.fixture
            def wallet(self):
                return "leather"

            def test_is_left_alone(self, page, wallet):
                assert provider(page) is None

        class TestTwoWallets:
            @pytest.fixture
            def sentinel_args(self, sentinel_args):
                return {**sentinel_args, "wallet": [Wallet(), Wallet(persona="rabby")]}

            def test_both(self, page, sentinel):
                page.goto("/")
                assert page.evaluate("rabby.enable()") == [sentinel.wallets[1].address.lower()]

        class TestLongLivedContext:
            @pytest.fixture(scope="class")
            @staticmethod
            def context(browser):
                return browser.new_context()

            def test_is_refused(self, page, wallet):
                pass

        def test_failing(page, wallet):
            sign = "(me) => ethereum.request({ method: 'personal_sign', params: ['hello', me] })"
            open("signature", "w").write(page.evaluate(sign, provider(page)[0]))
            assert page.title() == "another"
    """
    result = run_pytest(source, "--base-url", site(), "--screenshot=only-on-failure")
    result.assert_outcomes(passed=8, failed=2)
    result.stdout.fnmatch_lines(
        [
            "UsageError: This test's page is not guarded*",
            "*_ test_failing*",
            "*- web3sentinel timeline -*",
            "*eth_requestAccounts*answered",
            '*personal_sign (sign "hello")*signed',
        ]
    )
    assert (pytester.path / "signature").read_text()[2:66] not in result.stdout.str()
    assert list(pytester.path.glob("test-results/*test-failing*/*.png"))


def test_an_unrelated_run_loads_nothing_heavy(run_pytest):
    source = """
        import sys

        def test_plain():
            assert "web3sentinel.pytest_plugin.fixtures" in sys.modules
            assert not {"aiohttp", "eth_account", "web3sentinel.core"} & sys.modules.keys()

        def test_wallet_only(wallet):
            assert "openai" not in sys.modules
    """
    run_pytest(source).assert_outcomes(passed=2)
