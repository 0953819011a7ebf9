"""A password or a token in the app's URL reaches the app, and no output."""

from base64 import b64encode

import pytest
from aiohttp import web

from tests.support.cli import pytest_in, web3sentinel
from tests.support.servers import serve

pytestmark = pytest.mark.slow
PASSWORD, TOKEN = "hunter@two", "preview-7f3a9c"
VARIABLES = {"WEB3SENTINEL_URL_PASSWORD": PASSWORD, "WEB3SENTINEL_URL_TOKEN": TOKEN}
CONFIG = "wallet = false\n[app]\nhas_actions = false\n[explore]\nenabled = false"
PAGE = """<!doctype html><html lang="en"><title>Preview</title><main><h1>Preview</h1><p id="key"></p></main>
<script>
  key.textContent = "Opened with " + new URLSearchParams(location.search).get("token");
  fetch("/data").then(() => { throw new Error("Nothing is at " + location.search) });
</script>"""


@pytest.fixture
def url(cleanup):
    async def page(request):
        if request.headers.get("Authorization") != "Basic " + b64encode(f"qa:{PASSWORD}".encode()).decode():
            return web.Response(status=401, headers={"WWW-Authenticate": 'Basic realm="qa"'})
        is_let_in = request.path == "/data" or request.query.get("token") == TOKEN
        return web.Response(text=PAGE if is_let_in else "<h1>Locked</h1>", content_type="text/html")

    app = web.Application()
    app.router.add_get("/{path:.*}", page)
    return cleanup.enter_context(serve(app)).replace("//", "//qa:hunter%40two@") + f"/?token={TOKEN}"


def test_they_are_in_no_output_and_come_back_from_the_environment(tmp_path, url):
    (tmp_path / "web3sentinel.toml").write_text(CONFIG)
    ran = web3sentinel(tmp_path, "run", url)
    (finding,) = (finding for finding in ran.confirmed if finding["rule"] == "page-error")
    assert "Nothing is at" in finding["title"], ran.output
    promoted = web3sentinel(tmp_path, "promote", finding["id"])

    without = [web3sentinel(tmp_path, "replay"), pytest_in(tmp_path, "tests", "--tb=long")]
    assert without[0].code == 2
    for one in [promoted, *without]:
        assert "Set WEB3SENTINEL_URL_PASSWORD and WEB3SENTINEL_URL_TOKEN" in one.output

    given = [
        web3sentinel(tmp_path, "replay", finding["id"], "--url", url),
        web3sentinel(tmp_path, "replay", finding["id"], env=VARIABLES),
        pytest_in(tmp_path, "tests", "--tb=long", env=VARIABLES),
    ]
    assert [(one.code, "Nothing is at" in one.output) for one in given] == [(1, True)] * 3

    outputs = {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}
    assert any(file.parent.name == "evidence" for file in outputs)
    outputs |= {one.output: one.output.encode() for one in [ran, promoted, *without, *given]}
    assert [name for name, held in outputs.items() if b"hunter" in held or b"7f3a9c" in held] == []
