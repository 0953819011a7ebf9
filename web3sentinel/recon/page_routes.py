"""Pages that are declared in code: React Router, Vue Router and TanStack Router."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from web3sentinel.recon.code import Code
from web3sentinel.recon.items import Item
from web3sentinel.recon.paths import is_fallback, join
from web3sentinel.recon.project import Project
from web3sentinel.recon.resolve import elements, key_of, member, package_of, passes, resolve, returned
from web3sentinel.recon.values import text_of, texts_of

_ROUTERS = re.compile(
    r"react-router(?:-dom)?|vue-router|wouter|@(?:solidjs|reach|angular)/router|@tanstack/\w+-router"
)
_TAGS = ("jsx_opening_element", "jsx_self_closing_element")
_VIEWS = ("element", "Component", "component", "components", "lazy", "render", "getElement", "loadComponent")
_REDIRECT = re.compile(r"\w*Redirect\w*|Navigate")
_MAX_DEPTH = 30


def page_routes(project: Project) -> Iterator[Item]:
    yield from _tanstack_files(project)
    yield from _route_config(project)
    if not project.uses(_ROUTERS):
        return
    routes = [
        *project.find(rb"Route\s", *_TAGS),
        *project.find(rb"path['\"]?\s*[:,]", "object"),
        *project.find(rb"index:\s*true", "object"),
    ]
    routes = [route for route in dict.fromkeys(routes) if _is_route(route)]
    nested = {child.node for route in routes for child in _children(route)}
    for route in routes:
        if route.node not in nested:
            for one in passes(route):
                yield from _pages(one, "/", ())


def _pages(route: Code, base: str, above: tuple[Node, ...]) -> Iterator[Item]:
    if route.node in above or len(above) > _MAX_DEPTH:
        return
    settings = _settings(route)
    paths = texts_of(settings["path"]) if "path" in settings else [""]
    if not paths:
        route.skip("this route's path is only known at run time")
    is_page = ("path" in settings or "index" in settings) and _shows_page(route, settings)
    for path in paths:
        # Paths below a splat are relative to it, even those with a leading slash.
        start = "/" if path.startswith("/") and not base.endswith("*") else base.rstrip("*")
        full = join(start, path if re.search(r":\w+[^/]*\*$", path) else path.removesuffix("*"))
        if is_page and path.strip("/") != "*" and not is_fallback(full):
            yield route.item("pages", full)
        for child in _children(route):
            for one in passes(child):
                yield from _pages(one, f"{full}/*" if path.endswith("*") else full, (*above, route.node))


def _settings(route: Code) -> dict[str, Code]:
    """The properties of an object, or the attributes of a tag."""
    if route.type == "object":
        return {key_of(entry): entry.field("value") or entry for entry in route.children}
    attributes = (child.children for child in route.children if child.type == "jsx_attribute")
    return {parts[0].text: parts[-1] for parts in attributes}


def _is_route(code: Code) -> bool:
    if code.type in _TAGS:
        name = code.word("name")
        return name.endswith("Route") and (name == "Route" or "path" in _settings(code))
    if code.type != "object":
        return False
    keys = _settings(code).keys()
    return bool(keys & {"path", "index", "children"} and keys & {*_VIEWS, "children"})


def _shows_page(route: Code, settings: dict[str, Code]) -> bool:
    """Not one that only redirects, or only groups other routes."""
    views = [settings[key] for key in _VIEWS if key in settings]
    if route.type == "jsx_opening_element" and route.parent:
        views += [child for child in route.parent.children[1:-1] if _is_content(child)]
    tags = [tag for view in views for tag in (view, *view.descendants(*_TAGS)) if tag.type in _TAGS]
    only_redirects = bool(tags) and all(_REDIRECT.fullmatch(tag.word("name")) for tag in tags)
    return bool(views) and "redirect" not in settings and not only_redirects


def _is_content(child: Code) -> bool:
    if child.type == "jsx_text":
        return bool(child.text.strip())
    if child.type == "jsx_expression":
        return bool(child.children) and not any(_routes_in(child))
    return not _is_route(child.field("open_tag") or child)


def _children(route: Code) -> Iterator[Code]:
    settings = _settings(route)
    if route.type == "object":
        for child in elements(settings.get("children")):
            results = returned(resolve(child.callee)) if child.callee else [child]
            yield from (found for result in results for found in elements(result) if _is_route(found))
    elif route.type == "jsx_opening_element" and route.parent:
        yield from _routes_in(route.parent)
    if (text_of(settings.get("path")) or "").endswith("/*") and "element" in settings:
        for tag in settings["element"].descendants(*_TAGS):
            if name := tag.field("name"):
                yield from _routes_in(_component(name))


def _routes_in(code: Code) -> Iterator[Code]:
    """The outermost route tags inside `code`."""
    for child in code.children[code.type == "jsx_element" :]:
        tag = child.field("open_tag") or child
        if tag.type in _TAGS and _is_route(tag):
            yield tag
        else:
            yield from _routes_in(child)


def _component(name: Code) -> Code:
    found = resolve(name)
    if found.called in ("lazy", "memo") and found.arguments:
        inner = resolve(found.arguments[0])
        loaded = [member(result, "default") for result in returned(inner)]
        return resolve(next(filter(None, loaded), inner))
    return found


def _tanstack_files(project: Project) -> Iterator[Item]:
    for call in project.find(rb"FileRoute\(", "call_expression"):
        path = text_of(call.arguments[0]) if call.called.startswith("create") and call.arguments else None
        if path and not path.split("/")[-1].startswith("_"):
            parts = [part.rstrip("_") for part in path.split("/") if not part.startswith(("_", "("))]
            spelt = [re.sub(r"^\{-\$(\w+)\}$", r":\1?", "*" if part == "$" else part) for part in parts]
            yield call.item("pages", join(*spelt).replace("$", ":"))


def _route_config(project: Project) -> Iterator[Item]:
    """React Router's `routes.ts`."""
    for call in project.find(rb"(?:route|index)\(['\"`]", "call_expression") if _has_config(project) else ():
        if call.called in ("route", "index") and package_of(call) == "@react-router/dev/routes":
            calls = [*reversed(list(call.ancestors("call_expression"))), call]
            paths = [text_of(c.arguments[0]) or "" for c in calls if c.called in ("route", "prefix")]
            if not is_fallback(path := join(*paths)):
                yield call.item("pages", path)


def _has_config(project: Project) -> bool:
    return "@react-router/dev" in project.repo.dependencies
