"""API routes with their full mounted paths: Express, Fastify, Hono, Koa, Elysia and NestJS."""

from collections.abc import Iterator

from web3sentinel.recon.code import Code
from web3sentinel.recon.items import Item
from web3sentinel.recon.paths import METHODS, is_fallback, join
from web3sentinel.recon.project import Project
from web3sentinel.recon.resolve import member, passes, resolve
from web3sentinel.recon.routers import FRAMEWORKS, Router, Routers
from web3sentinel.recon.values import text_of, texts_of

_VERBS = {method.lower(): method for method in METHODS} | {"all": "ANY"}
_ROUTE_CALL = rf"\.(?:{'|'.join(_VERBS)}|route|on|openapi)\s*[(<]".encode()


def server_routes(project: Project) -> Iterator[Item]:
    if "@nestjs/common" in project.repo.dependencies:
        yield from _nest_routes(project)
    if not project.uses(FRAMEWORKS):
        return
    routers = Routers(project)
    found: list[tuple[Code, Router]] = []
    for place in project.find(_ROUTE_CALL, "call_expression"):
        for call in passes(place):
            if (router := routers.receiver(call)) and routers.is_real(router):
                found.append((call, router))
    for call, router in found:
        if not (declared := _declared(call)):
            continue
        methods, paths = declared
        name = (call.callee and call.callee.field("property")) or call  # a chain starts lines earlier
        if not paths:
            name.skip("this route's path is only known at run time")
        for prefix in routers.mounts.prefixes(router.key):
            for route in (join(prefix, router.prefix, path) for path in paths):
                if not is_fallback(route):
                    yield from (name.item("api", f"{method} {route}") for method in methods)


def _declared(call: Code) -> tuple[list[str], list[str]] | None:
    """The methods and the paths, if the call declares a route."""
    arguments = call.arguments
    if not arguments:
        return None
    if call.called in _VERBS:
        paths = texts_of(arguments[0])
        if not paths and (chained := _chained_paths(call)):
            return [_VERBS[call.called]], chained
        return (
            ([_VERBS[call.called]], paths) if len(arguments) > 1 else None
        )  # `app.get("port")` reads a setting
    if call.called == "on":
        return (_methods(arguments[0]), texts_of(arguments[1])) if len(arguments) > 2 else None
    options = resolve(arguments[0])
    if options.called == "createRoute" and options.arguments:
        options = options.arguments[0]
    if methods := _methods(member(options, "method")):
        return methods, texts_of(member(options, "url") or member(options, "path"))
    return None


def _methods(code: Code | None) -> list[str]:
    return [_VERBS[name.lower()] for name in texts_of(code) if name.lower() in _VERBS]


def _chained_paths(call: Code) -> list[str]:
    """A verb with no path of its own follows `route(path)`, or in Hono another verb."""
    while owner := call.callee and call.callee.field("object"):
        call = resolve(owner) if owner.type == "identifier" else owner
        if call.called == "route" and len(call.arguments) == 1:
            return [""] if text_of(call.arguments[0]) is not None else []
        if call.called not in _VERBS or owner.type == "identifier":
            break
        if call.arguments and (paths := texts_of(call.arguments[0])):
            return paths
    return []


def _nest_routes(project: Project) -> Iterator[Item]:
    settings = project.find(rb"\.setGlobalPrefix\(", "call_expression")
    prefix = next((text_of(call.arguments[0]) or "" for call in settings if call.arguments), "")
    for controller in project.find(rb"Controller\(", "call_expression"):
        owner = next(controller.ancestors("class_declaration", "export_statement"), None)
        if controller.called != "Controller" or not owner:
            continue
        for decorator in owner.descendants("decorator"):
            call = decorator.children[0]
            for method in [_VERBS[call.called.lower()]] if call.called.lower() in _VERBS else []:
                for base in _nest_paths(controller):
                    for path in _nest_paths(call):
                        yield call.item("api", f"{method} {join(prefix, base, path)}")


def _nest_paths(call: Code) -> list[str]:
    return [path for given in call.arguments[:1] for path in texts_of(member(given, "path") or given)] or [""]
