"""The shortest sighting of a bug may owe it to what its user had done before."""

from tests.support.environments import opened
from tests.support.tipjar import tipjar
from web3sentinel import async_api
from web3sentinel.check.rulebook import Rulebook
from web3sentinel.config.schema import GateConfig
from web3sentinel.confirm.replay import verify
from web3sentinel.confirm.shrinking import Part, Plot
from web3sentinel.core import block_on
from web3sentinel.records.findings import Finding
from web3sentinel.records.steps import Connect, Open, Submit, Type


def test_another_sighting_confirms_what_the_shortest_does_not(site, tmp_path):
    url = site(tipjar("toWei = (text) => BigInt(text) * 10n ** (text === '7' ? 15n : 18n)"))
    short, other = (
        [Open(url="/"), Connect(), Type(target="Amount", text=n), Submit(target="Amount")] for n in "67"
    )
    finding = Finding(id="1", rule="amount-mismatch", severity="high", route="/", title="", steps=short)
    plot = Plot((Part(tuple(short), matters=True),), others=(other,))

    async def replay():
        async with async_api.Anvil() as chain, opened(url, tmp_path, chain) as app:
            await verify([finding], app, Rulebook(GateConfig(), tmp_path), {"1": plot})

    block_on(replay())
    assert (finding.status, finding.steps) == ("confirmed", other)
