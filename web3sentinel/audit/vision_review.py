"""Choose the screens that the models see, and turn what they say into findings to replay."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from typing import get_args

from web3sentinel.audit.adviser import Adviser, digest_of, is_unfounded
from web3sentinel.audit.claims import Case, Observation, Proposal, Reply, claims_in
from web3sentinel.audit.evidence import VIEWS, Evidence, State, steady
from web3sentinel.audit.vetting import objection_to, why_unchecked
from web3sentinel.config.schema import Config
from web3sentinel.core import all_of
from web3sentinel.errors import SentinelError
from web3sentinel.explore.graph import AppGraph
from web3sentinel.model.errors import OutputInvalid, ProviderUnavailable
from web3sentinel.page.routes import route_pattern
from web3sentinel.records.findings import Finding, Reasoning, finding_id
from web3sentinel.records.report import ScreenAudit
from web3sentinel.records.steps import Step

CALLS_AT_ONCE = 4
Entry = tuple[Evidence, ScreenAudit]


class VisionReview:
    def __init__(self, advisers: Sequence[Adviser], graph: AppGraph, config: Config, *, full: bool) -> None:
        """With `full`, replies that were kept are not used."""
        self._advisers, self._graph, self._config, self._full = advisers, graph, config, full
        self._seats = asyncio.Semaphore(CALLS_AT_ONCE)
        self.findings: dict[str, Finding] = {}
        self.failures: list[SentinelError] = []

    async def review(self, entries: Sequence[Entry]) -> None:
        """Each entry's record is told what became of its screen."""
        asked = [(adviser, *entry) for entry in self._choose(entries) for adviser in self._advisers]
        replies = await all_of(self._consult(*one) for one in asked)
        for (adviser, evidence, record), reply in zip(asked, replies, strict=True):
            if isinstance(reply, Proposal):
                record.promises = reply.promises
            for claim in claims_in(reply) if reply else ():
                if objection := objection_to(claim, evidence):
                    record.rejected.append(f"{claim.title}: {objection}.")
                else:
                    self._note(adviser.role.name, claim, evidence, record)

    def _choose(self, entries: Sequence[Entry]) -> list[Entry]:
        """What is kept plays no part, or each run of an unchanged app would send the next few."""
        distinct: dict[str, Entry] = {}
        for evidence, record in _most_telling_first(entries):
            first = distinct.setdefault(digest_of(evidence), (evidence, record))[1]
            if first is not record:
                record.status, record.detail = "duplicate", f"It looks the same as when {first.state}."
            elif len(distinct) > self._config.audit.max_screens:
                record.status, record.detail = "left out", "It is past audit.max_screens."
            else:
                record.status = "unchanged"
        return list(distinct.values())[: self._config.audit.max_screens]

    async def _consult(self, adviser: Adviser, evidence: Evidence, record: ScreenAudit) -> Reply | None:
        if reply := None if self._full else adviser.recall(evidence):
            return reply
        try:
            async with self._seats:
                # The client has retried already, and every other screen would wait as long.
                if outage := next((f for f in self.failures if isinstance(f, ProviderUnavailable)), None):
                    raise outage
                reply = await adviser.ask(evidence)
            if is_unfounded(reply, evidence):
                raise OutputInvalid(f"The evidence bears out none of the {adviser.role.name}'s claims.")
            adviser.remember(evidence, reply)
        except SentinelError as error:
            self.failures.append(error)
            record.status, record.detail = "incomplete", str(error)
        if record.status == "unchanged":
            record.status = "audited"
        return reply

    def _note(self, role: str, claim: Observation | Case, evidence: Evidence, record: ScreenAudit) -> None:
        moves: Sequence[Step] = claim.steps if isinstance(claim, Case) else ()
        gist = steady(str(claim.check or claim.title))
        identity = finding_id(role, route_pattern(evidence.route), *map(str, moves), gist)
        if known := self.findings.get(identity):
            known.count += 1
            return
        steps = [*evidence.steps, VIEWS[claim.view], *moves, *filter(None, [claim.check])]
        unchecked = why_unchecked(claim, evidence, self._graph, wallet=bool(self._config.wallet))
        expected = str(claim.check or "").removeprefix("check that ")
        self.findings[identity] = Finding(
            id=identity,
            rule=f"{role}-{claim.topic}",
            source="model",
            severity=claim.severity,
            route=evidence.route,
            title=claim.title,
            expected=expected[:1].upper() + expected[1:],
            # Steps are there to be run, so those that are unsafe or decide nothing stay words.
            steps=[] if unchecked else steps,
            note=unchecked and f"{unchecked} By hand: {'; '.join(map(str, steps))}.",
            screenshot=record.screenshots.get(claim.view) or record.screenshots.get("desktop-light"),
            reasoning=Reasoning(
                **claim.model_dump(include={"observed", "matters", "uncertain", "confidence"}),
                evidence=[str(evidence.facts[citation.fact]) for citation in claim.evidence],
            ),
        )


def _most_telling_first(entries: Sequence[Entry]) -> list[Entry]:
    """Every route connected, then the other states in turn."""
    turns: Counter[State] = Counter()

    def place(entry: Entry) -> tuple[int, int]:
        state = entry[0].state
        turns[state] += state != "connected"
        return turns[state], get_args(State).index(state)

    return sorted(entries, key=place)
