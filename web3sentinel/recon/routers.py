"""Which server-side router an expression is, and how routers are mounted in each other."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from web3sentinel.recon.code import FUNCTIONS, Code
from web3sentinel.recon.paths import Mounts, join
from web3sentinel.recon.project import Project
from web3sentinel.recon.resolve import elements, member, package_of, passes, resolve, returned
from web3sentinel.recon.scopes import parameters
from web3sentinel.recon.values import option, text_of, texts_of

FRAMEWORKS = re.compile(
    r"express(?:-promise-router)?|fastify|hono(?:/\w+)?|@hono/zod-openapi|koa|koa-router|@koa/router|elysia"
)
_ROUTER_NAME = re.compile(r"app|router|fastify|server|instance")
_ROUTER_TYPE = re.compile(r"\b(?:Express|Application|I?Router|Fastify\w*(?:Instance|Plugin\w*)|\w*Hono)\b")
_ROUTER_ARGUMENT = rb"(?:[aA]p[pi]|[rR]oute[rs]?|fastify|[sS]erver|instance)\s*[,)]"
_MOUNTING = ("use", "route", "register", "group")
_MAX_CHAIN = 500


@dataclass(frozen=True)
class Router:
    origin: Code
    """The call that made it, or the parameter that it came in by."""
    prefix: str = ""
    """Added by `basePath()`, `route()` or an option."""

    @property
    def key(self) -> Node:
        return self.origin.node


class Routers:
    def __init__(self, project: Project) -> None:
        self.mounts = Mounts()
        for call in project.find(rb"\.(?:use|route|register|group)\s*[(<]", "call_expression"):
            if call.called in _MOUNTING:
                for one in passes(call):
                    self._mount(one)
        handing = list(project.find(_ROUTER_ARGUMENT, "arguments"))
        for arguments in handing * 2:  # the second round follows a router that is handed on again
            self._hand_over(arguments.parent or arguments)

    def receiver(self, call: Code) -> Router | None:
        """What `call` is a method call on."""
        owner = call.callee and call.callee.field("object")
        return self._router(owner) if owner else None

    def is_real(self, router: Router) -> bool:
        """HTTP clients, caches and maps have a `get` too."""
        origin = router.origin
        if router.key in self.mounts or self._made_by_framework(origin):
            return True
        holder = origin.parent
        if holder and origin.callee:  # made by a library that wraps a framework
            return holder.word("name") in ("app", "router", "fastify")
        if origin.type != "identifier" or not holder or not holder.type.endswith(("parameter", "function")):
            return False
        variable = next(origin.ancestors("variable_declarator"), holder)
        types = holder.word("type") or variable.word("type")
        return bool(_ROUTER_NAME.fullmatch(origin.text) or _ROUTER_TYPE.search(types))

    def _router(self, code: Code) -> Router:
        prefix = ""
        for _ in range(_MAX_CHAIN):
            code = resolve(code)
            owner = code.callee.field("object") if code.callee and code.type == "call_expression" else None
            if not owner or code.called in ("Router", "createApp", "default") or self._results(code):
                break
            if code.called in ("basePath", "route") and len(code.arguments) == 1:
                prefix = join(text_of(code.arguments[0]) or "", prefix)
            code = owner
        if code.type == "new_expression" and code.arguments:
            prefix = join(option(code.arguments[0], "prefix") or "", prefix)
        return Router(code, prefix)

    def _results(self, call: Code) -> list[Code]:
        """What a function of the repo's own returns."""
        return returned(resolve(call.callee)) if call.callee else []

    def _made_by_framework(self, origin: Code, depth: int = 0) -> bool:
        """Also mounts what a factory returns at the place where it is called."""
        if origin.callee and FRAMEWORKS.fullmatch(package_of(origin)):
            return True
        made = [self._router(result) for result in self._results(origin)] if depth < 4 else []
        made = [router for router in made if self._made_by_framework(router.origin, depth + 1)]
        for router in made:
            self.mounts.add(router.key, origin.node, "")
        return bool(made)

    def _mount(self, call: Code) -> None:
        parent, arguments = self.receiver(call), call.arguments
        if not parent or not arguments:
            return
        if call.called == "register":
            self._register(parent, arguments[0], arguments[1] if len(arguments) > 1 else None)
            return
        prefixes = texts_of(arguments[0]) if len(arguments) > 1 else []
        for argument in arguments:
            for child in elements(argument):
                if call.called == "group" and child.type in FUNCTIONS:
                    inner = parameters(child)[:1]
                else:
                    router = self._router(_default_of(child))
                    inner = [router.origin] if router.origin.callee and self.is_real(router) else []
                if inner and not prefixes and argument != arguments[0] and not _is_handler(arguments[0]):
                    call.skip("this router's prefix is only known at run time, and was left out")
                for origin in inner:
                    for prefix in prefixes or [""]:
                        self.mounts.add(origin.node, parent.key, join(parent.prefix, prefix))

    def _register(self, parent: Router, plugin: Code, options: Code | None) -> None:
        if options and package_of(plugin).endswith("autoload"):
            shared = option(member(options, "options"), "prefix") or option(options, "prefix") or ""
            plugins = [(found, join(shared, prefix)) for found, prefix in _autoloaded(options)]
        else:
            plugins = [(plugin, option(options, "prefix") or "")]
        for found, prefix in plugins:
            function = _default_of(found)
            if package_of(function) == "fastify-plugin" and function.arguments:
                function, prefix = resolve(function.arguments[0]), ""  # it shares its parent's scope
            for instance in parameters(function)[:1]:
                self.mounts.add(instance.node, parent.key, prefix)

    def _hand_over(self, call: Code) -> None:
        """`addRoutes(app)`: the function's parameter is the caller's router."""
        if not call.callee:
            return
        for parameter, argument in zip(parameters(_default_of(call.callee)), call.arguments, strict=False):
            if self.is_real(router := self._router(argument)):
                self.mounts.add(parameter.node, router.key, router.prefix)


def _default_of(code: Code) -> Code:
    code = resolve(code)
    return resolve(member(code, "default") or code) if code.type == "program" else code


def _is_handler(code: Code) -> bool:
    """Middleware before a router, rather than its prefix."""
    found = resolve(code)
    return found.type in (*FUNCTIONS, "call_expression") or bool(package_of(found))


def _autoloaded(options: Code) -> Iterator[tuple[Code, str]]:
    """@fastify/autoload makes each folder a prefix, and loads only the index of a folder that has one."""
    if not (setting := member(options, "dir")):
        return
    setting = resolve(setting)
    parts = [text_of(part) or "" for part in setting.descendants("string", "template_string")]
    root = posixpath.normpath("/".join([posixpath.dirname(setting.file) or ".", *parts]))
    project = options.project
    if not (files := [file for file in project.sources if file.startswith(f"{root}/")]):
        setting.skip("this folder of routes was not found")
    flat = (flag := member(options, "dirNameRoutePrefix")) and flag.text == "false"
    has_parameters = (flag := member(options, "routeParams")) and flag.text == "true"
    indexed = {posixpath.dirname(file) for file in files if posixpath.basename(file).startswith("index.")}
    for file in files:
        folder, name = posixpath.split(file)
        if folder in indexed and not name.startswith("index."):
            continue
        module, prefix = project.module(file), "" if flat else folder.removeprefix(root)
        if has_parameters:
            prefix = prefix.replace("/_", "/:")
        own = option(module, "autoPrefix")
        yield module, option(module, "prefixOverride") or (join(prefix, own) if own else prefix)
