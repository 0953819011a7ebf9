"""Why a model stage is incomplete."""

from web3sentinel.errors import SentinelError


class ModelError(SentinelError):
    """Catch this to mark a model stage incomplete, with `reason` as its code."""


class ProviderUnavailable(ModelError):
    reason = "AI_PROVIDER_UNAVAILABLE"


class OutputInvalid(ModelError):
    reason = "AI_OUTPUT_INVALID"


class BudgetExhausted(ModelError):
    reason = "BUDGET_EXHAUSTED"
