"""Calling gh, systemctl and launchctl."""

import subprocess

from web3sentinel.errors import SentinelError, ToolMissing
from web3sentinel.records.redact import redact

_SECONDS = 120


class ToolFailed(SentinelError):
    reason = "TOOL_FAILED"


def call(*command: str) -> str:
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=_SECONDS
        )
    except FileNotFoundError:
        raise ToolMissing(f"{command[0]} is not on PATH.") from None
    except subprocess.TimeoutExpired:
        raise ToolFailed(f"{command[0]} did not end within {_SECONDS} s.") from None
    if done.returncode:
        raise ToolFailed(f"`{' '.join(command[:3])}` failed: {redact(done.stderr.strip())}")
    return done.stdout.strip()
