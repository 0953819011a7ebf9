"""Talk to the injected provider from a test, as a dApp would."""

import json
import time

from web3sentinel import GuardSettings

LOOPBACK_ONLY = GuardSettings(stubs=[{"url": "https://*", "abort": True}, {"url": "wss://*", "abort": True}])

PAGE = """<title>dApp</title><script>
  window.events = [];
  for (const name of ["connect", "disconnect", "accountsChanged", "chainChanged", "networkChanged"]) {
    ethereum.on(name, (value) => events.push([name, value?.code ?? value]));
  }
</script>"""

# Params cross as text, so that the page parses them as it would an app's own JSON.
_START = """([provider, method, params]) => ({
  settled: window[provider].request({ method, params: JSON.parse(params) ?? undefined })
    .then((result) => ({ result }), (error) => ({ error })),
})"""


class Provider:
    """`window.ethereum` of a page or a frame."""

    def __init__(self, page, name="ethereum"):
        self.page, self._name = page, name

    def start(self, method, *params):
        """Send a request, and return a function that waits for its `result` or `error`."""
        handle = self.page.evaluate_handle(_START, [self._name, method, json.dumps(params)])
        return lambda: handle.evaluate("({ settled }) => settled")

    def reply(self, method, params):
        wait = f"(given) => ({_START})(given).settled"
        return self.page.evaluate(wait, [self._name, method, json.dumps(params)])

    def ask(self, method, *params):
        reply = self.reply(method, params)
        assert "error" not in reply, reply["error"]
        return reply["result"]

    def error(self, method, *params):
        reply = self.reply(method, params)
        assert "error" in reply, f"{method} gave {reply}"
        return reply["error"]

    def code(self, method, *params):
        return self.error(method, *params)["code"]

    def events(self):
        """Those since the last call, on `PAGE`."""
        return self.page.evaluate("events.splice(0)")


def until(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return value
