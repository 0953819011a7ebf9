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


def test_a_figure_in_a_review_that_has_closed_is_marked(site, tmp_path):
    steps = [Open(url="/"), Connect(), Type(target="Amount", text="7.5"), Wait(), Submit(target="Amount")]
    finding = Finding(
        id="a", rule="preview-mismatch", subject="amount", severity="high", route="/", title="", steps=steps
    )
    finding.views = Views(screen="", request="", chain="")

    async def colours_at(*points):
        async with (
            async_api.Anvil() as chain,
            opened(site(tipjar(UNDERSTATING_REVIEW)), tmp_path, chain) as app,
        ):
            await verify([finding], app, Rulebook(GateConfig(), tmp_path))
            jpeg = base64.b64encode((tmp_path / finding.screenshot).read_bytes()).decode()
            return await (await app.browser.new_page()).evaluate(COLOURS, [jpeg, points])

    backdrop, outline = block_on(colours_at([600, 500], [250, 196]))
    assert finding.status == "confirmed"
    assert backdrop[2] > 200 > 50 > backdrop[0]
    assert outline[0] > 150 > outline[1]
