"""A plain server-rendered app with a login form, no wallet, and three bugs behind the login.

Adding an expense answers 500, the summary shows NaN, and the settings button throws. Like a careless app, it
keeps the password, and puts it into that error and into a failing URL.
"""

import html
import secrets

from aiohttp import web

EMAIL, PASSWORD = "tester@example.com", "plum & Tiger+9x"
_LOGIN = """<form method="post" action="/login" onsubmit="sessionStorage.pw = pw.value">
<label>Email <input name="email" type="email"></label>
<label>Password <input name="pw" type="password"></label> <button>Log in</button></form>"""
_NAV = """<nav><a href="/">Notes</a> <a href="/expenses">Expenses</a> <a href="/settings">Settings</a>
<a href="/logout">Log out</a></nav>"""
_NOTES = """<form method="post" action="/notes" onsubmit="event.submitter.disabled = true">
<label>Title <input name="title" required></label>
<button>Add note</button></form>"""
_EXPENSES = """<p>Average: <span id="average"></span></p>
<form method="post" action="/expenses" onsubmit="event.submitter.disabled = true">
<label>Description <input name="what"></label>
<button>Add expense</button></form><script>average.textContent = "$" + (0 / [].length).toFixed(2)</script>"""
_SETTINGS = """<button onclick="exportData()">Export data</button><script>function exportData() {
  fetch("/export?" + new URLSearchParams({as: sessionStorage.pw}));
  throw new Error("Cannot export with " + sessionStorage.pw);
}</script>"""


def _page(title, body, nav=_NAV):
    text = f'<!doctype html><html lang="en"><title>{title}</title>{nav}<main><h1>{title}</h1>{body}</main>'
    return web.Response(text=text, content_type="text/html")


def notes_app():
    notes_by_session = {}
    routes = web.RouteTableDef()

    @web.middleware
    async def require_login(request, handler):
        if request.path != "/login" and request.cookies.get("session") not in notes_by_session:
            raise web.HTTPSeeOther("/login")
        return await handler(request)

    @routes.get("/login")
    async def login_form(request):
        return _page("Welcome", _LOGIN, nav="")

    @routes.post("/login")
    async def log_in(request):
        form = await request.post()
        if (form["email"], form["pw"]) != (EMAIL, PASSWORD):
            return _page("Welcome", f'<p role="alert">Wrong email or password.</p>{_LOGIN}', nav="")
        notes_by_session[session := secrets.token_hex()] = []
        onward = web.HTTPSeeOther("/")
        onward.set_cookie("session", session)
        raise onward

    @routes.get("/logout")
    async def log_out(request):
        del notes_by_session[request.cookies["session"]]
        raise web.HTTPSeeOther("/login")

    @routes.get("/")
    async def notes(request):
        rows = "".join(
            f"<li>{html.escape(note)}</li>" for note in notes_by_session[request.cookies["session"]]
        )
        return _page("Notes", f"<ul>{rows}</ul>{_NOTES}")

    @routes.post("/notes")
    async def add_note(request):
        notes_by_session[request.cookies["session"]].append((await request.post())["title"])
        raise web.HTTPSeeOther("/")

    @routes.get("/expenses")
    async def expenses(request):
        return _page("Expenses", _EXPENSES)

    @routes.post("/expenses")
    async def add_expense(request):
        raise web.HTTPInternalServerError

    @routes.get("/settings")
    async def settings(request):
        return _page("Settings", _SETTINGS)

    app = web.Application(middlewares=[require_login])
    app.add_routes(routes)
    return app
