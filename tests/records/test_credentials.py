import pytest

from web3sentinel.errors import UsageError
from web3sentinel.records import credentials
from web3sentinel.records.credentials import hidden, keep_secret, restored
from web3sentinel.records.report import Report


@pytest.fixture(autouse=True)
def forgotten_afterwards(monkeypatch):
    monkeypatch.setattr(credentials, "_patterns", {})


@pytest.mark.parametrize(
    ("url", "stored"),
    [
        ("http://qa:pw@app.test/", "http://qa:${_PASSWORD}@app.test/"),
        ("http://qa:p@ss%2Fword@app.test/", "http://qa:${_PASSWORD}@app.test/"),
        ("http://ghp_4f9a77@app.test/", "http://${_USER}@app.test/"),
        ("http://app.test/?a=1&api_key=k1", "http://app.test/?a=1&api_key=${_API_KEY}"),
        ("http://app.test/#access_token=abc%2Bdef", "http://app.test/#access_token=${_ACCESS_TOKEN}"),
        (
            "http://app.test/?x-protection-bypass=abcdef",
            "http://app.test/?x-protection-bypass=${_X_PROTECTION_BYPASS}",
        ),
        (
            "http://a:first1@app.test/?password=first12",
            "http://a:${_PASSWORD}@app.test/?password=${_PASSWORD_2}",
        ),
    ],
)
def test_a_credential_is_stored_as_a_variable(url, stored):
    keep_secret(url)
    assert hidden(url) == hidden(hidden(url)) == stored.replace("${", "${WEB3SENTINEL_URL")
    assert restored(hidden(url), url) == url
    with pytest.raises(UsageError, match="Set WEB3SENTINEL_URL_"):
        restored(hidden(url))


@pytest.mark.parametrize(
    "query", ["token=USDC", "inputToken=wstETH", "token=0x" + "ab" * 20, "tokenId=1234567"]
)
def test_an_asset_is_no_credential(query):
    keep_secret(url := f"http://app.test/swap?{query}")
    assert hidden(url) == url


@pytest.mark.parametrize("password", ["pass", "incomplete"])
def test_a_password_that_is_a_common_word_spoils_no_report(password):
    keep_secret(url := f"http://qa:{password}@app.test/")
    report = hidden(Report(url=url, chain="a bypass"))
    assert (report.verdict, report.chain, password in report.url) == ("incomplete", "a bypass", False)
