"""Loopback servers for tests, on a thread of their own so that they share nothing with the product."""

import asyncio
import threading
from contextlib import contextmanager

from aiohttp import web


@contextmanager
def serve(app, *, ssl_context=None):
    """Serve an aiohttp application on a free port, and yield its URL."""
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    runner = web.AppRunner(app, shutdown_timeout=0.1, access_log=None)

    def wait(work):
        return asyncio.run_coroutine_threadsafe(work, loop).result()

    wait(runner.setup())
    try:
        wait(web.TCPSite(runner, "127.0.0.1", 0, ssl_context=ssl_context).start())
        yield f"{'https' if ssl_context else 'http'}://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        wait(runner.cleanup())
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


def pages_app(pages, *, headers=None):
    """An application that serves `pages`, a mapping of path to HTML."""

    async def page(request):
        return web.Response(text=pages[request.path], content_type="text/html", headers=headers)

    app = web.Application()
    app.add_routes([web.get(path, page) for path in pages])
    return app


def folder_app(folder):
    """An application that serves a folder, with its index.html at the root."""

    async def index(request):
        return web.FileResponse(folder / "index.html")

    app = web.Application()
    app.add_routes([web.get("/", index), web.static("/", folder)])
    return app
