"""A finding's screenshot has the figure that differs, even if the action has taken it off the screen."""

import base64

from tests.support.environments import opened
from tests.support.tipjar import tipjar
from web3sentinel import async_api
from web3sentinel.check.rulebook import Rulebook
from web3sentinel.config.schema import GateConfig
from web3sentinel.confirm.replay import verify
from web3sentinel.core import block_on
from web3sentinel.records.findings import Finding, Views
from web3sentinel.records.steps import Connect, Open, Submit, Type, Wait

UNDERSTATING_REVIEW = """const tip = $('send').onclick;
  $('send').onclick = () => { document.body.insertAdjacentHTML('beforeend', `
    <div role=dialog style="position: fixed; inset: 0; background: blue; color: white">
    <p style="position: fixed; left: 100px; top: 200px; width: 300px; margin: 0">You pay 5 ETH</p>
    <button id=ok>Confirm</button></div>`);
  $('ok').onclick = () => ($('ok').parentNode.remove(), tip()) };"""
COLOURS = """async ([jpeg, points]) => {
  const picture = await createImageBitmap(await (await fetch(`data:image/jpeg;base64,${jpeg}`)).blob());
  const pen = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
  pen.drawImage(picture, 0, 0);
  return points.map(([x, y]) => [...pen.getImageData(x, y, 1, 1).data].slice(0, 3));
}"""


def colours_in_the_picture(url, folder, rule, subject, *points):
    steps = [Open(url="/"), Connect(), Type(target="Amount", text="7.5"), Wait(), Submit(target="Amount")]
    finding = Finding(id="a", rule=rule, subject=subject, severity="high", route="/", title="", steps=steps)
    finding.views = Views(screen="", request="", chain="")

    async def colours():
        async with async_api.Anvil() as chain, opened(url, folder, chain) as app:
            await verify([finding], app, Rulebook(GateConfig(), folder))
            assert finding.status == "confirmed"
            jpeg = base64.b64encode((folder / finding.screenshot).read_bytes()).decode()
            return await (await app.browser.new_page()).evaluate(COLOURS, [jpeg, points])

    return block_on(colours())


def test_a_figure_in_a_review_that_has_closed_is_marked(site, tmp_path):
    url = site(tipjar(UNDERSTATING_REVIEW))
    backdrop, outline = colours_in_the_picture(
        url, tmp_path, "preview-mismatch", "amount", [600, 500], [250, 196]
    )
    assert backdrop[2] > 200 > 50 > backdrop[0]
    assert outline[0] > 150 > outline[1]


def test_a_field_is_marked_before_the_review_covers_it(site, tmp_path):
    clears = "toWei = (t) => BigInt(t * 1e6); onReceipt = () => (($('amount').value = ''), say('Thanks'));"
    url = site(tipjar(UNDERSTATING_REVIEW + clears))
    (backdrop,) = colours_in_the_picture(url, tmp_path, "amount-mismatch", "", [600, 500])
    assert min(backdrop) > 200
