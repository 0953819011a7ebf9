"""Replies for a scripted auditor and test proposer."""

import re

from tests.support.model_server import text_of


def is_auditor(request):
    return text_of(request).startswith("You audit")


def screen_of(request):
    """The route and the state that a request is about."""
    text = text_of(request, last=True)
    return re.search(r"^Route: (.*)", text, re.M)[1], re.search(r"^State: (.*)", text, re.M)[1]


def cite(request, words):
    """A citation of the first fact that holds the words, or None."""
    found = re.search(rf"^\[([\w-]+)\] .*{re.escape(words)}", text_of(request, last=True), re.M)
    return found and {"fact": found[1], "quote": words}


def claim(title, citation, **fields):
    return {
        "id": title,
        "title": title,
        "topic": "broken-state",
        "severity": "high",
        "view": "desktop-light",
        "observed": "It is on the screen.",
        "matters": "A user is misled.",
        "uncertain": "It may be meant.",
        "confidence": 0.8,
        "evidence": [citation],
        "check": None,
    } | fields


def advising(findings=lambda request: [], cases=lambda request: []):
    """A script for both models. A claim whose citation is None is not about this screen, and is dropped."""

    def reply(request):
        claims = [
            one for one in (findings if is_auditor(request) else cases)(request) if all(one["evidence"])
        ]
        return {"findings": claims} if is_auditor(request) else {"promises": ["It works."], "cases": claims}

    return reply
