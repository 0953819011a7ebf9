"""What a page says cannot steer the terminal or the CI runner that shows a test's failure."""

import re

import pytest

from tests.support.cli import pytest_in, web3sentinel

pytestmark = pytest.mark.slow
PAGE = r"""<h1>Shop</h1><button>Pay&#27;[2J ##[error]paid</button>
<script>throw new Error("boom\x1b]0;title\x07\n::error::forged\n  ::add-mask::x\r::warning::too")</script>"""
OWN_TESTS = """
import pytest

@pytest.mark.dapp(url={url!r}, config="../web3sentinel.toml")
def test_a_step_fails(dapp):
    dapp.open("/")
    dapp.click("Pay", nth=3, optional=True)
    dapp.do("api", url="/", lacks="Shop")

def test_the_page_is_quoted(page, wallet):
    page.goto({url!r})
    page.evaluate("() => {{ throw new Error(document.body.innerText + '\\\\n::error::forged') }}")
"""


def test_in_a_run_a_promoted_test_or_a_test_of_ones_own(tmp_path, site):
    (tmp_path / "web3sentinel.toml").write_text("wallet = false\n[explore]\nenabled = false")
    ran = web3sentinel(tmp_path, "run", url := site(PAGE))
    web3sentinel(tmp_path, "promote", "page-error")
    (tmp_path / "tests/test_own.py").write_text(OWN_TESTS.format(url=url))
    tested = pytest_in(tmp_path, "tests", ".web3sentinel/run/report.json", "--tb=long", env={"CI": "true"})
    assert "4 failed" in tested.output and "forged" in tested.output
    for output in ran.output, tested.output:
        assert re.findall(r"[\x00-\x08\x0b-\x1f]|^\s*::\w|##\[", output, re.MULTILINE) == []
