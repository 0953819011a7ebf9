"""What becomes of a request or a frame. Judged by content, since any host may be a relay."""

import glob
import json
import re
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

from web3sentinel.chain.policy import READS, MethodPolicy, is_for_a_node
from web3sentinel.guard.content import Content, RpcCall, node_method_in_url, send_in_url
from web3sentinel.guard.recognise import is_plain_read, looks_like_order
from web3sentinel.guard.sends import USER_OPERATION
from web3sentinel.guard.settings import GuardSettings
from web3sentinel.records.urls import is_loopback

SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
_WRITING_VERB = re.compile(
    r"(?i)(^|[_/])(send|submit|place|create|cancel|execute|relay|sign|buy|sell|withdraw)"
)
# These take a user operation with a stand-in signature, which some accounts make look real.
_ASKS_FOR_GAS = re.compile(r"(?i)^pm_|paymaster|sponsor|estimate")


@dataclass(frozen=True)
class Ruling:
    kind: Literal["read", "rpc", "write", "refuse"]
    """A read passes unrecorded, JSON-RPC is judged call by call, and a write passes on the record."""
    reason: str = ""
    allow_with: str | None = None


class Judge:
    def __init__(self, settings: GuardSettings) -> None:
        self._settings = settings
        self.policy = MethodPolicy(settings.read_methods)

    def rule(self, method: str, url: str, content: Content, *, at_node: bool, own: bool) -> Ruling:
        """`method` is HTTP's, or "WS". `at_node`: the URL is known to be an RPC endpoint."""
        if send := send_in_url(url):
            return Ruling("refuse", f"its URL carries {send}")
        if (named := node_method_in_url(url)) and not self.policy.is_read(named):
            return Ruling("refuse", f"its URL names {named}, which is not a known read")
        if method in SAFE_METHODS and not content.raw:
            return Ruling("read")
        if content.is_garbled:
            return Ruling("refuse", "its body says that it is compressed, and cannot be inflated")
        if content.calls and (at_node or any(map(self._is_for_a_node, content.calls))):
            return Ruling("rpc")
        if content.send:
            return Ruling("refuse", f"it carries {content.send}")
        if at_node:
            return Ruling("refuse", "an RPC endpoint takes only JSON-RPC that we can read")
        if not content.readable:
            if not own:
                return Ruling("refuse", "its body is in an encoding that we cannot read")
        elif (content.raw or method == "WS") and method in ("POST", "WS") and is_plain_read(url, content):
            return Ruling("read")
        return self._rule_on_write(method, url, content, own=own)

    def refusal_of(self, call: RpcCall) -> Ruling | None:
        """None for a read."""
        if call.send:
            return Ruling("refuse", f"{call.send} changes state, and is never forwarded")
        if not call.method:
            return Ruling("refuse", "the call has no method, or more than one reading")
        if self.policy.is_read(call.method):
            # A built-in read may hold one, as a call to a rollup's fee oracle does.
            carried = None if call.method in READS else Content.of_json(call.params).send
            if carried and not (carried == USER_OPERATION and _ASKS_FOR_GAS.search(call.method)):
                return Ruling("refuse", f"{call.method[:80]} carries {carried}")
            return None
        line = f"read_methods = [{json.dumps(call.method)}]"
        may_write = _WRITING_VERB.search(call.method) or looks_like_order("", Content.of_json(call.params))
        return Ruling("refuse", f"{call.method[:80]} is not a known read", None if may_write else line)

    def _is_for_a_node(self, call: RpcCall) -> bool:
        return any(self.policy.is_read(name) or is_for_a_node(name) for name in call.names)

    def _rule_on_write(self, method: str, url: str, content: Content, *, own: bool) -> Ruling:
        if own and (is_loopback(url) or self._settings.deployed_app_writes):
            return Ruling("write", "the app's own origin")
        if self._settings.allows(method, url):
            return Ruling("write", "allow_writes")
        reason = "a write to a deployed app" if own else "a write to a third party"
        if looks_like_order(url, content):
            return Ruling("refuse", f"{reason}, which looks like an order")
        parts = urlsplit(url)
        allowance = f"{method} {parts.scheme}://{parts.netloc}{glob.escape(parts.path)}"
        return Ruling("refuse", reason, f"allow_writes = [{json.dumps(allowance)}]")
