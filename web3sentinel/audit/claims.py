"""What the two models may reply."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, Field

from web3sentinel.audit.evidence import ViewName
from web3sentinel.records.market_steps import SwitchNetwork
from web3sentinel.records.steps import Check, Click, Press, Reload, Select, Submit, Type, Upload, WalletAction

Words = Annotated[str, Field(min_length=1, max_length=1000)]
Topic = Literal[
    "hierarchy",
    "spacing",
    "contrast",
    "typography",
    "broken-state",
    "unclear-purpose",
    "weak-feedback",
    "mobile",
    "themes",
]
Hostility = Literal[
    "empty-input",
    "boundary-input",
    "corrupt-input",
    "repeated-action",
    "odd-transition",
    "lost-network",
    "unexpected-upload",
]
Move = Annotated[
    Click | Type | Select | Submit | Upload | Press | Reload | WalletAction | SwitchNetwork,
    Field(discriminator="do"),
]


class Citation(BaseModel):
    fact: Words = Field(description="A fact's id, such as text-3.")
    quote: str = Field("", max_length=1000, description="Words copied from it. Empty for a picture.")


class Claim(BaseModel):
    id: Words
    title: Annotated[str, Field(min_length=1, max_length=200)]
    severity: Literal["info", "low", "medium", "high"]
    view: ViewName
    observed: Words
    matters: Words = Field(description="Why a user would care.")
    uncertain: Words = Field(description="What the evidence does not settle.")
    confidence: float = Field(ge=0, le=1)
    evidence: list[Citation] = Field(min_length=1, max_length=8)


class Observation(Claim):
    topic: Topic
    check: Check | None = Field(description="Fails now, and holds once this is fixed. Null if none can.")


class Case(Claim):
    topic: Hostility
    steps: list[Move] = Field(min_length=1, max_length=10, description="From the screen as it is shown.")
    check: Check = Field(description="Holds after the steps if the app keeps its promise.")


C = TypeVar("C", bound=Sequence[Claim])


def _with_unique_ids(claims: C) -> C:
    if repeated := [name for name, count in Counter(claim.id for claim in claims).items() if count > 1]:
        raise ValueError(f"the id {repeated[0]} is used twice")
    return claims


class Audit(BaseModel):
    findings: Annotated[list[Observation], Field(max_length=8), AfterValidator(_with_unique_ids)]


class Proposal(BaseModel):
    promises: list[Words] = Field(max_length=8, description="What the screen promises its user.")
    cases: Annotated[list[Case], Field(max_length=4), AfterValidator(_with_unique_ids)]


Reply = Audit | Proposal


def claims_in(reply: Reply) -> Sequence[Observation | Case]:
    return reply.findings if isinstance(reply, Audit) else reply.cases
