"""Announce findings, in a body that both Slack and Discord accept."""

import aiohttp

from web3sentinel.errors import SentinelError
from web3sentinel.fleet.state import Remark
from web3sentinel.process.trust import client_for
from web3sentinel.report.text import one_line

FINDINGS_OF_A_MESSAGE = 6
"""Discord takes 2,000 characters."""
# Look-alikes of all that starts a mention or a link, or ends a code span.
_HARMLESS = str.maketrans("@<>`", "\uff20\u2039\u203a'")


class NotAnnounced(SentinelError):
    reason = "WEBHOOK_FAILED"


async def announce(url: str, target: str, findings: list[Remark]) -> None:
    lines = [
        f"{one.severity}: `{_text(one.place, 80)}: {_text(one.title, 160)}` {one.id[-40:]}"
        for one in findings
    ]
    text = "\n".join([f"web3sentinel found in {target}:", *lines])
    body = {"text": text, "content": text, "allowed_mentions": {"parse": []}, "unfurl_links": False}
    try:
        async with (
            client_for(url, 30) as session,
            session.post(url, json=body, allow_redirects=False) as response,
        ):
            if response.status >= 300:
                raise NotAnnounced(f"The webhook answered {response.status}. The next tick tries again.")
    except (aiohttp.ClientError, TimeoutError) as error:  # its text holds the URL, which is the secret
        raise NotAnnounced(
            f"The webhook failed ({type(error).__name__}). The next tick tries again."
        ) from None


def _text(text: str, limit: int) -> str:
    return one_line(text, limit).translate(_HARMLESS)
