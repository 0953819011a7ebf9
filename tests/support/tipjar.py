"""A sound one-page dApp, for tests to alter."""

from tests.support.npm import ROOT


def tipjar(script="", html=""):
    return f"{(ROOT / 'tests/apps/tipjar/index.html').read_text()}{html}<script>{script}</script>"
