"""The auditor and the test proposer. Their replies are kept by fingerprint."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from web3sentinel.audit.claims import Audit, Proposal, Reply, claims_in
from web3sentinel.audit.evidence import Evidence, steady
from web3sentinel.audit.vetting import objection_to
from web3sentinel.errors import SentinelError
from web3sentinel.model.client import ModelClient
from web3sentinel.model.prompts import untrusted
from web3sentinel.model.settings import Stage
from web3sentinel.records.atomic import write_atomically
from web3sentinel.records.folders import make_folder

"""Reasoning models need the room."""

_GROUND_RULES = """\
You are given screenshots of one screen of a dApp, and facts that were recorded from it, each with an id. \
The views are desktop-light, desktop-dark and mobile. A dark screenshot like the light one is left out.
Work from these alone. Cite the facts that a claim rests on, with words copied from them. \
A claim is thrown out if it cites what is not there, or if a measurement contradicts it. \
Prices, balances and addresses change, so leave them out of checks. An empty list is a good answer."""

_AUDITOR = """\
You audit a screen for faults that would trouble its user. The rubric:
- hierarchy: the main action or figure does not stand out
- spacing: parts overlap, are cut off or are cramped
- contrast: text is hard to read
- typography: text is too small, or its styles clash
- broken-state: an error, a blank or a placeholder where content should be
- unclear-purpose: one cannot tell what the screen or a control does
- weak-feedback: nothing says what is happening, or what went wrong
- mobile: content, or a way to go back, cancel or retry, is lost on a phone
- themes: something works in one theme and not in the other
Give each finding the one check that fails now, in its view, and holds once the fault is fixed: \
readable, fits, reachable, no_text, or text that has to appear. Matters of taste have none."""

_PROPOSER = """\
You propose tests. State what the screen promises its user, then the hostile cases most likely to break \
a promise: empty, boundary and corrupt input, a repeated action, an odd transition, a lost network, \
an unexpected upload. Each is run in a browser, with a test wallet.
Name controls exactly as the facts do. An upload gives its own content. The only key is Escape. \
Delete nothing. Make a submit optional where a sound app would disable its button.
End with a check that any sound app would pass. You cannot know its wording, so prefer no_text or wallet. \
In "observed", say what on the screen makes you doubt the promise."""


@dataclass(frozen=True)
class Role:
    name: Stage
    prompt: str
    shape: type[Audit] | type[Proposal]


ROLES = [
    Role("auditor", f"{_AUDITOR}\n\n{_GROUND_RULES}", Audit),
    Role("proposer", f"{_PROPOSER}\n\n{_GROUND_RULES}", Proposal),
]


class CacheFailed(SentinelError):
    reason = "CACHE_FAILED"


def digest_of(evidence: Evidence) -> str:
    """The same for two screens that differ only in numbers and addresses."""
    return _sha256(steady(str(evidence)), [picture.digest for picture in evidence.pictures.values()])


def is_unfounded(reply: Reply, evidence: Evidence) -> bool:
    """Such a reply says nothing about the screen, least of all that it is clean."""
    claims = claims_in(reply)
    return bool(claims) and all(objection_to(claim, evidence) for claim in claims)


@dataclass(frozen=True)
class Adviser:
    role: Role
    client: ModelClient
    cache: Path

    def fingerprint(self, evidence: Evidence) -> str:
        role, settings = self.role, self.client.settings
        prompt = [role.prompt, role.shape.model_json_schema(), evidence.state]
        return _sha256(digest_of(evidence), prompt, settings.model, settings.base_url)

    def recall(self, evidence: Evidence) -> Reply | None:
        try:
            return self.role.shape.model_validate_json(self._file(evidence).read_bytes())
        except (OSError, ValueError):  # a damaged entry only costs a call
            return None

    async def ask(self, evidence: Evidence) -> Reply:
        return await self.client.ask(
            self.role.shape,
            system=self.role.prompt,
            prompt=f"State: {evidence.state}\n{untrusted(str(evidence), source='screen')}",
            images=[picture.jpeg for picture in evidence.pictures.values()],
        )

    def remember(self, evidence: Evidence, reply: Reply) -> None:
        try:
            make_folder(self.cache)
            write_atomically(self._file(evidence), reply.model_dump_json())
        except OSError as error:
            raise CacheFailed(f"Cannot keep the reply in {self.cache}: {error.strerror}.") from None

    def _file(self, evidence: Evidence) -> Path:
        return self.cache / f"{self.fingerprint(evidence)}.json"


def _sha256(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
