"""The errors that we raise on purpose. Each message names the cause and is fit to show a user."""


class SentinelError(Exception):
    """Something could not be checked. `reason` is the code that a report gives for it."""

    reason = "ERROR"
    exit_code = 3


class UsageError(SentinelError, ValueError):
    """Wrong arguments or config."""

    reason = "USAGE"
    exit_code = 2


class ToolMissing(SentinelError):
    reason = "TOOL_MISSING"


class ProcessError(SentinelError):
    reason = "BOOT_FAILED"


class AppUnreachable(SentinelError):
    reason = "APP_UNREACHABLE"


class BrowserError(SentinelError):
    reason = "BROWSER_FAILED"


class ChainError(SentinelError):
    reason = "CHAIN_FAILED"


class NodeUnreachable(ChainError):
    reason = "CHAIN_UNREACHABLE"


class SafetyError(SentinelError):
    """A safety check failed, or something was asked that we never do."""

    reason = "SAFETY_CHECK_FAILED"


class StepFailed(SentinelError, AssertionError):
    """A step could not be done, or a check did not hold."""

    reason = "STEP_FAILED"
    exit_code = 1


class Unresponsive(StepFailed):
    """The page froze, or its server never answered."""


class NotConnected(SentinelError):
    reason = "WALLET_NOT_CONNECTED"


class LoginFailed(SentinelError):
    reason = "LOGIN_FAILED"


class RuleFailed(SentinelError):
    reason = "RULE_FAILED"
