"""What the user may tell the guard. Nothing here lets a send through."""

import re
from fnmatch import fnmatchcase
from typing import Any

from pydantic import Field, field_validator

from web3sentinel.chain.policy import MethodPolicy
from web3sentinel.records.market_steps import UrlGlob
from web3sentinel.records.strict import ChainId, Strict
from web3sentinel.records.urls import origin_of, require_http_url, url_matches

_ALLOWANCE = re.compile(r"(?:(?P<method>[A-Z]+) )?(?P<origin>(?:http|ws)s?://[^/\s]+)(?P<path>/\S*)?")


class Stub(Strict):
    """A fixed answer. The request goes no further."""

    url: UrlGlob
    """A glob of the whole URL. It may leave out the query."""
    method: str | None = None
    json_body: Any = Field(None, alias="json")
    """`{address}` in any string becomes the wallet's address."""
    status: int = Field(200, ge=200, le=599)
    abort: bool = False

    def matches(self, method: str | None, url: str) -> bool:
        is_method = None in (method, self.method) or str(self.method).upper() == method
        return is_method and url_matches(url, self.url)


class GuardSettings(Strict):
    read_methods: list[str] = Field(default_factory=list)
    """JSON-RPC methods to pass beside the built-in reads."""
    app_origins: list[str] = Field(default_factory=list)
    """The app's own origins beside the one that is opened, such as its API's."""
    confine_tabs: bool = False
    """Let no tab go to an origin that is not in `app_origins`. Always so while a model drives."""
    deployed_app_writes: bool = False
    """Let writes reach the app's own origins when they are not on loopback."""
    allow_writes: list[str] = Field(default_factory=list)
    """Third-party URLs that may be written to: "POST https://api.example/v1/*", with the method optional."""
    endpoints: dict[str, ChainId] = Field(default_factory=dict)
    """The chain id of the RPC endpoints that match each glob, where they cannot be asked."""
    stubs: list[Stub] = Field(default_factory=list)
    max_body_mb: int = Field(32, ge=1, le=1024)

    @field_validator("read_methods")
    @classmethod
    def _holds_no_send(cls, methods: list[str]) -> list[str]:
        MethodPolicy(methods)
        return methods

    @field_validator("app_origins")
    @classmethod
    def _as_origins(cls, urls: list[str]) -> list[str]:
        return [origin_of(require_http_url(re.sub("^ws", "http", url), "An origin")) for url in urls]

    @field_validator("allow_writes")
    @classmethod
    def _are_allowances(cls, entries: list[str]) -> list[str]:
        for entry in entries:
            if not _ALLOWANCE.fullmatch(entry):
                raise ValueError(f'write {entry!r} like "POST https://api.example/v1/*"')
        return entries

    @property
    def max_body_bytes(self) -> int:
        return self.max_body_mb * 2**20

    def allows(self, method: str, url: str) -> bool:
        # Origin and path are matched apart, so that a * in the host cannot swallow another host.
        given = _ALLOWANCE.fullmatch(url.partition("?")[0])
        return given is not None and any(
            allowance["method"] in (None, method)
            and fnmatchcase(given["origin"], allowance["origin"].lower())
            and fnmatchcase(given["path"] or "/", allowance["path"] or "*")
            for allowance in filter(None, map(_ALLOWANCE.fullmatch, self.allow_writes))
        )

    def stub_for(self, method: str | None, url: str) -> Stub | None:
        return next((stub for stub in self.stubs if stub.matches(method, url)), None)
