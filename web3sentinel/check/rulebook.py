"""The rules in force: the built-in ones and the user's, ranked or switched off by config."""

import runpy
from collections.abc import Iterable, Iterator
from dataclasses import replace
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path

from web3sentinel.chain.rpc import Reverted, RpcError
from web3sentinel.check.invariants import invariant_rule
from web3sentinel.check.rule import Rule, Violation
from web3sentinel.check.scene import Scene
from web3sentinel.config.schema import GateConfig
from web3sentinel.errors import RuleFailed, SentinelError, UsageError
from web3sentinel.records.findings import Severity, Views

# In this order they judge and probe: those that leave the page as it is come before those that use it up.
_BUILT_IN = [
    "internal_id_label",
    "accessibility",
    "broken_value",
    "no_preview",
    "negative_amount",
    "malformed_amount",
    "over_balance",
    "amount_mismatch",
    "unlimited_approval",
    "no_slippage_limit",
    "action_hangs",
    "action_reverts",
    "false_success",
    "rejection_unhandled",
    "wrong_chain_unguarded",
    "double_submit",
    "connection_lost",
    "account_change_ignored",
    "stale_value",
    "preview_mismatch",
    "approval_too_small",
    "receipt_mismatch",
    "recipient_mismatch",
    "order_matters",
    "bound_not_enforced",
    "position_mismatch",
    "value_lost",
    "wrong_figure",
    "offer_fails",
    "stale_quote",
    "lost_track",
    "page_unresponsive",
    "page_broken",
    "dialog_stuck",
    "page_error",
    "failed_request",
    "sideways_overflow",
    "unreachable_control",
    "contrast",
]


class Rulebook:
    def __init__(self, config: GateConfig, root: Path) -> None:
        built_in = [getattr(import_module(f"web3sentinel.check.rules.{name}"), name) for name in _BUILT_IN]
        built_in.append(invariant_rule(config.invariants))
        custom = [rule for file in config.custom_rules for rule in _rules_in(root / file)]
        self._all: dict[str, Rule] = {rule.name: rule for rule in [*built_in, *custom]}
        self._ranks = config.rules
        for name in self._ranks:
            self.named(name)

    def __iter__(self) -> Iterator[Rule]:
        return (rule for name, rule in self._all.items() if self._ranks.get(name) != "off")

    def named(self, name: str) -> Rule:
        if name not in self._all:
            guesses = "".join(
                f' Did you mean "{guess}"?' for guess in get_close_matches(name, self._all, n=1)
            )
            raise UsageError(f'There is no rule "{name}".{guesses}')
        return self._all[name]

    def severity_of(self, rule: Rule, violation: Violation) -> Severity:
        ranked = self._ranks.get(rule.name, "off")
        return (violation.severity or rule.severity) if ranked == "off" else ranked


async def judged(scene: Scene, rule: Rule) -> list[Violation]:
    """The rule's violations, with any secret in their text masked."""
    if scene.last.unresponsive and not rule.judges_a_dead_page:
        return []
    try:
        violations = [violation async for violation in rule.judge(scene)]
    except Exception as error:
        # An outage or a wrong config ends the run. A call that the chain turns down is the rule's own affair.
        if isinstance(error, SentinelError) and not isinstance(error, RpcError | Reverted):
            raise
        raise RuleFailed(f"The rule {rule.name} failed: {type(error).__name__}: {error}") from error
    redact = scene.timeline.redact
    return [
        replace(
            v,
            title=redact(v.title),
            expected=redact(v.expected),
            actual=redact(v.actual),
            views=v.views and Views(**redact(v.views.model_dump())),
        )
        for v in violations
    ]


def _rules_in(file: Path) -> Iterable[Rule]:
    try:
        defined = runpy.run_path(str(file))
    except Exception as error:
        raise UsageError(f"Cannot load the rules in {file}: {type(error).__name__}: {error}") from error
    if not (rules := [value for value in defined.values() if isinstance(value, Rule)]):
        raise UsageError(f"{file} defines no rule. Mark a function with @rule(name, severity).")
    return rules
