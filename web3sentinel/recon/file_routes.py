"""Pages and API routes that come from the names of files: Next.js, Nuxt and SvelteKit."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from web3sentinel.recon.code import FUNCTIONS, Code
from web3sentinel.recon.items import Item
from web3sentinel.recon.paths import METHODS, join
from web3sentinel.recon.project import Project
from web3sentinel.recon.resolve import member, package_of, resolve
from web3sentinel.recon.scopes import WHOLE_MODULE, exports, star_sources
from web3sentinel.recon.values import text_of, texts_of

_NEXT_ENDINGS = ["tsx", "ts", "jsx", "js", "mdx"]
_NEXT_SPECIAL = ("_app", "_document", "_error", "404", "500")
_NOT_IN_URL = re.compile(r"(?<![^/])(?:\([^/]*\)|@[^/]*)(?![^/])")  # groups and slots


def file_routes(project: Project) -> Iterator[Item]:
    frameworks = [
        ("next", "next", "basePath", _next_routes),
        ("nuxt", "nuxt", "app.baseURL", _nuxt_routes),
        ("@sveltejs/kit", "svelte", "paths.base", _svelte_routes),
    ]
    for dependency, config, setting, routes in frameworks:
        for root in _roots(project, dependency, config):
            base = _base_path(project, posixpath.join(root, f"{config}.config."), setting)
            for item in routes(project, root):
                method, slash, path = item.name.partition("/")
                yield replace(item, name=method + join(base, slash + path)) if base else item


def _next_routes(project: Project, root: str) -> Iterator[Item]:
    endings = _page_endings(project, root)
    for file, path in _below(project, root, ("app", "src/app"), endings):
        yield from _app_router(project, file, path)
    for file, path in _below(project, root, ("pages", "src/pages"), endings):
        yield from _pages_router(project, file, path)


def _nuxt_routes(project: Project, root: str) -> Iterator[Item]:
    for file, path in _below(project, root, ("pages", "app/pages", "src/pages"), ["vue"]):
        yield Item("pages", _route(path), file, 1)
    for file, path in _below(project, root, ("server",), ["ts", "js"]):
        if found := re.fullmatch(rf"(?:routes/|(?=api/))(.+?)(?:\.({'|'.join(METHODS).lower()}))?", path):
            yield Item("api", f"{(found[2] or 'any').upper()} {_route(found[1])}", file, 1)


def _svelte_routes(project: Project, root: str) -> Iterator[Item]:
    for file, path in _below(project, root, ("src/routes",), ["svelte", "ts", "js"]):
        folder, name = posixpath.split(path)
        if name.partition("@")[0] == "+page" and file.endswith(".svelte"):
            yield Item("pages", _route(folder), file, 1)
        elif name == "+server":
            yield from _handlers(project.module(file), _route(folder))


def _base_path(project: Project, config: str, setting: str) -> str:
    """What the app's config puts before every route."""
    *parents, key = setting.split(".")
    for code in project.find((parents[0] if parents else key).encode(), "object", within=config):
        holder = member(code, parents[0]) if parents else code
        # A redirect or a rewrite has `basePath: false`, which is not the app's.
        if holder and (value := member(holder, key)) and value.text != "false":
            if (base := text_of(value)) is not None:
                return base if base.startswith("/") else ""
            project.repo.skip(
                value.file, f"{setting} is computed at run time, so routes are listed without it"
            )
    return ""


def server_actions(project: Project) -> Iterator[Item]:
    for directive in project.find(rb"use server['\"]", "expression_statement"):
        if directive.text.strip("\"';") != "use server":
            continue
        if function := next(directive.ancestors(*FUNCTIONS), None):
            name = function.word("name") or (function.parent or function).word("name")
            yield function.item("server_actions", name or "(inline)")
        elif not posixpath.basename(directive.file).startswith(("page.", "layout.")):
            yield from (code.item("server_actions", name) for name, code in exports(directive).items())


def _roots(project: Project, dependency: str, config: str) -> set[str]:
    """The folders of a framework's apps. In some monorepos only a config file marks one."""
    repo = project.repo
    roots = {p.folder for p in repo.packages if dependency in p.dependencies | p.dev_dependencies}
    configs = (file for file in repo.files if posixpath.basename(file).startswith(f"{config}.config."))
    return roots | set(map(posixpath.dirname, configs))


def _page_endings(project: Project, root: str) -> list[str]:
    config, endings = posixpath.join(root, "next.config."), []
    for code in project.find(rb"pageExtensions", "object", "call_expression", within=config):
        given = code.arguments if code.called == "push" else [member(code, "pageExtensions")]
        endings += [ending for value in given for ending in texts_of(value)]
    return endings or _NEXT_ENDINGS


def _below(
    project: Project, root: str, folders: tuple[str, ...], endings: list[str]
) -> list[tuple[str, str]]:
    """The files in the first of `folders` that has any, each with its path there less its ending."""
    for folder in folders:
        place = re.escape(posixpath.join(root, folder))
        pattern = re.compile(rf"{place}/(.+?)\.(?:{'|'.join(map(re.escape, endings))})")
        if found := [(match[0], match[1]) for match in map(pattern.fullmatch, project.repo.files) if match]:
            return [(file, path) for file, path in found if project.repo.read(file)]
    return []


def _route(path: str) -> str:
    return join(_NOT_IN_URL.sub("", re.sub(r"(?:^|/)index$", "", path)).replace("%5F", "_"))


def _app_router(project: Project, file: str, path: str) -> Iterator[Item]:
    folder, name = posixpath.split(path)
    if re.search(r"(?:^|/)(?:_|\(\.+\))", folder):  # private, or intercepting a route that exists anyway
        return
    if name == "page" and not re.search(r"(?:^|/)@.*\[\.\.\.", folder):
        yield Item("pages", _route(f"{folder}/"), file, _page_line(project, file))
    elif name == "route":
        yield from _handlers(project.module(file), _route(f"{folder}/"))


def _pages_router(project: Project, file: str, path: str) -> Iterator[Item]:
    if path in _NEXT_SPECIAL:
        return
    if f"{path}/".startswith("api/"):
        module = project.module(file)
        handler = exports(module).get("default") or exports(module).get(WHOLE_MODULE)
        if handler and not _is_mounted_app(handler):
            for method in _checked_methods(module, handler) or ["ANY"]:
                yield handler.item("api", f"{method} {_route(path)}")
    elif file.endswith((".md", ".mdx")) or re.search(r"\bdefault\b|module\.exports", project.repo.text(file)):
        yield Item("pages", _route(path), file, _page_line(project, file))


def _page_line(project: Project, file: str) -> int:
    return project.repo.line_of(file, "export default")


def _handlers(module: Code, route: str) -> Iterator[Item]:
    for method in METHODS:
        handler = exports(module).get(method) or (member(module, method) if star_sources(module) else None)
        if handler and not _is_mounted_app(handler):
            yield handler.item("api", f"{method} {route}")


def _is_mounted_app(handler: Code) -> bool:
    """A Hono app behind a catch-all file is listed by its own routes."""
    return package_of(handler) in ("hono/vercel", "@hono/node-server/vercel")


def _checked_methods(module: Code, handler: Code) -> list[str]:
    """The methods that a handler compares the request's with, or keeps a table of."""
    target = resolve(handler)
    scopes = [module] if target.file == module.file else [module, target]
    named: list[str | None] = []
    kinds = ("binary_expression", "switch_statement", "call_expression", "pair")
    for code in (found for scope in scopes for found in scope.descendants(*kinds)):
        if code.type == "switch_statement" and _is_method(code.field("value")):
            named += [text_of(case.field("value")) for case in code.inside("body")]
        elif code.type == "binary_expression" and any(map(_is_method, code.children)):
            named += map(text_of, code.children)
        elif code.called == "includes" and code.callee and any(map(_is_method, code.arguments)):
            named += texts_of(code.callee.field("object"))
        elif code.type == "pair" and code.word("key") in METHODS:
            named.append(code.word("key"))
        elif code.called.upper() in METHODS and package_of(code) == "next-connect":
            named.append(code.called)
    methods = [method for method in METHODS if method in {name.upper() for name in named if name}]
    return [] if methods == ["OPTIONS"] else methods  # answering a preflight rules nothing out


def _is_method(code: Code | None) -> bool:
    return bool(code and re.fullmatch(r"\(?(?:\w+\??\.)?\w*[mM]ethod\b[\w.?!() ]*", code.text))
