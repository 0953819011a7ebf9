"""Parts for scripting a model that drives the agent."""

import re

from tests.support.model_server import call, text_of


def ref_in(text, name):
    return int(re.findall(rf'\[(\d+)\] \w+ "{name}"', text)[-1])


def on(tool, name, **arguments):
    """A call on the control of that name, by the reference that the model was shown last."""
    return lambda request: call(tool, ref=ref_in(text_of(request), name), **arguments)


def report(title, *evidence, check=1, severity="critical"):
    return call(
        "report_bug", title=title, severity=severity, expected="No bug.", evidence=evidence, check=check
    )


def finish(status="passed"):
    return call("finish", status=status, summary=f"It {status}.")


def results(server):
    """What the model was told before each of its replies but the first."""
    return [text_of(request, last=True) for request in server.requests[1:]]
